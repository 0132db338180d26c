//! Reading the journal back, while hooks write and rotate it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::{Journal, Record, next_number};
use crate::files;
use crate::text::{stable_hash, without_bom};

/// Far more than any line that Tenter writes.
const LINE_LIMIT: u64 = 1 << 20;
/// Cannot occur inside a line, where quotes are escaped.
const LINE_START: &str = r#"{"v":"#;

/// A complete line, and its record unless the line is damaged.
pub struct Line<'a> {
    pub text: &'a [u8],
    pub record: Option<Record<'a>>,
}

impl<'a> Line<'a> {
    fn of(text: &'a [u8]) -> Self {
        let Ok(text) = str::from_utf8(text).map(without_bom) else {
            return Self { text, record: None };
        };
        Self {
            text: text.as_bytes(),
            record: serde_json::from_str(text).ok(),
        }
    }
}

/// One file of the journal, up to its length when opened. A rename does not affect it.
pub struct Segment {
    /// For the current file, the number that rotation will give it.
    pub(super) number: u64,
    pub(super) length: u64,
    file: File,
}

impl Journal {
    /// Every file, oldest first, as of one moment.
    pub fn segments(&self) -> io::Result<Vec<Segment>> {
        loop {
            let rotated = self.rotated_numbers()?;
            let number = next_number(&rotated);
            let current = Segment::open(&self.current_file(), number)?;
            if next_number(&self.rotated_numbers()?) != number {
                continue;
            }
            let older = rotated
                .into_iter()
                .map(|number| Segment::open(&self.rotated_file(number), number));
            return older
                .chain([Ok(current)])
                .filter_map(Result::transpose)
                .collect();
        }
    }

    /// Visits every line, oldest first.
    pub fn read(&self, visit: impl FnMut(Line)) -> io::Result<()> {
        search(&self.segments()?, "", visit)
    }

    /// Visits the lines of the two newest files that hold `needle`, oldest first.
    pub(crate) fn search_recent(&self, needle: &str, visit: impl FnMut(Line)) -> io::Result<()> {
        let segments = self.segments()?;
        search(&segments[segments.len().saturating_sub(2)..], needle, visit)
    }
}

fn search(segments: &[Segment], needle: &str, mut visit: impl FnMut(Line)) -> io::Result<()> {
    for segment in segments {
        let _ = segment.read_from(&mut 0, needle, |line| {
            visit(line);
            ControlFlow::Continue(())
        })?;
    }
    Ok(())
}

impl Segment {
    fn open(path: &Path, number: u64) -> io::Result<Option<Self>> {
        Ok(files::open_regular(path)?.map(|(file, length)| Self {
            number,
            length,
            file,
        }))
    }

    /// When it last grew, as time since the epoch. No line in it is newer.
    pub fn last_written(&self) -> Option<Duration> {
        let modified = self.file.metadata().ok()?.modified().ok()?;
        modified.duration_since(SystemTime::UNIX_EPOCH).ok()
    }

    /// A digest of the first line, which tells this file from one that took its place.
    pub(super) fn identity(&self) -> io::Result<u64> {
        let mut first = Vec::new();
        BufReader::new(self.bytes_from(0)?.take(LINE_LIMIT)).read_until(b'\n', &mut first)?;
        Ok(stable_hash(&[String::from_utf8_lossy(&first).trim()]))
    }

    fn bytes_from(&self, offset: u64) -> io::Result<impl Read> {
        (&self.file).seek(SeekFrom::Start(offset))?;
        Ok((&self.file).take(self.length.saturating_sub(offset)))
    }

    /// Visits the lines that hold `needle`, and moves `offset` past each line that it has seen.
    pub fn read_from(
        &self,
        offset: &mut u64,
        needle: &str,
        mut visit: impl FnMut(Line) -> ControlFlow<()>,
    ) -> io::Result<ControlFlow<()>> {
        let finder = memchr::memmem::Finder::new(needle);
        let mut reader = BufReader::with_capacity(64 << 10, self.bytes_from(*offset)?);
        let mut buffer = Vec::new();
        loop {
            buffer.clear();
            let length = reader
                .by_ref()
                .take(LINE_LIMIT)
                .read_until(b'\n', &mut buffer)? as u64;
            let text = buffer.trim_ascii();
            let has_ended = buffer.ends_with(b"\n") || length == LINE_LIMIT;
            if !has_ended && Line::of(text).record.is_none() {
                // The end of the file, or a line that is still being written.
                return Ok(ControlFlow::Continue(()));
            }
            *offset += length;
            if !text.is_empty()
                && finder.find(text).is_some()
                && visit_line(text, &mut visit).is_break()
            {
                return Ok(ControlFlow::Break(()));
            }
        }
    }
}

/// A power cut can leave half a line with the next one joined to it. That next one is still read.
fn visit_line(text: &[u8], visit: &mut impl FnMut(Line) -> ControlFlow<()>) -> ControlFlow<()> {
    let line = Line::of(text);
    if line.record.is_none()
        && let Some(start @ 1..) = memchr::memmem::rfind(text, LINE_START.as_bytes())
        && let joined = Line::of(&text[start..])
        && joined.record.is_some()
    {
        let after_first = visit(Line::of(&text[..start]));
        visit(joined)?;
        return after_first;
    }
    visit(line)
}
