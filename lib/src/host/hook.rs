//! An event that a host's config is wired for.

use super::hook_protocol::event_name;
use crate::event::EventKind;

/// One event that is wired.
pub struct Hook {
    pub kind: EventKind,
    /// The host's name for the event.
    pub event: &'static str,
    /// The tools that it is wired for; `None` for all.
    pub matcher: Option<&'static str>,
}

impl Hook {
    pub(super) const fn all(kind: EventKind) -> Self {
        Self::named(kind, event_name(kind))
    }

    pub(super) const fn named(kind: EventKind, event: &'static str) -> Self {
        Self {
            kind,
            event,
            matcher: None,
        }
    }

    pub(super) const fn only(self, matcher: &'static str) -> Self {
        Self {
            matcher: Some(matcher),
            ..self
        }
    }
}
