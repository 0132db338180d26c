//! The record of every run: one JSON line each in `log/events.jsonl`, rotated by size.

mod read;
mod record;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub use self::read::Line;
pub use self::record::Record;
use crate::files;

const CURRENT: &str = "events.jsonl";
const ROTATE_AT: u64 = 16 << 20;
const ROTATED_KEPT: usize = 15;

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

    pub fn append(&self, record: &Record) -> io::Result<()> {
        let mut line = Vec::with_capacity(512);
        serde_json::to_writer(&mut line, record)?;
        let mut file = files::open_private(
            &self.current_file(),
            files::options().append(true).create(true),
        )?;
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
        let numbers = self.rotated_numbers()?;
        fs::rename(
            self.current_file(),
            self.rotated_file(numbers.last().map_or(1, |last| last + 1)),
        )?;
        let surplus = (numbers.len() + 1).saturating_sub(ROTATED_KEPT);
        numbers[..surplus]
            .iter()
            .try_for_each(|&number| fs::remove_file(self.rotated_file(number)))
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
