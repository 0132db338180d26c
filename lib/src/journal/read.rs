//! Reading the journal back.

use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::{Journal, Record};
use crate::files;

/// A complete line, and its record unless the line is damaged.
pub struct Line<'a> {
    pub text: &'a [u8],
    pub record: Option<Record<'a>>,
}

impl Journal {
    /// The rotated files, oldest first, and then the current one.
    pub fn files(&self) -> io::Result<Vec<PathBuf>> {
        let rotated = self
            .rotated_numbers()?
            .into_iter()
            .map(|number| self.rotated_file(number));
        Ok(rotated.chain([self.current_file()]).collect())
    }

    /// Visits every line, oldest first.
    pub fn read(&self, mut visit: impl FnMut(Line)) -> io::Result<()> {
        self.files()?
            .iter()
            .try_for_each(|file| read_file(file, b"", &mut visit))
    }

    /// Visits the lines of the two newest files that hold `needle`, oldest first.
    pub fn search_recent(&self, needle: &str, mut visit: impl FnMut(Line)) -> io::Result<()> {
        let files = self.files()?;
        let recent = &files[files.len().saturating_sub(2)..];
        recent
            .iter()
            .try_for_each(|file| read_file(file, needle.as_bytes(), &mut visit))
    }
}

fn read_file(path: &Path, needle: &[u8], visit: &mut impl FnMut(Line)) -> io::Result<()> {
    let Some((file, _)) = files::open_regular(path)? else {
        return Ok(());
    };
    let finder = memchr::memmem::Finder::new(needle);
    let mut reader = BufReader::with_capacity(64 << 10, file);
    let mut line = Vec::new();
    // A last line with no end is still being written.
    while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        let text = line.trim_ascii();
        if !text.is_empty() && finder.find(text).is_some() {
            visit(Line {
                text,
                record: serde_json::from_slice(text).ok(),
            });
        }
        line.clear();
    }
    Ok(())
}
