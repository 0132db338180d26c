//! What one session has done in one project, kept in the Tenter home.

use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Workflow;
use super::plan::Position;
use super::reviews::Assignment;
use crate::event::Event;
use crate::state::{Store, file_name};

/// A write that was let through and may not have happened yet.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Intent {
    pub call: u64,
    pub file: String,
    pub source: bool,
    pub agent: String,
    /// The file as it was: its stamp, its size and the hashes of its stub lines.
    pub stamp: Option<u64>,
    pub size: Option<u64>,
    pub stubs: Vec<String>,
}

/// A write that happened since the last stop that passed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Change {
    pub call: u64,
    pub file: String,
    pub source: bool,
    pub agent: String,
    /// Empty without an active plan.
    pub plan: String,
    pub position: Position,
}

/// A stop that did not pass.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Judged {
    /// Of what was found, and of how much had been changed by then.
    pub hash: u64,
    pub changes: usize,
    /// The hook stopped insisting, and does not start again until something changes.
    pub gave_up: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Delegation {
    /// At this many seconds since the epoch.
    Asked {
        at: u64,
        assignment: Option<Assignment>,
    },
    /// The subagent took the `Asked` at this index.
    Started {
        agent: String,
        asked: usize,
    },
    Blocked {
        agent: String,
    },
}

/// A task of the host's own list.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct HostTask {
    pub id: String,
    pub subject: String,
}

/// One of the session's lists. They only grow or go, so parallel hooks need no lock.
pub struct List<'a, T> {
    store: &'a Store,
    name: String,
    item: std::marker::PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> List<'_, T> {
    pub fn add(&self, item: &T) -> io::Result<()> {
        self.store.append(&self.name, item)
    }

    pub fn all(&self) -> Vec<T> {
        self.store.appended(&self.name).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        !self.store.path(&self.name).exists()
    }

    pub fn clear(&self) {
        // A list that cannot be removed cannot be added to either, and that is reported.
        let _ = self.store.remove(&self.name);
    }
}

pub struct Session {
    store: Store,
    project: String,
}

impl Session {
    fn list<T>(&self, name: &str) -> List<'_, T> {
        List {
            store: &self.store,
            name: ["workflow-", &self.project, "-", name, ".jsonl"].concat(),
            item: std::marker::PhantomData,
        }
    }

    pub fn intents(&self) -> List<'_, Intent> {
        self.list("intents")
    }

    pub fn changes(&self) -> List<'_, Change> {
        self.list("changes")
    }

    pub fn judged(&self) -> List<'_, Judged> {
        self.list("judged")
    }

    /// The hash of each block since the user's last prompt.
    pub fn blocks(&self) -> List<'_, u64> {
        self.list("blocks")
    }

    /// The check commands' results, each time with the stamp of the files that they ran on.
    pub fn checks(&self) -> List<'_, (u64, Vec<super::checks::Check>)> {
        self.list("checks")
    }

    /// The templates that the model has in its context.
    pub fn templates(&self) -> List<'_, String> {
        self.list("templates")
    }

    pub fn delegations(&self) -> List<'_, Delegation> {
        self.list("delegations")
    }

    pub fn host_tasks(&self) -> List<'_, HostTask> {
        self.list("tasks")
    }
}

impl Workflow<'_> {
    /// `None` without a Tenter home.
    pub(super) fn session(&self, event: &Event) -> Option<Session> {
        Some(Session {
            store: self.world.session_state(&event.session).ok()?,
            project: file_name(&self.layout.root.to_string_lossy()),
        })
    }

    /// True once a session for a key. With no state to remember by, it is true every time.
    pub(super) fn is_news(&self, event: &Event, key: &str) -> bool {
        let agent = event.agent.as_ref().map_or("", |agent| &agent.id);
        let key = ["workflow", &event.session, agent, key];
        let first =
            |seen: crate::state::Seen| seen.first_time(&key, std::time::Duration::from_hours(1));
        !event.repeat && self.world.seen().and_then(first).unwrap_or(true)
    }
}
