//! The file that holds the memories. Each change adds a line, and the last line with an id counts.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::files;
use crate::state;
use crate::text::stable_hash;
use crate::time::stamp;

const FILE: &str = "memories.jsonl";
const SIZE_LIMIT: u64 = 256 << 20;
/// Each waits half a second.
const LOCK_TRIES: usize = 120;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Memory {
    pub id: String,
    pub kind: String,
    pub text: String,
    pub state: State,
    /// When this version was stored.
    pub time: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Active,
    Forgotten,
    /// An earlier version. The file shows that only by having a later one.
    Revised,
}

#[derive(Default)]
pub struct Log {
    /// Every version, oldest first, with its place in the file.
    pub(super) versions: Vec<(Memory, Range<usize>)>,
    /// The numbers of the lines that do not read. They are left as they are.
    pub damaged_lines: Vec<usize>,
    pub(super) stamp: u64,
    /// Where each id has its last version.
    latest: BTreeMap<String, usize>,
}

/// Opens the file, and gives its length and a stamp that changes whenever the file does.
pub fn open(folder: &Path) -> io::Result<Option<(File, u64, u64)>> {
    let Some((file, length)) = files::open_within(&folder.join(FILE), SIZE_LIMIT)? else {
        return Ok(None);
    };
    let stamp = stamp_of(&file)?;
    Ok(Some((file, length, stamp)))
}

fn stamp_of(file: &File) -> io::Result<u64> {
    let metadata = file.metadata()?;
    let changed = metadata
        .modified()?
        .duration_since(SystemTime::UNIX_EPOCH)
        .unwrap_or_default();
    Ok((metadata.len() << 32) ^ changed.as_secs() ^ u64::from(changed.subsec_nanos()))
}

pub fn parse(line: &[u8]) -> io::Result<Memory> {
    let line =
        str::from_utf8(line).map_err(|error| io::Error::new(ErrorKind::InvalidData, error))?;
    state::parse_versioned(crate::text::without_bom(line), FILE)
}

impl Log {
    pub(super) fn read(folder: &Path) -> io::Result<Self> {
        let Some((file, _, stamp)) = open(folder)? else {
            return Ok(Self::default());
        };
        let mut bytes = Vec::new();
        file.take(SIZE_LIMIT).read_to_end(&mut bytes)?;
        Ok(Self {
            stamp,
            ..Self::of(&bytes)?
        })
    }

    fn of(bytes: &[u8]) -> io::Result<Self> {
        let (mut log, mut start) = (Self::default(), 0);
        for (number, line) in bytes.split_inclusive(|&byte| byte == b'\n').enumerate() {
            let place = start..start + line.len();
            start = place.end;
            match parse(line) {
                Ok(memory) => log.push(memory, place),
                // A newer release's line may revise or forget any memory.
                Err(error) if error.kind() != ErrorKind::InvalidData => return Err(error),
                // A last line without its end is being written, or its writer was killed.
                Err(_) if line.trim_ascii().is_empty() || !line.ends_with(b"\n") => {}
                Err(_) => log.damaged_lines.push(number + 1),
            }
        }
        Ok(log)
    }

    fn push(&mut self, memory: Memory, place: Range<usize>) {
        if let Some(earlier) = self.latest.insert(memory.id.clone(), self.versions.len()) {
            self.versions[earlier].0.state = State::Revised;
        }
        self.versions.push((memory, place));
    }

    /// Oldest first.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Memory> {
        self.versions.iter().map(|(memory, _)| memory)
    }

    pub fn active(&self) -> impl DoubleEndedIterator<Item = &Memory> {
        self.all().filter(|memory| memory.state == State::Active)
    }

    pub fn get(&self, id: &str) -> Option<&Memory> {
        Some(&self.versions[*self.latest.get(id)?].0)
    }
}

/// Holds the lock, and the lines to be added.
pub struct Writer {
    pub log: Log,
    path: PathBuf,
    /// The file as it will be, of which the first `stored` bytes are there already.
    bytes: Vec<u8>,
    stored: usize,
    _lock: File,
}

impl Writer {
    pub(super) fn open(folder: &Path) -> io::Result<Self> {
        let path = folder.join(FILE);
        // Windows keeps readers out of a locked file, so the lock is on one of its own.
        let lock = || files::open_locked(&files::sibling(&path, "lock"));
        let is_busy = |tried: &io::Result<File>| {
            tried
                .as_ref()
                .is_err_and(|error| error.kind() == ErrorKind::TimedOut)
        };
        let lock = std::iter::repeat_with(lock)
            .take(LOCK_TRIES)
            .find(|tried| !is_busy(tried))
            .unwrap_or_else(lock)?;
        let mut bytes = files::read_bytes(&path, SIZE_LIMIT)?.unwrap_or_default();
        let log = Log::of(&bytes)?;
        let last_line = bytes
            .iter()
            .rposition(|&byte| byte == b'\n')
            .map_or(0, |end| end + 1);
        // Half a line is a killed writer's. A whole one stays, even if it does not read.
        if !bytes.trim_ascii_end().ends_with(b"}") {
            bytes.truncate(last_line);
        }
        Ok(Self {
            log,
            path,
            stored: bytes.len(),
            bytes,
            _lock: lock,
        })
    }

    pub fn remember(&mut self, kind: &str, text: &str, now: Duration) -> io::Result<Memory> {
        let mut seed = format!("{now:?}");
        let id = loop {
            let id = format!("{:08x}", stable_hash(&[&seed, text]) >> 32);
            if self.log.get(&id).is_none() {
                break id;
            }
            seed = id;
        };
        let (kind, text) = (kind.into(), text.into());
        self.store(
            Memory {
                id,
                kind,
                text,
                state: State::Active,
                time: String::new(),
            },
            now,
        )
    }

    /// A new version of a memory.
    pub fn store(&mut self, mut memory: Memory, now: Duration) -> io::Result<Memory> {
        memory.time = stamp(now);
        if self.bytes.last().is_some_and(|&last| last != b'\n') {
            self.bytes.push(b'\n');
        }
        let start = self.bytes.len();
        self.bytes.extend(state::versioned(&memory)?);
        self.bytes.push(b'\n');
        self.log.push(memory.clone(), start..self.bytes.len());
        Ok(memory)
    }

    pub(super) fn commit(mut self) -> io::Result<Log> {
        if self.bytes.len() as u64 > SIZE_LIMIT {
            return Err(io::Error::other("the memories would take more than 256 MB"));
        }
        let mut file = files::open_private(&self.path, files::options().write(true).create(true))?;
        let stored = self.stored as u64;
        // That drops what a killed writer left of its line.
        file.set_len(stored)?;
        io::Seek::seek(&mut file, io::SeekFrom::Start(stored))?;
        if let Err(error) = file
            .write_all(&self.bytes[self.stored..])
            .and_then(|()| file.sync_data())
        {
            file.set_len(stored)?;
            return Err(error);
        }
        self.log.stamp = stamp_of(&file)?;
        Ok(self.log)
    }
}
