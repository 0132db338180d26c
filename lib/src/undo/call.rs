//! An open call: one that has started but not ended, with the snapshot from before it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::point::Call;
use super::store::{LATEST, Store};
use crate::changes::{FilePath, Scope, Snapshot};
use crate::effects::{Analysis, Effect, GitOp, WriteMode};
use crate::event::Event;
use crate::text::stable_hash;
use crate::tool::{Action, Edit, FileChange, ToolCall};
use crate::world::World;

const LONGEST_TEXT: usize = 200;

#[derive(Serialize, Deserialize)]
pub(super) struct OpenCall {
    pub call: Call,
    /// False where only other features want to know what changed.
    pub keeps_copies: bool,
    pub scope: Scope,
    pub intent: Intent,
    pub snapshot: Snapshot,
}

/// What the call says that it does, as far as that matters afterwards.
#[derive(Default, Serialize, Deserialize)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub(super) struct Intent {
    /// Files that are written anew, and not edited.
    pub replaced: Vec<FilePath>,
    pub moved: Vec<FilePath>,
    /// It is `git restore`, `git reset --hard` or the like.
    pub discards: bool,
    /// A file tool that changes some lines.
    pub is_edit: bool,
    /// It goes on after the host has reported its end.
    pub is_background: bool,
    /// Tenter put it to the user, who may say no.
    pub was_asked: bool,
}

impl Intent {
    pub fn of(event: &Event, call: &ToolCall, analysis: &Analysis) -> Self {
        let is_whole = |change: &FileChange| matches!(change.edit, Edit::Content(_));
        let mut intent = Self {
            is_edit: matches!(&call.action, Action::Write { changes } if !changes.iter().any(is_whole)),
            is_background: event.in_background
                || matches!(&call.action, Action::Shell { command, .. } if starts_a_job(command)),
            ..Self::default()
        };
        for effect in analysis.local_effects() {
            match effect {
                Effect::Write {
                    target,
                    mode:
                        WriteMode::Replace | WriteMode::Redirect | WriteMode::Tool(Edit::Content(_)),
                    ..
                } => {
                    intent.replaced.extend(Scope::expand(target));
                }
                Effect::Move { from, .. } => intent.moved.extend(Scope::expand(from)),
                Effect::Git {
                    op: GitOp::Discard(_),
                    ..
                } => intent.discards = true,
                _ => {}
            }
        }
        intent
    }
}

/// Whether a command has a trailing `&`. A false positive only keeps the call open until the turn
/// ends.
fn starts_a_job(command: &str) -> bool {
    let bytes = command.as_bytes();
    command.match_indices('&').any(|(at, _)| {
        let before = bytes[..at].trim_ascii_end().last();
        bytes
            .get(at + 1)
            .is_none_or(|next| next.is_ascii_whitespace() || *next == b')')
            && before.is_some_and(|before| !b"&|;(=".contains(before))
    })
}

/// What the names of a session's open calls start with.
pub(super) fn session_prefix(event: &Event) -> String {
    format!("{:016x}-", stable_hash(&[&event.session]))
}

/// The same for those of the agent that the event is about.
pub(super) fn agent_prefix(event: &Event) -> String {
    let agent = event.agent.as_ref().map_or("", |agent| &agent.id);
    format!("{}{:016x}-", session_prefix(event), stable_hash(&[agent]))
}

/// The open call's file name, the same before and after the call. It comes from the call's id or,
/// where the host gives none, its content.
pub(super) fn file_name(event: &Event, call: &ToolCall) -> String {
    let mut parts = vec![];
    let input;
    match (&event.id, &call.action) {
        (Some(id), _) => parts.push(id.as_str()),
        (_, Action::Shell { command, .. }) => parts.push(command),
        (_, Action::Write { changes }) => parts.extend(changes.iter().map(|it| it.path.as_str())),
        (_, Action::Other { input: value }) => {
            input = value.to_string();
            parts.extend([call.name.as_str(), &input]);
        }
        _ => parts.push(&call.name),
    }
    format!("{}{:016x}", agent_prefix(event), stable_hash(&parts))
}

pub(super) fn text(call: &ToolCall, world: &World) -> String {
    match (&call.action, call.action.first_path()) {
        (Action::Shell { command, .. }, _) => world.redactor().command(command, LONGEST_TEXT),
        (_, Some(path)) => {
            let below = world
                .cwd()
                .and_then(|cwd| path.strip_prefix(cwd)?.strip_prefix(['/', '\\']));
            let text = [&call.name, " ", below.unwrap_or(path)].concat();
            crate::redact::excerpt(&text, LONGEST_TEXT)
        }
        _ => crate::text::shorten(&call.name, LONGEST_TEXT).into(),
    }
}

/// Where the project's last snapshot is. `None` for a call that only names files.
pub(super) fn latest_path(store: &Store, scope: &Scope, keeps_copies: bool) -> Option<PathBuf> {
    let roots: Vec<_> = scope.projects.iter().map(ToString::to_string).collect();
    let key = stable_hash(&roots.iter().map(String::as_str).collect::<Vec<_>>());
    // A snapshot without copies must not be taken for one with them.
    let name = format!("{key:016x}{}", if keeps_copies { "" } else { "-hashes" });
    (!roots.is_empty()).then(|| store.path(LATEST).join(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_ampersand_that_ends_a_command_starts_a_job() {
        for command in [
            "npm start &",
            "./gen.sh > log 2>&1 & echo $!",
            "(sleep 1; make &)",
        ] {
            assert!(starts_a_job(command), "{command}");
        }
        for command in [
            "a && b",
            "a 2>&1 | b",
            "a &> log",
            "a |& b",
            "& './tool.exe'",
            "curl 'x?a&b'",
        ] {
            assert!(!starts_a_job(command), "{command}");
        }
    }
}
