//! Which failures are still relevant: those that no later call has fixed, and that are not too old.

use super::job::{Check, Job, jobs_in};
use super::output::{diagnosed_files, reports_failed_tests};
use super::step::Error;

const MOST_FAILURES: usize = 6;
/// A failure is dropped after this many calls, unless it is a check's and nothing has changed.
const OLD: usize = 20;
/// The same for a missed edit or a search that found nothing, which the agent gets past at once.
const OLD_IF_MINOR: usize = 3;

#[derive(Default)]
pub struct Failures(Vec<Failure>);

struct Failure {
    error: Error,
    /// The commands of its line that may have been the one to fail. None for a minor failure.
    suspects: Vec<Job>,
    /// The files that its errors point to, except those edited since.
    faulty_files: Vec<String>,
    /// The user has asked for something else since.
    is_of_earlier_request: bool,
}

impl Failures {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_of(&self, command: &str) -> bool {
        self.0.iter().any(|known| known.error.source == command)
    }

    pub fn add(&mut self, error: Error) {
        let jobs = if error.is_of_tool() {
            Vec::new()
        } else {
            jobs_in(&error.source)
        };
        // What a command says now replaces what it said before.
        self.0
            .retain(|known| known.error.source != error.source && !known.is_covered_by(&jobs));
        let suspects = suspects(jobs, &error);
        let printed = error.output.trim().trim_start_matches("Exit code ");
        if suspects.is_empty() && printed.bytes().all(|byte| byte.is_ascii_digit()) {
            // A search that found nothing.
            return;
        }
        if self.0.len() == MOST_FAILURES {
            let minor = self.0.iter().position(|known| known.suspects.is_empty());
            self.0.remove(minor.unwrap_or(0));
        }
        self.0.push(Failure {
            faulty_files: diagnosed_files(&error.output),
            error,
            suspects,
            is_of_earlier_request: false,
        });
    }

    /// Notes a success, and gives the commands whose failures it shows to be fixed.
    pub fn command_passed(&mut self, command: &str, jobs: &[Job]) -> Vec<String> {
        let is_fixed =
            |known: &mut Failure| known.error.source == command || known.is_covered_by(jobs);
        let mended = self
            .0
            .extract_if(.., is_fixed)
            .map(|known| known.error.source)
            .collect();
        let commits = jobs.iter().any(|job| job.git("commit").is_some());
        self.0.retain(|known| {
            let is_left_behind = commits && known.error.edited_since;
            let was_worked_around = known.is_minor() && !known.error.is_of_tool();
            !is_left_behind && !was_worked_around
        });
        mended
    }

    pub fn tool_passed(&mut self, name: &str) {
        self.0.retain(|known| {
            !known.error.is_of_tool() || known.error.source.split(' ').next() != Some(name)
        });
    }

    /// Once every file that a compiler named has been edited, its message is out of date.
    pub fn file_changed(&mut self, path: &str) {
        let with_slashes = path.replace('\\', "/");
        self.0.retain_mut(|known| {
            known.error.edited_since = true;
            let had_faulty_files = !known.faulty_files.is_empty();
            known
                .faulty_files
                .retain(|file| !with_slashes.ends_with(file));
            let is_out_of_date = had_faulty_files && known.faulty_files.is_empty();
            !is_out_of_date && !known.is_of_earlier_request && !known.error.is_about_file(path)
        });
    }

    pub fn request_finished(&mut self) {
        self.0
            .retain(|known| known.is_check() && !known.error.edited_since);
        for known in &mut self.0 {
            known.is_of_earlier_request = true;
        }
    }

    pub fn call_made(&mut self) {
        self.0.retain_mut(|known| {
            known.error.calls_since += 1;
            let age = known.error.calls_since;
            let is_unchanged_check =
                known.is_check() && !known.error.edited_since && !known.is_of_earlier_request;
            let limit = match () {
                () if known.is_minor() => OLD_IF_MINOR,
                () if known.error.edited_since && !known.is_check() => OLD / 2,
                () => OLD,
            };
            is_unchanged_check || age < limit
        });
    }

    pub fn forget_before(&mut self, moment: usize) {
        self.0.retain(|known| known.error.at >= moment);
    }

    /// The newest, but a minor one only if there is no other.
    pub fn into_last(mut self) -> Option<Error> {
        let major = self.0.iter().rposition(|known| !known.is_minor());
        self.0.truncate(major.map_or(usize::MAX, |place| place + 1));
        self.0.pop().map(|known| known.error)
    }
}

impl Failure {
    fn is_check(&self) -> bool {
        self.suspects.iter().any(|job| job.check.is_some())
    }

    fn is_minor(&self) -> bool {
        // A line that sets its own exit code is a check, whatever it is made of.
        self.suspects.is_empty() && !self.error.source.contains("exit ")
    }

    fn is_covered_by(&self, jobs: &[Job]) -> bool {
        let Error { source, output, .. } = &self.error;
        self.suspects
            .iter()
            .any(|failed| jobs.iter().any(|job| job.covers(failed, source, output)))
    }
}

/// In `lint && test`, the output tells which of the two failed.
fn suspects(mut jobs: Vec<Job>, error: &Error) -> Vec<Job> {
    let has_failed_tests = reports_failed_tests(&error.output);
    let filters: [&dyn Fn(Check) -> bool; 3] = [
        &|check| check != Check::Format && (check == Check::Test) == has_failed_tests,
        &|check| check != Check::Format,
        &|_| true,
    ];
    for is_likely in filters {
        if jobs.iter().any(|job| job.check.is_some_and(is_likely)) {
            jobs.retain(|job| job.check.is_some_and(is_likely));
            return jobs;
        }
    }
    Vec::from_iter(jobs.pop())
}
