//! Keeps the disk use of session state bounded.

use std::time::{Duration, Instant, SystemTime};
use std::{fs, io};

use super::{DedupeTable, SESSIONS, Store};

const LIFETIME: Duration = Duration::from_hours(30 * 24);
const INTERVAL: Duration = Duration::from_hours(24);
/// Hosts give the end of a session little time; the next sweep takes what is left.
pub const SWEEP_BUDGET: Duration = Duration::from_millis(200);

/// Removes the state of sessions unused for 30 days. Looks at most once a day.
pub fn expire_sessions(state: &Store, recent: DedupeTable, now: Duration) -> io::Result<()> {
    if !recent.first_time(&["expire sessions"], INTERVAL)? {
        return Ok(());
    }
    let Ok(sessions) = fs::read_dir(state.path(SESSIONS)) else {
        return Ok(());
    };
    let oldest = SystemTime::UNIX_EPOCH + now.saturating_sub(LIFETIME);
    let is_old = |entry: &fs::DirEntry| {
        entry
            .metadata()
            .and_then(|found| found.modified())
            .is_ok_and(|time| time < oldest)
    };
    let started = Instant::now();
    for session in sessions
        .flatten()
        .take_while(|_| started.elapsed() < SWEEP_BUDGET)
        .filter(is_old)
    {
        // Appending to a file leaves its folder's time as it was.
        if fs::read_dir(session.path()).is_ok_and(|files| files.flatten().all(|file| is_old(&file)))
        {
            fs::remove_dir_all(session.path())?;
        }
    }
    Ok(())
}
