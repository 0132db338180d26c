//! Claude Code.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Host;
use super::hook_protocol::{self, RawCall, Variant};
use super::payload::Fields;
use super::wiring::{Call, Hook, Launch, Wired, Wiring};
use crate::environment::Environment;
use crate::event::Event;
use crate::event::EventKind::{
    self, Notification, PermissionDenied, PermissionRequest, PostToolUse, PostToolUseFailure,
    PreCompact, PreToolUse, PromptSubmit, SessionEnd, SessionStart, Stop, StopFailure,
    SubagentStart, SubagentStop,
};
use crate::tool::{Action, Dialect, Edit, FileChange, Substitution, TaskChange, TaskState};

pub static HOST: Host = Host {
    name: "claude",
    // Other hosts imitate it, so no payload is plainly its own.
    recognises: |_| false,
    decode,
    encode: hook_protocol::encode,
    injects: &[
        SessionStart,
        PromptSubmit,
        PreToolUse,
        PostToolUse,
        PostToolUseFailure,
        SubagentStart,
    ],
    notifies: &[
        SessionStart,
        PromptSubmit,
        PreToolUse,
        PostToolUse,
        PostToolUseFailure,
        Stop,
        SubagentStart,
        SubagentStop,
        Notification,
        PermissionRequest,
        PermissionDenied,
    ],
    context_limit: 9_900,
    hook_files,
};

pub static WIRING: Wiring = Wiring {
    host: &HOST,
    title: "Claude Code",
    program: "claude",
    config_dir,
    user_file: "settings.json",
    project_file: ".claude/settings.local.json",
    hooks: &[
        Hook::all(SessionStart),
        Hook::all(SessionEnd),
        Hook::all(PromptSubmit),
        Hook::all(PreToolUse),
        Hook::all(PostToolUse),
        Hook::all(PostToolUseFailure),
        Hook::all(Stop),
        Hook::all(StopFailure),
        Hook::all(PreCompact),
        Hook::all(SubagentStart),
        Hook::all(SubagentStop),
        Hook::all(Notification),
        Hook::all(PermissionRequest),
        Hook::all(PermissionDenied),
    ],
    entry,
    launch,
    sample: |sample| sample.in_hook_protocol(VARIANT.turn_key),
    denies: hook_protocol::denies,
    obstacles,
};

const VARIANT: Variant = Variant {
    turn_key: "prompt_id",
    action,
    is_typed,
};

fn decode(kind: EventKind, mut payload: Value, env: &Environment) -> Result<Event, String> {
    // These modes mean that nobody is there to answer.
    let unattended = matches!(
        payload["permission_mode"].as_str(),
        Some("bypassPermissions" | "dontAsk")
    );
    let event = hook_protocol::decode(kind, &mut payload, &VARIANT)?;
    Ok(Event {
        can_ask: !unattended,
        start_dir: env.var("CLAUDE_PROJECT_DIR"),
        ..event
    })
}

/// The host wraps its own prompts in a tag.
pub(super) fn is_typed(prompt: &str) -> bool {
    let tags = [
        "<task-notification>",
        "<teammate-message",
        "<system-reminder>",
        "<channel",
        "<local-command-",
    ];
    !tags.iter().any(|tag| prompt.trim_start().starts_with(tag))
}

pub(super) fn action(
    RawCall {
        name,
        mut input,
        response,
        ..
    }: RawCall,
) -> Result<Action, String> {
    let write = |path, edit| Action::Write {
        changes: vec![FileChange { path, edit }],
    };
    Ok(match name {
        "Bash" => Action::Shell {
            command: input.command("command")?,
            dialect: Dialect::Bash,
        },
        "Monitor" if input["command"].is_string() => Action::Shell {
            command: input.command("command")?,
            dialect: Dialect::Bash,
        },
        "PowerShell" => Action::Shell {
            command: input.command("command")?,
            dialect: Dialect::PowerShell,
        },
        "Read" => Action::Read {
            paths: vec![input.required("file_path")?],
        },
        "Write" => write(
            input.required("file_path")?,
            input
                .required("content")
                .map_or(Edit::Unknown, Edit::Content),
        ),
        "Edit" => write(
            input.required("file_path")?,
            Edit::Substitute(vec![substitution(input)]),
        ),
        "MultiEdit" => {
            let steps = input.list("edits").into_iter().map(substitution).collect();
            write(input.required("file_path")?, Edit::Substitute(steps))
        }
        "NotebookEdit" => write(input.required("notebook_path")?, Edit::Unknown),
        "Grep" => Action::Search {
            path: input.text("path"),
            glob: input.text("glob"),
            shows_content: input["output_mode"] == "content",
        },
        "Glob" => Action::Search {
            path: input.text("path"),
            glob: input.text("pattern"),
            shows_content: false,
        },
        "Skill" => Action::Skill {
            name: input.text_or_empty("skill"),
        },
        "Agent" | "Task" => Action::Delegate {
            agent_type: input.text_or_empty("subagent_type"),
            prompt: input.text_or_empty("prompt"),
        },
        "TaskCreate" => Action::Tasks(TaskChange::Create {
            id: response["task"]["id"].as_str().map(String::from),
            subject: input.text_or_empty("subject"),
        }),
        "TaskUpdate" => Action::Tasks(TaskChange::Update {
            id: input.text_or_empty("taskId"),
            subject: input.text("subject"),
            state: input["status"].as_str().and_then(TaskState::from_word),
        }),
        "TodoWrite" => hook_protocol::task_list(input.list("todos"), "content"),
        _ => Action::Other { input },
    })
}

fn substitution(mut edit: Value) -> Substitution {
    Substitution {
        old: edit.text_or_empty("old_string"),
        new: edit.text_or_empty("new_string"),
        all: edit.flag("replace_all"),
    }
}

fn config_dir(env: &Environment) -> Option<PathBuf> {
    env.var("CLAUDE_CONFIG_DIR")
        .map(PathBuf::from)
        .or_else(|| Some(env.user_home()?.join(".claude")))
}

fn hook_files(env: &Environment) -> Vec<String> {
    let moved = env
        .var("CLAUDE_CONFIG_DIR")
        .map(|dir| format!("{dir}/settings.json"));
    [".claude/settings.json", ".claude/settings.local.json"]
        .map(String::from)
        .into_iter()
        .chain(moved)
        .collect()
}

/// With `args` the host starts the executable itself, with no shell and no quoting.
/// User and project entries are the same, because the host runs identical entries once.
fn entry(call: &Call) -> Vec<(&'static str, Value)> {
    vec![
        ("type", json!("command")),
        ("command", json!(call.executable)),
        ("args", json!(["--host", HOST.name])),
        ("timeout", json!(call.timeout())),
    ]
}

fn launch(entry: &Value) -> Option<Launch> {
    let command = entry["command"].as_str()?.to_owned();
    Some(match entry["args"].as_array() {
        Some(args) => Launch::Direct {
            program: command,
            args: args
                .iter()
                .filter_map(Value::as_str)
                .map(String::from)
                .collect(),
        },
        None => Launch::PosixShell(command),
    })
}

fn obstacles(wired: &Wired) -> Vec<String> {
    let disabled = wired.config["disableAllHooks"] == true;
    let advice = || {
        format!(
            "\"disableAllHooks\" is true in {}, so no hook runs. Remove that key.",
            wired.file.display()
        )
    };
    disabled.then(advice).into_iter().collect()
}
