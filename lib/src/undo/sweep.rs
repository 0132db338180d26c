//! Keeps the store within its size and its days. The oldest records go first, and then each copy
//! that no record refers to, so a sweep that is killed leaves every record whole.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::call::OpenCall;
use super::point::Point;
use super::record;
use super::store::{self, BLOCK, COPIES, LATEST, OPEN, OVERDUE, POINTS, Store, USAGE};
use crate::changes::{Hash, Snapshot};
use crate::files;
use crate::repo::Stat;
use crate::world::World;

/// The longest that a sweep holds the lock, as hooks wait for it. The next sweep takes what is
/// left.
const LOCKED_AT_MOST: Duration = Duration::from_millis(300);
/// An open call younger than this may still be running.
const RUNNING: Duration = Duration::from_hours(1);

/// A record, and the copies that it refers to.
struct RecordFile {
    stat: Stat,
    folder: &'static str,
    copies: Vec<(Key, u64)>,
}

/// The start of a hash.
type Key = u64;

pub(super) fn sweep(store: &Store, world: &World) -> io::Result<()> {
    // Reading takes longest, and needs no lock.
    let unlocked = read_record_files(store, HashMap::new());
    let _lock = match store.lock(File::try_lock) {
        // The hook that holds the lock will sweep too.
        Err(error) if error.kind() == io::ErrorKind::TimedOut => return Ok(()),
        lock => lock?,
    };
    let deadline = Instant::now() + LOCKED_AT_MOST;
    let mut holders: Vec<_> = read_record_files(store, unlocked).into_iter().collect();
    let age = |holder: &RecordFile| {
        (world.env.now()).saturating_sub(Duration::from_nanos(holder.stat.modified.cast_unsigned()))
    };
    let is_running = |holder: &RecordFile| holder.folder == OPEN && age(holder) < RUNNING;
    holders
        .sort_by_key(|(_, holder)| (!is_running(holder), std::cmp::Reverse(holder.stat.modified)));

    let settings = &world.settings().undo;
    // Shrink to three quarters of the limit, so that the next sweep is not due at once.
    let room = settings.max_store_bytes() / BLOCK * 3 / 4;
    let (mut needed, mut blocks) = (HashSet::new(), 0);
    let (mut is_full, mut has_point) = (false, false);
    for (path, holder) in &holders {
        let new: HashMap<_, _> = holder
            .copies
            .iter()
            .copied()
            .filter(|it| !needed.contains(&it.0))
            .collect();
        let sizes = new.values().chain([&holder.stat.size]);
        let more: u64 = sizes.map(|size| size.div_ceil(BLOCK)).sum();
        let is_newest_point = holder.folder == POINTS && !std::mem::replace(&mut has_point, true);
        let must_stay = is_running(holder) || is_newest_point;
        is_full |= blocks + more > room;
        if age(holder) > settings.lifetime() || is_full && !must_stay {
            remove(path)?;
            if Instant::now() > deadline {
                return Ok(());
            }
        } else {
            needed.extend(new.into_keys());
            blocks += more;
        }
    }
    for day in store.list(POINTS) {
        // Only an empty folder goes.
        let _ = fs::remove_dir(day.path());
    }

    let mut parts: Vec<_> = store.list(COPIES).collect();
    // Start at a random folder, so that sweeps which run out of time do not all skip the same ones.
    let first = world.env.now().subsec_micros() as usize % parts.len().max(1);
    parts.rotate_left(first);
    let deadline = deadline.max(Instant::now() + LOCKED_AT_MOST / 3);
    for copy in parts.iter().flat_map(|part| store::entries(&part.path())) {
        let name = copy.file_name();
        let key = name
            .to_str()
            .and_then(|name| Key::from_str_radix(name.get(..16)?, 16).ok());
        if key.is_none_or(|key| !needed.contains(&key)) {
            if Instant::now() > deadline {
                return Ok(());
            }
            remove(&copy.path())?;
        }
    }
    // If what must stay is over the limit, a sweep at each call would not help.
    let counted = blocks.min(settings.max_store_bytes() / BLOCK * 9 / 10);
    files::open_private(
        &store.path(USAGE),
        files::options().write(true).create(true),
    )?
    .set_len(counted)
}

/// Reads each record's list of copies, reusing from `earlier` those that have not changed.
fn read_record_files(
    store: &Store,
    mut earlier: HashMap<PathBuf, RecordFile>,
) -> HashMap<PathBuf, RecordFile> {
    let points = store.list_below(POINTS).map(|file| (POINTS, file));
    let others =
        [OPEN, OVERDUE, LATEST].map(|folder| store.list(folder).map(move |file| (folder, file)));
    let holder = |(folder, file): (&'static str, fs::DirEntry)| {
        let (path, stat) = (file.path(), Stat::from(&file.metadata().ok()?));
        let holder = earlier.remove(&path).filter(|holder| holder.stat == stat);
        let holder = holder.unwrap_or_else(|| RecordFile {
            stat,
            folder,
            copies: copies_in(folder, &path).unwrap_or_default(),
        });
        Some((path, holder))
    };
    points
        .chain(others.into_iter().flatten())
        .filter_map(holder)
        .collect()
}

fn copies_in(folder: &str, path: &Path) -> Option<Vec<(Key, u64)>> {
    let keyed = |(Hash(hash), size)| {
        (
            hash[..8]
                .iter()
                .fold(0, |key, &byte| key << 8 | Key::from(byte)),
            size,
        )
    };
    Some(match folder {
        POINTS => {
            let changes = record::read::<Point>(path)?.changes.into_iter();
            let versions = changes
                .flat_map(|change| [change.before, change.after])
                .flatten();
            versions
                .filter_map(|it| it.hash().zip(it.size()))
                .map(keyed)
                .collect()
        }
        LATEST => record::read::<Snapshot>(path)?
            .copies()
            .map(keyed)
            .collect(),
        _ => record::read::<OpenCall>(path)?
            .snapshot
            .copies()
            .map(keyed)
            .collect(),
    })
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if files::is_absent(&error) => Ok(()),
        removed => removed,
    }
}
