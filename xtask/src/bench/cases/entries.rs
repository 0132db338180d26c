//! The entries that `tenter install` writes, started as their host starts them.

use std::process::Command;

use serde_json::Value;
use tenter_tests::Sandbox;

use super::Case;
use super::hooks::{EVENTS, captured};

const CODEX_EVENTS: [(&str, &str); 5] = [
    ("session-start", "SessionStart-startup"),
    ("session-end", "SessionEnd-other"),
    ("prompt-submit", "UserPromptSubmit"),
    ("pre-tool-use", "PreToolUse-Bash"),
    ("pre-compact", "PreCompact-auto"),
];

pub fn cases() -> Vec<Case> {
    let row = |host, config, hook, payload| {
        captured(&format!("as written/{host}/{hook}"), hook, host, payload)
            .installed(host)
            .started_by(move |sandbox| as_written(sandbox, config, hook))
            .runs(400)
    };
    let claude = EVENTS.map(|(hook, payload, budget)| {
        row("claude", "~/.claude/settings.json", hook, payload).within_ratio(budget)
    });
    // The shell is the host's cost, so these rows have no budget.
    let codex = CODEX_EVENTS.map(|(hook, payload)| {
        row("codex", "~/.codex/hooks.json", hook, payload).within_ratio(None)
    });
    claude.into_iter().chain(codex).collect()
}

fn as_written(sandbox: &Sandbox, config: &str, hook: &str) -> Command {
    let config: Value = serde_json::from_str(&sandbox.read(config)).expect("the config is JSON");
    let groups = config["hooks"]
        .as_object()
        .into_iter()
        .flat_map(|events| events.values());
    let (entry, line) = groups
        .map(|groups| &groups[0]["hooks"][0])
        .filter_map(|entry| Some((entry, entry["command"].as_str()?)))
        .find(|(_, line)| line.split(['/', ' ', '\'', '"']).any(|word| word == hook))
        .unwrap_or_else(|| panic!("{hook} is not wired"));
    let (program, args) = match entry["args"].as_array() {
        Some(args) => (line, args.iter().filter_map(Value::as_str).collect()),
        None => ("/bin/bash", vec!["-c", line]),
    };
    let mut command = sandbox.command(program);
    command.args(args);
    command
}
