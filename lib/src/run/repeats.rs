//! Detects an event that two config entries both delivered, so that it counts once.

use std::io;
use std::time::Duration;

use super::arguments::Arguments;
use crate::event::Event;
use crate::host::{self, Entry};
use crate::world::World;

/// Some hosts run an event's hooks in turn, with other tools' slow hooks in between.
const WINDOW: Duration = Duration::from_mins(1);

/// By the host's ids where it gives any, and else by the entry: never by equal content.
pub fn is_repeat(world: &World, event: &Event, arguments: &Arguments) -> io::Result<bool> {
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
    if event.id.is_some() {
        return world
            .dedupe_table()?
            .first_time(&key, WINDOW)
            .map(|first| !first);
    }
    match source(world.host.unwrap_or_default(), arguments) {
        Some(source) => world.dedupe_table()?.check_duplicate(&key, source, WINDOW),
        None => Ok(false),
    }
}

/// A number that differs between any two entries which may both deliver an event. `None` if only
/// one can.
fn source(sender: &str, arguments: &Arguments) -> Option<u8> {
    let fires_twice = host::named(sender).is_none_or(|host| host.fires_twice);
    match arguments.entry {
        Entry::Plugin => Some(2),
        Entry::Managed => Some(3),
        entry if fires_twice => Some((entry == Entry::Project).into()),
        // These hosts' own files yield to each other, but not to a plugin or a managed file.
        // Copilot may run VS Code's entries beside Claude Code's.
        _ => ["copilot", "cursor"]
            .contains(&sender)
            .then(|| (arguments.host.name == "vscode").into()),
    }
}
