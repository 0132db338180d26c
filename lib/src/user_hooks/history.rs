//! When each entry last matched and what came of it, for `tenter hooks`.

use std::io;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::settings::user_hooks::{Entry, Place};
use crate::state::file_name;
use crate::text::shorten;
use crate::time::stamp;
use crate::world::World;

/// The key of `guard.allow_project_reads`.
pub const PROJECT_READS: &str = "project-reads";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LastMatch {
    pub time: String,
    /// How long its commands took. `None` for a rule.
    pub ms: Option<u64>,
    pub ok: bool,
    pub result: String,
}

/// An entry that is edited starts afresh, and one that only moves in its file does not.
pub fn key(entry: &Entry) -> String {
    key_at(&entry.place, &entry.summary())
}

pub(crate) fn key_at(place: &Place, what: &str) -> String {
    let file = place.file.as_deref().map(|file| file.to_string_lossy());
    file_name(&[&file.unwrap_or_default(), what].concat())
}

pub fn record(
    world: &World,
    key: &str,
    took: Option<Duration>,
    ok: bool,
    result: &str,
) -> io::Result<()> {
    let last = LastMatch {
        time: stamp(world.env.now()),
        ms: took.map(|took| took.as_millis().try_into().unwrap_or(u64::MAX)),
        ok,
        result: shorten(result, 160).into(),
    };
    world
        .state()?
        .overwrite(&format!("hooks/{key}.json"), &last)
}

pub fn last_match(world: &World, key: &str) -> Option<LastMatch> {
    world
        .state()
        .ok()?
        .load(&format!("hooks/{key}.json"))
        .ok()?
}
