//! How a host is told to call the executables. Only the command line reads this.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::hook_protocol::event_name;
use super::{Host, Reply};
use crate::environment::Environment;
use crate::event::EventKind;

pub struct Wiring {
    pub host: &'static Host,
    pub title: &'static str,
    /// Its name on PATH.
    pub program: &'static str,
    /// The folder of its user-level config, which also shows that it is installed.
    pub config_dir: fn(&Environment) -> Option<PathBuf>,
    /// Relative to `config_dir`.
    pub user_file: &'static str,
    /// Relative to the project's root.
    pub project_file: &'static str,
    pub hooks: &'static [Hook],
    /// The fields of one entry, in the order that they are written.
    pub entry: fn(&Call) -> Vec<(&'static str, Value)>,
    /// How the host would start an entry of its config on this platform.
    pub launch: fn(&Value) -> Option<Launch>,
    /// A payload such as the host sends.
    pub sample: fn(&Sample) -> Value,
    /// Whether the host would take this output of `pre-tool-use` as a refusal.
    pub denies: fn(&Reply) -> bool,
    /// What keeps entries that are in place from running, and what the user can do about it.
    pub obstacles: fn(&Wired) -> Vec<String>,
}

/// One event that is wired.
pub struct Hook {
    pub kind: EventKind,
    /// The host's name for the event.
    pub event: &'static str,
    /// The tools that it is wired for; `None` for all.
    pub matcher: Option<&'static str>,
}

impl Hook {
    pub(super) const fn all(kind: EventKind) -> Self {
        Self {
            kind,
            event: event_name(kind),
            matcher: None,
        }
    }

    pub(super) const fn matching(kind: EventKind, matcher: &'static str) -> Self {
        Self {
            matcher: Some(matcher),
            ..Self::all(kind)
        }
    }
}

/// What an entry is to run.
pub struct Call<'a> {
    pub kind: EventKind,
    pub executable: &'a str,
    pub in_project: bool,
}

impl Call<'_> {
    /// Seconds that the host should wait. Hooks keep shorter deadlines of their own.
    pub(super) fn timeout(&self) -> u32 {
        match self.kind {
            // These run the user's check commands and formatter.
            EventKind::Stop | EventKind::SubagentStop => 600,
            EventKind::PostToolUse => 60,
            // The most that Codex takes without a warning.
            EventKind::SessionEnd => 3,
            _ => 10,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Launch {
    Direct { program: String, args: Vec<String> },
    PosixShell(String),
    PowerShell(String),
}

/// A config file that holds entries of ours.
pub struct Wired<'a> {
    pub env: &'a Environment,
    pub file: &'a Path,
    pub config: &'a Value,
    /// The project's root, for a project-level file.
    pub project: Option<&'a Path>,
    pub entries: &'a [Placed],
}

/// An entry of ours, and where it stands in its file.
pub struct Placed {
    pub event: String,
    pub group: usize,
    pub index: usize,
    pub matcher: Option<String>,
    pub kind: EventKind,
    pub entry: Value,
}

/// An event made up for a smoke test, the demo or a benchmark.
pub struct Sample<'a> {
    pub kind: EventKind,
    pub cwd: &'a str,
    /// Makes each sample a new event.
    pub serial: usize,
    /// The shell command of a tool event, or the text of a prompt. It is only ever data.
    pub text: &'a str,
}

impl Sample<'_> {
    /// The fields that Claude Code and its followers share.
    pub(super) fn in_hook_protocol(&self, turn_key: &str) -> Value {
        json!({
            "session_id": "sample",
            turn_key: format!("turn-{}", self.serial),
            "cwd": self.cwd,
            "hook_event_name": event_name(self.kind),
            "permission_mode": "default",
            "source": "startup",
            "prompt": self.text,
            "tool_name": "Bash",
            "tool_input": { "command": self.text },
            "tool_use_id": format!("call-{}", self.serial),
        })
    }
}
