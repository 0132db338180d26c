//! Runs the commands of `workflow.check` for the workflow, which judges their results itself.

use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::job::Job;
use super::output::{excerpt, plain};
use super::{history, time_left};
use crate::settings::user_hooks::{Entry, OtherKey};
use crate::world::World;

const OUTPUT_BYTES: usize = 1500;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Check {
    pub command: String,
    pub passed: bool,
    /// Such as `failed with exit code 1`.
    pub ending: String,
    /// The lines that report an error; at least one if it failed.
    pub errors: usize,
    /// What matters of a failed command's output, redacted.
    pub output: String,
}

/// Runs the commands in turn. They share one deadline.
pub fn run_checks(
    world: &World,
    commands: &[String],
    folder: &Path,
    limit: Duration,
) -> Vec<Check> {
    let (started, limit) = (Instant::now(), limit.min(time_left(world)));
    let run = |command: &String| {
        let job = Job::of_line(command, folder, limit.saturating_sub(started.elapsed()));
        let mut report = job.execute(&|| {});
        let failure = report.failures.pop();
        let passed = failure.is_none();
        let (ending, output) = failure.map_or(("passed".into(), String::new()), |it| {
            (it.ending, plain(&it.output))
        });
        let is_this = |entry: &&Entry| {
            matches!(entry.read_from, Some(OtherKey::WorkflowCheck))
                && entry.run().is_some_and(|run| run.lines.contains(command))
        };
        if let Some(entry) = world
            .settings()
            .run
            .0
            .iter()
            .find(is_this)
            .filter(|_| world.host.is_some())
        {
            let _ = history::record(
                world,
                &history::key(entry),
                Some(report.took),
                passed,
                &ending,
            );
        }
        let names_error = |line: &&str| {
            let mut words = line.split(|letter: char| !letter.is_alphanumeric());
            words.any(|word| word.eq_ignore_ascii_case("error"))
        };
        let redactor = world.redactor();
        Check {
            command: redactor.text(command).into(),
            passed,
            ending,
            errors: output
                .lines()
                .filter(names_error)
                .count()
                .max((!passed).into()),
            output: excerpt(&redactor.text(&output), OUTPUT_BYTES),
        }
    };
    commands.iter().map(run).collect()
}
