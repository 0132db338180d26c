//! Reads hosts' transcripts by their structure: one file per format, and this table.
//! No format is a stable interface, so a line that is not understood is passed over.

mod claude;
mod claude_text;
mod codex;
mod codex_items;
mod codex_legacy;
mod copilot;
mod lines;

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::environment::Environment;
use crate::files;
use crate::json::Json;
use crate::repo::{self, Next};
use crate::transcript::{Item, Purpose, Usage};

pub static FORMATS: [&Format; 3] = [&claude::FORMAT, &codex::FORMAT, &copilot::FORMAT];

/// How far from the end usage is looked for: nearly always the first is enough.
const USAGE_SEARCH_BYTES: [u64; 3] = [4 << 10, 32 << 10, 2 << 20];
/// About the most that can be read within a hook's timeout.
const SIZE_LIMIT: u64 = 2 << 30;

/// Takes each item with the offset at which its line ends.
pub type Visit<'a> = &'a mut dyn FnMut(u64, Item);

pub struct Format {
    pub host: &'static str,
    /// Whether a checkpoint can be made from it, or only a list of commands.
    has_session: bool,
    /// Whether changes to the task list can be read from it.
    pub(crate) has_tasks: bool,
    read: fn(&Transcript, Purpose, Visit) -> io::Result<()>,
    /// Whether a line is bookkeeping, which even an idle session has.
    is_bookkeeping: fn(Json) -> bool,
    /// What a line reports; a compaction reports an empty context.
    usage: fn(Json) -> Option<Usage>,
    /// The line without its bookkeeping, if it is part of the conversation.
    conversation: fn(Json) -> Option<Value>,
    /// Where the host keeps all of them.
    folder: fn(&Environment) -> Option<PathBuf>,
}

/// `None` for a host whose transcript gives no checkpoint.
pub(crate) fn format_of(host: &str) -> Option<&'static Format> {
    FORMATS
        .iter()
        .copied()
        .find(|format| format.has_session && format.host == host)
}

impl Format {
    /// `None` if there is no such file.
    pub fn open(&'static self, path: &Path) -> io::Result<Option<Transcript>> {
        Ok(
            files::open_within(path, SIZE_LIMIT)?.map(|(file, length)| Transcript {
                format: self,
                file,
                length,
            }),
        )
    }

    /// Every transcript that the host has kept for this user.
    pub fn all_files(&self, env: &Environment) -> Vec<PathBuf> {
        let mut found = Vec::new();
        if let Some(folder) = (self.folder)(env) {
            repo::walk(&folder, usize::MAX, |entry| {
                let is_transcript = entry.path.extension().is_some_and(|it| it == "jsonl");
                if is_transcript && !entry.file_type.is_dir() {
                    found.push(entry.path.to_owned());
                }
                Next::Continue
            });
        }
        found.sort();
        found
    }
}

/// An open transcript. Lines added after it was opened are not read.
pub struct Transcript {
    format: &'static Format,
    file: File,
    pub length: u64,
}

impl Transcript {
    /// Fails if nothing in the file is understood, unless the session was merely idle.
    pub fn read(&self, purpose: Purpose, visit: Visit) -> io::Result<()> {
        let mut has_items = false;
        (self.format.read)(self, purpose, &mut |offset, item| {
            has_items = true;
            visit(offset, item);
        })?;
        if has_items || purpose == Purpose::Subagent {
            return Ok(());
        }
        let mut is_idle = true;
        self.lines(0..self.length, &mut |_, line| {
            is_idle &= !line.exists() || (self.format.is_bookkeeping)(line);
        })?;
        is_idle.then_some(()).ok_or_else(|| {
            io::Error::new(
                io::ErrorKind::InvalidData,
                "the transcript's format is not understood",
            )
        })
    }

    pub(crate) fn last_usage(&self) -> io::Result<Option<Usage>> {
        let mut usage = None;
        for reach in USAGE_SEARCH_BYTES {
            let tail = self.length.saturating_sub(reach)..self.length;
            self.lines(tail, &mut |_, line| {
                usage = (self.format.usage)(line).or(usage)
            })?;
            if usage.is_some() || reach >= self.length {
                break;
            }
        }
        Ok(usage)
    }

    /// The conversation's lines from an offset on, in the host's own shape.
    /// Context that hooks injected is no part of it.
    pub(crate) fn conversation(
        &self,
        from: u64,
        visit: &mut dyn FnMut(u64, Value),
    ) -> io::Result<()> {
        self.lines(from..self.length, &mut |offset, line| {
            if let Some(record) = (self.format.conversation)(line) {
                visit(offset, record);
            }
        })
    }

    fn lines(&self, range: Range<u64>, visit: &mut dyn FnMut(u64, Json)) -> io::Result<()> {
        lines::each(&self.file, range, visit)
    }
}
