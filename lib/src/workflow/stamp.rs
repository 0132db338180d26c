//! Whether a file has changed, told by one `stat`.

use std::fs::{self, Metadata};
use std::path::Path;
use std::time::{Duration, SystemTime};

/// The stamp of a file that is not there.
pub const ABSENT: u64 = 0;

pub fn of_path(path: &Path) -> u64 {
    fs::metadata(path).map_or(ABSENT, |metadata| of(&metadata))
}

pub fn of(metadata: &Metadata) -> u64 {
    let changed = changed_at(metadata);
    [
        changed.as_secs(),
        changed.subsec_nanos().into(),
        metadata.len(),
    ]
    .into_iter()
    .fold(1, mix)
}

pub fn mix(sum: u64, value: u64) -> u64 {
    (sum.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// File times are coarse: a file this fresh could change again and keep its stamp.
pub fn is_settled(metadata: &Metadata, now: Duration) -> bool {
    let changed = changed_at(metadata);
    let tick = if changed.subsec_nanos() == 0 {
        2000
    } else {
        20
    };
    changed + Duration::from_millis(tick) < now
}

pub fn modified_at(metadata: &Metadata) -> Duration {
    let time = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
    time.duration_since(SystemTime::UNIX_EPOCH)
        .unwrap_or_default()
}

/// The inode's own time, which no program can set back.
#[cfg(unix)]
fn changed_at(metadata: &Metadata) -> Duration {
    use std::os::unix::fs::MetadataExt;
    let nanos = metadata.ctime_nsec().try_into().unwrap_or_default();
    Duration::new(metadata.ctime().try_into().unwrap_or_default(), nanos)
}

#[cfg(not(unix))]
fn changed_at(metadata: &Metadata) -> Duration {
    modified_at(metadata)
}
