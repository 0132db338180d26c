//! What one run of a host left behind.

use std::fmt;

use serde_json::Value;

use super::Request;
use super::model::Lane;
use crate::Ran;

pub struct Turn {
    /// The host's own exit code and output. No code means that it was killed at the deadline.
    pub ran: Ran,
    /// Everything that the model was sent, in order.
    pub requests: Vec<Request>,
    /// The journal lines that this run added.
    pub journal: Vec<Value>,
    pub(super) unused_steps: usize,
}

impl Turn {
    /// Asserts that the host exited well and that the model got through its script.
    #[track_caller]
    pub fn finished(self) -> Self {
        assert!(self.ran.code == Some(0) && self.unused_steps == 0, "{self}");
        self
    }

    /// The requests of the main conversation: no subagent's, title or summary.
    pub fn main(&self) -> Vec<&Request> {
        self.in_lane(&Lane::Main)
    }

    /// The requests of the subagent whose task held `marker`.
    pub fn lane(&self, marker: &str) -> Vec<&Request> {
        self.in_lane(&Lane::Marked(marker.into()))
    }

    /// The host's requests for a summary of the conversation.
    pub fn compactions(&self) -> Vec<&Request> {
        self.in_lane(&Lane::Compaction)
    }

    /// The request that carried the prompt.
    #[track_caller]
    pub fn first(&self) -> &Request {
        self.nth(0)
    }

    /// The request that came after the step with this index, and so holds its result.
    #[track_caller]
    pub fn after_step(&self, index: usize) -> &Request {
        self.nth(index + 1)
    }

    #[track_caller]
    pub fn last(&self) -> &Request {
        self.nth(self.main().len().saturating_sub(1))
    }

    /// The journal's hook lines as `event status`.
    pub fn events(&self) -> Vec<String> {
        let word = |line: &Value, key: &str| line[key].as_str().unwrap_or_default().to_owned();
        self.journal
            .iter()
            .filter(|line| line["kind"] == "hook")
            .map(|line| format!("{} {}", word(line, "event"), word(line, "status")))
            .collect()
    }

    #[track_caller]
    fn nth(&self, index: usize) -> &Request {
        let Some(request) = self.main().get(index).copied() else {
            panic!("the model got no request {index}\n{self}");
        };
        request
    }

    fn in_lane(&self, lane: &Lane) -> Vec<&Request> {
        self.requests
            .iter()
            .filter(|request| request.lane == *lane)
            .collect()
    }
}

/// An account of the run, for a failed assertion.
impl fmt::Display for Turn {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}--- {} steps unused", self.ran, self.unused_steps)?;
        for request in &self.requests {
            writeln!(
                out,
                "--- {:?} request, ending\n{}",
                request.lane,
                request.tail(600)
            )?;
        }
        write!(out, "--- journal\n{}", self.events().join("\n"))
    }
}
