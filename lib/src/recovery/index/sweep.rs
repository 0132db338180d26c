//! Keeps the disk use of the indexes bounded.

use std::time::{Duration, Instant};
use std::{fs, io};

use super::{HANDOFF, HANDOFF_LIFETIME, PROJECTS, SESSIONS, SessionIndex};
use crate::state::{SWEEP_BUDGET, Store};

const LONGEST_LIFETIME: Duration = Duration::from_hours(30 * 24);

impl SessionIndex<'_> {
    /// Removes this project's expired sessions, and any project's that are older than the longest
    /// lifetime. Runs at most once a day.
    pub(crate) fn sweep(&self) -> io::Result<()> {
        let key = self.store.path("");
        if !self.world.dedupe_table()?.first_time(
            &["expire checkpoints", &key.to_string_lossy()],
            HANDOFF_LIFETIME,
        )? {
            return Ok(());
        }
        let deadline = Instant::now() + SWEEP_BUDGET;
        self.remove_older(self.world.settings().recovery.lifetime(), deadline)?;
        let projects = fs::read_dir(self.world.state()?.path(PROJECTS)).into_iter();
        for project in projects.flatten().take_while(|_| Instant::now() < deadline) {
            let store = Store::at(project?.path());
            let other = Self { store, ..*self };
            if other.is_abandoned() {
                fs::remove_dir_all(other.store.path(""))?;
            } else {
                other.remove_older(LONGEST_LIFETIME, deadline)?;
            }
        }
        Ok(())
    }

    fn remove_older(&self, lifetime: Duration, deadline: Instant) -> io::Result<()> {
        for (name, entered) in self.entries().take_while(|_| Instant::now() < deadline) {
            // Young entries are not read, so that they cannot use up the time.
            if entered + lifetime <= self.world.env.now()
                && let Some(session) = self.session_in(&name)
                && self.is_expired(&session, entered, lifetime)
            {
                session.forget()?;
                self.store.folder(SESSIONS).remove(&name)?;
            }
        }
        if !self.is_younger(HANDOFF, HANDOFF_LIFETIME) {
            self.store.remove(HANDOFF)?;
        }
        Ok(())
    }

    fn is_abandoned(&self) -> bool {
        self.store.path(SESSIONS).is_dir()
            && !self.is_younger("", LONGEST_LIFETIME)
            && !self.is_younger(SESSIONS, LONGEST_LIFETIME)
            && self.entries().next().is_none()
    }
}
