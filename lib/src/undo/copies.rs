//! Writes copies into the store, each under the hash of its content.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::point::Point;
use super::store::{BLOCK, COPIES, Store, USAGE};
use super::{record, sweep};
use crate::changes::{Copier, Hash, Limits};
use crate::files;
use crate::world::World;

/// For finding and copying, in one hook.
const DEADLINE: Duration = Duration::from_secs(3);

/// Write access to the store. No sweep runs while it lives, so a new copy stays until a record
/// refers to it.
pub(super) struct Copies {
    pub store: Store,
    lock: File,
    added_blocks: AtomicU64,
    temporaries: AtomicU64,
}

pub(super) fn limits(world: &World) -> Limits {
    let settings = &world.settings().undo;
    Limits {
        file_bytes: settings.max_file_bytes(),
        // One project must leave room for the others, and for its own next versions.
        total_bytes: settings.max_store_bytes() / 4,
        deadline: Instant::now() + DEADLINE,
    }
}

impl Copies {
    pub fn open(world: &World) -> io::Result<Self> {
        let store = Store::of(world)?;
        Ok(Self {
            lock: store.lock(File::try_lock_shared)?,
            store,
            added_blocks: AtomicU64::new(0),
            temporaries: AtomicU64::new(0),
        })
    }

    pub fn save_point(&self, point: &Point) -> io::Result<()> {
        record::create(&point.file_in(&self.store), point).map(|bytes| self.count(bytes))
    }

    pub fn count(&self, bytes: u64) {
        self.added_blocks.fetch_add(bytes.div_ceil(BLOCK), Relaxed);
    }

    /// Sweeps the store if it has outgrown its limit.
    pub fn close(self, world: &World) -> io::Result<()> {
        let added = usize::try_from(self.added_blocks.into_inner()).unwrap_or_default();
        if added == 0 {
            return Ok(());
        }
        let mut usage = files::open_private_log(&self.store.path(USAGE))?;
        usage.write_all(&vec![0; added])?;
        let bytes = usage.stream_position()? * BLOCK;
        drop(self.lock);
        if bytes > world.settings().undo.max_store_bytes() {
            sweep::sweep(&self.store, world)?;
        }
        Ok(())
    }

    /// `fill` writes a temporary file, and gives its hash and size.
    fn add(&self, fill: impl FnOnce(&Path) -> io::Result<(Hash, u64)>) -> io::Result<(Hash, u64)> {
        let serial = self.temporaries.fetch_add(1, Relaxed);
        let name = format!("new-{}-{serial}", std::process::id());
        // A sweep takes any file here that no record refers to.
        let temporary: PathBuf = self.store.path(COPIES).join("0").join(name);
        let added = temporary
            .parent()
            .map_or(Ok(()), files::create_private_dir)
            .and_then(|()| fill(&temporary))
            .and_then(|(hash, size)| {
                let path = self.store.copy_path(hash);
                if !path.exists() {
                    path.parent().map_or(Ok(()), files::create_private_dir)?;
                    self.count(size);
                }
                files::rename(&temporary, &path).map(|()| (hash, size))
            });
        added.inspect_err(|_| drop(fs::remove_file(&temporary)))
    }
}

impl Copier for Copies {
    /// A new copy is written in place: no record refers to it before it is whole.
    fn copy_bytes(&self, bytes: &[u8]) -> io::Result<Hash> {
        let (hash, size) = (Hash::of(bytes), bytes.len() as u64);
        let path = self.store.copy_path(hash);
        let create = |path: &Path| {
            files::open_private(path, files::options().write(true).create_new(true))?
                .write_all(bytes)
        };
        match create(&path) {
            Ok(()) => self.count(size),
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            Err(_)
                if files::read_bytes(&path, size).is_ok_and(|it| it.as_deref() == Some(bytes)) => {}
            Err(_) => {
                self.add(|temporary| {
                    let _ = fs::remove_file(temporary);
                    create(temporary).map(|()| (hash, size))
                })?;
            }
        }
        Ok(hash)
    }

    /// `fs::copy` shares blocks where the file system can. The hash is that of the copy, which
    /// nobody else is writing to.
    fn copy_file(&self, path: &Path) -> io::Result<(Hash, u64)> {
        self.add(|temporary| {
            fs::copy(path, temporary)?;
            let mut permissions = fs::metadata(temporary)?.permissions();
            #[cfg(unix)]
            std::os::unix::fs::PermissionsExt::set_mode(&mut permissions, 0o600);
            #[cfg(not(unix))]
            #[expect(clippy::permissions_set_readonly_false, reason = "not on Unix")]
            permissions.set_readonly(false);
            fs::set_permissions(temporary, permissions)?;
            Hash::of_stream(File::open(temporary)?)
        })
    }
}

/// Stands in for a store that cannot be written, so that a snapshot says what is not kept.
pub(super) struct NoStore;

impl Copier for NoStore {
    fn copy_bytes(&self, _: &[u8]) -> io::Result<Hash> {
        Err(ErrorKind::Other.into())
    }

    fn copy_file(&self, _: &Path) -> io::Result<(Hash, u64)> {
        Err(ErrorKind::Other.into())
    }
}
