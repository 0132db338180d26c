//! Replies for the hosts that do not take Claude Code's.

use serde_json::{Map, Value};

use super::Reply;
use crate::outcome::Decision;

/// Marks our reason for blocking a stop, on hosts that send it back as the next prompt.
const FOLLOW_UP_PREFIX: &str = "[Tenter] ";

pub fn as_follow_up(reason: &str) -> String {
    [FOLLOW_UP_PREFIX, reason].concat()
}

/// Whether a prompt is anything but a follow-up of ours.
pub fn is_typed(prompt: &str) -> bool {
    !prompt.contains(FOLLOW_UP_PREFIX)
}

/// The word that most hosts have for a decision, and its reason.
pub fn verdict(decision: &Decision) -> (&'static str, &str) {
    match decision {
        Decision::Pass => ("", ""),
        Decision::Allow => ("allow", ""),
        Decision::Ask(reason) => ("ask", reason),
        Decision::Deny(reason) => ("deny", reason),
        Decision::BlockStop(reason) => ("block", reason),
    }
}

/// A JSON object that leaves out whatever is empty.
#[derive(Default)]
pub struct Object(Map<String, Value>);

impl Object {
    pub fn of(fields: &[(&str, &str)]) -> Self {
        let filled = fields.iter().filter(|(_, text)| !text.is_empty());
        filled.fold(Self::default(), |object, (key, text)| {
            object.with(key, (*text).into())
        })
    }

    pub fn with(mut self, key: &str, value: Value) -> Self {
        self.0.insert(key.into(), value);
        self
    }

    /// Adds `hookSpecificOutput`, unless it would say nothing.
    pub fn with_specific(self, event: &str, fields: &[(&str, &str)]) -> Self {
        let specific = Self::of(fields);
        if specific.0.is_empty() {
            return self;
        }
        self.with(
            "hookSpecificOutput",
            specific.with("hookEventName", event.into()).0.into(),
        )
    }

    /// The reply. An empty object prints nothing, as one host denies the tool on `{}`.
    pub fn reply(self) -> Reply {
        if self.0.is_empty() {
            return Reply::default();
        }
        Reply::printing(serde_json::to_string(&self.0).unwrap_or_default())
    }
}
