//! The conversation is about to be compacted.

use crate::event::Event;
use crate::memory;
use crate::outcome::Outcome;
use crate::recovery;
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    recovery::before_compaction(event, world, None, outcome);
    memory::retry_flush(event, world, outcome);
}
