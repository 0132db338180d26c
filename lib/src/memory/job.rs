//! What a hook hands to the detached child. It goes by pipe, and is never stored.

use serde::{Deserialize, Serialize};

use super::scope::Caller;
use crate::outcome::Outcome;
use crate::process::detach;
use crate::world::World;

/// It names no server and no token: the child reads the settings itself.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Job {
    pub project: String,
    pub caller: Caller,
    pub scope: Option<String>,
    /// The scope is new, and is to be bound.
    pub unbound: bool,
    pub capture: Option<Capture>,
    /// Flush what earlier children could not.
    pub retry: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Capture {
    pub prompt: String,
    /// The host's id for the turn, if it has one.
    pub turn: String,
}

impl Job {
    pub fn new(world: &World, caller: Caller) -> Self {
        let root = world
            .project()
            .map(|project| project.root.to_string_lossy());
        Self {
            project: root.unwrap_or_default().into_owned(),
            caller,
            ..Self::default()
        }
    }

    pub fn start(&self, outcome: &mut Outcome) {
        let started = detach::start_tenter(&["memory", "deliver"], self);
        outcome.attempt("memory: starting `tenter`", started);
    }
}
