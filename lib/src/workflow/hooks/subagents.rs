//! Hands the plan to a subagent, and holds what it did against the plan.

use super::briefing::PLAN_TOPIC;
use super::tell;
use crate::event::{Agent, Detail, Event, Stopping};
use crate::outcome::{Decision, Outcome};
use crate::workflow::approval::Standing;
use crate::workflow::audit::{Action, Audit, Record};
use crate::workflow::layout::Style;
use crate::workflow::plan::Plan;
use crate::workflow::reviews::{self, Assignment, Part};
use crate::workflow::session::{Delegation, Session};
use crate::workflow::words::{bullets, counted, distinct};
use crate::workflow::{Active, Workflow};

const VERDICT_LINE: &str =
    "end with a line such as `Spec review of Task 2: PASS` or `Quality review of Task 2: FAIL`.";

impl Workflow<'_> {
    /// Only here is a subagent's prompt seen, and it has no id yet: requests are queued, and each
    /// subagent takes the oldest that is left.
    pub(super) fn before_delegation(
        &self,
        event: &Event,
        kind: &str,
        prompt: &str,
        outcome: &mut Outcome,
    ) {
        let Some(session) = self
            .session(event)
            .filter(|_| self.layout.style == Style::Vibe)
        else {
            return;
        };
        let assignment = Assignment::read(kind, prompt);
        if assignment
            .as_ref()
            .is_some_and(|asked| asked.part == Part::Implementer)
            && let Some(active) = self
                .active()
                .filter(|active| active.standing != Standing::Approved)
        {
            let reason = format!(
                "Execution needs an approved plan (plan {}: {}).",
                active.files.name, active.standing
            );
            self.hold(
                event,
                "workflow.plan",
                &reason,
                &active.how_to_approve(),
                outcome,
            );
        }
        if !event.repeat && !outcome.is_stopped() {
            let asked = Delegation::Asked {
                at: self.world.env.now().as_secs(),
                assignment,
            };
            outcome.attempt(
                "noting a subagent's task",
                session.delegations().add(&asked),
            );
        }
    }

    pub fn on_subagent_start(&self, event: &Event, outcome: &mut Outcome) {
        let (Some(agent), Some(session), Some(active)) =
            (real_agent(event), self.session(event), self.active())
        else {
            return;
        };
        let mut text = self.briefing(&active);
        if !active.planned.is_empty() {
            text.extend([
                "\nChange only the plan's files:\n",
                &bullets(&active.planned, 40),
            ]);
        }
        if self.layout.style == Style::Vibe {
            text.extend([
                "\nIf you were asked to review a task, change nothing, and ",
                VERDICT_LINE,
            ]);
            self.assignment(&session, agent, outcome);
        }
        tell(outcome, PLAN_TOPIC, text);
        self.record_subagent(
            event,
            &active,
            Action::SubagentStart,
            agent.kind.clone(),
            outcome,
        );
    }

    pub fn on_subagent_stop(&self, event: &Event, outcome: &mut Outcome) {
        let (Some(agent), Some(session), Some(active)) =
            (real_agent(event), self.session(event), self.active())
        else {
            return;
        };
        let Detail::Stop(stopping) = &event.detail else {
            return;
        };
        let noted = session.changes().all();
        let own = noted
            .iter()
            .filter(|change| change.source && change.agent == agent.id);
        let changed = distinct(own.map(|change| change.file.clone()).collect());
        let strays: Vec<_> = changed
            .iter()
            .map(String::as_str)
            .filter(|path| !active.expects(path))
            .collect();
        let mut detail = format!(
            "changed {}",
            counted(changed.len(), "source file", "source files")
        );
        if !strays.is_empty() {
            let list = format!(
                "files that plan {} does not list:\n{}",
                active.files.name,
                bullets(&strays, 20)
            );
            if !stopping.blocked_before && self.blocks_first_time(&session, agent, outcome) {
                let reason = format!(
                    "Tenter: you changed {list}\nRevert them, or say in your result why the plan needs them."
                );
                return outcome.decide("workflow.subagent", Decision::BlockStop(reason));
            }
            tell(
                outcome,
                &format!("subagent {}", agent.id),
                format!("A subagent changed {list}"),
            );
            outcome.tell_user(format!("Tenter: a subagent changed {list}"));
            detail = format!("{detail}; outside the plan: {}", strays.join(", "));
        }
        if self.layout.style == Style::Vibe && self.enforces() && changed.is_empty() {
            let asked = self.assignment(&session, agent, outcome);
            if let Some(review) = review_by(asked, stopping) {
                let verdict = reviews::verdict(&stopping.last_message);
                if verdict.is_none()
                    && !stopping.blocked_before
                    && self.blocks_first_time(&session, agent, outcome)
                {
                    let reason = format!(
                        "Tenter: your review has no verdict. Give it again, and {VERDICT_LINE}"
                    );
                    return outcome.decide("workflow.subagent", Decision::BlockStop(reason));
                }
                self.record_review(event, &active, review, verdict == Some(true), outcome);
            }
        }
        self.record_subagent(event, &active, Action::SubagentStop, detail, outcome);
    }

    fn blocks_first_time(&self, session: &Session, agent: &Agent, outcome: &mut Outcome) -> bool {
        let is_own = |entry: &Delegation| matches!(entry, Delegation::Blocked { agent: id } if *id == agent.id);
        let blocked = Delegation::Blocked {
            agent: agent.id.clone(),
        };
        self.enforces()
            && !self.is_paused()
            && !session.delegations().all().iter().any(is_own)
            && outcome
                .attempt("counting blocks", session.delegations().add(&blocked))
                .is_some()
    }

    /// What the subagent was asked to be. It takes its request the first time that this is called.
    fn assignment(
        &self,
        session: &Session,
        agent: &Agent,
        outcome: &mut Outcome,
    ) -> Option<Assignment> {
        let entries = session.delegations().all();
        let taken = |wanted: &dyn Fn(&str, usize) -> bool| {
            entries.iter().find_map(|entry| match entry {
                Delegation::Started { agent, asked } if wanted(agent, *asked) => Some(*asked),
                _ => None,
            })
        };
        let index = taken(&|id, _| id == agent.id).or_else(|| {
            // A request that the host refused never starts, and must not shift the others.
            let now = self.world.env.now().as_secs();
            let is_free = |&index: &usize| {
                matches!(entries[index], Delegation::Asked { at, .. } if now.abs_diff(at) < 60)
                    && taken(&|_, asked| asked == index).is_none()
            };
            let asked = (0..entries.len()).find(is_free)?;
            let started = Delegation::Started {
                agent: agent.id.clone(),
                asked,
            };
            outcome.attempt("noting a subagent", session.delegations().add(&started));
            Some(asked)
        });
        match index.and_then(|index| entries.get(index)) {
            Some(Delegation::Asked {
                assignment: Some(assignment),
                ..
            }) => Some(assignment.clone()),
            _ => Assignment::read(&agent.kind, ""),
        }
    }

    /// With no task named, the review is of the current one.
    fn record_review(
        &self,
        event: &Event,
        active: &Active,
        (action, task): (Action, Option<String>),
        passed: bool,
        outcome: &mut Outcome,
    ) {
        let current = || {
            let completed = Audit::load(&self.layout, &active.files)
                .ok()?
                .completed_tasks();
            let mut tasks = Plan::load(&self.layout, &active.files).tasks().into_iter();
            Some(
                tasks
                    .find(|task| !task.ticked && !completed.contains(&task.number))?
                    .number,
            )
        };
        let record = Record {
            task: task.or_else(current).unwrap_or_default(),
            failed: !passed,
            ..self.record(&active.files, action).during(event)
        };
        outcome.attempt("recording a review", self.append(&active.files, record));
    }

    fn record_subagent(
        &self,
        event: &Event,
        active: &Active,
        action: Action,
        detail: String,
        outcome: &mut Outcome,
    ) {
        if self.enforces() {
            let record = self.record(&active.files, action).during(event);
            outcome.attempt(
                "writing an audit record",
                self.append(&active.files, Record { detail, ..record }),
            );
        }
    }
}

/// The kind of review that a subagent gave, and its task. A verdict line names its review exactly,
/// so it wins over the queue; but an implementer cannot review itself.
fn review_by(asked: Option<Assignment>, stopping: &Stopping) -> Option<(Action, Option<String>)> {
    let is_implementer = asked
        .as_ref()
        .is_some_and(|asked| asked.part == Part::Implementer);
    let review = Assignment::reported(&stopping.last_message)
        .filter(|_| !is_implementer)
        .or(asked)?;
    Some((review.action()?, review.task))
}

/// Not one of the host's own, such as the agent that compacts.
fn real_agent(event: &Event) -> Option<&Agent> {
    event.agent.as_ref().filter(|agent| !agent.kind.is_empty())
}
