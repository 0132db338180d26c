//! The payloads and replies that Claude Code defined and other hosts adopted.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;

use super::payload::Fields;
use super::{Answer, Reply, plan_mode, reply};
use crate::event::{Agent, Detail, Event, EventKind, StartSource, Stopping, ToolResult};
use crate::outcome::Decision;
use crate::text::stable_hash;
use crate::tool::{Action, TaskChange, TaskState, ToolCall};

/// What sets one host of this family apart.
pub struct Variant {
    /// The field that names the turn.
    pub turn_key: &'static str,
    pub action: fn(RawCall) -> Result<Action, String>,
    /// Whether a prompt is the user's own text.
    pub is_typed: fn(&str) -> bool,
}

pub struct RawCall<'a> {
    pub name: &'a str,
    pub input: Value,
    /// Null before the call has run.
    pub response: &'a Value,
    pub cwd: &'a str,
}

pub const fn event_name(kind: EventKind) -> &'static str {
    match kind {
        EventKind::SessionStart => "SessionStart",
        EventKind::SessionEnd => "SessionEnd",
        EventKind::PromptSubmit => "UserPromptSubmit",
        EventKind::PreToolUse => "PreToolUse",
        EventKind::PostToolUse => "PostToolUse",
        EventKind::PostToolUseFailure => "PostToolUseFailure",
        EventKind::Stop => "Stop",
        EventKind::StopFailure => "StopFailure",
        EventKind::PreCompact => "PreCompact",
        EventKind::SubagentStart => "SubagentStart",
        EventKind::SubagentStop => "SubagentStop",
        EventKind::Notification => "Notification",
        EventKind::PermissionRequest => "PermissionRequest",
        EventKind::PermissionDenied => "PermissionDenied",
    }
}

pub fn decode(kind: EventKind, payload: &mut Value, variant: &Variant) -> Result<Event, String> {
    let cwd = payload.text("cwd");
    let input = &payload["tool_input"];
    let flags = [
        "run_in_background",
        "is_background",
        "isBackground",
        "detach",
    ];
    let in_background = flags.iter().any(|flag| input[flag] == true) || input["mode"] == "async";
    let accepted_plan = plan_mode::accepted(kind, payload);
    let detail = detail(kind, payload, variant, cwd.as_deref().unwrap_or_default())?;
    let call_id = payload.text("tool_use_id");
    let turn = payload.text(variant.turn_key);
    Ok(Event {
        session: payload.text_or_empty("session_id"),
        cwd,
        transcript: payload.text("transcript_path").map(PathBuf::from),
        context_window: payload["context_window"]["context_window_size"].as_u64(),
        agent: payload.text("agent_id").map(|id| Agent {
            id,
            kind: payload.text_or_empty("agent_type"),
            transcript: payload.text("agent_transcript_path").map(PathBuf::from),
        }),
        id: unique_id(kind, &detail, call_id.as_deref(), turn),
        call_id: payload.text("parent_tool_use_id").or(call_id),
        in_background,
        accepted_plan,
        detail,
        ..Event::bare(kind)
    })
}

/// An id for finding duplicate deliveries. Stops, compactions and notifications have none, as they
/// can come many times in a turn.
fn unique_id(
    kind: EventKind,
    detail: &Detail,
    call_id: Option<&str>,
    turn: Option<String>,
) -> Option<String> {
    match detail {
        Detail::Tool { .. } => call_id.map(String::from),
        // A message typed while the agent works joins the turn under way.
        Detail::Prompt { text, .. } => Some(format!("{}/{}", turn?, stable_hash(&[text]))),
        Detail::SessionStart(StartSource::New | StartSource::Clear) => Some("start".into()),
        Detail::SessionEnd { .. } | Detail::Failure { .. } => turn,
        _ => turn.filter(|_| kind == EventKind::SubagentStart),
    }
}

fn detail(
    kind: EventKind,
    payload: &mut Value,
    variant: &Variant,
    cwd: &str,
) -> Result<Detail, String> {
    let tool = |payload: &mut Value, result| {
        let name = payload.required("tool_name")?;
        let input = payload.remove("tool_input");
        let action = (variant.action)(RawCall {
            name: &name,
            input,
            response: &payload["tool_response"],
            cwd,
        })?;
        Ok::<_, String>(Detail::Tool {
            call: ToolCall { name, action },
            result,
        })
    };
    Ok(match kind {
        EventKind::PreToolUse | EventKind::PermissionRequest => tool(payload, None)?,
        EventKind::PostToolUse => tool(payload, Some(ToolResult::Finished))?,
        EventKind::PostToolUseFailure => {
            let failed = ToolResult::Failed {
                error: payload.text_or_empty("error"),
                interrupted: payload.flag("is_interrupt"),
            };
            tool(payload, Some(failed))?
        }
        EventKind::PermissionDenied => {
            let refused = ToolResult::Refused {
                reason: payload.text_or_empty("reason"),
            };
            tool(payload, Some(refused))?
        }
        EventKind::SessionStart => Detail::SessionStart(match payload["source"].as_str() {
            // A fork goes on with a conversation, under a new session id.
            Some("resume" | "fork") => StartSource::Resume,
            Some("compact") => StartSource::Compact,
            Some("clear") => StartSource::Clear,
            _ => StartSource::New,
        }),
        EventKind::SessionEnd => Detail::SessionEnd {
            reason: payload.text_or_empty("reason"),
        },
        EventKind::PromptSubmit => {
            let text = payload.required("prompt")?;
            Detail::Prompt {
                typed: (variant.is_typed)(&text),
                text,
            }
        }
        EventKind::Stop | EventKind::SubagentStop => Detail::Stop(Stopping {
            blocked_before: payload.flag("stop_hook_active"),
            last_message: payload.text_or_empty("last_assistant_message"),
            // A subagent's own stop still lists that subagent.
            waiting: kind == EventKind::Stop
                && payload
                    .list("background_tasks")
                    .iter()
                    .any(is_running_agent),
        }),
        EventKind::StopFailure => Detail::Failure {
            error: payload.text_or_empty("error"),
            message: payload.text_or_empty("last_assistant_message"),
        },
        EventKind::PreCompact => Detail::Compaction {
            manual: payload["trigger"] == "manual",
        },
        EventKind::Notification if payload["hook_event_name"] == "ConfigChange" => {
            Detail::ConfigChange {
                path: payload.text("file_path"),
            }
        }
        EventKind::Notification => Detail::Notification {
            kind: payload.text_or_empty("notification_type"),
        },
        EventKind::SubagentStart => Detail::None,
    })
}

/// Whether a background task is a running agent. A background shell, such as a dev server, may
/// never end, so it does not count.
fn is_running_agent(task: &Value) -> bool {
    matches!(task["status"].as_str(), Some("running" | "pending"))
        && matches!(task["type"].as_str(), Some("subagent" | "workflow"))
}

/// Exactly the documented keys: Codex runs the tool if a deny has any other.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    #[serde(skip_serializing_if = "str::is_empty")]
    decision: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    reason: &'a str,
    #[serde(rename = "hookSpecificOutput", skip_serializing_if = "Option::is_none")]
    specific: Option<Specific<'a>>,
    #[serde(skip_serializing_if = "str::is_empty")]
    system_message: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    terminal_sequence: &'a str,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Specific<'a> {
    hook_event_name: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    permission_decision: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    permission_decision_reason: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<Permission<'a>>,
    #[serde(skip_serializing_if = "str::is_empty")]
    additional_context: &'a str,
}

#[derive(Serialize)]
struct Permission<'a> {
    behavior: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    message: &'a str,
}

pub fn encode(event: &Event, answer: &Answer) -> Reply {
    let mut output = Output {
        system_message: answer.notice,
        terminal_sequence: if answer.rings_bell { "\x07" } else { "" },
        ..Output::default()
    };
    let mut specific = Specific {
        hook_event_name: event_name(event.kind),
        additional_context: answer.context,
        ..Specific::default()
    };
    match (event.kind, answer.decision) {
        (EventKind::PreToolUse, Decision::Deny(reason)) => {
            (
                specific.permission_decision,
                specific.permission_decision_reason,
            ) = ("deny", reason);
        }
        (EventKind::PreToolUse, Decision::Ask(reason)) => {
            (
                specific.permission_decision,
                specific.permission_decision_reason,
            ) = ("ask", reason);
        }
        (EventKind::PermissionRequest, Decision::Deny(message)) => {
            specific.decision = Some(Permission {
                behavior: "deny",
                message,
            });
        }
        (EventKind::PermissionRequest, Decision::Allow) => {
            specific.decision = Some(Permission {
                behavior: "allow",
                message: "",
            });
        }
        (EventKind::Stop | EventKind::SubagentStop, Decision::BlockStop(reason)) => {
            (output.decision, output.reason) = ("block", reason);
        }
        _ => {}
    }
    if !specific.permission_decision.is_empty()
        || specific.decision.is_some()
        || !answer.context.is_empty()
    {
        output.specific = Some(specific);
    } else if output.decision.is_empty() && answer.notice.is_empty() && !answer.rings_bell {
        return Reply::default();
    }
    Reply::printing(serde_json::to_string(&output).unwrap_or_default())
}

/// [`encode`], for hosts that hand the reason for a blocked stop back as a prompt.
pub fn encode_with_follow_ups(event: &Event, answer: &Answer) -> Reply {
    let Decision::BlockStop(reason) = answer.decision else {
        return encode(event, answer);
    };
    let decision = &Decision::BlockStop(reply::as_follow_up(reason));
    encode(
        event,
        &Answer {
            decision,
            ..*answer
        },
    )
}

pub fn refusal(reply: &Reply) -> Option<String> {
    let reason = "/hookSpecificOutput/permissionDecisionReason";
    reply.reason_if("/hookSpecificOutput/hookEventName", "PreToolUse", reason)?;
    reply.reason_if("/hookSpecificOutput/permissionDecision", "deny", reason)
}

/// A tool that sends its whole task list, each item with a `status`.
pub fn task_list(items: Vec<Value>, subject_key: &str) -> Action {
    let task = |mut item: Value| {
        let state = TaskState::from_word(&item.text_or_empty("status").replace('-', "_"));
        (
            item.text_or_empty(subject_key),
            state.unwrap_or(TaskState::Pending),
        )
    };
    Action::Tasks(TaskChange::Replace(items.into_iter().map(task).collect()))
}
