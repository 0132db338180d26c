//! The agent wants to end its turn.

use super::governing;
use crate::event::Event;
use crate::memory;
use crate::outcome::Outcome;
use crate::recovery;
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    if let Some(workflow) = governing::workflow(world) {
        workflow.on_stop(event, outcome);
    }
    recovery::record(event, world, outcome);
    recovery::warn_of_context_size(event, world, outcome);
    memory::retry_flush(event, world, outcome);
}
