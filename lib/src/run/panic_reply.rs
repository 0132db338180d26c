//! Turns a panic into a reply, a journal line and exit code 0. Release builds do not unwind,
//! and some hosts deny every tool when a hook dies.

use std::panic::PanicHookInfo;
use std::sync::OnceLock;

use super::delivery;
use crate::environment::Environment;
use crate::event::{Event, EventKind};
use crate::events::guarding;
use crate::host::Host;
use crate::outcome::Outcome;
use crate::world::World;

static DECODED: OnceLock<(&Host, Event)> = OnceLock::new();

pub fn arm(host: &'static Host, kind: EventKind, env: Environment) {
    std::panic::set_hook(Box::new(move |panic| {
        let (host, event) = DECODED.get_or_init(|| (host, Event::bare(kind)));
        let world = World::of_event(env.clone(), event);
        let exit = delivery::deliver(host, event, &world, outcome_of(event, panic));
        std::process::exit(exit.into());
    }));
}

pub fn know_event(host: &'static Host, event: Event) -> &'static Event {
    &DECODED.get_or_init(|| (host, event)).1
}

/// The outcome of a panic. Its message is left out, as it may quote the payload.
fn outcome_of(event: &Event, panic: &PanicHookInfo) -> Outcome {
    let mut outcome = Outcome::default();
    outcome.fail(
        panic
            .location()
            .map_or("panic".into(), |place| format!("panic at {place}")),
    );
    guarding::after_panic(event, &mut outcome);
    outcome
}
