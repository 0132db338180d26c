//! How each host shows that the user has accepted a plan in its plan mode.

use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::event::{AcceptedPlan, Event, EventKind};
use crate::files;

/// The hosts in which this was seen, or read in their source.
const HOSTS: [&str; 6] = ["claude", "codex", "copilot", "gemini", "opencode", "cursor"];
/// What hosts send as the user's prompt, with the plan after it: Claude Code, Codex and its app.
const HANDOVERS: [&str; 3] = [
    "Implement the following plan:",
    "A previous agent produced the plan below to accomplish the user's task.",
    "PLEASE IMPLEMENT THIS PLAN:",
];
const CURSORS_PROMPT: &str = "Implement the plan as specified, it is attached for your reference.";
const CODEXS_PROMPT: &str = "Implement the plan.";
/// How much of a transcript's start or end may have to be read for a plan.
const PLAN_SEARCH_BYTES: u64 = 1 << 20;

pub fn is_seen_in(host: &str) -> bool {
    HOSTS.contains(&host)
}

pub(super) fn accepted(kind: EventKind, payload: &Value) -> Option<AcceptedPlan> {
    // No user accepts a subagent's plan.
    match kind {
        EventKind::PostToolUse => after_tool(payload),
        EventKind::PromptSubmit => in_prompt(payload),
        _ => None,
    }
    .filter(|_| payload["agent_id"].is_null())
}

fn after_tool(payload: &Value) -> Option<AcceptedPlan> {
    let (input, response) = (&payload["tool_input"], &payload["tool_response"]);
    let plan = |text: &Value, file: Option<&str>| AcceptedPlan {
        text: text.as_str().unwrap_or_default().into(),
        file: file.map(PathBuf::from),
    };
    match payload["tool_name"].as_str()? {
        // A refusal fires no such event. A teammate's plan goes to its leader, not to the user.
        "ExitPlanMode"
            if response["isAgent"] != true && response["awaitingLeaderApproval"] != true =>
        {
            let text = [&response["plan"], &input["plan"]]
                .into_iter()
                .find(|it| it.is_string())?;
            Some(plan(text, response["filePath"].as_str()))
        }
        // Gemini and Copilot report a refusal as a call that went well.
        "exit_plan_mode" => {
            let said = response.as_str().or(response["returnDisplay"].as_str())?;
            let rest = said.strip_prefix("Plan approved")?;
            Some(plan(&input["summary"], rest.strip_prefix(": ")))
        }
        // OpenCode's tool fails when the user says no.
        "plan_exit" => Some(AcceptedPlan::default()),
        _ => None,
    }
}

fn in_prompt(payload: &Value) -> Option<AcceptedPlan> {
    let prompt = payload["prompt"].as_str()?.trim();
    let handed_over = || {
        let rest = HANDOVERS
            .iter()
            .find_map(|start| prompt.strip_prefix(start))?;
        Some(rest.split_once('\n')?.1.trim().to_owned())
    };
    let text = if prompt == CODEXS_PROMPT {
        proposed_by_codex(Path::new(payload["transcript_path"].as_str()?))
    } else if payload["cursor_version"].is_string() {
        prompt
            .split_once(CURSORS_PROMPT)
            .map(|(title, _)| format!("# {}", title.trim()))
    } else {
        handed_over()
    };
    // Only `source` tells a prompt that the agent scheduled for itself.
    let is_users = matches!(payload["source"].as_str(), None | Some("user" | "sdk"));
    Some(AcceptedPlan {
        text: text.filter(|_| is_users)?,
        file: None,
    })
}

/// The plan from the turn before. The user may also type "Implement the plan." by hand, and mean
/// another.
fn proposed_by_codex(transcript: &Path) -> Option<String> {
    let (mut file, length) = files::open_regular(transcript).ok()??;
    file.seek(SeekFrom::Start(length.saturating_sub(PLAN_SEARCH_BYTES)))
        .ok()?;
    let mut plan = None;
    for row in rows(file) {
        let item = &row["payload"]["item"];
        match item["type"].as_str() {
            Some("Plan") => plan = item["text"].as_str().map(String::from),
            Some("UserMessage") if item["content"][0]["text"] != CODEXS_PROMPT => plan = None,
            _ => {}
        }
    }
    plan
}

/// After "Yes, clear context", Claude Code opens a new session with the plan and fires no hook for it.
pub fn opening_plan(event: &Event) -> Option<AcceptedPlan> {
    let (file, _) = files::open_regular(event.transcript.as_deref()?).ok()??;
    let first = rows(file)
        .take(64)
        .find(|row| row["type"] == "user" && row["isMeta"] != true && !is_command(row))?;
    Some(AcceptedPlan {
        text: first["planContent"].as_str()?.into(),
        file: None,
    })
}

/// The `/clear` that may stand at the top.
fn is_command(row: &Value) -> bool {
    row["message"]["content"]
        .as_str()
        .is_some_and(|text| text.starts_with("<command-") || text.starts_with("<local-command-"))
}

fn rows(file: impl Read) -> impl Iterator<Item = Value> {
    let lines = BufReader::new(file.take(PLAN_SEARCH_BYTES))
        .split(b'\n')
        .map_while(Result::ok);
    lines.filter_map(|line| serde_json::from_slice(&line).ok())
}
