//! The host is about to ask the user whether a tool may run.

use super::guarding;
use crate::event::Event;
use crate::guard;
use crate::outcome::{Decision, Outcome};
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    guarding::check(event, world, outcome);
    let Some(call) = event.tool() else { return };
    let is_harmless = guarding::with_context(world, |context, settings| {
        settings.allow_project_reads() && guard::is_plain_project_read(call, context, settings)
    });
    if is_harmless {
        outcome.decide("allow_project_reads", Decision::Allow);
    }
}
