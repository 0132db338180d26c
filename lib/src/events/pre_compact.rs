//! The conversation is about to be compacted.

use super::{own_hooks, plans};
use crate::event::Event;
use crate::memory;
use crate::outcome::Outcome;
use crate::recovery;
use crate::workflow::hooks;
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    if let Some(hook) = plans::hook(event, world) {
        hooks::forget_templates(&hook);
    }
    recovery::before_compaction(
        event,
        world,
        plans::plan_line(event, world).as_deref(),
        outcome,
    );
    memory::local::forget_recalled(event, world, outcome);
    own_hooks::plain(event, world, outcome);
    memory::retry_flush(event, world, outcome);
}
