//! A subagent wants to end.

use crate::event::Event;
use crate::outcome::Outcome;
use crate::recovery;
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    recovery::fold_subagent(event, world, outcome);
}
