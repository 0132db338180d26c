//! Lets one command at a time change the executables and the hosts' files.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tenter_lib::files;
use tenter_lib::world::World;

/// Other commands wait until this is dropped.
pub struct InstallLock {
    home: PathBuf,
    _lock: File,
}

impl InstallLock {
    /// `None` for a dry run, which writes nothing.
    pub fn acquire(world: &World, dry_run: bool) -> Result<Option<Self>> {
        if dry_run {
            return Ok(None);
        }
        let home = world.tenter_home()?.to_owned();
        let path = home.join("state").join("install.lock");
        let lock = files::open_private(&path, files::options().read(true).write(true).create(true))
            .with_context(|| format!("cannot write {}", path.display()))?;
        // A file system without locks is no reason not to install.
        let _ = lock.lock();
        Ok(Some(Self { home, _lock: lock }))
    }
}

impl Drop for InstallLock {
    /// After `sudo tenter install`, the user's hooks must still be able to use their home.
    fn drop(&mut self) {
        if files::adopt_owner_of_folder(&self.home) {
            give_contents_to_owner(&self.home);
        }
    }
}

fn give_contents_to_owner(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        files::adopt_owner_of_folder(&entry.path());
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            give_contents_to_owner(&entry.path());
        }
    }
}
