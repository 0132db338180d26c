//! Captured prompts that the server is not yet known to have processed.

use std::io;

use serde::{Deserialize, Serialize};

use super::address::Address;
use super::job::Job;
use super::scope::Caller;
use crate::event::Event;
use crate::outcome::Outcome;
use crate::state::Store;
use crate::world::World;

const FILE: &str = "memory/pending.json";
/// After these, a flush waits for the next capture or for `tenter memory flush`.
const RETRIES: u32 = 5;
const MOST_KEPT: usize = 64;

#[derive(Serialize, Deserialize)]
struct Entry {
    server: String,
    scope: String,
    project: String,
    /// The last capture's position in the server's list of the scope's sources.
    position: u64,
    retries_left: u32,
}

impl Entry {
    fn is_due_in(&self, project: &str) -> bool {
        self.retries_left > 0 && self.project == project
    }
}

/// Starts the child if this project has a flush to retry.
pub(crate) fn retry_flush(event: &Event, world: &World, outcome: &mut Outcome) {
    let entries = world.state().map(|state| load(&state)).unwrap_or_default();
    if entries.is_empty() || event.repeat {
        return;
    }
    let caller = Caller {
        label: world.host.map(String::from),
        session: event.session.clone(),
        cwd: None,
    };
    let job = Job {
        retry: true,
        ..Job::new(world, caller)
    };
    if entries.iter().any(|entry| entry.is_due_in(&job.project)) {
        outcome.note("memory: retrying a flush");
        job.start(outcome);
    }
}

fn load(state: &Store) -> Vec<Entry> {
    state.load(FILE).ok().flatten().unwrap_or_default()
}

/// One server's entries.
pub struct Pending {
    pub(super) state: Store,
    server: String,
}

impl Pending {
    pub fn of(world: &World, server: &Address) -> io::Result<Self> {
        Ok(Self {
            state: world.state()?,
            server: server.to_string(),
        })
    }

    pub fn position(&self, scope: &str) -> Option<u64> {
        let entry = load(&self.state)
            .into_iter()
            .find(|entry| self.is_of(scope, entry));
        entry.map(|entry| entry.position)
    }

    /// Children finish in any order, so the position only ever grows.
    pub(super) fn add(&self, scope: &str, project: &str, position: u64) -> io::Result<()> {
        self.state.update(FILE, |entries: &mut Vec<Entry>| {
            let earlier = entries.extract_if(.., |entry| self.is_of(scope, entry));
            let position = earlier.map(|entry| entry.position).fold(position, u64::max);
            entries.push(Entry {
                server: self.server.clone(),
                scope: scope.into(),
                project: project.into(),
                position,
                retries_left: RETRIES,
            });
            entries.drain(..entries.len().saturating_sub(MOST_KEPT));
        })
    }

    /// Drops the scope's entry if the server's cursor has reached it, and says whether one is left.
    pub(super) fn remains_after(&self, scope: &str, cursor: u64) -> io::Result<bool> {
        if self.position(scope).is_none() {
            return Ok(false);
        }
        self.state.update(FILE, |entries: &mut Vec<Entry>| {
            entries.retain(|entry| !self.is_of(scope, entry) || entry.position > cursor);
            entries.iter().any(|entry| self.is_of(scope, entry))
        })
    }

    fn is_of(&self, scope: &str, entry: &Entry) -> bool {
        entry.server == self.server && entry.scope == scope
    }
}

/// Uses up one retry of each of the project's entries, and gives their servers and scopes.
pub(super) fn spend_retries(state: &Store, project: &str) -> io::Result<Vec<(String, String)>> {
    state.update(FILE, |entries: &mut Vec<Entry>| {
        let due = entries.iter_mut().filter(|entry| entry.is_due_in(project));
        due.map(|entry| {
            entry.retries_left -= 1;
            (entry.server.clone(), entry.scope.clone())
        })
        .collect()
    })
}
