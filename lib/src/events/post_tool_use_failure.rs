//! A tool call failed.

use super::{guarding, own_hooks, plans};
use crate::event::Event;
use crate::outcome::Outcome;
use crate::recovery;
use crate::undo;
use crate::workflow::hooks;
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    let changed = undo::after_call(event, world, outcome);
    own_hooks::after_call(event, world, &changed, outcome);
    if let Some(hook) = plans::hook(event, world) {
        hooks::after_tool(
            &hook,
            &changed.files,
            &|| guarding::analysis(event, world),
            outcome,
        );
    }
    super::guarding::after_call(event, world, outcome);
    recovery::record(event, world, outcome);
    recovery::classify_failure(event, world, outcome);
}
