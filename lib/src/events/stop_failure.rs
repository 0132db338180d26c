//! The turn ended on an API error.

use super::plans;
use crate::event::{Detail, Event};
use crate::outcome::Outcome;
use crate::recovery;
use crate::undo;
use crate::user_hooks::notify;
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    undo::at_stop(event, world, outcome);
    if let Detail::Failure { error, .. } = &event.detail {
        outcome.note(error);
    }
    recovery::on_failure(
        event,
        world,
        plans::plan_line(event, world).as_deref(),
        outcome,
    );
    notify::on_event(event, world, outcome);
}
