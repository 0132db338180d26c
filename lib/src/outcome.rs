//! What the features decided about an event, in a form that is the same for every host.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::context::Section;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Decision {
    #[default]
    Pass,
    /// Skips the user's own permission prompt, so it is never a default.
    Allow,
    Ask(String),
    Deny(String),
    BlockStop(String),
}

impl Decision {
    fn weight(&self) -> u8 {
        match self {
            Self::Pass => 0,
            Self::Allow => 1,
            Self::Ask(_) => 2,
            Self::Deny(_) | Self::BlockStop(_) => 3,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Ok,
    Degraded,
    Failed,
    Asked,
    Blocked,
}

impl Status {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Degraded => "degraded",
            Self::Failed => "failed",
            Self::Asked => "asked",
            Self::Blocked => "blocked",
        }
    }
}

/// Each feature adds to the one outcome of a run.
#[derive(Debug, Default)]
pub struct Outcome {
    pub decision: Decision,
    /// The rule or gate behind the decision.
    pub rule: Option<String>,
    /// The decision's second text: the user's for a refusal, and the agent's for a question.
    pub(crate) second_text: String,
    /// Identifies a stopped call that `tenter allow` may let through.
    pub(crate) fingerprint: Option<String>,
    /// Text for the model.
    pub context: Vec<Section>,
    /// Text for the user.
    pub(crate) notices: Vec<String>,
    /// Text for the journal: never a prompt or a file's content.
    pub notes: Vec<String>,
    pub rings_bell: bool,
    health: Status,
}

impl Outcome {
    /// Takes the decision unless one at least as strong was made before.
    pub(crate) fn decide(&mut self, rule: &str, decision: Decision) {
        self.decide_and_tell(rule, decision, String::new());
    }

    /// As [`Self::decide`], with a second text: for the user on a refusal, and for the agent on a
    /// question.
    pub(crate) fn decide_and_tell(&mut self, rule: &str, decision: Decision, second_text: String) {
        if decision.weight() > self.decision.weight() {
            self.decision = decision;
            self.rule = Some(rule.into());
            self.second_text = second_text;
        }
    }

    pub(crate) fn is_stopped(&self) -> bool {
        !matches!(self.decision, Decision::Pass | Decision::Allow)
    }

    pub(crate) fn tell_model(&mut self, section: Section) {
        self.context.push(section);
    }

    pub(crate) fn tell_user(&mut self, text: impl Into<String>) {
        self.notices.push(text.into());
    }

    pub(crate) fn note(&mut self, text: impl Into<String>) {
        self.notes.push(text.into());
    }

    /// Records that the job was done, but not in full.
    pub(crate) fn degrade(&mut self, why: impl Into<String>) {
        self.health = self.health.max(Status::Degraded);
        self.note(why);
    }

    pub fn fail(&mut self, why: impl Into<String>) {
        self.health = Status::Failed;
        self.note(why);
    }

    /// Journals an error as a failure and carries on, as a hook must.
    pub(crate) fn attempt<T>(&mut self, what: &str, result: Result<T, impl Display>) -> Option<T> {
        result
            .map_err(|error| self.fail(format!("{what}: {error}")))
            .ok()
    }

    pub fn status(&self) -> Status {
        match self.decision {
            Decision::Ask(_) => Status::Asked,
            Decision::Deny(_) | Decision::BlockStop(_) => Status::Blocked,
            Decision::Pass | Decision::Allow => self.health,
        }
    }
}
