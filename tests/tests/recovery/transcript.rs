//! Transcript lines as the hosts write them.

use serde_json::{Value, json};

pub fn captured(host: &str) -> String {
    let file =
        tenter_tests::workspace_root().join(format!("tests/payloads/{host}/transcript.jsonl"));
    std::fs::read_to_string(file).unwrap()
}

pub fn line(record: &Value) -> String {
    format!("{record}\n")
}

fn message(role: &str, content: &Value) -> Value {
    json!({ "type": role, "isSidechain": false, "message": { "role": role, "content": content } })
}

/// A line of the user's role, with one more field.
pub fn marked_prompt(text: &str, flag: &str) -> String {
    let mut record = message("user", &json!(text));
    record[flag] = json!(true);
    line(&record)
}

pub fn prompt(text: &str) -> String {
    line(&message("user", &json!(text)))
}

pub fn reply(text: &str) -> String {
    reply_at(text, 100)
}

pub fn reply_at(text: &str, tokens: u64) -> String {
    let mut record = message("assistant", &json!([{ "type": "text", "text": text }]));
    record["message"]["stop_reason"] = json!("end_turn");
    record["message"]["usage"] =
        json!({ "input_tokens": 10, "cache_read_input_tokens": tokens - 10 });
    line(&record)
}

pub fn unanswered(name: &str, input: &Value) -> String {
    line(&message(
        "assistant",
        &json!([{ "type": "tool_use", "id": "call", "name": name, "input": input }]),
    ))
}

pub fn call(name: &str, input: &Value, output: &str, is_error: bool) -> String {
    let result = json!([{ "type": "tool_result", "tool_use_id": "call", "content": output, "is_error": is_error }]);
    unanswered(name, input) + &line(&message("user", &result))
}

pub fn ran(command: &str, output: &str) -> String {
    call("Bash", &json!({ "command": command }), output, false)
}

pub fn failed(command: &str, output: &str) -> String {
    call("Bash", &json!({ "command": command }), output, true)
}

pub fn wrote(path: &str) -> String {
    call(
        "Write",
        &json!({ "file_path": path, "content": "text" }),
        "",
        false,
    )
}

pub fn task(subject: &str) -> String {
    call("TaskCreate", &json!({ "subject": subject }), "", false)
}

pub fn set(id: u32, status: &str) -> String {
    call(
        "TaskUpdate",
        &json!({ "taskId": id.to_string(), "status": status }),
        "",
        false,
    )
}

pub fn in_sidechain(lines: &str) -> String {
    lines.replace(r#""isSidechain":false"#, r#""isSidechain":true"#)
}

pub fn codex_item(item: &Value) -> String {
    line(&json!({ "type": "event_msg", "payload": { "type": "item_completed", "item": item } }))
}

pub fn codex_prompt(text: &str) -> String {
    codex_item(&json!({ "type": "UserMessage", "content": [{ "type": "text", "text": text }] }))
}

pub fn codex_turn_end() -> String {
    line(&json!({ "type": "event_msg", "payload": { "type": "task_complete" } }))
}

pub fn codex_command(words: &[&str], cwd: &str, exit_code: i32) -> String {
    codex_item(&json!({
        "type": "CommandExecution", "command": words, "cwd": cwd, "aggregated_output": "output", "exit_code": exit_code,
    }))
}
