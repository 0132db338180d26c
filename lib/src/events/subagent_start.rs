//! A subagent begins.

use super::{governing, own_hooks};
use crate::event::Event;
use crate::outcome::Outcome;
use crate::recovery;
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    if let Some(workflow) = governing::workflow(world) {
        workflow.on_subagent_start(event, outcome);
    }
    own_hooks::plain(event, world, outcome);
    recovery::brief_subagent(event, world, outcome);
}
