//! A session is over.

use crate::event::Event;
use crate::memory;
use crate::outcome::Outcome;
use crate::recovery;
use crate::skills;
use crate::state;
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    recovery::on_session_end(event, world, None, outcome);
    skills::on_session_end(event, world, outcome);
    outcome.attempt("removing old session state", state::expire_sessions(world));
    memory::retry_flush(event, world, outcome);
}
