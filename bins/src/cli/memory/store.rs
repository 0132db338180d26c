//! What the commands need of a place that keeps memories, and which place that is.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use serde::Serialize;
use tenter_lib::memory::config::{is_switched_off, named_server};
use tenter_lib::world::World;

use super::health;
use super::link::{Link, Target};
use super::local::Local;

pub const ACTIVE: &str = "active";
pub const FORGOTTEN: &str = "forgotten";
/// The server's limit, which local memories keep to so that they can be uploaded: in bytes for a
/// memory, in characters for a query and each part of a handoff.
const TEXT_LIMIT: usize = 8192;

/// A memory as the commands show it.
#[derive(Serialize)]
pub struct Memory {
    pub id: String,
    pub kind: String,
    pub text: String,
    pub state: String,
    /// It holds in every project.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub user: bool,
}

/// A memory that is yet to be stored.
#[derive(Debug, PartialEq, Eq)]
pub struct Note {
    pub kind: String,
    pub text: String,
}

pub trait MemoryStore {
    fn is_secret(&self, text: &str) -> bool;
    fn remember(&self, note: &Note) -> Result<Memory>;
    /// Stores those whose text is not there yet, and counts them.
    fn add_new(&self, notes: &[Note]) -> Result<usize>;
    fn search(&self, query: &str, limit: usize) -> Result<Vec<Memory>>;
    /// At most `limit`, and whether there are more.
    fn list(&self, limit: usize, inactive_too: bool) -> Result<(Vec<Memory>, bool)>;
    fn revise(&self, id: &str, text: &str, kind: Option<&str>) -> Result<Memory>;
    fn forget(&self, id: &str) -> Result<Memory>;
}

#[derive(clap::Args)]
#[group(id = "store")]
pub struct Place {
    /// Use your personal memories, which apply in every project and stay on this machine
    #[arg(long, conflicts_with = "host")]
    pub user: bool,
    /// Use this project's memories on this machine, even if a server is set
    #[arg(long, conflicts_with_all = ["host", "user"])]
    local: bool,
    #[command(flatten)]
    pub target: Target,
}

impl Place {
    pub fn open<'a>(&self, world: &'a World) -> Result<Box<dyn MemoryStore + 'a>> {
        check_is_on(world)?;
        Ok(if self.user {
            Box::new(Local::of_user(world)?)
        } else if self.local || !uses_server(&self.target, world)? {
            Box::new(Local::of_project(world)?)
        } else {
            Box::new(Link::open(&self.target, world)?)
        })
    }
}

pub fn check_is_on(world: &World) -> Result<()> {
    // The broken setting may be the one that names the server or the scope.
    if let Some(problem) = world.load_settings().problem_with("memory") {
        bail!("{problem}");
    }
    ensure!(!is_switched_off(world), "{}", health::switched_off(world));
    Ok(())
}

/// A server that waits for trust counts too, so that a fact meant for the team is not quietly
/// stored on this machine only.
pub fn uses_server(target: &Target, world: &World) -> Result<bool> {
    Ok(named_server(world, target.host.as_deref())?.is_some() || health::awaits_trust(world))
}

/// Trims the text, and fails if it is empty, too long or looks like a secret.
pub fn checked<'t>(text: &'t str, not_secret: bool, store: &dyn MemoryStore) -> Result<&'t str> {
    let text = text.trim();
    ensure!(!text.is_empty(), "the text is empty");
    let length = text.chars().count();
    ensure!(
        length <= TEXT_LIMIT,
        "the text has {length} characters, and the limit is {TEXT_LIMIT}"
    );
    ensure!(
        not_secret || !store.is_secret(text),
        "nothing was stored or sent: the text looks as if it holds a secret. If it holds none, add --not-secret"
    );
    Ok(text)
}

impl Note {
    pub fn checked_text<'t>(
        text: &'t str,
        not_secret: bool,
        store: &dyn MemoryStore,
    ) -> Result<&'t str> {
        let text = checked(text, not_secret, store)?;
        let length = text.len();
        ensure!(
            length <= TEXT_LIMIT,
            "the text has {length} bytes, and the limit is {TEXT_LIMIT}"
        );
        Ok(text)
    }

    /// The notes whose text is not among `known`, without repeats.
    pub fn not_among<'n: 'k, 'k>(
        notes: &'n [Self],
        known: impl Iterator<Item = &'k str>,
    ) -> Vec<&'n Self> {
        let mut known: HashSet<_> = known.collect();
        notes
            .iter()
            .filter(|note| known.insert(&note.text))
            .collect()
    }
}
