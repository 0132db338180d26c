//! Runs the user's own hooks for each event, with the facts that other features have found.

use super::{guarding, plans};
use crate::changes;
use crate::effects::Analysis;
use crate::event::Event;
use crate::guard;
use crate::outcome::Outcome;
use crate::tool::{Action, ToolCall};
use crate::undo::CallChanges;
use crate::user_hooks::{self, Commands, Facts, File, WorkflowChecks};
use crate::world::World;

/// For an event with no call.
pub(crate) fn plain(event: &Event, world: &World, outcome: &mut Outcome) {
    user_hooks::on_event(&Facts::of(event, world), outcome);
}

pub fn before_call(event: &Event, world: &World, analysis: &Analysis, outcome: &mut Outcome) {
    user_hooks::on_event(&Facts::of(event, world).with_analysis(analysis), outcome);
}

pub(crate) fn after_call(
    event: &Event,
    world: &World,
    changes: &CallChanges,
    outcome: &mut Outcome,
) {
    let analyze = || guarding::analysis(event, world);
    let edited = || user_hooks::edited_by_call(event, world, &changes.files);
    let facts = Facts::of(event, world).analyzing(&analyze);
    let facts = facts.finding_changes(&edited);
    if user_hooks::on_event(&facts, outcome) == Commands::Ran {
        changes.refresh(world, outcome);
    }
}

pub(crate) fn at_stop(event: &Event, world: &World, outcome: &mut Outcome) {
    let checks = || match plans::workflow(world) {
        Some(_) => WorkflowChecks::RunByWorkflow,
        None => WorkflowChecks::RunHere,
    };
    let changed = || {
        let files = changes::of_turn(world, &event.session).unwrap_or_default();
        files.iter().map(File::from).collect()
    };
    let facts = Facts::of(event, world).finding_changes(&changed);
    user_hooks::at_stop(&facts, &checks, outcome);
}

pub(crate) fn approve(event: &Event, world: &World, analysis: &Analysis, outcome: &mut Outcome) {
    let facts = Facts::of(event, world).with_analysis(analysis);
    user_hooks::approve(&facts, &|action| is_project_read(action, world), outcome);
}

pub fn is_project_read(action: &Action, world: &World) -> bool {
    let call = ToolCall {
        name: String::new(),
        action: action.clone(),
    };
    guarding::with_context(world, |context, _| {
        guard::is_plain_project_read(&call, context)
    })
}
