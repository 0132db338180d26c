//! Tells the model, and the user, where the plan stands.

use super::{Hook, next_steps, tell};
use crate::context::{Rank, Section};
use crate::event::{Detail, StartSource};
use crate::outcome::Outcome;
use crate::settings::workflow::Gate;
use crate::workflow::active::{self, Active, Overview};
use crate::workflow::documents::Templates;
use crate::workflow::words::{bullets, counted};

pub const PLAN_TOPIC: &str = "active plan";
const OPEN_PLANS_SHOWN: usize = 10;

pub fn on_session_start(hook: &Hook, outcome: &mut Outcome) {
    if hook.event.detail != Detail::SessionStart(StartSource::Resume) {
        forget_templates(hook);
    }
    tell(
        outcome,
        PLAN_TOPIC,
        of_project(hook, &active::refresh(&hook.workflow)),
    );
    if let Some(index) = Templates::of(&hook.workflow).and_then(|templates| templates.index()) {
        outcome.tell_model(Section::new("template index", Rank::Helpful, index));
    }
}

/// After a compaction the model no longer has the templates, so the next prompt that needs them
/// gets them again.
pub fn forget_templates(hook: &Hook) {
    if let Some(session) = hook.session() {
        session.templates().clear();
    }
}

pub fn on_notification(hook: &Hook, outcome: &mut Outcome) {
    let overview = active::overview(&hook.workflow);
    let Some(active) = overview.certain_plan() else {
        return;
    };
    let reminder = match active.next.first() {
        _ if !active.is_approved() => active.obstacle.clone().unwrap_or_else(|| {
            format!(
                "{}; `{}` approves it",
                active.status,
                active.approve_command()
            )
        }),
        Some(next) if !active.files.is_host_plan() => {
            let open = counted(active.count.required_open(), "box is", "boxes are");
            format!("{open} open; next: {next}")
        }
        _ => return,
    };
    let reminder = format!("Plan {}: {reminder}", active.files.name);
    if hook.should_notify(&reminder) {
        outcome.tell_user(reminder);
    }
}

pub fn of_project(hook: &Hook, overview: &Overview) -> String {
    if let Some(active) = overview.certain_plan() {
        return of_plan(hook, active);
    }
    let start = next_steps::how_to_start(hook);
    if overview.open.is_empty() {
        return format!("No plan is active. {start}");
    }
    let open = bullets(overview.open.lines().rev(), OPEN_PLANS_SHOWN);
    format!(
        "No plan is active. These are open; the one that you work on counts, once the user has approved it:\n{open}\n{start}"
    )
}

pub fn of_plan(hook: &Hook, active: &Active) -> String {
    let mut parts = vec![active.line()];
    // Tenter's copy of a host's plan is not for the agent.
    let documents = if active.files.is_host_plan() {
        &active.files.ledgers[1..]
    } else {
        &active.documents
    };
    parts.extend((!documents.is_empty()).then(|| format!("Read: {}", documents.join(", "))));
    if !active.next.is_empty() {
        parts.push(format!("Next:\n{}", bullets(&active.next, usize::MAX)));
    }
    if !active.is_approved() && hook.workflow.gate() != Gate::Off {
        parts.push(next_steps::how_to_approve(active));
    }
    parts.join("\n")
}
