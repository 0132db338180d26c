//! Codex's transcript. Its `event_msg` lines tell what happened; the `response_item` lines
//! repeat that for the model, mixed with the host's and hooks' own text. They are read only in
//! sessions from before `item_completed` events: see [`super::codex_legacy`].

use std::io;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::codex_items::{prompt, shell};
use super::codex_legacy::{self, LegacyReader};
use super::{Format, Transcript, Visit};
use crate::event::ToolResult;
use crate::json::Json;
use crate::tool::{Action, Edit, FileChange, ToolCall};
use crate::transcript::{Item, Purpose, Usage, may_hide_failure};

pub static FORMAT: Format = Format {
    host: "codex",
    has_session: true,
    // The plan is there only as JavaScript source.
    has_tasks: false,
    read,
    is_bookkeeping,
    usage,
    conversation,
    folder: |env| {
        let moved = env.var("CODEX_HOME").map(PathBuf::from);
        Some(
            moved
                .or_else(|| Some(env.user_home()?.join(".codex")))?
                .join("sessions"),
        )
    },
};

/// What the host sends as the user's when they accept a plan.
const PLAN_APPROVAL: &str = "Implement the plan.";

fn read(transcript: &Transcript, purpose: Purpose, visit: Visit) -> io::Result<()> {
    let mut cwd = None;
    let mut legacy = Some(LegacyReader::default());
    let mut turn_starts = Vec::new();
    let mut is_in_turn = false;
    let mut proposed_plan = None;
    transcript.lines(0..transcript.length, &mut |offset, line| {
        let [kind, payload] = line.pick(["type", "payload"]);
        if kind.is("turn_context") || kind.is("session_meta") {
            cwd = payload
                .get("cwd")
                .text()
                .filter(|_| purpose == Purpose::History);
            return;
        }
        let name = kind.is("event_msg").then(|| payload.get("type").word());
        let mut emit = |item: Item| {
            match &item {
                Item::Prompt(text) => {
                    if !std::mem::replace(&mut is_in_turn, true) {
                        turn_starts.push(offset);
                    }
                    if let Some(plan) = proposed_plan.take().filter(|_| text == PLAN_APPROVAL) {
                        return visit(offset, Item::ApprovedPlan(plan));
                    }
                }
                Item::TurnEnded | Item::TurnInterrupted | Item::TurnFailed(_) => is_in_turn = false,
                _ => {}
            }
            visit(offset, item);
        };
        match name.flatten() {
            Some(b"thread_rolled_back") => {
                let turns = payload.get("num_turns").number().unwrap_or_default();
                let kept = turn_starts
                    .len()
                    .saturating_sub(turns.try_into().unwrap_or(0));
                if let Some(&from) = turn_starts.split_off(kept).first() {
                    visit(offset, Item::Rewound { from });
                }
            }
            Some(b"item_completed") if payload.get("item").get("type").is("Plan") => {
                proposed_plan = payload.get("item").get("text").text();
            }
            name => {
                let item = name.and_then(|_| event(payload, cwd.as_deref()));
                if item.is_some() && name == Some(b"item_completed") {
                    legacy = None;
                }
                if let Some(legacy) = &mut legacy {
                    legacy.line(line, cwd.as_deref(), &mut emit);
                }
                item.map(emit);
            }
        }
    })?;
    if let Some(mut legacy) = legacy {
        legacy.emit_unanswered(0, &mut |item| visit(transcript.length, item));
    }
    Ok(())
}

fn is_bookkeeping(line: Json) -> bool {
    let [kind, payload] = line.pick(["type", "payload"]);
    let [name, role] = payload.pick(["type", "role"]);
    ["session_meta", "turn_context", "world_state"]
        .iter()
        .any(|known| kind.is(known))
        || [
            "task_started",
            "token_count",
            "thread_settings_applied",
            "additional_tools",
        ]
        .iter()
        .any(|known| name.is(known))
        || role.is("developer")
        || role.is("user")
}

fn event(payload: Json, cwd: Option<&str>) -> Option<Item> {
    match payload.get("type").word()? {
        b"item_completed" => completed(payload.get("item"), cwd),
        b"task_complete" => Some(match payload.get("error").get("message").text() {
            Some(error) => Item::TurnFailed(error),
            None => Item::TurnEnded,
        }),
        b"turn_aborted" => Some(Item::TurnInterrupted),
        _ => None,
    }
}

fn completed(item: Json, cwd: Option<&str>) -> Option<Item> {
    let text = || {
        let parts = item
            .get("content")
            .items()
            .filter_map(|part| part.get("text").text());
        parts.collect::<Vec<_>>().join("\n")
    };
    let (name, action, error) = match item.get("type").word()? {
        b"UserMessage" => return prompt(&text()),
        b"AgentMessage" => return Some(Item::Reply(text())),
        b"CommandExecution" => ("Bash", shell(item.get("command"))?, command_error(item)),
        b"FileChange" => ("apply_patch", patch(item.get("changes")), patch_error(item)),
        _ => return None,
    };
    let output = match (&action, &error) {
        (Action::Shell { command, .. }, None) if may_hide_failure(command) => {
            item.get("aggregated_output").text()
        }
        _ => None,
    };
    let result = error.map_or(ToolResult::Finished, |error| ToolResult::Failed {
        error,
        interrupted: false,
    });
    Some(Item::Call {
        call: ToolCall {
            name: name.into(),
            action,
        },
        result: Some(result),
        output,
        cwd: cwd.map(|turns| folder(item.get("cwd")).unwrap_or_else(|| turns.into())),
    })
}

fn command_error(item: Json) -> Option<String> {
    let [status, code, output] = item.pick(["status", "exit_code", "aggregated_output"]);
    let heading = match code.number() {
        Some(0) => return None,
        Some(code) => format!("Exit code {code}"),
        None if status.is("completed") => return None,
        None => status.text()?,
    };
    Some(format!("{heading}\n{}", output.text().unwrap_or_default()))
}

fn patch(files: Json) -> Action {
    let mut changes = Vec::new();
    for (spelled, change) in files.members() {
        let quoted = [b"\"", spelled, b"\""].concat();
        let moved_to = change.get("move_path").text();
        let is_gone = moved_to.is_some() || change.get("type").is("delete");
        changes.extend(Json::new(&quoted).text().map(|path| FileChange {
            path,
            edit: if is_gone { Edit::Delete } else { Edit::Unknown },
        }));
        changes.extend(moved_to.map(|path| FileChange {
            path,
            edit: Edit::Unknown,
        }));
    }
    Action::Write { changes }
}

fn patch_error(item: Json) -> Option<String> {
    let status = item
        .get("status")
        .text()
        .filter(|status| status != "completed")?;
    Some(
        item.get("stderr")
            .text()
            .filter(|text| !text.is_empty())
            .unwrap_or(status),
    )
}

/// A command's own folder, which is given as a `file:` address.
fn folder(address: Json) -> Option<String> {
    let address = address.text()?;
    let path =
        percent_encoding::percent_decode_str(address.strip_prefix("file://")?).decode_utf8_lossy();
    let without_slash = path
        .get(1..)
        .filter(|rest| crate::host::payload::is_windows_path(rest));
    Some(without_slash.unwrap_or(&path).into())
}

fn usage(line: Json) -> Option<Usage> {
    let [kind, payload] = line.pick(["type", "payload"]);
    if kind.is("compacted") {
        return Some(Usage::default());
    }
    if !kind.is("event_msg") || !payload.get("type").is("token_count") {
        return None;
    }
    let [last, window] = payload
        .get("info")
        .pick(["last_token_usage", "model_context_window"]);
    let count = |number: Json| u64::try_from(number.number()?).ok();
    Some(Usage {
        tokens: count(last.get("total_tokens"))?,
        window: count(window),
    })
}

fn conversation(line: Json) -> Option<Value> {
    let [kind, payload, time] = line.pick(["type", "payload", "timestamp"]);
    if codex_legacy::is_conversation(kind, payload) {
        return Some(
            json!({ "timestamp": time.value(), "type": kind.value(), "payload": payload.value() }),
        );
    }
    let item = payload.get("item");
    completed(item, None)
        .filter(|_| kind.is("event_msg") && payload.get("type").is("item_completed"))?;
    let payload = json!({ "type": "item_completed", "item": item.value() });
    Some(json!({ "timestamp": time.value(), "type": "event_msg", "payload": payload }))
}
