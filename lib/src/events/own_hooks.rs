//! What the events share of the user's own hooks: the facts that other features find for them.

use std::path::Path;

use super::{governing, guarding};
use crate::effects::Analysis;
use crate::event::Event;
use crate::guard;
use crate::outcome::Outcome;
use crate::tool::{Action, Edit, ToolCall};
use crate::user_hooks::{self, Facts, File, WorkflowChecks};
use crate::world::World;

/// For an event with no call.
pub fn plain(event: &Event, world: &World, outcome: &mut Outcome) {
    user_hooks::on_event(&Facts::of(event, world), outcome);
}

pub fn before_call(event: &Event, world: &World, analysis: &Analysis, outcome: &mut Outcome) {
    user_hooks::on_event(&Facts::of(event, world).with_analysis(analysis), outcome);
}

pub fn after_call(event: &Event, world: &World, outcome: &mut Outcome) {
    let analyze = || guarding::analysis(event, world);
    let changed = || match event.tool().map(|call| &call.action) {
        Some(Action::Write { changes }) => (changes.iter())
            .map(|change| {
                let path = Path::new(world.cwd().unwrap_or_default()).join(&change.path);
                File::changed(path, false, change.edit == Edit::Delete).with_edit(&change.edit)
            })
            .collect(),
        _ => Vec::new(),
    };
    let facts = Facts::of(event, world).analyzing(&analyze);
    user_hooks::on_event(&facts.finding_changes(&changed), outcome);
}

pub fn at_stop(event: &Event, world: &World, outcome: &mut Outcome) {
    let checks = || match governing::workflow(world) {
        Some(_) => WorkflowChecks::RunByWorkflow,
        None => WorkflowChecks::RunHere,
    };
    user_hooks::at_stop(&Facts::of(event, world), &checks, outcome);
}

pub fn approve(event: &Event, world: &World, analysis: &Analysis, outcome: &mut Outcome) {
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
