//! Which files were wired, and what each held before, so that uninstalling gives back the same bytes.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tenter_lib::world::World;

const FILE: &str = "wired.json";

pub type Ledger = BTreeMap<PathBuf, Entry>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub host: String,
    pub project: Option<PathBuf>,
    /// The file without our entries; `None` if we made it.
    pub original: Option<String>,
    /// The digest of what we wrote, which tells whether the file was edited since.
    pub written: String,
    /// We made the folder that it is in.
    pub made_folder: bool,
}

/// A ledger that does not read only makes uninstalling less exact, so it counts as empty.
pub fn load(world: &World) -> Ledger {
    world
        .state()
        .and_then(|state| state.load(FILE))
        .ok()
        .flatten()
        .unwrap_or_default()
}

pub fn set(world: &World, file: &Path, entry: Option<Entry>) -> io::Result<()> {
    world.state()?.update(FILE, |ledger: &mut Ledger| {
        ledger.remove(file);
        ledger.extend(entry.map(|entry| (file.to_owned(), entry)));
    })
}
