//! Records steps as they happen, where no transcript will tell them later.

use super::session;
use super::step::{Step, Turn};
use super::with_session;
use crate::event::{Detail, Event, EventKind};
use crate::outcome::Outcome;
use crate::tool::Action;
use crate::world::World;

/// For a prompt, a finished or failed tool call, and a stop. It runs that often, so with a
/// readable transcript it touches nothing.
pub fn record(event: &Event, world: &World, outcome: &mut Outcome) {
    let is_about_tasks = event
        .tool()
        .is_some_and(|call| matches!(call.action, Action::Tasks(_)));
    if session::format_of(event, world).is_some_and(|format| format.has_tasks || !is_about_tasks) {
        return;
    }
    let mut steps = steps_of(event);
    // Of a subagent, only its files and its commands with their errors count.
    if event.agent.is_some() && !matches!(steps.first(), Some(Step::Ran(_))) {
        steps.retain(|step| matches!(step, Step::Changed(_)));
    }
    if !steps.is_empty() {
        with_session(event, world, outcome, "recording the step", |session, _| {
            session.record(world, steps)
        });
    }
}

fn steps_of(event: &Event) -> Vec<Step> {
    let mut steps = Vec::new();
    match &event.detail {
        Detail::Prompt { text, typed: true } => steps.push(Step::Prompt(text.clone())),
        Detail::Prompt { .. } => steps.push(Step::Turn(Turn::Open)),
        Detail::Tool { call, result } => {
            Step::of_call(call, result.as_ref(), None, &mut |step| steps.push(step))
        }
        Detail::Stop(stopping) if event.kind == EventKind::Stop => {
            if !stopping.last_message.is_empty() {
                steps.push(Step::Reply(stopping.last_message.clone()));
            }
            steps.push(Step::Turn(Turn::Ended));
        }
        _ => {}
    }
    steps
}
