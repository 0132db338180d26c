//! What real hosts sent, from `tests/payloads`.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::workspace_root;

/// Each executable, and a payload that Claude Code sent to its event.
pub const EVENTS: [(&str, &str); 14] = [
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

fn folder(host: &str) -> PathBuf {
    workspace_root().join("tests/payloads").join(host)
}

/// A captured payload, still naming `/home/user`. [`crate::Sandbox::payload`] moves it.
pub fn captured(host: &str, name: &str) -> Value {
    let path = folder(host).join(format!("{name}.json"));
    let text =
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    serde_json::from_str(&text).expect("captured payloads are JSON")
}

pub fn captured_names(host: &str) -> Vec<String> {
    let mut names: Vec<String> = fs::read_dir(folder(host))
        .expect("the host has captured payloads")
        .filter_map(|entry| {
            Some(
                entry
                    .ok()?
                    .file_name()
                    .to_str()?
                    .strip_suffix(".json")?
                    .to_owned(),
            )
        })
        .collect();
    names.sort();
    names
}
