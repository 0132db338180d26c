//! Why an entry cannot fire on a host.

use regex::Regex;
use tenter_lib::event::EventKind;
use tenter_lib::host::asks_without_notifying;
use tenter_lib::host::wiring::{Hook, Wiring};
use tenter_lib::settings::user_hooks::{Entry, Moment, Trigger, Verb};

/// These hosts report a failed call through `post-tool-use`, not through an event of its own.
const FAILURE_AMONG_RESULTS: [&str; 4] = ["copilot", "gemini", "antigravity", "kiro"];
const WITHOUT_REPLY: [&str; 4] = ["copilot", "cursor", "vscode", "antigravity"];
const ALWAYS_WIRED_TOOLS: [&str; 3] = ["shell", "Bash", "write"];

pub fn obstacles(entry: &Entry, wiring: &Wiring) -> Vec<String> {
    let mut found = Vec::new();
    for &moment in &entry.on {
        let obstacle = at_moment(entry, moment, wiring);
        found.extend(obstacle.map(|why| match entry.on.len() {
            1 => why,
            _ => format!("at `{}`, {why}", moment.word()),
        }));
    }
    if entry.verb() == Some(Verb::Allow) {
        found.extend(against_approval(wiring).map(String::from));
    }
    found
}

pub fn against_approval(wiring: &Wiring) -> Option<&'static str> {
    Some(match wiring.host.name {
        "claude" => return None,
        "codex" => "an approval there would also let the command out of its sandbox",
        "copilot" => "an approval there would override your `--deny-tool` rules",
        _ if hook(wiring, EventKind::PermissionRequest).is_some() => {
            "it is not known whether an approval there keeps your own deny rules"
        }
        _ => "it takes no approval from a hook",
    })
}

pub fn against_trigger(trigger: Trigger, wiring: &Wiring) -> Option<&'static str> {
    let is_told =
        hook(wiring, EventKind::Notification).is_some() || asks_without_notifying(wiring.host.name);
    (trigger == Trigger::NeedsInput && !is_told)
        .then_some("at `needs-input`, it does not report that it waits for you")
}

fn at_moment(entry: &Entry, moment: Moment, wiring: &Wiring) -> Option<String> {
    let name = wiring.host.name;
    let (kind, what) = match moment {
        Moment::Start => (EventKind::SessionStart, "the start of a session"),
        Moment::Prompt => (EventKind::PromptSubmit, "a prompt"),
        Moment::Command | Moment::Write | Moment::Read => (EventKind::PreToolUse, "a call"),
        Moment::Edited | Moment::Ran => (EventKind::PostToolUse, "a call's end"),
        Moment::Failed if FAILURE_AMONG_RESULTS.contains(&name) => {
            (EventKind::PostToolUse, "a call's end")
        }
        Moment::Failed => (EventKind::PostToolUseFailure, "that a call has failed"),
        Moment::Stop => (EventKind::Stop, "the end of a turn"),
        Moment::Compact => (EventKind::PreCompact, "a compaction"),
        Moment::End => (EventKind::SessionEnd, "the end of a session"),
        Moment::SubagentStart => (EventKind::SubagentStart, "the start of a subagent"),
        Moment::SubagentStop => (EventKind::SubagentStop, "the end of a subagent"),
    };
    let Some(hook) = hook(wiring, kind) else {
        return Some(format!("it does not report {what}"));
    };
    let reads_text = entry
        .unless
        .iter()
        .chain([&entry.when])
        .any(|it| !it.text.is_empty());
    if moment == Moment::Stop && reads_text && WITHOUT_REPLY.contains(&name) {
        return Some("it does not pass the agent's reply to a hook".into());
    }
    let matcher = Regex::new(hook.matcher?).ok()?;
    let is_wired = |tool: &str| match tool {
        "read" | "search" => kind == EventKind::PreToolUse,
        "skill" | "agent" | "tasks" | "other" => true,
        _ => {
            ALWAYS_WIRED_TOOLS.contains(&tool)
                || tool.starts_with('*')
                || matcher.is_match(&tool.replace('*', "x"))
        }
    };
    let tools = &entry.when.tool;
    (!tools.is_empty() && !tools.iter().flat_map(|tool| tool.split('|')).any(is_wired)).then(|| {
        format!(
            "it starts this hook only for the tools {}",
            matcher.as_str()
        )
    })
}

fn hook(wiring: &Wiring, kind: EventKind) -> Option<&Hook> {
    wiring.hooks.iter().find(|hook| hook.kind == kind)
}
