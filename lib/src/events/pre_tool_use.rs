//! A tool is about to run.

use super::{governing, guarding, own_hooks};
use crate::event::Event;
use crate::outcome::Outcome;
use crate::skills;
use crate::undo;
use crate::user_hooks;
use crate::workflow;
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    let analysis = guarding::check(event, world, outcome);
    own_hooks::before_call(event, world, &analysis, outcome);
    let writes = analysis.written_paths();
    if event
        .tool()
        .is_some_and(|call| workflow::concerns(call, &writes))
        && let Some(workflow) = governing::workflow(world)
    {
        workflow.before_tool(event, &writes, outcome);
    }
    skills::before_tool(event, world, &analysis, outcome);
    // Last, so that nothing is copied for a call that will not run.
    let wants_changes =
        || user_hooks::needs_changes(world.settings()) || governing::workflow(world).is_some();
    if let Some(not_kept) = undo::before_call(event, world, &analysis, wants_changes, outcome) {
        guarding::ask_about_loss(event, world, &not_kept, outcome);
    }
}
