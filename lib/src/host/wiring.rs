//! How a host is told to call the executables. Only the command line reads this.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

pub use super::hook::Hook;
use super::hook_protocol::event_name;
pub use super::launch::{Call, Launch};
use super::payload::Fields;
pub use super::portable::Portable;
use super::{Host, Reply};
use crate::environment::Environment;
use crate::event::EventKind;

pub struct Wiring {
    pub host: &'static Host,
    pub title: &'static str,
    pub evidence: Evidence,
    /// Its names on PATH.
    pub programs: &'static [&'static str],
    /// Files and folders that show that it is installed.
    pub traces: fn(&Environment) -> Vec<PathBuf>,
    /// The files to write, in order.
    pub configs: fn(&Place) -> Vec<Config>,
    pub hooks: &'static [Hook],
    /// A payload such as the host sends.
    pub sample: fn(&Sample) -> Value,
    /// The reason that the model would get, if the host takes this output of `pre-tool-use` as a refusal.
    pub refusal: fn(&Reply) -> Option<String>,
    /// What keeps installed entries from running, and what the user can do about it.
    pub obstacles: fn(&Wired) -> Vec<String>,
    /// A manual step that the user may still have to take, where no file tells whether they have.
    pub reminder: fn(&Place) -> Option<&'static str>,
    /// A way of starting the host that skips its hooks.
    pub caveat: Option<&'static str>,
    /// What the host cannot carry, and why.
    pub limits: &'static [&'static str],
}

impl Wiring {
    /// The project's files that are meant to be committed. They depend on nothing of this machine.
    pub fn committed_configs(&self, root: &Path) -> Vec<Config> {
        let mut configs = (self.configs)(&Place {
            env: &Environment::fixed(&[], Duration::ZERO),
            project: Some(root),
        });
        // A host that needs a patch reads no project file by itself.
        if configs
            .iter()
            .any(|config| matches!(config.shape, Shape::PatchRow { .. }))
        {
            return Vec::new();
        }
        for Config { path, .. } in &mut configs {
            if path.ends_with("settings.local.json") {
                path.set_file_name("settings.json");
            }
        }
        configs
    }

    /// The format of its first file, unless that is a shim.
    pub fn json(&self) -> Option<&'static Json> {
        match self.committed_configs(Path::new("")).first()?.shape {
            Shape::Json(json) => Some(json),
            _ => None,
        }
    }
}

/// How a host's support was checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    RealHost,
    /// It needs a login, so only against its documented payloads.
    Documentation,
}

/// Where hooks are installed: for the user, or in one project.
pub struct Place<'a> {
    pub env: &'a Environment,
    pub project: Option<&'a Path>,
}

impl Place<'_> {
    /// The project's file, or else the user's in each of `folders`.
    pub(super) fn pick(
        &self,
        folders: impl IntoIterator<Item = PathBuf>,
        user_file: &str,
        project_file: &str,
    ) -> std::vec::IntoIter<PathBuf> {
        // Part by part, so that a Windows path has one kind of slash.
        let within = |mut folder: PathBuf, file: &str| {
            folder.extend(file.split('/'));
            folder
        };
        match self.project {
            Some(root) => vec![within(root.into(), project_file)],
            None => folders
                .into_iter()
                .map(|folder| within(folder, user_file))
                .collect(),
        }
        .into_iter()
    }

    /// The folders of the editions that are installed, or else the first one's.
    pub(super) fn editions(&self, all: fn(&Environment) -> Vec<PathBuf>) -> Vec<PathBuf> {
        let (present, absent): (Vec<_>, Vec<_>) = all(self.env)
            .into_iter()
            .partition(|folder| folder.is_dir());
        if present.is_empty() {
            absent.into_iter().take(1).collect()
        } else {
            present
        }
    }
}

pub struct Config {
    pub path: PathBuf,
    pub shape: Shape,
}

impl Config {
    pub(super) fn json(path: PathBuf, json: &'static Json) -> Self {
        Self {
            path,
            shape: Shape::Json(json),
        }
    }

    pub(super) fn shim(path: PathBuf) -> Self {
        Self {
            path,
            shape: Shape::Shim,
        }
    }
}

#[derive(Clone)]
pub enum Shape {
    Json(&'static Json),
    /// A JavaScript module, all of it ours.
    Shim,
    /// A YAML list in which one row loads the shim.
    PatchRow {
        plugin: PathBuf,
    },
}

/// A JSON file with entries under one of its keys.
pub struct Json {
    /// The other keys that the host wants.
    pub skeleton: &'static str,
    pub key: &'static str,
    pub layout: Layout,
    pub hooks: &'static [Hook],
    /// The fields of one entry, in the order that they are written. None if the host cannot start that path.
    pub entry: fn(&Call) -> Vec<(&'static str, Value)>,
    /// The fields of an entry that suits every machine.
    pub portable: fn(&Portable) -> Vec<(&'static str, Value)>,
    /// How the host would start an entry on this platform.
    pub launch: fn(&Value) -> Option<Launch>,
}

impl Json {
    /// A file that holds nothing but our entries, for a plugin or an administrator.
    pub fn document(&self, fields: impl Fn(&Hook) -> Vec<(&'static str, Value)>) -> Value {
        let mut document: Value = serde_json::from_str(self.skeleton).unwrap_or_default();
        for hook in self.hooks {
            let mut element: Value = fields(hook).into_iter().collect();
            if self.layout == Layout::Grouped {
                element = json!({ "hooks": [element] });
            }
            if let Some(matcher) = hook.matcher {
                element["matcher"] = matcher.into();
            }
            document[self.key][hook.event] = json!([element]);
        }
        document
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// `{EVENT: [{matcher, hooks: [ENTRY]}]}`
    Grouped,
    /// `{EVENT: [ENTRY]}`, with the matcher in the entry.
    Flat,
    /// Grouped where there is a matcher, and else flat.
    GroupedIfMatching,
    /// `[ENTRY]`, with the event in the entry as its `trigger`.
    Triggers,
}

/// A config file that may hold entries of ours.
pub struct Wired<'a> {
    pub env: &'a Environment,
    pub file: &'a Path,
    pub config: &'a Value,
    /// The project's root, for a project-level file.
    pub project: Option<&'a Path>,
    /// The folder that the user is in.
    pub here: &'a Path,
    pub entries: &'a [Placed],
    /// Tenter's plugin is on.
    pub has_plugin: bool,
    /// An administrator has deployed Tenter's entries.
    pub has_managed: bool,
    /// The content of another JSON file of the host's; null if it is missing or does not read.
    pub read: fn(&Path) -> Value,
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
    pub(super) fn with_shell_tool(&self, name: &str) -> Value {
        json!({
            "session_id": "sample",
            "cwd": self.cwd,
            "hook_event_name": event_name(self.kind),
            "permission_mode": "default",
            "source": (self.kind == EventKind::SessionStart).then_some("startup"),
            "trigger": "manual",
            "prompt": self.text,
            "tool_name": name,
            "tool_input": { "command": self.text },
            "tool_use_id": format!("call-{}", self.serial),
        })
    }

    pub(super) fn in_turn(&self, turn_key: &str) -> Value {
        let mut payload = self.with_shell_tool("Bash");
        payload.set(turn_key, format!("turn-{}", self.serial).into());
        payload
    }
}
