//! Which files are not as `HEAD` has them, as `git status --untracked-files=all` would say.

mod queue;
mod scan;
mod scope;
mod tracked;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use bstr::BString;

pub use self::queue::run_all;
use self::scan::Scan;
use self::scope::Scope;
use super::ignore::IgnoreRules;
use super::{FileKind, Index, Pathspecs, Repo, Stat, staged};

/// Called with a path below the root, and whether it is a folder.
pub type Filter<'a> = &'a (dyn Fn(&[u8], bool) -> bool + Sync);

/// The default asks about everything in the whole tree.
#[derive(Default, Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "each is a choice of its own")]
pub struct Query<'a> {
    /// Only these folders and files.
    pub within: &'a [PathBuf],
    pub pathspecs: Option<&'a Pathspecs>,
    /// False drops a file, or a folder with all that is in it.
    pub filter: Option<Filter<'a>>,
    /// Leaves out ignored files too.
    pub skip_untracked: bool,
    pub skip_staged: bool,
    /// Reports a file that was only touched as edited, without reading it.
    pub skip_content: bool,
    /// Leaves out what is surely regenerable even where git does not ignore it.
    pub skip_tools_files: bool,
    /// Does not take an ignored `tmp` for regenerable.
    pub enters_scratch_folders: bool,
    pub ignored: Ignored,
    /// Folders, sorted, in which to look only at tracked files and tracked folders.
    pub tracked_only_in: &'a [BString],
    pub tracked_only_folders: Option<TrackedOnlyFolders<'a>>,
    pub max_entries: Option<usize>,
    pub deadline: Option<Instant>,
}

/// Lets a status skip listing each folder that held only tracked names last time, and has not
/// changed since. Listing takes a quarter of a scan.
#[derive(Clone, Copy)]
pub struct TrackedOnlyFolders<'a> {
    /// The stamps of those folders, from the earlier status.
    pub known: &'a [u64],
    /// A moment ago, in nanoseconds since the epoch. A folder that changed later could change again
    /// within the same tick of its clock.
    pub(crate) trusted_before: i64,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Ignored {
    /// A folder that a rule names is one entry.
    #[default]
    List,
    Omit,
    /// File by file.
    Enter,
    /// File by file, without build output, dependencies and caches.
    EnterUnlessRegenerable,
}

#[derive(Debug, Default)]
pub struct Status {
    /// Sorted by path.
    pub entries: Vec<Entry>,
    /// The limit or the deadline was reached, so entries may be missing.
    pub is_cut_short: bool,
    /// Files and folders that could not be looked at.
    pub unreadable: Vec<BString>,
    /// Ignored folders whose untracked files the query left out.
    pub left_out: Vec<BString>,
    pub(crate) empty_folders: Vec<BString>,
    /// For the next query's [`TrackedOnlyFolders`]. Sorted.
    pub(crate) tracked_only_folders: Vec<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub path: BString,
    pub state: State,
    pub kind: Kind,
    /// The index differs from `HEAD` here, whatever is on disk.
    pub is_staged: bool,
    /// `git status` would not show this edit: the file is assumed unchanged, or skipped.
    pub is_hidden: bool,
    /// `None` if nothing is on disk, and for a folder.
    pub stat: Option<Stat>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// The file differs from the index.
    Edited,
    /// The file equals the index, which differs from `HEAD`.
    Staged,
    Deleted,
    Conflicted,
    Untracked,
    Ignored,
    /// Each one that is checked out is listed. Open it to learn more.
    Submodule,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Link,
    /// An ignored one that was not entered.
    Folder,
    /// A submodule or another clone, which is never entered.
    Repository,
}

impl Entry {
    fn new(path: impl Into<BString>, state: State, stat: Option<Stat>) -> Self {
        let is_link = stat.is_some_and(|stat| stat.kind == FileKind::Link);
        Self {
            path: path.into(),
            state,
            kind: if is_link { Kind::Link } else { Kind::File },
            is_staged: false,
            is_hidden: false,
            stat,
        }
    }

    fn folder(path: impl Into<BString>, state: State, kind: Kind) -> Self {
        Self {
            kind,
            ..Self::new(path, state, None)
        }
    }
}

pub(super) fn of_repo(repo: &Repo, query: &Query) -> io::Result<Status> {
    let (index, config) = (repo.index()?, repo.settings()?);
    let scope = Scope::in_repo(repo, index, query);
    let mut scan = Scan::new(repo.root(), Some(repo), index, &scope, query);
    scan.precomposes = cfg!(target_os = "macos") && config.flag("core.precomposeUnicode", false);
    let mut status = scan.run(Some(IgnoreRules::of(repo, config)));
    if !query.skip_staged {
        let staged = staged::staged_paths(repo, &|path, is_dir| scope.wants(path, is_dir))?;
        mark_staged(&mut status.entries, staged, repo, index);
    }
    if let Some(most) = query.max_entries {
        status.is_cut_short |= status.entries.len() > most;
        status.entries.truncate(most);
    }
    Ok(status)
}

pub(super) fn of_plain_folder(root: &Path, query: &Query) -> Status {
    let (index, scope) = (Index::empty(), Scope::in_plain_folder(root, query));
    Scan::new(root, None, &index, &scope, query).run(None)
}

fn mark_staged(entries: &mut Vec<Entry>, mut staged: Vec<BString>, repo: &Repo, index: &Index) {
    staged.sort_unstable();
    staged.dedup();
    let listed = entries.len();
    for path in staged {
        if let Ok(at) = entries[..listed].binary_search_by(|entry| entry.path.cmp(&path)) {
            entries[at].is_staged = true;
            continue;
        }
        let mut entry = if index.find(&path).is_some() {
            let stat = Stat::of(&repo.absolute(&path)).ok();
            let stat = stat.filter(|stat| stat.kind != FileKind::Folder);
            Entry::new(path, State::Staged, stat)
        } else {
            Entry::new(path, State::Deleted, None)
        };
        entry.is_staged = true;
        entries.push(entry);
    }
    if entries.len() > listed {
        entries.sort_by(|one, other| one.path.cmp(&other.path));
    }
}
