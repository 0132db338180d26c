//! The record of every run: one JSON line each in `log/events.jsonl`, rotated by size.

mod cursor;
mod drain;
mod read;
mod record;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub use self::cursor::Cursor;
pub use self::drain::Drain;
pub use self::read::{Line, Segment};
pub(crate) use self::record::NAME_LIMIT;
pub use self::record::Record;
use crate::files;

const CURRENT: &str = "events.jsonl";
const ROTATE_AT: u64 = 16 << 20;
const ROTATED_KEPT: usize = 15;
/// The most rotated files kept for a collector that is behind. With the current file, 1 GiB.
const UNDRAINED_KEPT: usize = 63;

pub struct Journal {
    dir: PathBuf,
}

impl Journal {
    pub fn in_home(tenter_home: &Path) -> Self {
        Self {
            dir: tenter_home.join("log"),
        }
    }

    pub fn current_file(&self) -> PathBuf {
        self.dir.join(CURRENT)
    }

    /// Opens the current file as a hook would, and writes nothing.
    pub fn check_writable(&self) -> io::Result<()> {
        let is_file = self.open_to_append()?.metadata()?.is_file();
        is_file
            .then_some(())
            .ok_or_else(|| io::Error::other("not a regular file"))
    }

    fn open_to_append(&self) -> io::Result<fs::File> {
        files::open_private_log(&self.current_file())
    }

    pub fn append(&self, record: &Record) -> io::Result<()> {
        let mut line = Vec::with_capacity(512);
        serde_json::to_writer(&mut line, record)?;
        let mut file = self.open_to_append()?;
        if files::append_line(&mut file, line)? >= ROTATE_AT {
            drop(file);
            self.rotate()?;
        }
        Ok(())
    }

    /// Renames, so that a writer with the file still open loses nothing.
    fn rotate(&self) -> io::Result<()> {
        let _lock = files::open_locked(&self.dir.join("rotate.lock"))?;
        let already_done =
            fs::metadata(self.current_file()).map_or(true, |file| file.len() < ROTATE_AT);
        if already_done {
            return Ok(());
        }
        let mut numbers = self.rotated_numbers()?;
        let next = next_number(&numbers);
        fs::rename(self.current_file(), self.rotated_file(next))?;
        numbers.push(next);
        self.prune(&numbers)
    }

    /// Removes the oldest files, but keeps more of those that a collector still waits for.
    fn prune(&self, numbers: &[u64]) -> io::Result<()> {
        let surplus = &numbers[..numbers.len().saturating_sub(ROTATED_KEPT)];
        let cursors = self.drain_cursors();
        for (index, &number) in surplus.iter().enumerate() {
            let file = self.rotated_file(number);
            let length = fs::metadata(&file)?.len();
            let is_awaited = cursors
                .iter()
                .any(|cursor| !cursor.has_read(number, length));
            if is_awaited && numbers.len() - index <= UNDRAINED_KEPT {
                break;
            }
            fs::remove_file(file)?;
        }
        Ok(())
    }

    fn rotated_file(&self, number: u64) -> PathBuf {
        self.dir.join(format!("events-{number:06}.jsonl"))
    }

    /// Oldest first.
    fn rotated_numbers(&self) -> io::Result<Vec<u64>> {
        let number = |name: &str| {
            name.strip_prefix("events-")?
                .strip_suffix(".jsonl")?
                .parse()
                .ok()
        };
        let entries = match fs::read_dir(&self.dir) {
            Err(error) if files::is_absent(&error) => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut numbers: Vec<u64> = entries
            .flatten()
            .filter_map(|entry| number(entry.file_name().to_str()?))
            .collect();
        numbers.sort_unstable();
        Ok(numbers)
    }
}

/// The number that the current file will get.
fn next_number(rotated: &[u64]) -> u64 {
    rotated.last().map_or(1, |last| last + 1)
}

#[cfg(test)]
mod tests;
