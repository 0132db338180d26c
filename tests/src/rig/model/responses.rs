//! The `OpenAI` Responses API.

use serde_json::{Value, json};

use super::{Call, Encoded, Reply, new_id, with};

pub(super) fn encode(reply: &Reply, request: &Value) -> Encoded {
    let text = reply.text.iter().map(|text| {
        let content = json!([{"type": "output_text", "text": text, "annotations": []}]);
        json!({"type": "message", "id": new_id("msg"), "role": "assistant", "content": content})
    });
    let items: Vec<Value> = text.chain(reply.calls.iter().map(call_item)).collect();
    let whole = json!({
        "id": new_id("resp"), "object": "response", "model": request["model"],
        "status": "completed", "output": items,
        "usage": {"input_tokens": reply.tokens, "output_tokens": 10, "total_tokens": reply.tokens + 10},
    });

    let opening = with(&whole, json!({"status": "in_progress", "output": []}));
    let mut events = vec![json!({"type": "response.created", "response": opening})];
    for (index, item) in items.iter().enumerate() {
        for stage in ["response.output_item.added", "response.output_item.done"] {
            events.push(json!({"type": stage, "output_index": index, "item": item}));
        }
    }
    events.push(json!({"type": "response.completed", "response": whole}));
    Encoded { whole, events }
}

fn call_item(call: &Call) -> Value {
    let mut item = match &call.input {
        Value::String(text) => json!({"type": "custom_tool_call", "input": text}),
        input => json!({"type": "function_call", "arguments": input.to_string()}),
    };
    item = with(
        &item,
        json!({"id": new_id("fc"), "call_id": new_id("call"), "name": call.name}),
    );
    match call.name.split_once('.') {
        Some((namespace, name)) => with(&item, json!({"namespace": namespace, "name": name})),
        None => item,
    }
}
