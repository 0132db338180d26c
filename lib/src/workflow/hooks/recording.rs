//! After a tool has run: format the file, check the document, record the operation.

use std::fs;
use std::time::{Duration, Instant};

use super::{agent_of, call_key, tell};
use crate::event::{Event, ToolResult};
use crate::outcome::Outcome;
use crate::redact::{excerpt, first_line};
use crate::settings::workflow::Gate;
use crate::tool::{self, Edit, ToolCall};
use crate::workflow::approval::Standing;
use crate::workflow::audit::{Action, Record};
use crate::workflow::layout::Style;
use crate::workflow::plan::{Catalog, Plan};
use crate::workflow::session::{Change, Intent, Session};
use crate::workflow::words::{bullets, distinct, fold, has_any};
use crate::workflow::{Active, Workflow, stamp, stubs};

/// For all the files of one call; hosts end this hook after a minute.
const FORMAT_TIME: Duration = Duration::from_secs(30);
/// A command with one of these words is recorded, so that a box can cite it as evidence.
const VERIFYING: &str =
    "test|tests|pytest|vitest|jest|tsc|check|lint|eslint|clippy|vet|build|mypy|ruff";
const DETAIL_LIMIT: usize = 400;

/// A file that a call has written, or tried to.
pub struct Written {
    pub intent: Intent,
    pub may_add_stubs: bool,
    pub is_deleted: bool,
}

impl Workflow<'_> {
    /// For calls that failed too.
    pub fn after_tool(&self, event: &Event, outcome: &mut Outcome) {
        let (Some(call), Some(session)) = (event.tool(), self.session(event)) else {
            return;
        };
        let error = match event.tool_result() {
            Some(ToolResult::Failed { error, .. }) => Some(error.as_str()),
            _ => None,
        };
        let command = match &call.action {
            tool::Action::Shell { command, .. } => command.as_str(),
            tool::Action::Write { .. } => "",
            tool::Action::Tasks(change) if error.is_none() => {
                return self.after_task_change(event, change, outcome);
            }
            _ => return,
        };
        let written = self.written(event, call, &session);
        if written.is_empty()
            && (command.is_empty() || (error.is_none() && !self.verifies(command)))
        {
            return;
        }
        if error.is_none() {
            self.polish(&written, outcome);
        }
        let touches_plans = written
            .iter()
            .any(|file| self.layout.holds(&file.intent.file));
        let active = if touches_plans {
            self.find_active()
        } else {
            self.active()
        };
        let common = |active: &Active| Record {
            failed: error.is_some(),
            command: first_line(command, 200),
            detail: excerpt(error.unwrap_or(&active.summary), DETAIL_LIMIT),
            ..self.record(&active.files, Action::Run).during(event)
        };
        let happened = |file: &&Written| error.is_none() || self.has_changed(&file.intent);
        self.note_changes(
            &session,
            active.as_ref(),
            written.iter().filter(happened),
            outcome,
        );
        let ids = active
            .as_ref()
            .map(|active| self.record_writes(active, common(active), &written, outcome));
        let ids = ids.unwrap_or_default();
        if !ids.is_empty() {
            tell(
                outcome,
                "audit",
                format!("Audit id: {}", ids[..ids.len().min(20)].join(", ")),
            );
        }
        if touches_plans && error.is_none() {
            self.report_standing(event, &written, outcome);
        }
    }

    fn verifies(&self, command: &str) -> bool {
        let start = &command[..command.floor_char_boundary(400)];
        let reads = |part: &str| {
            has_any(
                "cat ls grep rg sed head tail find git echo cd wc tenter",
                part.split_whitespace().next().unwrap_or("cd"),
            )
        };
        let mut parts = start
            .lines()
            .take(1)
            .flat_map(|line| line.split(['&', '|', ';']));
        parts.any(|part| !reads(part) && has_any(&fold(part), VERIFYING))
            || self
                .settings
                .check
                .iter()
                .any(|check| start.contains(check))
    }

    fn written(&self, event: &Event, call: &ToolCall, session: &Session) -> Vec<Written> {
        let key = call_key(event, call);
        let mut intents = session.intents().all();
        intents.retain(|intent| intent.call == key);
        if matches!(call.action, tool::Action::Shell { .. }) {
            return self.written_by_shell(&intents);
        }
        let targets = self.targets(call, &[]).into_iter().map(|target| Written {
            may_add_stubs: self.looks_for_stubs(&target),
            is_deleted: target.edit == Some(&Edit::Delete),
            intent: intents
                .iter()
                .rfind(|intent| intent.file == target.path)
                .cloned()
                .unwrap_or_else(|| Intent {
                    call: key,
                    source: target.is_source,
                    agent: agent_of(event),
                    file: target.path,
                    ..Intent::default()
                }),
        });
        targets.collect()
    }

    /// One for each file, by its latest intent.
    pub(super) fn written_by_shell(&self, intents: &[Intent]) -> Vec<Written> {
        let files = distinct(intents.iter().map(|intent| intent.file.clone()).collect());
        let latest = |file: &String| intents.iter().rfind(|intent| intent.file == *file).cloned();
        let written = |intent: Intent| Written {
            may_add_stubs: intent.source && self.layout.style == Style::Vibe,
            is_deleted: intent.size.is_some() && !self.layout.path(&intent.file).exists(),
            intent,
        };
        files.iter().filter_map(latest).map(written).collect()
    }

    fn polish(&self, written: &[Written], outcome: &mut Outcome) {
        let started = Instant::now();
        let mut remarks = Vec::new();
        for path in written.iter().map(|file| &file.intent.file) {
            if !self.layout.path(path).is_file() {
                continue;
            }
            let content = || self.layout.text(path);
            let before = if self.settings.format.is_empty() {
                None
            } else {
                content()
            };
            match FORMAT_TIME
                .checked_sub(started.elapsed())
                .and_then(|left| self.format(path, left))
            {
                Some(ran) if !ran.passed => {
                    outcome.degrade(format!("the formatter {}", ran.ending));
                    remarks.push(format!(
                        "The formatter `{}` {} on {path}.\n{}",
                        ran.command, ran.ending, ran.output
                    ));
                }
                Some(_) if content() != before => remarks.push(format!(
                    "{path} was reformatted; read it again before editing it."
                )),
                _ => {}
            }
            let problems = self.check_document(path);
            if !problems.is_empty() {
                remarks.push(format!(
                    "This document is not complete:\n{}",
                    bullets(problems, 15)
                ));
            }
        }
        for (index, remark) in remarks.into_iter().enumerate().take(8) {
            tell(outcome, &format!("written file {index}"), remark);
        }
    }

    pub(super) fn has_changed(&self, intent: &Intent) -> bool {
        intent
            .stamp
            .is_some_and(|before| before != stamp::of_path(&self.layout.path(&intent.file)))
    }

    /// For the stop checks. Source that is written during a pause, with no plan, is not held
    /// against the session later.
    pub(super) fn note_changes<'w>(
        &self,
        session: &Session,
        active: Option<&Active>,
        written: impl Iterator<Item = &'w Written>,
        outcome: &mut Outcome,
    ) {
        let counts = |intent: &&Intent| {
            intent.source || (active.is_some() && self.layout.holds(&intent.file))
        };
        for intent in written.map(|file| &file.intent).filter(counts) {
            let change = Change {
                call: intent.call,
                file: intent.file.clone(),
                source: intent.source && (active.is_some() || !self.is_paused()),
                agent: intent.agent.clone(),
                plan: active
                    .map(|active| active.files.name.clone())
                    .unwrap_or_default(),
                position: active.map(|active| active.position).unwrap_or_default(),
            };
            outcome.attempt("noting a change", session.changes().add(&change));
        }
    }

    /// One record for each file, made from `common`; with no file, `common` itself. Gives their ids.
    pub(super) fn record_writes(
        &self,
        active: &Active,
        common: Record,
        written: &[Written],
        outcome: &mut Outcome,
    ) -> Vec<String> {
        if !self.enforces() {
            return Vec::new();
        }
        let mut records: Vec<_> = written
            .iter()
            .map(|file| self.file_record(file, common.clone()))
            .collect();
        if records.is_empty() {
            records.push(common);
        }
        let ids = records
            .into_iter()
            .map(|record| self.append(&active.files, record));
        ids.filter_map(|id| outcome.attempt("writing an audit record", id))
            .collect()
    }

    fn file_record(&self, written: &Written, common: Record) -> Record {
        let intent = &written.intent;
        let stubs = written
            .may_add_stubs
            .then(|| stubs::added(&self.layout, &intent.file, &intent.stubs));
        Record {
            action: match intent.stamp {
                _ if written.is_deleted => Action::Delete,
                Some(stamp::ABSENT) => Action::Create,
                _ => Action::Modify,
            },
            file: intent.file.clone(),
            source: intent.source,
            before: intent.size.or_else(|| {
                self.size(&intent.file)
                    .filter(|_| common.failed && intent.stamp.is_none())
            }),
            after: self.size(&intent.file),
            stubs: stubs.unwrap_or_default(),
            ..common
        }
    }

    fn size(&self, path: &str) -> Option<u64> {
        fs::metadata(self.layout.path(path))
            .ok()
            .map(|file| file.len())
    }

    /// After a plan's document changed: the code that approves it as it reads now.
    fn report_standing(&self, event: &Event, written: &[Written], outcome: &mut Outcome) {
        let mut documents = written
            .iter()
            .filter(|file| self.layout.holds(&file.intent.file));
        let Some(files) = documents.find_map(|file| Catalog::owner(self.layout, &file.intent.file))
        else {
            return;
        };
        let plan = Plan::load(&self.layout, &files);
        let state = self.describe(&plan);
        if state.standing == Standing::Approved
            || self.gate() == Gate::Off
            || plan.approvals.closed.is_some()
        {
            return;
        }
        let news = format!("Plan {}: {}.", files.name, state.standing);
        tell(
            outcome,
            "approval",
            format!(
                "{news} Finish its documents first. {}",
                state.how_to_approve()
            ),
        );
        if matches!(state.standing, Standing::Lapsed(_)) && self.is_news(event, &news) {
            outcome.tell_user(format!("Tenter: {news}"));
        }
    }
}
