//! A table of fixed size that tells whether something happened a moment ago.
//!
//! One read and one write of a few bytes, however long the history. A full bucket forgets
//! its oldest key, so this is for things that do no harm if they are repeated.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::time::Duration;

use super::Store;
use crate::files;
use crate::text::stable_hash;

const FILE: &str = "seen-v1";
const BUCKETS: u64 = 256;
const SLOTS: usize = 16;
/// Little-endian: key (8 bytes), seconds since the epoch (7), source (1).
const SLOT_BYTES: usize = 16;

/// Holds the table's lock until it is dropped.
pub struct Seen {
    file: File,
    now: u64,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    key: u64,
    time: u64,
    source: u8,
}

impl Seen {
    pub(crate) fn open(state: &Store, now: Duration) -> io::Result<Self> {
        Ok(Self {
            file: files::open_locked(&state.path(FILE))?,
            now: now.as_secs(),
        })
    }

    /// True at most once in `window` for a key.
    pub fn first_time(self, key: &[&str], window: Duration) -> io::Result<bool> {
        let mut first = true;
        self.change(key, 0, window, |earlier, new| {
            first = earlier.is_none();
            earlier.unwrap_or(new)
        })?;
        Ok(first)
    }

    /// True if another source sent this key within `window`; the two then cancel out.
    pub fn pairs_with_other_source(
        self,
        key: &[&str],
        source: u8,
        window: Duration,
    ) -> io::Result<bool> {
        let mut paired = false;
        self.change(key, source, window, |earlier, new| {
            paired = earlier.is_some_and(|slot| slot.source != source);
            if paired { Slot::default() } else { new }
        })?;
        Ok(paired)
    }

    fn change(
        mut self,
        key: &[&str],
        source: u8,
        window: Duration,
        choose: impl FnOnce(Option<Slot>, Slot) -> Slot,
    ) -> io::Result<()> {
        let key = stable_hash(key);
        // The multiplication spreads similar keys, which FNV alone leaves close together.
        let start =
            (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % BUCKETS * (SLOTS * SLOT_BYTES) as u64;
        let mut bucket = [[0; SLOT_BYTES]; SLOTS];
        self.file.seek(SeekFrom::Start(start))?;
        // What lies past the end of the file stays zero: empty slots.
        let _length = self.file.read(bucket.as_flattened_mut())?;
        let slots = bucket.map(Slot::from_bytes);
        let index = (0..SLOTS)
            .min_by_key(|&index| (slots[index].key != key, slots[index].time))
            .unwrap_or_default();
        let earlier = Some(slots[index])
            .filter(|slot| slot.key == key && slot.time.abs_diff(self.now) <= window.as_secs());
        let slot = choose(
            earlier,
            Slot {
                key,
                time: self.now,
                source,
            },
        );
        self.file
            .seek(SeekFrom::Start(start + (index * SLOT_BYTES) as u64))?;
        self.file.write_all(&slot.to_bytes())
    }
}

impl Slot {
    #[expect(clippy::cast_possible_truncation, reason = "each cast picks one field")]
    fn from_bytes(bytes: [u8; SLOT_BYTES]) -> Self {
        let bits = u128::from_le_bytes(bytes);
        Self {
            key: bits as u64,
            time: (bits >> 64) as u64 & (u64::MAX >> 8),
            source: (bits >> 120) as u8,
        }
    }

    fn to_bytes(self) -> [u8; SLOT_BYTES] {
        (u128::from(self.key) | u128::from(self.time) << 64 | u128::from(self.source) << 120)
            .to_le_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: Duration = Duration::from_mins(1);

    fn at(folder: &tempfile::TempDir, seconds: u64) -> Seen {
        Seen::open(
            &Store::at(folder.path().into()),
            Duration::from_secs(1_800_000_000 + seconds),
        )
        .unwrap()
    }

    #[test]
    fn a_key_is_new_again_after_its_window() {
        let folder = tempfile::tempdir().unwrap();
        let first = |seconds| at(&folder, seconds).first_time(&["key"], MINUTE).unwrap();
        assert_eq!([first(0), first(59), first(61)], [true, false, true]);
    }

    #[test]
    fn only_different_sources_pair_and_only_once() {
        let folder = tempfile::tempdir().unwrap();
        let paired = |source| {
            at(&folder, 0)
                .pairs_with_other_source(&["key"], source, MINUTE)
                .unwrap()
        };
        assert_eq!(
            [0, 0, 1, 1, 0].map(paired),
            [false, false, true, false, true]
        );
    }

    #[test]
    fn the_table_stays_small_and_keeps_the_newest_keys() {
        let folder = tempfile::tempdir().unwrap();
        let first = |n: u64| {
            at(&folder, n)
                .first_time(&[&n.to_string()], MINUTE)
                .unwrap()
        };
        assert!((0..10_000).all(first));
        assert!(!(9_900..10_000).any(first));
        assert!(folder.path().join(FILE).metadata().unwrap().len() <= 64 << 10);
    }
}
