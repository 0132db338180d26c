//! A subagent begins.

use super::{own_hooks, plans};
use crate::event::Event;
use crate::outcome::Outcome;
use crate::recovery;
use crate::workflow::hooks;
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    if let Some(hook) = plans::hook(event, world) {
        hooks::on_subagent_start(&hook, outcome);
    }
    own_hooks::plain(event, world, outcome);
    recovery::brief_subagent(event, world, outcome);
}
