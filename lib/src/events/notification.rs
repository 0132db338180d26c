//! The host wants the user's attention, or its config changed.

use super::plans;
use crate::event::{Detail, Event};
use crate::outcome::Outcome;
use crate::recovery;
use crate::user_hooks::notify;
use crate::workflow::hooks;
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    match &event.detail {
        Detail::Notification { kind } => {
            outcome.note(kind);
            notify::on_event(event, world, outcome);
            if let Some(hook) = plans::hook(event, world) {
                hooks::on_notification(&hook, outcome);
            }
            recovery::warn_of_context_size(event, world, outcome);
        }
        Detail::ConfigChange { path } => outcome.note(format!(
            "config changed: {}",
            path.as_deref().unwrap_or("no file named")
        )),
        _ => {}
    }
}
