//! What one stage found for one host: its first line, and the details under it.

use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use tenter_lib::host::wiring::Wiring;
use tenter_lib::text::printable;

use crate::cli::output::{self, BAD, GOOD, WARNING, painted, say};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Word {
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
    pub status: Word,
    pub stage: &'static str,
    pub host: &'static str,
    pub details: Vec<String>,
    /// Degraded by nothing but the host's own limits, which the user cannot lift.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub expected: bool,
}

impl Verdict {
    /// A stage that could not run has failed, and other hosts go on.
    pub fn of(stage: &'static str, wiring: &Wiring, found: Result<(Word, Vec<String>)>) -> Self {
        let (status, details) =
            found.unwrap_or_else(|error| (Word::Failed, vec![format!("{error:#}")]));
        Self {
            status,
            stage,
            host: wiring.host.name,
            details,
            expected: false,
        }
    }

    pub fn is_fine(&self) -> bool {
        !matches!(self.status, Word::Unwired | Word::Errors | Word::Failed)
    }

    fn print(&self) {
        let style = match self.status {
            Word::Degraded | Word::Skipped => WARNING,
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

pub fn show(verdicts: &[Verdict], as_json: bool) -> Result<()> {
    if as_json {
        return output::json(&verdicts);
    }
    verdicts.iter().for_each(Verdict::print);
    Ok(())
}

pub fn report(verdicts: &[Verdict], as_json: bool) -> Result<ExitCode> {
    show(verdicts, as_json)?;
    Ok(output::exit_code(verdicts.iter().all(Verdict::is_fine)))
}
