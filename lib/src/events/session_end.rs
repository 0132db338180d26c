//! A session is over.

use super::{own_hooks, plans};
use crate::event::Event;
use crate::memory;
use crate::outcome::Outcome;
use crate::recovery;
use crate::skills;
use crate::undo;
use crate::workflow::hooks;
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    own_hooks::plain(event, world, outcome);
    skills::on_session_end(event, world, outcome);
    if let Some(hook) = plans::hook(event, world) {
        hooks::on_session_end(&hook, outcome);
    }
    recovery::on_session_end(
        event,
        world,
        plans::plan_line(event, world).as_deref(),
        outcome,
    );
    undo::on_session_end(event, world, outcome);
    outcome.attempt("removing old session state", world.expire_sessions());
    memory::retry_flush(event, world, outcome);
}
