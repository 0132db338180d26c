//! A tool is about to run.

use super::guarding;
use crate::event::Event;
use crate::outcome::Outcome;
use crate::skills;
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    let writes = guarding::check(event, world, outcome);
    skills::before_tool(event, world, &writes, outcome);
}
