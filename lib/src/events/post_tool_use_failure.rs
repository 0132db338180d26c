//! A tool call failed.

use super::{governing, own_hooks};
use crate::event::Event;
use crate::outcome::Outcome;
use crate::recovery;
use crate::undo;
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    undo::after_call(event, world, outcome);
    own_hooks::after_call(event, world, outcome);
    if let Some(workflow) = governing::workflow(world) {
        workflow.after_tool(event, outcome);
    }
    recovery::record(event, world, outcome);
    recovery::classify_failure(event, world, outcome);
}
