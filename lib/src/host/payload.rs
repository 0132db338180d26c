//! Takes fields out of a payload. A field of the wrong type counts as missing, so that
//! one odd field cannot keep a command from the guard.

use serde_json::Value;

use crate::text::shell_quoted;

pub trait Fields {
    /// Moves a field out: it may be megabytes long.
    fn remove(&mut self, key: &str) -> Value;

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
    fn remove(&mut self, key: &str) -> Value {
        self.get_mut(key).map(Value::take).unwrap_or_default()
    }
}

/// Whether a path begins with a drive letter or names a network share.
pub fn is_windows_path(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':', ..] if drive.is_ascii_alphabetic())
        || path.starts_with(r"\\")
}
