//! A hook's command line, spelled for each kind of shell, and read back as a host would start it.

use std::path::Path;

use serde_json::Value;

use super::Entry;
use super::payload::is_windows_path;
use crate::event::EventKind;
use crate::text::{powershell_quoted, shell_quoted};

/// The hook command that a config entry runs.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub host: &'static str,
    pub kind: EventKind,
    pub executable: &'a str,
    pub entry: Entry,
    /// The config file that it goes into.
    pub file: &'a Path,
}

impl Call<'_> {
    /// Seconds that the host should wait. Hooks keep shorter deadlines of their own.
    pub fn timeout(&self) -> u32 {
        match self.kind {
            // The most that Codex takes without a warning.
            EventKind::SessionEnd => 3,
            EventKind::StopFailure
            | EventKind::Notification
            | EventKind::PermissionRequest
            | EventKind::PermissionDenied => 10,
            // These run the user's commands, which may be added at any time.
            _ => 600,
        }
    }

    pub(super) fn as_entry(&self, entry: Entry) -> Self {
        Self { entry, ..*self }
    }

    /// For hosts that run a command once if the user's file and the project's both hold it.
    pub(super) fn same_at_both_levels(&self) -> Self {
        match self.entry {
            Entry::Project => self.as_entry(Entry::User),
            _ => *self,
        }
    }

    pub fn arguments(&self) -> Vec<&'static str> {
        ["--host", self.host]
            .into_iter()
            .chain(self.entry.flag())
            .collect()
    }

    pub(super) fn is_on_windows(&self) -> bool {
        is_windows_path(self.executable)
    }

    pub(super) fn with_program(&self, program: &str) -> String {
        format!("{program} {}", self.arguments().join(" "))
    }

    /// On Windows, as Git Bash takes it.
    fn posix_program(&self) -> String {
        if self.is_on_windows() {
            shell_quoted(&self.executable.replace('\\', "/"))
        } else {
            shell_quoted(self.executable)
        }
    }

    pub(super) fn for_posix(&self) -> String {
        self.with_program(&self.posix_program())
    }

    /// For hosts that deny the tool when a command is not found.
    pub(super) fn for_posix_if_present(&self) -> String {
        format!(
            "test ! -x {} || exec {}",
            self.posix_program(),
            self.for_posix()
        )
    }

    /// A bare path starts in cmd as well. A quoted one alone would be printed, not run.
    pub(super) fn for_powershell(&self) -> String {
        if is_bare(self.executable) {
            return self.with_program(self.executable);
        }
        self.with_program(&format!("& {}", powershell_quoted(self.executable)))
    }

    /// For a host that may use either shell. Both read `Some" "User` as one word.
    pub(super) fn for_powershell_or_cmd(&self) -> String {
        let expands = |c| "$`%!\"\u{201c}\u{201d}\u{201e}".contains(c);
        if self.executable.contains(expands) {
            return self.for_powershell();
        }
        let quoted = |letter: char| match letter.to_string() {
            text if is_bare(&text) => text,
            text => format!("\"{text}\""),
        };
        let program: String = self.executable.chars().map(quoted).collect();
        self.with_program(&program.replace("\"\"", ""))
    }

    pub(super) fn for_powershell_if_present(&self) -> String {
        format!(
            "if (Test-Path -LiteralPath {}) {{ {} }}",
            powershell_quoted(self.executable),
            self.for_powershell()
        )
    }

    pub(super) fn for_cmd(&self) -> String {
        let quote = if is_bare(self.executable) { "" } else { "\"" };
        self.with_program(&[quote, self.executable, quote].concat())
    }

    /// For hosts that use PowerShell on Windows.
    pub(super) fn for_native_shell(&self) -> String {
        if self.is_on_windows() {
            self.for_powershell()
        } else {
            self.for_posix()
        }
    }
}

/// Whether a Windows path means the same to its shells without quotes.
pub(super) fn is_bare(path: &str) -> bool {
    path.chars()
        .all(|c| c.is_alphanumeric() || r":\/._-".contains(c))
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Launch {
    Direct {
        program: String,
        args: Vec<String>,
    },
    /// `shell` is `None` for the user's own.
    Posix {
        shell: Option<&'static str>,
        line: String,
    },
    PowerShell(String),
    /// In the folder of the config file.
    Cmd(String),
}

impl Launch {
    pub(super) fn direct(program: &Value, args: &Value) -> Option<Self> {
        let args = args
            .as_array()?
            .iter()
            .filter_map(Value::as_str)
            .map(String::from)
            .collect();
        Some(Self::Direct {
            program: program.as_str()?.into(),
            args,
        })
    }

    pub(super) fn posix(line: &Value, shell: &'static str) -> Option<Self> {
        Some(Self::Posix {
            shell: Some(shell),
            line: line.as_str()?.into(),
        })
    }

    /// PowerShell on Windows, and else `shell`.
    pub(super) fn native(line: &Value, shell: &'static str) -> Option<Self> {
        if cfg!(windows) {
            Some(Self::PowerShell(line.as_str()?.into()))
        } else {
            Self::posix(line, shell)
        }
    }

    /// cmd on Windows, and else `shell`.
    pub(super) fn cmd_or(line: &Value, shell: &'static str) -> Option<Self> {
        if cfg!(windows) {
            Some(Self::Cmd(line.as_str()?.into()))
        } else {
            Self::posix(line, shell)
        }
    }
}
