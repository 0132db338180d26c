//! Every hook on a payload captured from a real host, with and without settings.

use std::cell::RefCell;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};
use tenter_tests::{EVENTS, Sandbox, workspace_root};

use super::Case;

/// A hook that syncs a checkpoint may take 4. The captured session ends with work unfinished.
pub fn budget(hook: &str) -> f64 {
    if syncs(hook) { 4.0 } else { 1.5 }
}

fn syncs(hook: &str) -> bool {
    matches!(hook, "pre-compact" | "stop-failure" | "session-end")
}

pub fn cases() -> Vec<Case> {
    let rows = |group: &'static str| {
        EVENTS.into_iter().map(move |(hook, payload)| {
            captured(&format!("{group}/{hook}"), hook, "claude", payload).within_ratio(budget(hook))
        })
    };
    let with_settings = |case: Case| {
        case.setup(|sandbox| sandbox.write("~/.tenter/config.toml", include_str!("settings.toml")))
            .expecting(|ran| ran.notice().is_empty())
    };
    let again = [
        ("pre-compact", "PreCompact-auto"),
        ("stop-failure", "StopFailure-rate_limit"),
    ]
    .map(|(hook, name)| Case {
        payload: Box::new(move |sandbox| sandbox.payload("claude", name)),
        ..captured(&format!("next checkpoint/{hook}"), hook, "claude", name)
            .within_ratio(budget(hook))
    });
    rows("defaults")
        .chain(rows("40-line settings").map(with_settings))
        .chain(again)
        .collect()
}

/// A row on a captured payload, with the host's captured transcript where the payload says.
pub fn captured(name: &str, hook: &'static str, host: &'static str, payload: &'static str) -> Case {
    let waiting = RefCell::new(Vec::new());
    Case::new(name, hook, move |sandbox| {
        let mut event = new_event(sandbox, hook, host, payload);
        if syncs(hook) {
            let mut waiting = waiting.borrow_mut();
            if waiting.is_empty() {
                *waiting = sessions_at_work(sandbox, host, &event["transcript_path"]);
            }
            event["session_id"] = waiting.pop().into();
        }
        event
    })
    .needing(if syncs(hook) {
        &["session-start", "stop"]
    } else {
        &[]
    })
    .host(host)
    .expecting(match hook {
        "subagent-start" => |ran| !ran.context().is_empty(),
        _ => |_| true,
    })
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
    let mut payload = sandbox.payload(host, name);
    // The captured command writes a file, and the rows of undo time that.
    if let Some(command) = payload.pointer_mut("/tool_input/command") {
        *command = json!("git status --short");
    }
    let key = match hook.split('-').next() {
        Some("session") => "session_id",
        Some("subagent") => "agent_id",
        _ => return payload,
    };
    payload[key] = json!(new_id());
    payload
}

fn new_id() -> String {
    static SERIAL: AtomicU32 = AtomicU32::new(0);
    format!("id-{}", SERIAL.fetch_add(1, Ordering::Relaxed))
}

/// The ids of sessions that began and had a turn a while ago, and have no checkpoint yet.
fn sessions_at_work(sandbox: &Sandbox, host: &str, transcript: &Value) -> Vec<String> {
    let ids: Vec<_> = (0..200).map(|_| new_id()).collect();
    for id in &ids {
        for (hook, name) in [("session-start", "SessionStart-startup"), ("stop", "Stop")] {
            let mut payload = sandbox.payload(host, name);
            (payload["session_id"], payload["transcript_path"]) = (json!(id), transcript.clone());
            sandbox.hook(hook, host, &payload).succeeded();
        }
    }
    // SAFETY: the call takes nothing and cannot fail.
    #[cfg(unix)]
    unsafe {
        libc::sync()
    };
    ids
}
