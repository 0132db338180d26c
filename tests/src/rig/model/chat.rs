//! The Chat Completions API.

use serde_json::{Value, json};

use super::{Encoded, Reply, new_id, with};

pub(super) fn encode(reply: &Reply, request: &Value) -> Encoded {
    let mut message = json!({"role": "assistant", "content": reply.text});
    let mut finish = "stop";
    if !reply.calls.is_empty() {
        finish = "tool_calls";
        let calls = reply.calls.iter().enumerate().map(|(index, call)| {
            let function = json!({"name": call.name, "arguments": call.input.to_string()});
            json!({"index": index, "id": new_id("call"), "type": "function", "function": function})
        });
        message["tool_calls"] = calls.collect();
    }
    let whole = json!({
        "id": new_id("chatcmpl"), "object": "chat.completion", "created": 1, "model": request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": reply.tokens, "completion_tokens": 10, "total_tokens": reply.tokens + 10},
    });

    let chunk = |delta: &Value, finish: Option<&str>| {
        let choices = json!([{"index": 0, "delta": delta, "finish_reason": finish}]);
        with(
            &whole,
            json!({"object": "chat.completion.chunk", "choices": choices}),
        )
    };
    let events = vec![
        chunk(&message, None),
        chunk(&json!({}), Some(finish)),
        json!("[DONE]"),
    ];
    Encoded { whole, events }
}
