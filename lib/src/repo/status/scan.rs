//! The walk behind a status. Each folder is opened once, for its tracked and its other names.

use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Instant;

use bstr::{BString, ByteSlice};

use super::scope::Scope;
use super::tracked::{self, Children};
use super::{Entry, Ignored, Kind, Query, State, Status, queue};
use crate::files;
use crate::repo::folder::Folder;
use crate::repo::ignore::IgnoreRules;
use crate::repo::{FileKind, Index, Repo, child, git_dirs, join, mix, regenerable};

/// A folder with more tracked files than this is shared among threads.
const FILES_PER_JOB: usize = 1024;
/// Where a query has a limit, no more untracked names than this are read in one folder.
const MOST_NAMES: usize = 100_000;

pub(super) struct Scan<'a> {
    root: &'a Path,
    repo: Option<&'a Repo>,
    index: &'a Index,
    scope: &'a Scope<'a>,
    query: &'a Query<'a>,
    /// macOS may list a name with decomposed accents, where the index has them precomposed.
    pub precomposes: bool,
    entries: AtomicUsize,
    is_cut_short: AtomicBool,
}

/// A folder to look at.
struct Job {
    path: BString,
    /// The index entries below it.
    tracked: Range<usize>,
    /// `None` if only tracked files are looked at.
    untracked: Option<Untracked>,
}

/// What a folder inherits for the names that the index does not have.
#[derive(Clone)]
struct Untracked {
    rules: Option<Arc<IgnoreRules>>,
    is_ignored: bool,
}

/// The names in a folder that the index does not have.
#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "independent facts")]
struct Listing {
    others: Vec<(BString, FileKind)>,
    /// For each tracked folder, whether it is on disk with the index's letter case.
    has_folder: Vec<bool>,
    may_have_git: bool,
    may_have_ignore_file: bool,
    is_empty: bool,
    is_partial: bool,
    /// The folder's stamp, if it holds only tracked names.
    tracked_only_stamp: Option<u64>,
}

impl<'a> Scan<'a> {
    pub fn new(
        root: &'a Path,
        repo: Option<&'a Repo>,
        index: &'a Index,
        scope: &'a Scope,
        query: &'a Query,
    ) -> Self {
        Self {
            root,
            repo,
            index,
            scope,
            query,
            precomposes: false,
            entries: AtomicUsize::new(0),
            is_cut_short: AtomicBool::new(false),
        }
    }

    pub fn run(&self, rules: Option<Arc<IgnoreRules>>) -> Status {
        let mut all = Status::default();
        let Ok(root) = Folder::open(self.root) else {
            all.unreadable.push(BString::default());
            return all;
        };
        let first = Job {
            path: BString::default(),
            tracked: 0..self.index.len(),
            untracked: (!self.query.skip_untracked).then_some(Untracked {
                rules,
                is_ignored: false,
            }),
        };
        let parts = queue::run_all(first, |job, found: &mut Status, more| {
            let before = found.entries.len();
            let work = self.visit(&root, job, found, more);
            self.entries
                .fetch_add(found.entries.len() - before, Relaxed);
            work
        });
        for mut part in parts {
            all.entries.append(&mut part.entries);
            all.unreadable.append(&mut part.unreadable);
            all.tracked_only_folders
                .append(&mut part.tracked_only_folders);
            all.left_out.append(&mut part.left_out);
            all.empty_folders.append(&mut part.empty_folders);
        }
        (all.entries)
            .retain(|it| it.kind != Kind::Repository || self.scope.wants_repository(&it.path));
        (all.entries).sort_by(|one, other| one.path.cmp(&other.path));
        all.unreadable.sort_unstable();
        all.tracked_only_folders.sort_unstable();
        all.is_cut_short = self.is_cut_short.load(Relaxed);
        all
    }

    /// Whether the limit or the deadline is reached. `more` counts entries found but not yet added.
    fn must_stop(&self, more: usize) -> bool {
        let Query {
            max_entries,
            deadline,
            ..
        } = self.query;
        if max_entries.is_some_and(|most| self.entries.load(Relaxed) + more > most)
            || deadline.is_some_and(|deadline| Instant::now() > deadline)
        {
            self.is_cut_short.store(true, Relaxed);
        }
        self.is_cut_short.load(Relaxed)
    }

    /// Gives the number of names that it looked at.
    fn visit(&self, root: &Folder, job: Job, found: &mut Status, more: &mut Vec<Job>) -> usize {
        if self.must_stop(0) {
            return 0;
        }
        let mut folder = match root.open_below(&job.path) {
            Ok(folder) => folder,
            Err(error) if files::is_absent(&error) => {
                self.check_files(None, job.tracked, found);
                return 1;
            }
            Err(_) => {
                found.unreadable.push(job.path);
                return 1;
            }
        };
        let base = job.path.len() + usize::from(!job.path.is_empty());
        let children = Children::of(self.index, job.tracked.clone(), base);
        let mut untracked = job.untracked.clone();
        let mut listing = Listing::default();
        if let Some(inherited) = &mut untracked {
            match self.list(&mut folder, &job.path, &children) {
                Ok(listed) => listing = listed,
                Err(_) => found.unreadable.push(job.path.clone()),
            }
            if self.skips_untracked(&job, inherited, &listing, found) {
                listing.others.clear();
            }
            if listing.may_have_ignore_file && !job.path.is_empty() {
                let rules = inherited.rules.as_ref();
                inherited.rules = rules.map(|rules| rules.enter(self.root, &job.path));
            }
            self.check_others(&folder, &job.path, inherited, &listing, found, more);
            if listing.is_partial {
                self.is_cut_short.store(true, Relaxed);
            }
            found
                .tracked_only_folders
                .extend(listing.tracked_only_stamp);
            found
                .empty_folders
                .extend(listing.is_empty.then(|| job.path.clone()));
        }

        for (nth, (name, tracked)) in children.folders.iter().enumerate() {
            let path = child(&job.path, name);
            if self.scope.wants(&path, true) {
                let is_there = listing.has_folder.get(nth) == Some(&true);
                let outer = untracked.as_ref().filter(|_| is_there);
                let untracked = outer.and_then(|outer| self.inherit(outer, &path));
                if outer.is_some() && untracked.is_none() {
                    found.left_out.push(path.clone());
                }
                more.push(Job {
                    untracked,
                    path,
                    tracked: tracked.clone(),
                });
            }
        }
        // Only a contiguous run of files can be handed to another thread; folders have jobs of
        // their own.
        for files in children.files.chunk_by(|one, next| one.1 + 1 == next.1) {
            for files in files.chunks(FILES_PER_JOB) {
                let tracked = files[0].1..files[0].1 + files.len();
                if files.len() == FILES_PER_JOB && job.tracked.len() > FILES_PER_JOB && cfg!(unix) {
                    more.push(Job {
                        path: job.path.clone(),
                        tracked,
                        untracked: None,
                    });
                } else {
                    self.check_files(Some((&folder, base)), tracked, found);
                }
            }
        }
        1 + children.files.len() + listing.others.len()
    }

    /// Tracked files that lie directly in `folder`, or all those of a folder that is gone.
    fn check_files(&self, folder: Option<(&Folder, usize)>, at: Range<usize>, found: &mut Status) {
        let (Some(repo), index) = (self.repo, self.index) else {
            return;
        };
        for at in at {
            let path = index.path(at);
            let is_other_side = folder.is_none() && at > 0 && index.path(at - 1) == path;
            if is_other_side || !self.scope.wants(path, index.entry(at).mode.is_submodule()) {
                continue;
            }
            let stat = match folder.map(|(folder, base)| folder.stat(&path[base..])) {
                Some(Err(error)) if !files::is_absent(&error) => {
                    found.unreadable.push(path.into());
                    continue;
                }
                stat => stat.and_then(Result::ok),
            };
            let skip_content = self.query.skip_content;
            (found.entries).extend(tracked::check(repo, index, at, stat, skip_content));
            if at % 64 == 63 && self.must_stop(0) {
                break;
            }
        }
    }

    fn list(&self, folder: &mut Folder, path: &[u8], known: &Children) -> std::io::Result<Listing> {
        let mut listing = Listing {
            has_folder: vec![false; known.folders.len()],
            ..Listing::default()
        };
        if self
            .query
            .tracked_only_in
            .binary_search_by(|it| it[..].cmp(path))
            .is_ok()
        {
            listing.has_folder.fill(true);
            listing.may_have_ignore_file = true;
            return Ok(listing);
        }
        let stamp = self.stamp(folder, known);
        let tidy = self
            .query
            .tracked_only_folders
            .map_or(&[][..], |it| it.known);
        if stamp.is_some_and(|stamp| tidy.binary_search(&stamp).is_ok()) {
            listing.has_folder.fill(true);
            listing.may_have_ignore_file = known.file(b".gitignore").is_some();
            listing.tracked_only_stamp = stamp;
            return Ok(listing);
        }
        let most = self
            .query
            .max_entries
            .map_or(usize::MAX, |most| most.max(MOST_NAMES));
        listing.is_empty = true;
        let mut add = |name: &[u8], kind| {
            listing.is_empty = false;
            let composed;
            let mut name = name;
            if self.precomposes && !name.is_ascii() {
                composed = gix_utils::str::precompose_bstr(name.as_bstr().into());
                name = &composed;
            }
            listing.may_have_ignore_file |= name == b".gitignore";
            if name == b".git" {
                listing.may_have_git = true;
            } else if kind != FileKind::Folder {
                if kind != FileKind::Special && known.file(name).is_none() {
                    listing.others.push((name.into(), kind));
                }
            } else if let Some(nth) = known.folder(name) {
                listing.has_folder[nth] = true;
            } else if !self.is_submodule(known.file(name), path, name) {
                listing.others.push((name.into(), kind));
            }
            if listing.others.len() > most {
                listing.is_partial = true;
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        };
        let Some(names) = self.scope.names_in(path) else {
            folder.list(add)?;
            let is_tidy = listing.others.is_empty()
                && !listing.is_empty
                && !listing.has_folder.contains(&false);
            listing.tracked_only_stamp = stamp.filter(|_| is_tidy);
            return Ok(listing);
        };
        for name in names {
            match folder.stat(name) {
                Ok(stat) => drop(add(name, stat.kind)),
                Err(error) if files::is_absent(&error) => {}
                Err(error) => return Err(error),
            }
        }
        (listing.may_have_git, listing.may_have_ignore_file) = (true, true);
        listing.is_empty = false;
        Ok(listing)
    }

    /// A hash of the folder's metadata and its tracked names. Only used on Linux: elsewhere it
    /// saves nothing.
    fn stamp(&self, folder: &Folder, known: &Children) -> Option<u64> {
        let tidy = self
            .query
            .tracked_only_folders
            .filter(|_| cfg!(target_os = "linux"))?;
        // Whether a submodule is checked out does not show in the folder above it.
        let is_submodule = |file: &(_, usize)| self.index.entry(file.1).mode.is_submodule();
        if known.files.is_empty() && known.folders.is_empty()
            || known.files.iter().any(is_submodule)
        {
            return None;
        }
        let stat = folder
            .stat(b".")
            .ok()
            .filter(|stat| stat.is_settled(tidy.trusted_before))?;
        let add = |hash, name: &[u8]| {
            let step = |sum: u64, &byte| sum.wrapping_mul(257).wrapping_add(u64::from(byte));
            mix(hash, name.iter().fold(0, step))
        };
        let with_files = known.files.iter().map(|it| it.0).fold(stat.stamp(), add);
        Some(
            known
                .folders
                .iter()
                .map(|it| it.0)
                .fold(mix(with_files, 0), add),
        )
    }

    /// Git does not look into the folder of a submodule that is not checked out. Files that were
    /// put there exist nowhere else, so here they are untracked.
    fn is_submodule(&self, at: Option<usize>, folder: &[u8], name: &[u8]) -> bool {
        at.is_some_and(|at| self.index.entry(at).mode.is_submodule())
            && self.is_repository(&child(folder, name))
    }

    fn is_repository(&self, path: &[u8]) -> bool {
        git_dirs(&join(self.root, path)).is_some()
    }

    /// Whether the folder's untracked names are not to be listed: it is another repository, or a
    /// tool's own.
    fn skips_untracked(
        &self,
        job: &Job,
        inherited: &Untracked,
        listing: &Listing,
        found: &mut Status,
    ) -> bool {
        if job.tracked.is_empty() && !job.path.is_empty() {
            if listing.may_have_git && self.is_repository(&job.path) {
                let state = untracked_state(inherited.is_ignored);
                (found.entries).push(Entry::folder(job.path.clone(), state, Kind::Repository));
                return true;
            }
            let mut names = listing.others.iter();
            if self.query.skip_tools_files && names.any(|it| regenerable::marks_whole_folder(&it.0))
            {
                found.left_out.push(job.path.clone());
                return true;
            }
        }
        false
    }

    fn check_others(
        &self,
        folder: &Folder,
        folder_path: &[u8],
        inherited: &Untracked,
        listing: &Listing,
        found: &mut Status,
        more: &mut Vec<Job>,
    ) {
        let Query {
            ignored,
            skip_tools_files,
            ..
        } = *self.query;
        let before = found.entries.len();
        for (nth, (name, kind)) in listing.others.iter().enumerate() {
            let (path, is_dir) = (child(folder_path, name), *kind == FileKind::Folder);
            if nth % 64 == 63 && self.must_stop(found.entries.len() - before) {
                break;
            }
            if !self.scope.wants(&path, is_dir) {
                continue;
            }
            if is_dir {
                self.check_other_folder(path, name, inherited, found, more);
                continue;
            }
            let is_ignored = inherited.ignores(&path, false);
            let is_left_out = match ignored {
                _ if skip_tools_files && regenerable::is_tools_file(name) => true,
                Ignored::Omit => is_ignored,
                Ignored::EnterUnlessRegenerable => {
                    is_ignored && regenerable::is_regenerable(&name.to_path_lossy(), false)
                }
                Ignored::List | Ignored::Enter => false,
            };
            if is_left_out || self.index.has_in_other_case(&path) {
                continue;
            }
            match folder.stat(name) {
                Ok(stat) => {
                    let state = untracked_state(is_ignored);
                    found.entries.push(Entry::new(path, state, Some(stat)));
                }
                Err(error) if files::is_absent(&error) => {}
                Err(_) => found.unreadable.push(path),
            }
        }
    }

    fn check_other_folder(
        &self,
        path: BString,
        name: &[u8],
        outer: &Untracked,
        found: &mut Status,
        more: &mut Vec<Job>,
    ) {
        if self.query.skip_tools_files && regenerable::is_tools_folder(name) {
            return;
        }
        let Some(inner) = self.inherit(outer, &path) else {
            // A clone is somebody's work, whatever its folder is called.
            if self.query.ignored != Ignored::Omit && self.is_repository(&path) {
                let state = untracked_state(outer.ignores(&path, true));
                (found.entries).push(Entry::folder(path, state, Kind::Repository));
            } else {
                found.left_out.push(path);
            }
            return;
        };
        if inner.is_ignored
            && self.query.ignored == Ignored::List
            && self.scope.wants_as_a_whole(&path)
        {
            let is_repository = self.is_repository(&path);
            let kind = if is_repository {
                Kind::Repository
            } else {
                Kind::Folder
            };
            (found.entries).push(Entry::folder(path, State::Ignored, kind));
            return;
        }
        more.push(Job {
            path,
            tracked: 0..0,
            untracked: Some(inner),
        });
    }

    /// `None` if the query leaves out all that is untracked in this folder.
    fn inherit(&self, outer: &Untracked, path: &[u8]) -> Option<Untracked> {
        let is_ignored = outer.ignores(path, true);
        let is_left_out = match self.query.ignored {
            Ignored::Omit => is_ignored,
            Ignored::EnterUnlessRegenerable => {
                (is_ignored || outer.ignores_all_in(path)) && {
                    let folder = join(self.root, path);
                    regenerable::is_regenerable(&folder, true)
                        && !(self.query.enters_scratch_folders
                            && regenerable::is_scratch_folder(&folder))
                }
            }
            Ignored::List | Ignored::Enter => false,
        };
        (!is_left_out).then(|| Untracked {
            is_ignored,
            ..outer.clone()
        })
    }
}

impl Untracked {
    fn ignores(&self, path: &[u8], is_dir: bool) -> bool {
        self.is_ignored || (self.rules.as_ref()).is_some_and(|rules| rules.ignores(path, is_dir))
    }

    /// Whether a rule such as `tmp/*` ignores a folder's content, though not the folder.
    fn ignores_all_in(&self, folder: &[u8]) -> bool {
        self.ignores(&child(folder, b"\x01"), false)
    }
}

fn untracked_state(is_ignored: bool) -> State {
    if is_ignored {
        State::Ignored
    } else {
        State::Untracked
    }
}
