//! Every hook on a payload captured from a real host, with and without settings.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};
use tenter_tests::{Sandbox, workspace_root};

use super::Case;

/// The hook, its payload, and its budget. One that syncs a checkpoint may take 4.
pub const EVENTS: [(&str, &str, f64); 14] = [
    ("session-start", "SessionStart-startup", 1.5),
    ("session-end", "SessionEnd-other", 1.5),
    ("prompt-submit", "UserPromptSubmit", 1.5),
    ("pre-tool-use", "PreToolUse-Bash", 1.5),
    ("post-tool-use", "PostToolUse-Bash", 1.5),
    ("post-tool-use-failure", "PostToolUseFailure-Bash", 1.5),
    ("stop", "Stop", 1.5),
    ("stop-failure", "StopFailure-rate_limit", 4.0),
    ("pre-compact", "PreCompact-auto", 4.0),
    ("subagent-start", "SubagentStart", 1.5),
    ("subagent-stop", "SubagentStop", 1.5),
    ("notification", "Notification-permission_prompt", 1.5),
    ("permission-request", "PermissionRequest-Bash", 1.5),
    ("permission-denied", "PermissionDenied-Bash", 1.5),
];

pub fn cases() -> Vec<Case> {
    let rows = |group: &'static str| {
        EVENTS.into_iter().map(move |(hook, payload, budget)| {
            captured(&format!("{group}/{hook}"), hook, "claude", payload).within_ratio(budget)
        })
    };
    let with_settings = |case: Case| {
        case.setup(|sandbox| sandbox.write("~/.tenter/config.toml", include_str!("settings.toml")))
            .expecting(|ran| ran.notice().is_empty())
    };
    rows("defaults")
        .chain(rows("40-line settings").map(with_settings))
        .collect()
}

/// A row on a captured payload, with the host's captured transcript where the payload says.
pub fn captured(name: &str, hook: &'static str, host: &'static str, payload: &'static str) -> Case {
    Case::new(name, hook, move |sandbox| {
        new_event(sandbox, hook, host, payload)
    })
    .host(host)
    .setup(move |sandbox| {
        let sample = workspace_root().join(format!("tests/payloads/{host}/transcript.jsonl"));
        let payload = sandbox.payload(host, payload);
        for path in ["transcript_path", "agent_transcript_path"]
            .iter()
            .filter_map(|key| payload[key].as_str())
        {
            if Path::new(path).starts_with(&sandbox.home) {
                sandbox.write(path, fs::read(&sample).unwrap_or_default());
            }
        }
    })
}

/// Sessions and subagents start and end once, so each such event gets one of its own.
fn new_event(sandbox: &Sandbox, hook: &str, host: &str, name: &str) -> Value {
    static SERIAL: AtomicU32 = AtomicU32::new(0);
    let mut payload = sandbox.payload(host, name);
    let key = match hook.split('-').next() {
        Some("session") => "session_id",
        Some("subagent") => "agent_id",
        _ => return payload,
    };
    payload[key] = json!(format!("id-{}", SERIAL.fetch_add(1, Ordering::Relaxed)));
    payload
}
