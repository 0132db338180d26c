//! The index: each tracked path, its blob, and its metadata when git last looked.

use std::collections::HashSet;
use std::io;
use std::ops::Range;
use std::sync::OnceLock;

use bstr::{BString, ByteSlice};
use gix_glob::pattern::Case;
use gix_index::entry::{Flags, Mode, stat::Time};
use gix_index::{Entry, State};

use super::folder::{FileKind, Stat, nanoseconds};
use super::objects::Blob;
use super::{Repo, child, failure, is_within};
use crate::files;

/// Entries are named by their position, in git's order.
#[expect(clippy::struct_excessive_bools, reason = "they are git's settings")]
pub struct Index {
    state: State,
    /// When the index was written. A file that is not older may have changed again within the same
    /// clock tick.
    written: i64,
    ignores_case: bool,
    trusts_ctime: bool,
    trusts_inode: bool,
    trusts_executable_bit: bool,
    has_links: bool,
    is_sparse_checkout: bool,
    lowercase_paths: OnceLock<HashSet<Vec<u8>>>,
}

/// What metadata alone says of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum MetadataMatch {
    Same,
    Different,
    /// Only the content can tell.
    Touched,
}

impl Index {
    pub(super) fn empty() -> Self {
        Self {
            state: State::new(gix_hash::Kind::Sha1),
            written: 0,
            ignores_case: false,
            trusts_ctime: true,
            trusts_inode: true,
            trusts_executable_bit: true,
            has_links: true,
            is_sparse_checkout: false,
            lowercase_paths: OnceLock::new(),
        }
    }

    pub(super) fn read(repo: &Repo) -> io::Result<Self> {
        let (config, path) = (repo.settings()?, repo.git_dir.join("index"));
        let mut state = State::new(config.hash);
        // The library would wait for the other end of a FIFO.
        if files::open_regular(&path)?.is_some() {
            let options = gix_index::decode::Options {
                thread_limit: Some(1),
                alloc_limit_bytes: Some(1 << 30),
                ..Default::default()
            };
            let file = gix_index::File::at(path, config.hash, true, options)
                .map_err(|error| failure(format!("git's index cannot be read: {error}")))?;
            state = file.into();
        }
        if state.is_sparse() {
            expand_present_folders(&mut state, repo)?;
        }
        let written = state.timestamp();
        let is_thorough = cfg!(unix) && !config.is("core.checkStat", "minimal");
        Ok(Self {
            written: nanoseconds(written.unix_seconds(), written.nanoseconds().into()),
            state,
            ignores_case: config.case() == Case::Fold,
            trusts_ctime: is_thorough && config.flag("core.trustctime", true),
            trusts_inode: is_thorough,
            trusts_executable_bit: cfg!(unix) && config.flag("core.fileMode", true),
            has_links: config.flag("core.symlinks", true),
            is_sparse_checkout: config.flag("core.sparseCheckout", false),
            lowercase_paths: OnceLock::new(),
        })
    }

    pub fn len(&self) -> usize {
        self.state.entries().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn path(&self, at: usize) -> &[u8] {
        self.entry(at).path(&self.state)
    }

    pub(crate) fn blob(&self, at: usize) -> Blob {
        let entry = self.entry(at);
        Blob {
            id: entry.id,
            mode: entry.mode.bits(),
        }
    }

    /// The low 32 bits of the file's size when git last saw it on disk.
    pub(crate) fn size_on_disk(&self, at: usize) -> u32 {
        self.entry(at).stat.size
    }

    /// Whether a sparse checkout may have left the file out.
    pub(crate) fn skips_worktree(&self, at: usize) -> bool {
        self.entry(at).flags.contains(Flags::SKIP_WORKTREE)
    }

    /// Whether `git status` would hide edits of this entry. In a sparse checkout git stops skipping
    /// a file once it is on disk.
    pub(super) fn hides_edits(&self, at: usize) -> bool {
        self.entry(at).flags.contains(Flags::ASSUME_VALID)
            || self.skips_worktree(at) && !self.is_sparse_checkout
    }

    /// False where git checks a link out as a file that holds the target.
    pub(crate) fn has_links(&self) -> bool {
        self.has_links
    }

    pub fn find(&self, path: &[u8]) -> Option<usize> {
        let at = self.first_where_not(0..self.len(), |it| it < path);
        (at < self.len() && self.path(at) == path).then_some(at)
    }

    /// The entries inside a folder.
    pub fn below(&self, folder: &[u8]) -> Range<usize> {
        let prefix = child(folder, b"");
        let start = self.first_where_not(0..self.len(), |it| it < prefix.as_slice());
        start..self.end_of(start..self.len(), &prefix)
    }

    /// Where the run of entries that start with `prefix` ends. It starts with `range`.
    pub(super) fn end_of(&self, range: Range<usize>, prefix: &[u8]) -> usize {
        self.first_where_not(range, |path| path.starts_with(prefix))
    }

    fn first_where_not(&self, range: Range<usize>, holds: impl Fn(&[u8]) -> bool) -> usize {
        let entries = &self.state.entries()[range.clone()];
        range.start + entries.partition_point(|entry| holds(entry.path(&self.state)))
    }

    #[inline]
    pub(super) fn entry(&self, at: usize) -> &Entry {
        &self.state.entries()[at]
    }

    pub(super) fn cache_tree(&self) -> Option<&gix_index::extension::Tree> {
        self.state.tree()
    }

    pub(super) fn submodules(&self) -> Vec<BString> {
        let positions = (0..self.len()).filter(|&at| self.entry(at).mode.is_submodule());
        positions.map(|at| self.path(at).into()).collect()
    }

    /// On a case-insensitive file system, a tracked path with the letter case that the index has.
    pub(super) fn in_index_case(&self, path: BString) -> BString {
        if !self.ignores_case || self.find(&path).is_some() || !self.below(&path).is_empty() {
            return path;
        }
        let same = (0..self.len()).map(|at| self.path(at)).find_map(|tracked| {
            let start = tracked.get(..path.len())?;
            (start.eq_ignore_ascii_case(&path) && is_within(tracked, start)).then_some(start)
        });
        same.map_or(path, BString::from)
    }

    /// On a case-insensitive file system, whether the file is tracked in a different letter case.
    pub(super) fn has_in_other_case(&self, path: &[u8]) -> bool {
        let lowercase = || {
            let paths = (0..self.len()).map(|at| self.path(at).to_ascii_lowercase());
            paths.collect()
        };
        self.ignores_case
            && (self.lowercase_paths.get_or_init(lowercase)).contains(&path.to_ascii_lowercase())
    }

    #[expect(clippy::cast_possible_truncation, reason = "git keeps the low 32 bits")]
    pub(super) fn compare(&self, at: usize, found: &Stat) -> MetadataMatch {
        let Entry { mode, stat, .. } = self.entry(at);
        let is_same_mode = match (*mode == Mode::SYMLINK, found.kind) {
            (true, FileKind::Link) => true,
            (true, FileKind::File) => !self.has_links,
            (false, FileKind::File) => {
                !self.trusts_executable_bit
                    || found.is_executable() == (*mode == Mode::FILE_EXECUTABLE)
            }
            _ => false,
        };
        let is_same_size = stat.size == found.size as u32;
        // Git writes a size of 0 for an entry whose times it does not trust.
        let has_size = stat.size != 0 || self.entry(at).id.is_empty_blob();
        // Windows gives a link no size.
        if !is_same_mode || !is_same_size && has_size && found.kind == FileKind::File {
            return MetadataMatch::Different;
        }
        // Some programs that write an index leave out the nanoseconds.
        let latest = |time: Time| {
            let fraction = if time.nsecs == 0 {
                999_999_999
            } else {
                time.nsecs
            };
            nanoseconds(time.secs.into(), fraction.into())
        };
        let is_at = |time: Time, found: i64| {
            (nanoseconds(time.secs.into(), time.nsecs.into())..=latest(time)).contains(&found)
        };
        let is_untouched = is_same_size
            && has_size
            && is_at(stat.mtime, found.modified)
            && latest(stat.mtime) < self.written
            && (!self.trusts_ctime || is_at(stat.ctime, found.changed))
            && (!self.trusts_inode || stat.ino == 0 || stat.ino == found.inode as u32);
        if is_untouched {
            MetadataMatch::Same
        } else {
            MetadataMatch::Touched
        }
    }
}

/// A sparse index has one entry for a folder that is not checked out. If the folder is on disk all
/// the same, its files are needed one by one.
fn expand_present_folders(state: &mut State, repo: &Repo) -> io::Result<()> {
    let mut present = Vec::new();
    state.remove_entries(|_, path, entry| {
        let is_present = entry.mode.is_sparse() && repo.absolute(path).is_dir();
        if is_present {
            let folder = path.strip_suffix(b"/").unwrap_or(path);
            present.push((BString::from(folder), entry.id));
        }
        is_present
    });
    if present.is_empty() {
        return Ok(());
    }
    let objects = repo.objects()?;
    for (folder, tree) in present {
        for change in objects.diff_trees(&folder, None, Some(tree))? {
            let Some(blob) = change.new else { continue };
            state.dangerously_push_entry(
                gix_index::entry::Stat::default(),
                blob.id,
                Flags::SKIP_WORKTREE,
                Mode::from_bits_truncate(blob.mode),
                change.path.as_bstr(),
            );
        }
    }
    state.sort_entries();
    Ok(())
}
