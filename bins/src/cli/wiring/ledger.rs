//! Which files were wired, and what each held before, so that uninstalling gives back the same bytes.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tenter_lib::world::World;

pub const FILE: &str = "wired.json";

pub type Ledger = BTreeMap<PathBuf, Entry>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub host: String,
    pub project: Option<PathBuf>,
    /// The file without our entries; `None` if we made it.
    pub original: Option<String>,
    /// The digest of what we wrote, which tells whether the file was edited since.
    pub written: String,
    /// The outermost of the folders around it that we made.
    pub made_folder: Option<PathBuf>,
}

/// An unreadable ledger counts as empty: uninstalling still works, only not byte for byte.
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

/// The folder that we made and that `path` is, or is in.
pub fn made_folder(ledger: &Ledger, path: &Path) -> Option<PathBuf> {
    let made = ledger
        .values()
        .filter_map(|entry| entry.made_folder.as_ref());
    made.filter(|folder| path.starts_with(folder))
        .min()
        .cloned()
}
