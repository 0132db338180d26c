//! The Anthropic Messages API.

use serde_json::{Value, json};

use super::{Encoded, Reply, new_id, with};

pub(super) fn encode(reply: &Reply, request: &Value) -> Encoded {
    let text = reply
        .text
        .iter()
        .map(|text| json!({"type": "text", "text": text}));
    let calls = reply.calls.iter().map(|call| {
        json!({"type": "tool_use", "id": new_id("toolu"), "name": call.name, "input": call.input})
    });
    let blocks: Vec<Value> = text.chain(calls).collect();
    let stop = if reply.calls.is_empty() {
        "end_turn"
    } else {
        "tool_use"
    };
    let usage = json!({"input_tokens": reply.tokens, "output_tokens": 10});
    let whole = json!({
        "id": new_id("msg"), "type": "message", "role": "assistant", "model": request["model"],
        "content": blocks, "stop_reason": stop, "stop_sequence": null, "usage": usage,
    });

    let opening = with(&whole, json!({"content": [], "stop_reason": null}));
    let mut events = vec![json!({"type": "message_start", "message": opening})];
    events.extend(blocks.iter().enumerate().flat_map(block_events));
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}));
    events.push(json!({"type": "message_stop"}));
    Encoded { whole, events }
}

fn block_events((index, block): (usize, &Value)) -> [Value; 3] {
    let (emptied, delta) = match block.get("input") {
        Some(input) => (
            json!({"input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
        ),
        None => (
            json!({"text": ""}),
            json!({"type": "text_delta", "text": block["text"]}),
        ),
    };
    [
        json!({"type": "content_block_start", "index": index, "content_block": with(block, emptied)}),
        json!({"type": "content_block_delta", "index": index, "delta": delta}),
        json!({"type": "content_block_stop", "index": index}),
    ]
}
