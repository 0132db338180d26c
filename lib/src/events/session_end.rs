//! A session is over.

use crate::event::Event;
use crate::outcome::Outcome;
use crate::state;
use crate::world::World;

pub fn handle(_: &Event, world: &World, outcome: &mut Outcome) {
    outcome.attempt("removing old session state", state::expire_sessions(world));
}
