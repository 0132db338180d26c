//! What was done under a plan, one JSON line each.

mod log;

use std::io::{self, BufRead, BufReader, Read};

use serde::{Deserialize, Serialize};

pub use self::log::AuditLog;
use crate::event::Event;
use crate::text::{shorten, without_bom};

const FORMAT_VERSION: u32 = 1;
pub(crate) const ID_PREFIX: &str = "op-";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Create,
    Modify,
    Delete,
    Run,
    Approve,
    Accept,
    Close,
    Verdict,
    SubagentStart,
    SubagentStop,
    SpecReview,
    QualityReview,
    CompleteTask,
    /// One that a later release wrote.
    #[default]
    #[serde(other)]
    Other,
}

/// Holds no file content and nothing that a command printed. Empty fields are left out of the line.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Record {
    pub v: u32,
    pub id: String,
    pub ts: String,
    pub plan: String,
    pub action: Action,
    #[serde(default, skip_serializing_if = "is_false")]
    pub failed: bool,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub file: String,
    /// The file is source, rather than a document.
    #[serde(default, skip_serializing_if = "is_false")]
    pub source: bool,
    /// The file's size in bytes before and after.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<u64>,
    /// Hashes of the stub lines that the change added.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stubs: Vec<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub task: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub session: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub agent: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub tool: String,
    /// A shell command's first line, redacted.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub command: String,
    /// The step that the work was at, an exit code, or a verdict.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
}

#[expect(
    clippy::trivially_copy_pass_by_ref,
    reason = "serde passes a reference"
)]
fn is_false(flag: &bool) -> bool {
    !flag
}

impl Record {
    /// With the session, subagent and tool of an event.
    pub(super) fn during(self, event: &Event) -> Self {
        let short = |text: &str| shorten(text, 128).into_owned();
        Self {
            session: short(&event.session),
            agent: event
                .agent
                .as_ref()
                .map(|agent| short(&agent.id))
                .unwrap_or_default(),
            tool: event
                .tool()
                .map(|call| short(&call.name))
                .unwrap_or_default(),
            ..self
        }
    }

    /// A command that failed may still have written.
    pub(crate) fn changed_source(&self) -> bool {
        self.source && (!self.failed || self.before != self.after)
    }
}

/// A plan's records, oldest first.
#[derive(Default)]
pub struct Audit {
    pub records: Vec<Record>,
    /// Lines that are no record, such as the marks of a merge conflict.
    pub damaged: usize,
}

impl Audit {
    fn add_lines(&mut self, file: impl Read) -> io::Result<()> {
        for line in BufReader::new(file).split(b'\n') {
            let line = line?;
            let line = String::from_utf8_lossy(&line);
            match serde_json::from_str(without_bom(&line)) {
                Ok(record) => self.records.push(record),
                Err(_) => self.damaged += usize::from(!line.trim().is_empty()),
            }
        }
        Ok(())
    }

    /// The source files that were changed, each with its latest record.
    pub(crate) fn changed_sources(&self) -> Vec<&Record> {
        let mut latest: Vec<&Record> = Vec::new();
        for record in self.records.iter().filter(|record| record.changed_source()) {
            match latest.binary_search_by(|known| known.file.cmp(&record.file)) {
                Ok(index) => latest[index] = record,
                Err(index) => latest.insert(index, record),
            }
        }
        latest
    }

    /// The numbers of the tasks that were completed with the host's task tool.
    pub(crate) fn completed_tasks(&self) -> Vec<String> {
        let completions = self
            .records
            .iter()
            .filter(|record| record.action == Action::CompleteTask);
        completions.map(|record| record.task.clone()).collect()
    }
}
