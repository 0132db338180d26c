//! Twice is once: tells an event that two config entries both delivered.

use std::io;
use std::time::Duration;

use crate::event::Event;
use crate::host;
use crate::world::World;

/// Some hosts run an event's hooks in turn, with other tools' slow hooks in between.
const WINDOW: Duration = Duration::from_mins(1);

/// By the host's ids where it gives any, and else by the entry: never by equal content.
pub fn is_repeat(world: &World, event: &Event, project_entry: bool) -> io::Result<bool> {
    if event.session.is_empty() {
        return Ok(false);
    }
    let agent = event.agent.as_ref().map_or("", |agent| &agent.id);
    let key = [
        event.kind.name(),
        &event.session,
        agent,
        event.id.as_deref().unwrap_or_default(),
    ];
    match event.id {
        Some(_) => world.seen()?.first_time(&key, WINDOW).map(|first| !first),
        None if world
            .host
            .and_then(host::named)
            .is_some_and(|host| !host.fires_twice) =>
        {
            Ok(false)
        }
        None => world
            .seen()?
            .pairs_with_other_source(&key, project_entry.into(), WINDOW),
    }
}
