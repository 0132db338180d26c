//! The run path that all fourteen executables share.

mod bad_input;
mod bad_machine;
mod consent;
mod dialects;
mod journal;
mod repeats;
mod settings;

use serde_json::Value;
use tenter_tests::Sandbox;

/// Only ever data in a payload. The guard asks about the first and denies the second.
const DISCARDS_WORK: &str = "git reset --hard";
const WIPES_HOME: &str = "rm -rf ~";

/// Each executable, and a payload that Claude Code sent to its event.
const EVENTS: [(&str, &str); 14] = [
    ("session-start", "SessionStart-startup"),
    ("session-end", "SessionEnd-other"),
    ("prompt-submit", "UserPromptSubmit"),
    ("pre-tool-use", "PreToolUse-Bash"),
    ("post-tool-use", "PostToolUse-Bash"),
    ("post-tool-use-failure", "PostToolUseFailure-Bash"),
    ("stop", "Stop"),
    ("stop-failure", "StopFailure-rate_limit"),
    ("pre-compact", "PreCompact-auto"),
    ("subagent-start", "SubagentStart"),
    ("subagent-stop", "SubagentStop"),
    ("notification", "Notification-permission_prompt"),
    ("permission-request", "PermissionRequest-Bash"),
    ("permission-denied", "PermissionDenied-Bash"),
];

/// A captured payload with another shell command in it.
fn about_command(sandbox: &Sandbox, host: &str, name: &str, command: &str) -> Value {
    let mut payload = sandbox.payload(host, name);
    payload["tool_input"]["command"] = command.into();
    payload
}

fn statuses(sandbox: &Sandbox) -> Vec<String> {
    sandbox
        .journal()
        .iter()
        .map(|line| line["status"].as_str().unwrap().to_owned())
        .collect()
}
