//! The messages that a session gets only once. After a compaction each may be sent again.

use std::io;

use super::session::Session;

#[derive(Clone, Copy)]
pub enum Told {
    Checkpoint,
    ContextSize,
    RateLimit,
}

impl Told {
    const ALL: [Self; 3] = [Self::Checkpoint, Self::ContextSize, Self::RateLimit];

    const fn file(self) -> &'static str {
        match self {
            Self::Checkpoint => "told-checkpoint.json",
            Self::ContextSize => "told-context-size.json",
            Self::RateLimit => "told-rate-limit.json",
        }
    }

    pub fn already(self, session: &Session) -> bool {
        session.store.path(self.file()).exists()
    }

    /// Marks it as told, and gives the fingerprint that it was told with before, if it was.
    /// Of parallel callers, one gets `None`.
    pub fn mark(self, session: &Session, fingerprint: u64) -> io::Result<Option<u64>> {
        session.store.update(self.file(), |told: &mut Option<u64>| {
            told.replace(fingerprint)
        })
    }

    pub fn mark_first_time(self, session: &Session) -> io::Result<bool> {
        Ok(self.mark(session, 0)?.is_none())
    }

    pub fn forget_all(session: &Session) -> io::Result<()> {
        Self::ALL
            .iter()
            .try_for_each(|told| session.store.remove(told.file()))
    }
}
