//! One line of the journal.

use std::borrow::Cow;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::event::{Detail, Event};
use crate::outcome::{Outcome, Status};
use crate::redact::Redactor;
use crate::text::shorten;
use crate::time::stamp;
use crate::tool::Action;

pub const FORMAT_VERSION: u32 = 1;
pub const NAME_LIMIT: usize = 128;
const COMMAND_LIMIT: usize = 200;
const DETAIL_LIMIT: usize = 500;

/// Empty text is left out of the line, except in the fields that every line has.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Record<'a> {
    pub v: u32,
    #[serde(borrow)]
    pub ts: Cow<'a, str>,
    #[serde(borrow)]
    pub kind: Cow<'a, str>,
    #[serde(borrow)]
    pub event: Cow<'a, str>,
    #[serde(borrow)]
    pub host: Cow<'a, str>,
    #[serde(borrow)]
    pub session: Cow<'a, str>,
    pub status: Status,
    pub exit: u8,
    pub us: u64,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub project: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub agent: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub tool: Cow<'a, str>,
    /// A shell command's first line: later lines are often a file's content.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub command: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub path: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub rule: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub skill: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub fingerprint: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub detail: Cow<'a, str>,
}

impl<'a> Record<'a> {
    /// What the event and its outcome tell; the run adds times, host and project.
    pub(crate) fn of_hook(event: &'a Event, outcome: &'a Outcome, redactor: &Redactor) -> Self {
        let text = |field: &'a Option<String>| field.as_deref().unwrap_or_default().into();
        let mut record = Self {
            v: FORMAT_VERSION,
            kind: "hook".into(),
            event: event.kind.name().into(),
            session: shorten(&event.session, NAME_LIMIT),
            status: outcome.status(),
            agent: event
                .agent
                .as_ref()
                .map(|agent| shorten(&agent.id, NAME_LIMIT))
                .unwrap_or_default(),
            rule: text(&outcome.rule),
            fingerprint: text(&outcome.fingerprint),
            detail: redactor
                .excerpt(&outcome.notes.join("; "), DETAIL_LIMIT)
                .into(),
            ..Self::default()
        };
        if let Some(call) = event.tool() {
            record.tool = shorten(&call.name, NAME_LIMIT);
            match &call.action {
                Action::Shell { command, .. } => {
                    record.command = redactor.command(command, COMMAND_LIMIT).into()
                }
                Action::Skill { name } => record.skill = shorten(name, NAME_LIMIT),
                other => {
                    record.path = shorten(other.first_path().unwrap_or_default(), DETAIL_LIMIT)
                }
            }
        } else if let Detail::ConfigChange { path: Some(path) } = &event.detail {
            record.path = shorten(path, DETAIL_LIMIT);
        }
        record
    }

    /// A line about something other than a hook's run.
    pub fn new(kind: &'a str, event: &'a str, now: Duration) -> Self {
        Self {
            v: FORMAT_VERSION,
            ts: stamp(now).into(),
            kind: kind.into(),
            event: event.into(),
            ..Self::default()
        }
    }

    pub fn is_hook(&self) -> bool {
        self.kind == "hook"
    }

    /// The command, path or skill that a tool call was about, else the tool's name.
    pub fn subject(&self) -> &str {
        [&self.command, &self.path, &self.skill]
            .into_iter()
            .find(|text| !text.is_empty())
            .unwrap_or(&self.tool)
    }
}
