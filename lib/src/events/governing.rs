//! What the events share of the workflow.

use crate::host;
use crate::workflow::Workflow;
use crate::world::World;

/// `None` in a project that has none, or that still runs scripts of its own for it.
pub fn workflow(world: &World) -> Option<Workflow<'_>> {
    Workflow::for_hooks(world, &|| host::all_hook_files(&world.env))
}

/// One line with the active plan, its step and its round.
pub fn plan_line(world: &World) -> Option<String> {
    Some(Workflow::of(world)?.active()?.line())
}
