//! One tracked file against its entry in the index.

use std::io::Seek;
use std::ops::Range;
use std::{fs, io};

use bstr::ByteSlice;
use gix_index::entry::Flags;

use super::{Entry, Kind, State};
use crate::files;
use crate::repo::index::MetadataMatch;
use crate::repo::{Conversion, FileKind, Index, LARGEST_FILE, Repo, Stat, path_bytes};

/// The tracked names that lie directly in one folder, each list sorted by name.
#[derive(Default)]
pub(super) struct Children<'a> {
    /// With their position in the index.
    pub files: Vec<(&'a [u8], usize)>,
    pub folders: Vec<(&'a [u8], Range<usize>)>,
}

impl<'a> Children<'a> {
    /// `entries` all lie in the folder, whose path and slash take `base` bytes.
    pub fn of(index: &'a Index, entries: Range<usize>, base: usize) -> Self {
        let mut children = Self::default();
        let mut at = entries.start;
        while at < entries.end {
            let (path, start) = (index.path(at), at);
            let name = path.get(base..).unwrap_or_default();
            at += 1;
            if let Some(length) = name.iter().position(|&byte| byte == b'/') {
                at = index.end_of(at..entries.end, &path[..=base + length]);
                // A sparse index names a folder that is not checked out as `folder/`.
                if length > 0 && length + 1 < name.len() {
                    children.folders.push((&name[..length], start..at));
                }
            } else if index.entry(start).stage_raw() == 0
                || children.files.last().is_none_or(|last| last.0 != name)
            {
                children.files.push((name, start));
            }
        }
        children.folders.sort_unstable_by_key(|folder| folder.0);
        children
    }

    pub fn file(&self, name: &[u8]) -> Option<usize> {
        let found = self.files.binary_search_by(|file| file.0.cmp(name));
        Some(self.files[found.ok()?].1)
    }

    /// Its place in `folders`.
    pub fn folder(&self, name: &[u8]) -> Option<usize> {
        self.folders.binary_search_by(|it| it.0.cmp(name)).ok()
    }
}

/// `None` if what is on disk is as the index has it. `found` is `None` if nothing is there.
#[inline]
pub(super) fn check(
    repo: &Repo,
    index: &Index,
    at: usize,
    found: Option<Stat>,
    skip_content: bool,
) -> Option<Entry> {
    let (path, entry) = (index.path(at), index.entry(at));
    let is_folder = found.is_some_and(|found| found.kind == FileKind::Folder);
    if entry.mode.is_submodule() && is_folder {
        let submodule = repo.open_nested(path);
        return submodule.map(|_| Entry::folder(path, State::Submodule, Kind::Repository));
    }
    let found = found.filter(|_| !is_folder);
    let state = match found {
        _ if entry.stage_raw() != 0 => State::Conflicted,
        None if index.skips_worktree(at) => return None,
        None => State::Deleted,
        Some(_) if entry.flags.contains(Flags::INTENT_TO_ADD) || entry.mode.is_submodule() => {
            State::Edited
        }
        Some(found) => match index.compare(at, &found) {
            MetadataMatch::Same => return None,
            MetadataMatch::Touched
                if !skip_content && has_same_content(repo, index, at, &found).unwrap_or(false) =>
            {
                return None;
            }
            _ => State::Edited,
        },
    };
    Some(Entry {
        is_hidden: index.hides_edits(at),
        ..Entry::new(path, state, found)
    })
}

/// A filter cannot be run here, so a touched file that has one counts as edited.
fn has_same_content(repo: &Repo, index: &Index, at: usize, found: &Stat) -> io::Result<bool> {
    let (blob, path) = (index.blob(at), index.path(at));
    let is_blob = |bytes: &[u8]| blob.has_content(bytes, bytes.len() as u64);
    if found.kind == FileKind::Link {
        return Ok(is_blob(&path_bytes(&fs::read_link(repo.absolute(path))?)));
    }
    let Some((mut file, length)) = files::open_within(&repo.absolute(path), LARGEST_FILE)? else {
        return Ok(false);
    };
    if blob.has_content(&file, length) {
        return Ok(true);
    }
    if repo.conversion(path) != Conversion::LineEnds {
        return Ok(false);
    }
    let mut bytes = Vec::new();
    file.rewind()?;
    io::Read::read_to_end(&mut file, &mut bytes)?;
    Ok(is_blob(&bytes.replace("\r\n", "\n")))
}
