//! The Gemini API.

use serde_json::{Value, json};

use super::{Encoded, Reply};

pub(super) fn encode(reply: &Reply, _request: &Value) -> Encoded {
    let text = reply.text.iter().map(|text| json!({"text": text}));
    let calls = reply
        .calls
        .iter()
        .map(|call| json!({"functionCall": {"name": call.name, "args": call.input}}));
    let parts: Vec<Value> = text.chain(calls).collect();
    let whole = json!({
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": reply.tokens, "candidatesTokenCount": 10, "totalTokenCount": reply.tokens + 10,
        },
    });
    Encoded {
        events: vec![whole.clone()],
        whole,
    }
}
