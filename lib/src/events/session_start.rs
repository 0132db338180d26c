//! A session begins, resumes or goes on after a compaction.

use super::{own_hooks, plans};
use crate::event::Event;
use crate::host;
use crate::memory;
use crate::outcome::Outcome;
use crate::recovery;
use crate::undo;
use crate::workflow::hooks;
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    // So that the user hears of a broken file before the first tool call.
    world.load_settings();
    recovery::restore(event, world, outcome);
    if let Some(hook) = plans::hook(event, world) {
        hooks::on_session_start(&hook, outcome);
    }
    memory::local::announce(event, world, outcome);
    own_hooks::plain(event, world, outcome);
    if world.host.is_some_and(host::never_reports_an_end) {
        recovery::remove_expired(world, outcome);
        undo::remove_expired(world, outcome);
        outcome.attempt("removing old session state", world.expire_sessions());
    }
}
