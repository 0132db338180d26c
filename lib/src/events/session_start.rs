//! A session begins, resumes or goes on after a compaction.

use crate::event::Event;
use crate::outcome::Outcome;
use crate::world::World;

pub fn handle(_: &Event, world: &World, _: &mut Outcome) {
    // So that the user hears of a broken file before the first tool call.
    world.load_settings();
}
