//! Takes fields out of a payload. A field of the wrong type counts as missing, so that
//! one odd field cannot keep a command from the guard.

use std::path::Path;

use serde_json::Value;

use crate::project::SETTINGS_FILE;
use crate::text::shell_quoted;

pub trait Fields {
    /// Moves a field out: it may be megabytes long.
    fn remove(&mut self, key: &str) -> Value;

    /// Does nothing to a payload that is no object.
    fn set(&mut self, key: &str, value: Value);

    /// Moves a field, if it is there, to the name that Claude Code has for it.
    fn rename(&mut self, from: &str, to: &str) {
        let value = self.remove(from);
        if !value.is_null() {
            self.set(to, value);
        }
    }

    /// Picks the project from a list of workspace folders: the one that holds `file` or else `cwd`,
    /// the first with Tenter's settings, or the first. It also fills in a missing `cwd`.
    fn root_among(&mut self, key: &str, file: Option<String>) -> Option<String> {
        let cwd = self.text("cwd");
        let listed = self.list(key);
        let roots: Vec<&str> = listed
            .iter()
            .filter_map(Value::as_str)
            .map(without_uri_slash)
            .collect();
        let holding = |path: Option<&str>| {
            let path = Path::new(path?);
            roots.iter().find(|root| path.starts_with(**root))
        };
        let has_settings =
            |root: &&&str| roots.len() > 1 && Path::new(**root).join(SETTINGS_FILE).exists();
        let root = holding(file.as_deref())
            .or_else(|| holding(cwd.as_deref()))
            .or_else(|| roots.iter().find(has_settings))
            .or(roots.first())
            .map(|root| String::from(*root));
        self.set("cwd", cwd.or_else(|| root.clone()).into());
        root
    }

    /// Moves a text field out, unless it is empty.
    fn text(&mut self, key: &str) -> Option<String> {
        match self.remove(key) {
            Value::String(text) if !text.is_empty() => Some(text),
            _ => None,
        }
    }

    fn text_or_empty(&mut self, key: &str) -> String {
        self.text(key).unwrap_or_default()
    }

    fn required(&mut self, key: &str) -> Result<String, String> {
        match self.remove(key) {
            Value::String(text) => Ok(text),
            _ => Err(format!("`{key}` is missing or not text")),
        }
    }

    fn flag(&mut self, key: &str) -> bool {
        self.remove(key) == true
    }

    fn list(&mut self, key: &str) -> Vec<Value> {
        match self.remove(key) {
            Value::Array(items) => items,
            _ => Vec::new(),
        }
    }

    /// A shell command, given as text or as a program and its arguments.
    fn command(&mut self, key: &str) -> Result<String, String> {
        let command = match self.remove(key) {
            Value::String(text) => Some(text),
            Value::Array(words) => {
                let quoted: Option<Vec<_>> = words
                    .iter()
                    .map(|word| word.as_str().map(shell_quoted))
                    .collect();
                quoted.map(|words| words.join(" "))
            }
            _ => None,
        };
        command.ok_or_else(|| format!("`{key}` is missing or not text"))
    }
}

impl Fields for Value {
    fn set(&mut self, key: &str, value: Value) {
        if let Some(fields) = self.as_object_mut() {
            fields.insert(key.into(), value);
        }
    }

    fn remove(&mut self, key: &str) -> Value {
        self.get_mut(key).map(Value::take).unwrap_or_default()
    }
}

/// Whether a path begins with a drive letter or names a network share.
pub fn is_windows_path(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':', ..] if drive.is_ascii_alphabetic())
        || path.starts_with(r"\\")
}

/// Editors spell a Windows folder as `/c:/work`.
fn without_uri_slash(path: &str) -> &str {
    path.strip_prefix('/')
        .filter(|rest| is_windows_path(rest))
        .unwrap_or(path)
}

/// The number after the last `lead` in a tool's output, unless it is 0.
pub fn exit_code_after(text: &str, lead: &str) -> Option<i64> {
    let digits = text.rsplit_once(lead)?.1.split(['\n', '>']).next()?;
    digits.trim().parse().ok().filter(|code| *code != 0)
}
