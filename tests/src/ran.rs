//! What one run of an executable gave back.

use std::fmt;

use serde_json::Value;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ran {
    /// `None` after a signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// Standard output as JSON, or null when there is none.
    pub fn json(&self) -> Value {
        if self.stdout.is_empty() {
            return Value::Null;
        }
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("not JSON ({error}):\n{self}"))
    }

    /// `allow`, `ask`, `deny` or `block` in the replies of Claude Code and Codex, else `pass`.
    pub fn decision(&self) -> String {
        let places = [
            "/hookSpecificOutput/permissionDecision",
            "/hookSpecificOutput/decision/behavior",
            "/decision",
        ];
        self.first_text(&places).unwrap_or_else(|| "pass".into())
    }

    pub fn reason(&self) -> String {
        let places = [
            "/hookSpecificOutput/permissionDecisionReason",
            "/hookSpecificOutput/decision/message",
            "/reason",
        ];
        self.first_text(&places).unwrap_or_default()
    }

    /// Text for the model.
    pub fn context(&self) -> String {
        self.first_text(&["/hookSpecificOutput/additionalContext"])
            .unwrap_or_default()
    }

    /// Text for the user.
    pub fn notice(&self) -> String {
        self.first_text(&["/systemMessage"]).unwrap_or_default()
    }

    pub fn is_silent(&self) -> bool {
        self.code == Some(0) && self.stdout.is_empty() && self.stderr.is_empty()
    }

    #[track_caller]
    pub fn succeeded(&self) -> &Self {
        assert_eq!(self.code, Some(0), "{self}");
        self
    }

    #[track_caller]
    fn first_text(&self, pointers: &[&str]) -> Option<String> {
        let reply = self.succeeded().json();
        pointers
            .iter()
            .find_map(|pointer| Some(reply.pointer(pointer)?.as_str()?.to_owned()))
    }
}

/// The form that inline snapshots hold.
impl fmt::Display for Ran {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.code {
            Some(code) => writeln!(out, "exit {code}")?,
            None => writeln!(out, "killed")?,
        }
        write!(out, "{}", self.stdout)?;
        if !self.stderr.is_empty() {
            write!(out, "--- stderr\n{}", self.stderr)?;
        }
        Ok(())
    }
}
