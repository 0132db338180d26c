//! What one stage found for one host: its first line, and the details under it.

use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use tenter_lib::host::wiring::Wiring;
use tenter_lib::text::printable;
use tenter_lib::world::World;

use crate::cli::output::{self, BAD, GOOD, WARNING, painted, say};
use crate::cli::terminal;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum VerdictStatus {
    Ok,
    Purged,
    Wired,
    Clean,
    Skipped,
    /// In place, but the user or the host keeps part of it from working.
    Degraded,
    Unwired,
    Errors,
    Failed,
}

#[derive(Debug, Serialize)]
pub struct Verdict {
    pub status: VerdictStatus,
    pub stage: &'static str,
    pub host: &'static str,
    pub details: Vec<String>,
    /// Degraded by nothing but the host's own limits, which the user cannot lift.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub expected: bool,
    #[serde(skip)]
    pub summary: Summary,
}

/// The parts of a verdict that a terminal's table and notes are made of.
#[derive(Debug, Default)]
pub struct Summary {
    /// A few words for the table's last column.
    pub cell: String,
    /// What the user has to act on, where that is less than all the details.
    pub problems: Vec<String>,
    /// Steps in the host that the user may or may not have taken: no file tells.
    pub reminders: Vec<String>,
    /// A line for each file whose entries an earlier release wrote. They still run.
    pub outdated: Vec<String>,
    pub is_project_only: bool,
}

impl Verdict {
    /// A stage that could not run has failed, and other hosts go on.
    pub fn of(
        stage: &'static str,
        wiring: &Wiring,
        found: Result<(VerdictStatus, Vec<String>)>,
    ) -> Self {
        let (status, details) =
            found.unwrap_or_else(|error| (VerdictStatus::Failed, vec![format!("{error:#}")]));
        Self {
            status,
            stage,
            host: wiring.host.name,
            details,
            expected: false,
            summary: Summary::default(),
        }
    }

    pub fn with_cell(mut self, cell: impl Into<String>) -> Self {
        self.summary.cell = cell.into();
        self
    }

    /// What a terminal notes under its table.
    pub fn problems(&self) -> &[String] {
        let is_quiet = matches!(
            self.status,
            VerdictStatus::Ok | VerdictStatus::Clean | VerdictStatus::Skipped
        );
        if is_quiet || !self.summary.problems.is_empty() {
            &self.summary.problems
        } else {
            &self.details
        }
    }

    pub fn is_fine(&self) -> bool {
        !matches!(
            self.status,
            VerdictStatus::Unwired | VerdictStatus::Errors | VerdictStatus::Failed
        )
    }

    fn print(&self) {
        let style = match self.status {
            VerdictStatus::Degraded | VerdictStatus::Skipped => WARNING,
            _ if self.is_fine() => GOOD,
            _ => BAD,
        };
        let word = format!("{:?}", self.status).to_lowercase();
        say!(
            "status={} stage={} host={}",
            painted(style, &word),
            self.stage,
            self.host
        );
        for line in self.details.iter().flat_map(|detail| detail.lines()) {
            say!("  {}", printable(line));
        }
    }
}

pub fn show(verdicts: &[Verdict], as_json: bool, world: &World) -> Result<()> {
    if as_json {
        return output::json(&verdicts);
    }
    if output::is_terminal() {
        terminal::list(verdicts, world);
    } else {
        verdicts.iter().for_each(Verdict::print);
    }
    Ok(())
}

pub fn report(verdicts: &[Verdict], as_json: bool, world: &World) -> Result<ExitCode> {
    show(verdicts, as_json, world)?;
    Ok(output::exit_code(verdicts.iter().all(Verdict::is_fine)))
}
