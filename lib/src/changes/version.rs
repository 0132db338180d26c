//! What a file held at one moment, and where those bytes can be had again.
//!
//! Undo stores these types by position: add variants at the end, and change no field.

use std::io::{self, Read};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::repo::{Blob, FileKind, ObjectId, Stat};

/// One state of a file. A link's content is its target.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub content: Content,
    pub is_link: bool,
    /// The permission bits.
    pub mode: u16,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Content {
    Copy {
        hash: Hash,
        size: u64,
    },
    Git {
        id: GitId,
        form: Form,
    },
    /// The size and the time tell one such version from another.
    NotKept {
        reason: Reason,
        size: u64,
        modified: i64,
    },
}

/// How a blob becomes the bytes that were on disk.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    AsIs,
    Crlf,
    /// The blob points to a file of Git LFS.
    Lfs,
}

/// Why something was not kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reason {
    TooLarge,
    NoRoom,
    NoTime,
    TooManyFiles,
    Unreadable,
    WriteFailed,
}

/// SHA-256.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hash(pub [u8; 32]);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct GitId(pub ObjectId);

super::stored_as_bytes!(Hash, |hash| &hash.0, |bytes| bytes
    .try_into()
    .ok()
    .map(Self));
super::stored_as_bytes!(GitId, |id| id.0.as_slice(), |bytes| bytes
    .try_into()
    .ok()
    .map(Self));

impl Version {
    pub(crate) fn on_disk(stat: &Stat, content: Content) -> Self {
        let is_link = stat.kind == FileKind::Link;
        Self {
            content,
            is_link,
            mode: if is_link { 0o777 } else { stat.mode },
        }
    }

    pub(crate) fn not_kept(stat: &Stat, reason: Reason) -> Self {
        let content = Content::NotKept {
            reason,
            size: stat.size,
            modified: stat.modified,
        };
        Self::on_disk(stat, content)
    }

    pub(crate) fn in_git(blob: Blob, form: Form, has_links: bool) -> Self {
        let id = GitId(blob.id);
        Self {
            content: Content::Git { id, form },
            is_link: blob.is_link() && has_links,
            mode: if blob.is_executable() { 0o755 } else { 0o644 },
        }
    }

    pub fn hash(&self) -> Option<Hash> {
        match self.content {
            Content::Copy { hash, .. } => Some(hash),
            _ => None,
        }
    }

    pub(crate) fn size(&self) -> Option<u64> {
        match self.content {
            Content::Copy { size, .. } | Content::NotKept { size, .. } => Some(size),
            Content::Git { .. } => None,
        }
    }

    pub fn why_not_kept(&self) -> Option<Reason> {
        match self.content {
            Content::NotKept { reason, .. } => Some(reason),
            _ => None,
        }
    }

    pub fn is_in_git(&self) -> bool {
        matches!(self.content, Content::Git { .. })
    }

    /// Of a file's mode, git knows only the executable bit.
    pub fn has_mode_of(&self, other: &Self) -> bool {
        let known = match (self.is_in_git() || other.is_in_git(), cfg!(unix)) {
            (false, _) => 0o777,
            (true, true) => 0o100,
            (true, false) => 0,
        };
        self.is_link == other.is_link && (self.is_link || (self.mode ^ other.mode) & known == 0)
    }
}

impl Reason {
    /// Completes the sentence "It was not kept because …".
    pub fn words(self) -> &'static str {
        match self {
            Self::TooLarge => "larger than undo.max_file_mb",
            Self::NoRoom => "more than a quarter of undo.max_store_mb in all",
            Self::NoTime => "not reached in time",
            Self::TooManyFiles => "too many untracked files",
            Self::Unreadable => "not readable",
            Self::WriteFailed => "the copy could not be written",
        }
    }
}

impl Hash {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// The hash of a stream, and its length in bytes.
    pub(crate) fn of_stream(mut stream: impl Read) -> io::Result<(Self, u64)> {
        let (mut hasher, mut size, mut buffer) = (Sha256::new(), 0, vec![0; 64 << 10]);
        while let count @ 1.. = stream.read(&mut buffer)? {
            hasher.update(&buffer[..count]);
            size += count as u64;
        }
        Ok((Self(hasher.finalize().into()), size))
    }

    pub(crate) fn hex(&self) -> String {
        let digits = self.0.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        (digits.filter_map(|digit| char::from_digit(digit.into(), 16))).collect()
    }
}
