//! Pairs the journal's skill lines into runs. Only the command line reads this.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use serde::Serialize;

use super::runs::{ABORT, END, KIND, START, WITH_TURN};
use crate::event::EventKind;
use crate::journal::Record;
use crate::outcome::Status;
use crate::time::stamp;

/// A session that is silent for this long is over, whether or not its host said so.
const STALE_AFTER: Duration = Duration::from_hours(12);
/// Older runs are dropped.
const MOST_RUNS: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Running,
    Done,
    Failed,
    Aborted,
}

impl State {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Aborted => "aborted",
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Run {
    pub skill: String,
    pub state: State,
    pub started: String,
    pub ended: Option<String>,
    pub host: String,
    pub session: String,
    pub project: String,
}

impl Run {
    fn abort(&mut self) {
        if self.state == State::Running {
            self.state = State::Aborted;
        }
    }
}

#[derive(Default)]
pub struct History {
    runs: VecDeque<Run>,
    dropped: usize,
    /// Only those with a run that has not ended.
    sessions: HashMap<String, Session>,
}

#[derive(Default)]
struct Session {
    last_seen: String,
    /// Places in `runs`, counting the dropped ones too.
    unended: Vec<usize>,
}

impl History {
    /// Takes every line, oldest first. A start that is not `wanted` makes no run.
    pub fn add(&mut self, record: &Record, wanted: bool) {
        let is_skill = |event| record.kind == KIND && record.event == event;
        if is_skill(START) && wanted {
            self.start(record);
        }
        let Some(session) = self.sessions.get_mut(&*record.session) else {
            return;
        };
        record.ts.as_ref().clone_into(&mut session.last_seen);
        if is_skill(END) {
            let is_its = |place: &usize| self.runs[place - self.dropped].skill == record.skill;
            let is_running =
                |place: &usize| is_its(place) && self.runs[place - self.dropped].ended.is_none();
            let mut places = session.unended.iter();
            if let Some(index) = places
                .clone()
                .rposition(is_running)
                .or_else(|| places.rposition(is_its))
            {
                let run = &mut self.runs[session.unended[index] - self.dropped];
                if record.detail != WITH_TURN {
                    session.unended.remove(index);
                }
                run.state = if record.status == Status::Failed {
                    State::Failed
                } else {
                    State::Done
                };
                run.ended = Some(record.ts.to_string());
            }
        } else if is_skill(ABORT) || record.event == EventKind::SessionEnd.name() {
            for place in &session.unended {
                self.runs[place - self.dropped].abort();
            }
        }
        if session.unended.is_empty() {
            self.sessions.remove(&*record.session);
        }
    }

    fn start(&mut self, record: &Record) {
        let session = self.sessions.entry(record.session.to_string()).or_default();
        session.unended.push(self.dropped + self.runs.len());
        self.runs.push_back(Run {
            skill: record.skill.to_string(),
            state: State::Running,
            started: record.ts.to_string(),
            ended: None,
            host: record.host.to_string(),
            session: record.session.to_string(),
            project: record.project.to_string(),
        });
        if self.runs.len() > MOST_RUNS {
            self.drop_oldest();
        }
    }

    fn drop_oldest(&mut self) {
        let Some(run) = self.runs.pop_front() else {
            return;
        };
        if let Some(session) = self.sessions.get_mut(&run.session) {
            session.unended.retain(|&place| place != self.dropped);
            if session.unended.is_empty() {
                self.sessions.remove(&run.session);
            }
        }
        self.dropped += 1;
    }

    /// Oldest first.
    pub fn runs(mut self, now: Duration) -> Vec<Run> {
        let stale = stamp(now.saturating_sub(STALE_AFTER));
        let over = self
            .sessions
            .values()
            .filter(|session| session.last_seen < stale);
        for place in over.flat_map(|session| &session.unended) {
            self.runs[place - self.dropped].abort();
        }
        self.runs.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line is an hour, a session and an event of the skill `a`.
    fn states(lines: &[(u64, &str, &str)], now: u64) -> Vec<State> {
        let mut history = History::default();
        for &(hour, session, event) in lines {
            let kind = if event.starts_with(KIND) {
                KIND
            } else {
                "hook"
            };
            let record = Record::new(kind, event, Duration::from_hours(hour));
            history.add(
                &Record {
                    session: session.into(),
                    skill: "a".into(),
                    ..record
                },
                true,
            );
        }
        history
            .runs(Duration::from_hours(now))
            .iter()
            .map(|run| run.state)
            .collect()
    }

    #[test]
    fn an_end_closes_the_newest_start_of_its_own_session() {
        let lines = [
            (0, "x", START),
            (0, "x", START),
            (0, "y", START),
            (1, "x", END),
            (1, "x", "session-end"),
        ];
        assert_eq!(
            states(&lines, 2),
            [State::Aborted, State::Done, State::Running]
        );
    }

    #[test]
    fn a_silent_session_is_over_and_a_resumed_one_can_still_end_its_skill() {
        let lines = [
            (0, "x", START),
            (0, "y", START),
            (0, "z", START),
            (1, "z", ABORT),
            (2, "z", END),
            (10, "y", "stop"),
        ];
        assert_eq!(
            states(&lines, 20),
            [State::Aborted, State::Running, State::Done]
        );
    }

    #[test]
    fn only_the_newest_runs_are_kept() {
        let mut lines = vec![(0, "x", START); MOST_RUNS + 5];
        lines.push((0, "x", END));
        let states = states(&lines, 0);
        assert_eq!(
            (states.len(), states.last()),
            (MOST_RUNS, Some(&State::Done))
        );
    }
}
