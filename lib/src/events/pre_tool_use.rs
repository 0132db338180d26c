//! A tool is about to run.

use super::guarding;
use crate::event::Event;
use crate::outcome::Outcome;
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    guarding::check(event, world, outcome);
}
