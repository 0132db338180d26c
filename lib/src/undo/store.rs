//! The store's folders, and the lock that keeps a sweep from running while a hook writes.

use std::fs::{self, DirEntry, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::changes::{Content, GitFolders, Hash, Version};
use crate::files;
use crate::world::World;

const LOCK_WAIT: Duration = Duration::from_millis(500);

/// A later format gets a folder of its own beside this one.
const FOLDER: &str = "undo/v1";
pub(super) const COPIES: &str = "copies";
pub(super) const POINTS: &str = "points";
/// Calls whose end has not been reported.
pub(super) const OPEN: &str = "open";
/// Calls that were closed without a reported end, kept in case the report comes after all.
pub(super) const OVERDUE: &str = "overdue";
/// Each project's last snapshot, which spares the next one from reading the same files.
pub(super) const LATEST: &str = "latest";
/// The file `usage` has one byte for each block that the store takes, so that parallel hooks can
/// add to the count by appending.
pub(super) const USAGE: &str = "usage";
pub(super) const BLOCK: u64 = 4096;

#[derive(Debug, Clone)]
pub struct Store(PathBuf);

#[derive(Debug, Default)]
pub struct Usage {
    pub bytes: u64,
    pub points: usize,
    pub last_copy: Option<SystemTime>,
}

impl Store {
    pub fn of(world: &World) -> io::Result<Self> {
        Ok(Self(world.tenter_home()?.join(FOLDER)))
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub(super) fn copy_path(&self, hash: Hash) -> PathBuf {
        let hex = hash.hex();
        self.path(COPIES).join(&hex[..1]).join(hex)
    }

    pub(super) fn list(&self, name: &str) -> impl Iterator<Item = DirEntry> + use<> {
        entries(&self.path(name))
    }

    /// The files of a folder that is split into subfolders.
    pub(super) fn list_below(&self, name: &str) -> impl Iterator<Item = DirEntry> + use<> {
        self.list(name).flat_map(|part| entries(&part.path()))
    }

    /// Held until the file is closed, or its process dies.
    pub(super) fn lock(&self, take: fn(&File) -> Result<(), TryLockError>) -> io::Result<File> {
        let mut options = files::options();
        let file = files::open_private(
            &self.path("lock"),
            options.read(true).write(true).create(true),
        )?;
        let mut deadline = None;
        loop {
            match take(&file) {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) => {}
            }
            if Instant::now() > *deadline.get_or_insert_with(|| Instant::now() + LOCK_WAIT) {
                return Err(io::Error::new(
                    io::ErrorKind::TimedOut,
                    "the store is locked",
                ));
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// A version's bytes, checked against their hash.
    pub fn read(&self, version: &Version, git: &GitFolders) -> io::Result<Vec<u8>> {
        match version.content {
            Content::Copy { hash, size } => match files::read_bytes(&self.copy_path(hash), size) {
                Ok(Some(bytes)) if Hash::of(&bytes) == hash => Ok(bytes),
                Ok(None) => Err(io::Error::other("its copy is missing from the store")),
                Err(error) if error.raw_os_error().is_some() => Err(error),
                _ => {
                    // Drop the cached snapshots, so that the next scan does not rely on this copy.
                    let _ = fs::remove_dir_all(self.path(LATEST));
                    Err(io::Error::other(
                        "its copy is damaged: the hash does not match",
                    ))
                }
            },
            Content::Git { id, form } => git.read(id, form),
            Content::NotKept { reason, .. } => Err(io::Error::other(format!(
                "it was not kept ({})",
                reason.words()
            ))),
        }
    }

    pub fn usage(&self) -> Usage {
        let mut usage = Usage::default();
        for copy in self
            .list_below(COPIES)
            .filter_map(|file| file.metadata().ok())
        {
            usage.bytes += copy.len();
            usage.last_copy = usage.last_copy.max(copy.modified().ok());
        }
        let points: Vec<_> = self.list_below(POINTS).collect();
        usage.points = points.len();
        let others = [OPEN, OVERDUE, LATEST]
            .into_iter()
            .flat_map(|name| self.list(name));
        let records = points
            .into_iter()
            .chain(others)
            .filter_map(|file| file.metadata().ok());
        usage.bytes += records.map(|record| record.len()).sum::<u64>();
        usage
    }

    /// Fails if a copy could not be taken now.
    pub fn check_writable(&self) -> io::Result<()> {
        let _lock = self.lock(File::try_lock_shared)?;
        let probe = self
            .path(COPIES)
            .join("0")
            .join(format!("probe-{}", std::process::id()));
        super::record::replace(&probe, &0_u8)?;
        fs::remove_file(probe)
    }
}

pub(super) fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}
