//! Warns the user, once, that the context is nearly full.

use super::once::Told;
use super::session;
use super::with_session;
use crate::event::Event;
use crate::files::Durability;
use crate::outcome::Outcome;
use crate::world::World;

/// The window that the host last named, for its events that name none.
const WINDOW: &str = "context-window.json";
/// Where no size is known, the smallest of these that holds the usage is assumed.
const USUAL_WINDOWS: [u64; 2] = [200_000, 1_000_000];

pub fn warn_of_context_size(event: &Event, world: &World, outcome: &mut Outcome) {
    if session::format_of(event, world).is_none() || event.agent.is_some() {
        return;
    }
    with_session(
        event,
        world,
        outcome,
        "checking the context's size",
        |session, outcome| {
            let Some(threshold) = world.settings().recovery.warn_at_percent() else {
                return Ok(());
            };
            let Some(usage) = session
                .transcript()?
                .map_or(Ok(None), |transcript| transcript.last_usage())?
            else {
                return Ok(());
            };
            let remembered = session.store.load(WINDOW).ok().flatten();
            if let Some(window) = event
                .context_window
                .filter(|&window| Some(window) != remembered)
            {
                session.store.save(WINDOW, &window, Durability::Cached)?;
            }
            let known = usage
                .window
                .or(event.context_window)
                .or(remembered)
                .filter(|&window| window > 0);
            let assumed = USUAL_WINDOWS
                .into_iter()
                .find(|&window| usage.tokens <= window);
            let window = known.or(assumed).unwrap_or(usage.tokens);
            let percent = usage.tokens.saturating_mul(100) / window;
            if percent >= threshold
                && !Told::ContextSize.already(session)
                && Told::ContextSize.mark_first_time(session)?
            {
                let share = known
                    .map(|_| format!(", {percent}% of its window"))
                    .unwrap_or_default();
                outcome.tell_user(format!(
                "Tenter: the context holds about {}k tokens{share}. A pause between tasks is a good moment to compact; a checkpoint will carry the work over.",
                usage.tokens / 1000
            ));
                outcome.note("context nearly full");
            }
            Ok(())
        },
    );
}
