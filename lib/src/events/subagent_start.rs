//! A subagent begins.

use crate::event::Event;
use crate::outcome::Outcome;
use crate::recovery;
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    recovery::brief_subagent(event, world, outcome);
}
