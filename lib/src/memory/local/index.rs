//! For each term, the memories that have it. A prompt reads only the parts for its own terms.
//!
//! The file is little-endian 32-bit words: a header, the terms in order, the memories, and the
//! lists of memories. It is made again from the log whenever it does not match that.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Deref;
use std::path::Path;

use memmap2::Mmap;

use super::log::{self, Log, Memory, State};
use super::ranking::{self, Weighted};
use super::vocabulary::{EDITION, Vocabulary};
use super::words::Term;
use crate::files::{self, Access, Durability};

const FILE: &str = "index";
/// Raise it when terms or weights are worked out in another way.
const VERSION: u32 = 3;
/// The version, the vocabulary's edition, the log's stamp (two words), and the three counts.
const HEADER_WORDS: usize = 7;
/// The term (two words), its weight, the number of its subject's term, and its list's start and length.
const TERM_WORDS: usize = 6;
/// Where its line is in the log, the line's length, and the factor for its length.
const MEMORY_WORDS: usize = 3;
const NO_SUBJECT: u32 = u32::MAX;

pub struct Index {
    bytes: Box<dyn Deref<Target = [u8]>>,
    log: File,
}

/// A term as the index has it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry(usize);

impl Index {
    /// `None` if there is no log.
    pub fn open(folder: &Path) -> io::Result<Option<Self>> {
        let Some((log, _, stamp)) = log::open(folder)? else {
            return Ok(None);
        };
        let stored = files::open_regular(&folder.join(FILE)).ok().flatten();
        // SAFETY: the file is only ever replaced by renaming, never changed in place.
        let mapped = stored.and_then(|(file, _)| unsafe { Mmap::map(&file) }.ok());
        let mut index = Self {
            bytes: mapped.map_or_else(|| Box::new(Vec::new()) as _, |map| Box::new(map) as _),
            log,
        };
        if !index.is_of(stamp) {
            // Windows does not replace a file that is mapped.
            index.bytes = Box::new(Vec::new());
            index.bytes = Box::new(Self::make(&Log::read(folder)?, folder));
        }
        Ok(Some(index))
    }

    /// Stores it where that can be done. Of parallel callers any may win, since each index names
    /// the log that it was made from.
    pub fn make(log: &Log, folder: &Path) -> Vec<u8> {
        let bytes: Vec<u8> = words_of(log)
            .into_iter()
            .flat_map(u32::to_le_bytes)
            .collect();
        let _ = files::write_atomic(
            &folder.join(FILE),
            &bytes,
            Access::Private,
            Durability::Cached,
        );
        bytes
    }

    /// A writer that was killed leaves its temporary file behind.
    pub fn remove_leftovers(folder: &Path) {
        for file in folder.read_dir().into_iter().flatten().flatten() {
            if file.file_name().as_encoded_bytes().starts_with(b"index.") {
                let _ = std::fs::remove_file(file.path());
            }
        }
    }

    fn is_of(&self, stamp: u64) -> bool {
        let length = self.lists_start() + self.size(6);
        [self.word(0), self.word(1)] == [VERSION, small(EDITION)]
            && self.double_word(2) == stamp
            && self.bytes.len() == length * 4
    }

    pub fn memories(&self) -> usize {
        self.size(5)
    }

    pub fn find(&self, term: Term) -> Option<Entry> {
        let (mut low, mut high) = (0, self.size(4));
        while low < high {
            let middle = low.midpoint(high);
            let entry = HEADER_WORDS + middle * TERM_WORDS;
            match self.double_word(entry).cmp(&term) {
                std::cmp::Ordering::Equal => return Some(Entry(entry)),
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }

    pub fn weight(&self, Entry(entry): Entry) -> f32 {
        f32::from_bits(self.word(entry + 2))
    }

    pub fn subject(&self, Entry(entry): Entry) -> Option<Entry> {
        (self.word(entry + 3) != NO_SUBJECT)
            .then(|| Entry(HEADER_WORDS + self.size(entry + 3) * TERM_WORDS))
    }

    /// The numbers of the memories that have the term, each with whether it has it early on.
    pub fn holders(&self, Entry(entry): Entry) -> impl Iterator<Item = (usize, bool)> {
        let start = (self.lists_start() + self.size(entry + 4)) * 4;
        let list = self
            .bytes
            .get(start..start + self.size(entry + 5) * 4)
            .unwrap_or_default();
        let words = list
            .as_chunks()
            .0
            .iter()
            .map(|&word| u32::from_le_bytes(word));
        words.map(|word| (word as usize / 2, word % 2 == 1))
    }

    pub fn length_factor(&self, memory: usize) -> f32 {
        f32::from_bits(self.word(self.memories_start() + memory * MEMORY_WORDS + 2))
    }

    pub fn memory(&self, memory: usize) -> io::Result<Memory> {
        let entry = self.memories_start() + memory * MEMORY_WORDS;
        let (mut log, mut line) = (&self.log, Vec::with_capacity(1 << 10));
        log.seek(SeekFrom::Start(self.word(entry).into()))?;
        log.take(self.word(entry + 1).into())
            .read_to_end(&mut line)?;
        log::parse(&line)
    }

    fn memories_start(&self) -> usize {
        HEADER_WORDS + self.size(4) * TERM_WORDS
    }

    fn lists_start(&self) -> usize {
        self.memories_start() + self.memories() * MEMORY_WORDS
    }

    /// Zero past the end.
    fn word(&self, place: usize) -> u32 {
        self.bytes
            .as_chunks()
            .0
            .get(place)
            .map_or(0, |&word| u32::from_le_bytes(word))
    }

    fn double_word(&self, place: usize) -> u64 {
        u64::from(self.word(place)) | u64::from(self.word(place + 1)) << 32
    }

    fn size(&self, place: usize) -> usize {
        self.word(place) as usize
    }
}

fn words_of(log: &Log) -> Vec<u32> {
    let vocabulary = Vocabulary::new();
    let active: Vec<_> = log
        .versions
        .iter()
        .filter(|(memory, _)| memory.state == State::Active)
        .collect();
    // The vocabulary goes in too, so that a prompt needs nothing but the index.
    let mut terms: BTreeMap<Term, (f32, Vec<u32>)> = ranking::known_terms(&vocabulary)
        .map(|(term, weight)| (term, (weight, Vec::new())))
        .collect();
    let mut lengths = Vec::new();
    for (number, (memory, _)) in active.iter().enumerate() {
        let own = ranking::terms_of(&memory.text, &vocabulary);
        lengths.push(own.len());
        for Weighted {
            term,
            weight,
            is_early,
        } in own
        {
            let (known, holders) = terms.entry(term).or_default();
            *known = known.max(weight);
            holders.push(small(2 * number + usize::from(is_early)));
        }
    }
    let order: Vec<_> = terms.keys().copied().collect();
    let listed = lengths.iter().sum();
    let mut words = vec![VERSION, small(EDITION)];
    words.extend(halves(log.stamp));
    words.extend([terms.len(), active.len(), listed].map(small));
    let mut start = 0;
    for (term, (weight, holders)) in &terms {
        let subject = vocabulary
            .subjects
            .get(term)
            .and_then(|subject| order.binary_search(subject).ok());
        let weight = weight * ranking::rarity(holders.len(), active.len());
        words.extend(halves(*term));
        words.extend([
            weight.to_bits(),
            subject.map_or(NO_SUBJECT, small),
            small(start),
            small(holders.len()),
        ]);
        start += holders.len();
    }
    for ((_, place), length) in active.iter().zip(lengths) {
        words.extend([
            small(place.start),
            small(place.len()),
            ranking::length_factor(length).to_bits(),
        ]);
    }
    words.extend(terms.into_values().flat_map(|(_, holders)| holders));
    words
}

/// The log's size limit keeps every count and place in range.
fn small(number: usize) -> u32 {
    u32::try_from(number).unwrap_or(u32::MAX)
}

#[expect(clippy::cast_possible_truncation, reason = "that is the point")]
fn halves(number: u64) -> [u32; 2] {
    [number as u32, (number >> 32) as u32]
}
