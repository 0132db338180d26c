//! The shell commands in Copilot CLI's `events.jsonl`. Its checkpoints are made from the hooks'
//! own records.

use std::io;
use std::path::PathBuf;

use super::{Format, Transcript, Visit};
use crate::json::Json;
use crate::tool::{Action, Dialect, ToolCall};
use crate::transcript::{Item, Purpose};

pub static FORMAT: Format = Format {
    host: "copilot",
    has_session: false,
    has_tasks: false,
    read,
    is_bookkeeping: |line| {
        line.get("type").begins("session.")
            || line.get("type").begins("hook.")
            || line.get("type").begins("system.")
    },
    usage: |_| None,
    conversation: |_| None,
    folder: |env| {
        let moved = env.var("COPILOT_HOME").map(PathBuf::from);
        let home = moved.or_else(|| Some(env.user_home()?.join(".copilot")))?;
        Some(home.join("session-state"))
    },
};

fn read(transcript: &Transcript, _: Purpose, visit: Visit) -> io::Result<()> {
    let mut cwd = None;
    transcript.lines(0..transcript.length, &mut |offset, line| {
        let [kind, data] = line.pick(["type", "data"]);
        match kind.word().unwrap_or_default() {
            b"session.start" | b"session.resume" => cwd = data.get("context").get("cwd").text(),
            b"session.context_changed" => cwd = data.get("cwd").text(),
            b"user.message" => {
                visit(
                    offset,
                    Item::Prompt(data.get("content").text().unwrap_or_default()),
                );
            }
            b"tool.execution_start" => {
                if let Some(call) = shell_call(data) {
                    let cwd = cwd.clone();
                    visit(
                        offset,
                        Item::Call {
                            call,
                            result: None,
                            output: None,
                            cwd,
                        },
                    );
                }
            }
            _ => {}
        }
    })
}

fn shell_call(data: Json) -> Option<ToolCall> {
    let name = data.get("toolName").text()?;
    let dialect = match name.as_str() {
        "bash" => Dialect::Bash,
        "powershell" => Dialect::PowerShell,
        _ => return None,
    };
    let command = data.get("arguments").get("command").text()?;
    Some(ToolCall {
        name,
        action: Action::Shell { command, dialect },
    })
}
