//! A fixed-size table of recent keys, for doing something only once in a time window.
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
/// Little-endian: key (8 bytes), seconds since the epoch (7), two bits for each source (1).
const SLOT_BYTES: usize = 16;
const SOURCES: usize = 4;
const MOST_BEHIND: u8 = 0b11;

/// Holds the table's lock until it is dropped.
pub struct DedupeTable {
    file: File,
    now: u64,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    key: u64,
    time: u64,
    /// For each source, the events that others have delivered and it has not.
    behind: [u8; SOURCES],
}

impl DedupeTable {
    pub(crate) fn open(state: &Store, now: Duration) -> io::Result<Self> {
        Ok(Self {
            file: files::open_locked(&state.path(FILE))?,
            now: now.as_secs(),
        })
    }

    /// True at most once in `window` for a key.
    pub fn first_time(self, key: &[&str], window: Duration) -> io::Result<bool> {
        let mut first = true;
        self.change(key, window, |earlier, new| {
            first = earlier.is_none();
            earlier.unwrap_or(new)
        })?;
        Ok(first)
    }

    /// Whether this delivery is a duplicate: another source has sent the key, within `window`, more
    /// often than this one. An event from up to four sources then counts once, in any order.
    pub(crate) fn check_duplicate(
        self,
        key: &[&str],
        source: u8,
        window: Duration,
    ) -> io::Result<bool> {
        let mut follows = false;
        self.change(key, window, |earlier, new| {
            let mut behind = earlier.map_or([0; SOURCES], |slot| slot.behind);
            let own = usize::from(source) % SOURCES;
            follows = behind[own] > 0;
            for (other, count) in behind.iter_mut().enumerate() {
                if follows && other == own {
                    *count -= 1;
                } else if !follows && other != own {
                    *count = MOST_BEHIND.min(*count + 1);
                }
            }
            Slot { behind, ..new }
        })?;
        Ok(follows)
    }

    fn change(
        mut self,
        key: &[&str],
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
                behind: [0; SOURCES],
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
            behind: [0, 2, 4, 6].map(|shift| bytes[SLOT_BYTES - 1] >> shift & MOST_BEHIND),
        }
    }

    fn to_bytes(self) -> [u8; SLOT_BYTES] {
        let behind = self.behind.iter().rfold(0, |byte, count| byte << 2 | count);
        (u128::from(self.key) | u128::from(self.time) << 64 | u128::from(behind) << 120)
            .to_le_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: Duration = Duration::from_mins(1);

    fn at(folder: &tempfile::TempDir, seconds: u64) -> DedupeTable {
        DedupeTable::open(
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
    fn an_event_is_new_once_however_many_sources_deliver_it() {
        for (sources, events) in [
            (&[0, 0, 0, 0, 0][..], 5),
            (&[0, 1, 1, 0], 2),
            (&[0, 0, 1, 1], 2),
            (&[3, 1, 0, 2, 2, 2, 0, 1, 3, 3, 1, 0], 3),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let is_new = |source: &&u8| {
                let seen = at(&folder, 0);
                !seen.check_duplicate(&["key"], **source, MINUTE).unwrap()
            };
            assert_eq!(sources.iter().filter(is_new).count(), events, "{sources:?}");
        }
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
