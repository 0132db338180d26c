//! What the model is told of a run, and the user of an entry that does not work.

use std::fmt::Write;
use std::time::Duration;

use super::facts::Facts;
use super::history;
use super::job::Report;
use super::output::{excerpt, plain};
use crate::outcome::Outcome;
use crate::settings::user_hooks::Entry;
use crate::text::shorten;
use crate::world::World;

/// Bytes of output for one run that failed. Two of them fit in what every host lets through.
pub const ERROR_BYTES: usize = 4000;
const CONTEXT_BYTES: usize = 8000;
const MOST_FAILURES: usize = 4;

/// Each failed command, how it ended, and what it printed, within about `limit` bytes of output.
pub fn failures(report: &Report, say: Option<&str>, limit: usize, world: &World) -> String {
    let redactor = world.redactor();
    let shown = &report.failures[..report.failures.len().min(MOST_FAILURES)];
    let mut text = String::new();
    for failure in shown {
        let _ = writeln!(
            text,
            "{} {}.",
            redactor.text(&failure.command),
            failure.ending
        );
        if limit > 0 && !failure.output.trim().is_empty() {
            let output = plain(&failure.output);
            let _ = writeln!(
                text,
                "{}",
                excerpt(&redactor.text(&output), limit / shown.len())
            );
        }
    }
    if let more @ 1.. = report.failures.len() - shown.len() {
        let _ = writeln!(text, "It failed {more} more times.");
    }
    text.push_str(&shorten(say.unwrap_or_default(), 1000));
    text.trim_end().into()
}

/// What a run with `output = "context"` printed, under its `say`. `None` if that is nothing.
pub fn context(report: &Report, id: &str, say: Option<&str>, world: &World) -> Option<String> {
    let output = Some(plain(&report.output)).filter(|output| !output.is_empty())?;
    let redactor = world.redactor();
    let heading = say.map_or_else(
        || format!("Tenter ({id}):"),
        |say| shorten(say, 1000).into(),
    );
    let output = redactor.text(&output);
    Some(format!(
        "{}\n{}",
        redactor.text(&heading),
        shorten(&output, CONTEXT_BYTES)
    ))
}

/// Tells the user of an entry's problem, once a session. The entry is named by its place, so that a
/// repository's text is not repeated.
pub fn tell_user_of(entry: &Entry, trouble: &str, facts: &Facts, outcome: &mut Outcome) {
    let key = [&facts.event.session, &history::key(entry), trouble];
    if facts.world.should_notify(&key, Duration::from_hours(24)) {
        let kind = if entry.run().is_some() { "run" } else { "rule" };
        outcome.tell_user(format!("Tenter: the {kind} at {} {trouble}.", entry.place));
    }
}
