//! The `[notify]` table.

use std::time::Duration;

use serde::Deserialize;

use super::values::{List, Time};
use crate::process::command_line::{CommandLine, Placeholder, Shell};
use crate::settings::user_hooks::Place;
use crate::settings::words::words;
use crate::settings::{Origin, Section};

words!(Trigger { NeedsInput = "needs-input", Done = "done" });
words!(Channel { Desktop = "desktop", Bell = "bell", Sound = "sound" });

#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct NotifySettings {
    on: List<Trigger>,
    after: Option<Time>,
    via: List<Channel>,
    run: Option<NotifyCommand>,
    /// Above 0 if the table is there at all.
    #[serde(rename = "$line")]
    line: usize,
    #[serde(skip)]
    pub place: Place,
    /// The project's command, while it waits for trust.
    #[serde(skip)]
    pub untrusted_run: Option<String>,
}

impl NotifySettings {
    pub fn is_on(&self) -> bool {
        self.line > 0
    }

    pub fn triggers(&self) -> &[Trigger] {
        match &self.on.0[..] {
            [] => &[Trigger::NeedsInput, Trigger::Done],
            chosen => chosen,
        }
    }

    pub fn after(&self) -> Duration {
        self.after.map(|time| time.0).unwrap_or_default()
    }

    pub fn channels(&self) -> &[Channel] {
        match &self.via.0[..] {
            [] if self.run.is_none()
                && (self.untrusted_run.is_none() || self.place.folder.is_none()) =>
            {
                &[Channel::Desktop]
            }
            chosen => chosen,
        }
    }

    pub fn run(&self) -> Option<&str> {
        self.run.as_ref().map(|pager| pager.0.as_str())
    }
}

impl Section for NotifySettings {
    fn set_origin(&mut self, origin: &Origin) {
        if self.is_on() {
            self.place = Place {
                line: self.line,
                ..Place::of(origin)
            };
        }
    }

    /// A repository must not silence the notifications that the user has asked for.
    fn needing_trust(&self, user: &Self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.run().map(|line| format!("notify.run = {line:?}")));
        if user.is_on() {
            lines.extend(
                self.on
                    .0
                    .iter()
                    .map(|it| format!("notify.on = {:?}", it.word())),
            );
            lines.extend(
                self.via
                    .0
                    .iter()
                    .map(|it| format!("notify.via = {:?}", it.word())),
            );
            lines.extend(
                self.after
                    .map(|it| format!("notify.after = \"{}s\"", it.0.as_secs())),
            );
        }
        lines
    }

    fn with_project(self, mut project: Self, trusted: bool) -> Self {
        if !project.is_on() || (self.is_on() && !trusted) {
            let untrusted_run = project.run.map(|pager| pager.0).or(self.untrusted_run);
            return Self {
                untrusted_run,
                ..self
            };
        }
        let untrusted = project.run.take_if(|_| !trusted);
        Self {
            on: if project.on.0.is_empty() {
                self.on
            } else {
                project.on
            },
            after: project.after.or(self.after),
            via: if project.via.0.is_empty() {
                self.via
            } else {
                project.via
            },
            run: project.run.or(self.run),
            untrusted_run: untrusted.map(|pager| pager.0).or(self.untrusted_run),
            ..project
        }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "String")]
struct NotifyCommand(String);

impl TryFrom<String> for NotifyCommand {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let line = CommandLine::parse(&text, Shell::OF_SYSTEM)?;
        if line.uses(Placeholder::File) || line.uses(Placeholder::Files) {
            return Err("a notification has no file to pass".into());
        }
        Ok(Self(text))
    }
}
