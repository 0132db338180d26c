//! Tracks a server's recent faults: whether prompts skip it for a while, and what the user was
//! told.

use std::io;

use serde::{Deserialize, Serialize};

use super::address::Address;
use super::fault::Fault;
use crate::state::{Store, file_name};
use crate::world::World;

const TIMEOUTS_BEFORE_SKIP: u32 = 2;
/// How long prompts skip a failing server, in seconds. It doubles each time that the next try
/// fails.
const FIRST_SKIP_SECONDS: u64 = 30;
const LONGEST_SKIP_SECONDS: u64 = 300;
/// Seconds until a fault that lasts is mentioned again.
const QUIET_FOR: u64 = 24 * 3600;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Step {
    Recall,
    Bind,
    Capture,
    Flush,
}

impl Step {
    pub(super) fn journal_note(self, fault: &Fault) -> String {
        let name = match self {
            Self::Recall => "recall",
            Self::Bind => "bind",
            Self::Capture => "capture",
            Self::Flush => "flush",
        };
        format!("memory {name} ({}): {fault}", fault.code())
    }

    fn consequence(self) -> &'static str {
        match self {
            Self::Recall => "Tenter recalls no memory",
            Self::Bind => "Tenter could not share this project's memory with other clients",
            Self::Capture => "Tenter could not capture a prompt",
            Self::Flush => "Captured prompts are not stored as memories",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct History {
    /// Recalls in a row that timed out.
    timeouts: u32,
    /// The length of the last rest, in seconds; 0 once the server has answered.
    rest: u64,
    rest_began: u64,
    /// The last fault of each step, until that step succeeds.
    troubles: Vec<StepFault>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct StepFault {
    step: Step,
    code: String,
    text: String,
    since: u64,
    told: bool,
}

pub struct CircuitBreaker {
    store: Option<Store>,
    name: String,
    now: u64,
    history: History,
}

impl CircuitBreaker {
    pub fn of(world: &World, server: &Address) -> Self {
        let store = world.state().ok();
        let name = format!("memory/server-{}.json", file_name(&server.to_string()));
        let history = store.as_ref().and_then(|store| store.load(&name).ok()?);
        Self {
            store,
            name,
            now: world.env.now().as_secs(),
            history: history.unwrap_or_default(),
        }
    }

    pub(crate) fn is_skipping_server(&self) -> bool {
        self.now.abs_diff(self.history.rest_began) < self.history.rest
    }

    /// `fault` is `None` for a success.
    pub fn record(&mut self, step: Step, fault: Option<&Fault>) -> io::Result<()> {
        let now = self.now;
        self.change(|history| history.record(step, fault, now))
    }

    /// The server has just answered, so prompts try it again at once.
    pub fn reset(&mut self) -> io::Result<()> {
        self.change(|history| history.count(None, 0))
    }

    /// What the hooks' last attempts ran into.
    pub fn troubles(&self) -> impl Iterator<Item = (Step, &str)> {
        let troubles = self.history.troubles.iter();
        troubles.map(|trouble| (trouble.step, trouble.text.as_str()))
    }

    /// The faults that the user has not been told of yet. Only one of several parallel hooks gets
    /// them.
    pub(super) fn take_untold_faults(&mut self) -> Vec<String> {
        let mut messages = Vec::new();
        // If the state cannot be written, tell the user every time rather than never.
        let _ = self.change(|history| {
            let untold = history.troubles.iter_mut().filter(|trouble| !trouble.told);
            messages = untold.map(StepFault::tell).collect();
        });
        messages
    }

    /// Applies a change. If it changes nothing, as with a healthy server, nothing is locked or
    /// written.
    fn change(&mut self, mut apply: impl FnMut(&mut History)) -> io::Result<()> {
        let before = self.history.clone();
        apply(&mut self.history);
        if let Some(store) = self.store.as_ref().filter(|_| self.history != before) {
            self.history = store.update(&self.name, |stored: &mut History| {
                apply(stored);
                stored.clone()
            })?;
        }
        Ok(())
    }
}

impl History {
    fn record(&mut self, step: Step, fault: Option<&Fault>, now: u64) {
        if step == Step::Recall {
            self.count(fault, now);
            // One slow answer is not worth the user's attention.
            if fault == Some(&Fault::Timeout) && self.rest == 0 {
                return;
            }
        }
        let lasts = |trouble: &StepFault| {
            Some(trouble.code.as_str()) == fault.map(Fault::code)
                && now.abs_diff(trouble.since) < QUIET_FOR
        };
        self.troubles
            .retain(|trouble| trouble.step != step || lasts(trouble));
        let is_new = self.troubles.iter().all(|trouble| trouble.step != step);
        if let Some(fault) = fault.filter(|_| is_new) {
            self.troubles.push(StepFault {
                step,
                code: fault.code().into(),
                text: format!("{}: {fault}.", step.consequence()),
                since: now,
                // A wrong token fails every step, but is reported once.
                told: step != Step::Recall && self.troubles.iter().any(lasts),
            });
        }
    }

    fn count(&mut self, fault: Option<&Fault>, now: u64) {
        let timed_out = fault == Some(&Fault::Timeout);
        self.timeouts = if timed_out {
            self.timeouts.saturating_add(1)
        } else {
            0
        };
        let is_down =
            matches!(fault, Some(Fault::Unreachable(_))) || self.timeouts >= TIMEOUTS_BEFORE_SKIP;
        (self.rest, self.rest_began) = if is_down {
            (
                self.rest
                    .saturating_mul(2)
                    .clamp(FIRST_SKIP_SECONDS, LONGEST_SKIP_SECONDS),
                now,
            )
        } else {
            (0, 0)
        };
    }
}

impl StepFault {
    fn tell(&mut self) -> String {
        self.told = true;
        format!("{} `tenter memory status` says more.", self.text)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::environment::Environment;

    const DOWN: Option<&Fault> = Some(&Fault::Unreachable("connection refused"));

    fn at(home: &tempfile::TempDir, seconds: u64) -> CircuitBreaker {
        let home = [("TENTER_HOME", home.path().to_str().unwrap())];
        let world = World::at(
            Environment::fixed(&home, Duration::from_secs(seconds)),
            None,
        );
        CircuitBreaker::of(&world, &Address::parse("http://localhost:9").unwrap())
    }

    #[test]
    fn rests_double_up_to_five_minutes_and_an_answer_resets_them() {
        let home = tempfile::tempdir().unwrap();
        let mut now = 1000;
        for rest in [30, 60, 120, 240, 300, 300] {
            at(&home, now).record(Step::Recall, DOWN).unwrap();
            now += rest;
            assert!(
                at(&home, now - 1).is_skipping_server() && !at(&home, now).is_skipping_server()
            );
        }
        at(&home, now).record(Step::Recall, None).unwrap();
        at(&home, now).record(Step::Recall, DOWN).unwrap();
        assert!(!at(&home, now + 30).is_skipping_server());
    }

    #[test]
    fn an_outage_is_news_once_a_day_and_a_new_one_at_once() {
        let home = tempfile::tempdir().unwrap();
        let messages = |seconds, fault| {
            let mut circuit_breaker = at(&home, seconds);
            circuit_breaker.record(Step::Recall, fault).unwrap();
            circuit_breaker.take_untold_faults().len()
        };
        let day = QUIET_FOR;
        let told = [
            (0, DOWN),
            (day - 1, DOWN),
            (day, DOWN),
            (day, None),
            (day, DOWN),
        ]
        .map(|(seconds, fault)| messages(seconds, fault));
        assert_eq!(told, [1, 0, 1, 0, 1]);
    }
}
