//! Events that some hosts do not send, handled by the hook of the event that stands in for them.

use super::{post_tool_use_failure, session_start, stop_failure};
use crate::event::{Detail, Event, EventKind, StartSource};
use crate::outcome::Outcome;
use crate::world::World;

pub fn post_tool_use(event: &Event, world: &World, outcome: &mut Outcome) {
    match event.kind {
        EventKind::PostToolUseFailure => post_tool_use_failure::handle(event, world, outcome),
        _ => super::post_tool_use::handle(event, world, outcome),
    }
}

pub fn stop(event: &Event, world: &World, outcome: &mut Outcome) {
    match event.kind {
        EventKind::StopFailure => stop_failure::handle(event, world, outcome),
        _ => super::stop::handle(event, world, outcome),
    }
}

/// On a host that sends no `session-start` after compacting, this does that event's work too. Its
/// text waits for the session's next event.
pub fn pre_compact(event: &Event, world: &World, outcome: &mut Outcome) {
    super::pre_compact::handle(event, world, outcome);
    if !event.starts_after_compaction && event.agent.is_none() {
        let start = Event {
            kind: EventKind::SessionStart,
            detail: Detail::SessionStart(StartSource::Compact),
            ..event.clone()
        };
        session_start::handle(&start, world, outcome);
    }
}
