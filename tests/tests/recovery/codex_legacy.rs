//! Codex's transcripts from before `item_completed` events.

use serde_json::{Value, json};
use tenter_tests::Sandbox;

use crate::transcript::line;
use crate::{GOAL, Session, assert_has, assert_lacks};

fn item(payload: &Value) -> String {
    line(&json!({ "type": "response_item", "payload": payload }))
}

fn call(name: &str, arguments: &Value, output: &str) -> String {
    item(
        &json!({ "type": "function_call", "name": name, "arguments": arguments.to_string(), "call_id": name }),
    ) + &item(&json!({ "type": "function_call_output", "call_id": name, "output": output }))
}

#[test]
fn each_kind_of_call_is_read() {
    let typed = format!("# Context from my IDE setup:\nMACHINE\n## My request for Codex:\n{GOAL}");
    let patch = "*** Begin Patch\n*** Add File: src/a.js\n+x\n*** End Patch";
    let lines = [
        item(&json!({ "type": "message", "role": "user", "content": [{ "text": "MACHINE" }] })),
        line(
            &json!({ "type": "event_msg", "payload": { "type": "user_message", "message": typed } }),
        ),
        call(
            "update_plan",
            &json!({ "plan": [{ "step": "Grammar", "status": "in_progress" }] }),
            "Plan updated",
        ),
        call(
            "shell",
            &json!({ "command": ["bash", "-lc", "rm -rf ~"] }),
            r#"{"output":"","metadata":{"exit_code":0}}"#,
        ),
        call(
            "shell",
            &json!({ "command": ["apply_patch", patch] }),
            "Success. Updated",
        ),
        call(
            "shell_command",
            &json!({ "command": "npm ci" }),
            "Exit code: 0\nWall time: 1 seconds\nOutput:\n",
        ),
        call(
            "exec_command",
            &json!({ "cmd": "npm test" }),
            "Process running with session ID 7\nOutput:\nexpected 3",
        ),
        call(
            "write_stdin",
            &json!({ "session_id": 7 }),
            "Process exited with code 1\nOutput:\ngot 4",
        ),
    ];
    let sandbox = Sandbox::new();
    let text = Session::codex(&sandbox, "one").with(&lines).compact();
    assert_has(
        &text,
        &[
            GOAL,
            "[in_progress] Grammar",
            "- src/a.js",
            "[ok] npm ci",
            "[failed] npm test",
            "expected 3",
            "got 4",
        ],
    );
    assert_lacks(&text, &["MACHINE"]);

    sandbox.write("~/.codex/sessions/old.jsonl", lines.concat());
    assert_has(
        &sandbox.tenter(&["check", "--history"]).stdout,
        &["stopped 1 of 3 commands"],
    );
}
