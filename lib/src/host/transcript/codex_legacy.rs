//! Codex's transcript before it had `item_completed` events. A call and its output are separate
//! lines, joined by an id, and the exit code is in the output's text.

use std::collections::VecDeque;

use serde_json::Value;

use super::codex_items::{prompt, shell};
use crate::event::ToolResult;
use crate::host::payload::is_windows_path;
use crate::host::{hook_protocol, patch};
use crate::json::Json;
use crate::tool::{Action, Dialect, ToolCall};
use crate::transcript::Item;

/// More calls than run at once.
const MOST_WAITING: usize = 64;
/// Of a long-running command, the newest this many bytes are kept.
const OUTPUT_BYTES: usize = 64 << 10;

type Emit<'a> = &'a mut dyn FnMut(Item);

#[derive(Default)]
pub struct LegacyReader {
    waiting: VecDeque<Waiting>,
    /// Without such events, the agent's message is what ends a turn.
    has_turn_events: bool,
}

struct Waiting {
    /// The id of the call whose output comes next: at first the command's own, then each
    /// `write_stdin`'s.
    id: Vec<u8>,
    /// The host's number for a command that outlived its call.
    process: Option<i64>,
    call: ToolCall,
    output: String,
    cwd: Option<String>,
}

impl LegacyReader {
    pub fn line(&mut self, line: Json, cwd: Option<&str>, emit: Emit) {
        // The earliest releases wrote the items bare.
        let wrapped = Some(line.get("payload")).filter(|payload| payload.exists());
        let item = wrapped.unwrap_or(line);
        match item.get("type").word().unwrap_or_default() {
            b"task_started" => self.has_turn_events = true,
            b"task_complete" | b"turn_aborted" => self.emit_unanswered(0, emit),
            b"user_message" => self.said(true, item.get("message").text(), emit),
            b"agent_message" => self.said(false, item.get("message").text(), emit),
            b"message" if wrapped.is_none() => {
                self.said(
                    item.get("role").is("user"),
                    text_of(item.get("content")),
                    emit,
                );
            }
            b"function_call" | b"custom_tool_call" | b"local_shell_call" => {
                self.emit_unanswered(MOST_WAITING, emit);
                self.call(item, cwd);
            }
            b"function_call_output" | b"custom_tool_call_output" => self.output(item, emit),
            _ => {}
        }
    }

    fn said(&self, is_user: bool, text: Option<String>, emit: Emit) {
        let Some(text) = text else { return };
        if is_user {
            prompt(&text).map(emit);
        } else {
            emit(Item::Reply(text));
            if !self.has_turn_events {
                emit(Item::TurnEnded);
            }
        }
    }

    fn call(&mut self, item: Json, cwd: Option<&str>) {
        let [name, id, arguments, input, local] =
            item.pick(["name", "call_id", "arguments", "input", "action"]);
        let id = id.word().unwrap_or_default().to_vec();
        let arguments = arguments.text();
        let arguments = arguments
            .as_ref()
            .map_or(local, |text| Json::new(text.as_bytes()));
        let folder = arguments.get("workdir").text();
        let (name, action) = match name.word().unwrap_or(b"shell") {
            b"write_stdin" => {
                let process = arguments.get("session_id").number();
                let is_polled = |call: &&mut Waiting| process.is_some() && call.process == process;
                if let Some(call) = self.waiting.iter_mut().find(is_polled) {
                    call.id = id;
                }
                return;
            }
            b"shell" | b"shell_command" | b"exec_command" | b"container.exec" => {
                let is_windows = folder.as_deref().or(cwd).is_some_and(is_windows_path);
                ("Bash", command(arguments, is_windows))
            }
            b"apply_patch" => {
                let text = input.text().or_else(|| arguments.get("input").text());
                ("apply_patch", text.as_deref().map(patched))
            }
            b"update_plan" => {
                let steps = arguments.get("plan").items().map(Json::value).collect();
                ("update_plan", Some(hook_protocol::task_list(steps, "step")))
            }
            _ => ("tool", Some(Action::Other { input: Value::Null })),
        };
        self.waiting.extend(action.map(|action| Waiting {
            id,
            process: None,
            call: ToolCall {
                name: name.into(),
                action,
            },
            output: String::new(),
            cwd: cwd.map(|turns| match folder {
                Some(own) if own.starts_with('/') || is_windows_path(&own) => own,
                Some(own) => format!("{turns}/{own}"),
                None => turns.into(),
            }),
        }));
    }

    fn output(&mut self, item: Json, emit: Emit) {
        let [id, output] = item.pick(["call_id", "output"]);
        let is_its_call = |call: &Waiting| id.word() == Some(&call.id);
        let place = self.waiting.iter().position(is_its_call);
        let Some(mut waiting) = place.and_then(|place| self.waiting.remove(place)) else {
            return;
        };
        let (ending, printed) = ending_of(&text_of(output).unwrap_or_default());
        let excess = waiting.output.len().saturating_sub(OUTPUT_BYTES);
        waiting
            .output
            .drain(..waiting.output.ceil_char_boundary(excess));
        waiting.output.push_str(&printed);
        let failed = |error| {
            Some(ToolResult::Failed {
                error,
                interrupted: false,
            })
        };
        let result = match (ending, &waiting.call.action) {
            (_, Action::Tasks(_) | Action::Other { .. }) | (Ending::Exited(0), _) => {
                Some(ToolResult::Finished)
            }
            (Ending::Running(process), _) => {
                waiting.process = Some(process);
                return self.waiting.push_back(waiting);
            }
            (Ending::Exited(code), _) => failed(format!("Exit code {code}\n{}", waiting.output)),
            (Ending::Unknown, _) if printed.contains("rejected by user") => {
                Some(ToolResult::Refused { reason: printed })
            }
            (Ending::Unknown, Action::Write { .. }) if printed.starts_with("Success") => {
                Some(ToolResult::Finished)
            }
            (Ending::Unknown, Action::Write { .. }) => failed(printed),
            (Ending::Unknown, _) => None,
        };
        emit(waiting.with(result));
    }

    /// Emits the oldest calls without a result, until `most` are left.
    pub fn emit_unanswered(&mut self, most: usize, emit: Emit) {
        while self.waiting.len() > most
            && let Some(oldest) = self.waiting.pop_front()
        {
            emit(oldest.with(None));
        }
    }
}

impl Waiting {
    fn with(self, result: Option<ToolResult>) -> Item {
        Item::Call {
            call: self.call,
            output: (result == Some(ToolResult::Finished)).then_some(self.output),
            result,
            cwd: self.cwd,
        }
    }
}

/// The command is one string, or a list of words.
fn command(arguments: Json, is_windows: bool) -> Option<Action> {
    let [cmd, words] = arguments.pick(["cmd", "command"]);
    if let Some(command) = cmd.text().or_else(|| words.text()) {
        let dialect = if is_windows {
            Dialect::PowerShell
        } else {
            Dialect::Bash
        };
        return Some(Action::Shell { command, dialect });
    }
    if words.items().next()?.is("apply_patch") {
        return Some(patched(&words.items().nth(1)?.text()?));
    }
    shell(words)
}

fn patched(text: &str) -> Action {
    Action::Write {
        changes: patch::changes(text),
    }
}

fn text_of(content: Json) -> Option<String> {
    let parts = content.items().filter_map(|part| part.get("text").text());
    content
        .text()
        .or_else(|| parts.reduce(|all, part| all + "\n" + &part))
}

enum Ending {
    Exited(i64),
    Running(i64),
    Unknown,
}

/// An output is JSON with `metadata`, or has a few lines such as `Exit code: 1` before `Output:`.
fn ending_of(text: &str) -> (Ending, String) {
    let [printed, metadata] = Json::new(text.as_bytes()).pick(["output", "metadata"]);
    if let Some(code) = metadata.get("exit_code").number() {
        return (Ending::Exited(code), printed.text().unwrap_or_default());
    }
    let (head, printed) = text.split_once("\nOutput:").unwrap_or(("", text));
    let number_after = |start: &str| {
        head.lines()
            .find_map(|line| line.strip_prefix(start)?.trim().parse().ok())
    };
    let ending = number_after("Exit code:")
        .or_else(|| number_after("Process exited with code"))
        .map(Ending::Exited)
        .or_else(|| number_after("Process running with session ID").map(Ending::Running));
    (
        ending.unwrap_or(Ending::Unknown),
        printed.trim_start().into(),
    )
}

/// Whether a line holds what the user or the agent said.
pub fn is_conversation(kind: Json, payload: Json) -> bool {
    let [name, message] = payload.pick(["type", "message"]);
    let is_typed = || message.text().and_then(|text| prompt(&text)).is_some();
    kind.is("event_msg") && (name.is("agent_message") || name.is("user_message") && is_typed())
}
