//! The first half of a snapshot: finding the files that it must hold, without reading any.

use std::time::Instant;

use bstr::BString;

use super::crowds::{self, MOST_UNTRACKED};
use super::forms::Forms;
use super::snapshot::{Skipped, SnapshotFile, SnapshotRepo};
use super::{Capture, FilePath, GitId, GitState, Reason, Scope, Snapshot};
use crate::files;
use crate::repo::{
    self, Blob, Entry, FileKind, Ignored, Index, Kind, Query, Repo, Stat, State, Status,
    TrackedOnlyFolders,
};

const CROWDED_SKIP_SECONDS: u64 = 24 * 60 * 60;
/// How long a project is skipped after two scans in a row have run out of time.
const SLOW_SKIP_SECONDS: u64 = 15 * 60;
const DEEPEST_REPOSITORY: usize = 16;

/// A file whose content the snapshot needs.
pub(super) struct Candidate {
    pub path: FilePath,
    pub stat: Stat,
    /// The committed blob that it may still be, if it was only touched.
    pub blob: Option<Blob>,
    pub is_named: bool,
}

pub(super) struct FileFinder<'a> {
    capture: &'a Capture<'a>,
    scope: &'a Scope,
    /// So far it lists only the files that are absent.
    pub snapshot: Snapshot,
    pub wanted: Vec<Candidate>,
}

/// Some folders of one repository, or one folder without git.
struct Area<'a> {
    root: FilePath,
    repo: Option<&'a Repo>,
    folders: &'a [FilePath],
    is_named: bool,
    depth: usize,
}

impl<'a> FileFinder<'a> {
    pub fn of(capture: &'a Capture, scope: &'a Scope) -> Self {
        let mut finder = Self {
            capture,
            scope,
            snapshot: Snapshot::default(),
            wanted: Vec::new(),
        };
        let mut folders = Vec::new();
        for path in &scope.named {
            folders.extend(finder.add_path(path, true).then(|| path.clone()));
        }
        finder.add_named_folders(&folders);
        for root in &scope.projects {
            // A project inside another has been scanned with it, unless it was passed over.
            if finder.snapshot.repo_at(root).is_some() && folders.is_empty() {
                continue;
            }
            if finder.add_path(root, false) {
                let repo = Repo::open(&root.to_path(), &capture.git());
                finder.add_area(&Area::whole(root, repo.as_ref(), false, 0));
            }
        }
        for folder in &scope.repositories {
            if let Some(repo) = Repo::discover(&folder.to_path(), &capture.git())
                && finder
                    .snapshot
                    .repo_at(&FilePath::of_real(repo.root()))
                    .is_none()
            {
                finder.snapshot.repos.push(snapshot_repo(&repo));
            }
        }
        finder
    }

    /// Adds a file. A folder is not added, and gives true so that the caller can scan it.
    fn add_path(&mut self, path: &FilePath, is_named: bool) -> bool {
        match Stat::of(&path.to_path()) {
            Ok(stat) if stat.kind == FileKind::Folder => return true,
            Ok(stat) if stat.kind == FileKind::Special => {}
            Ok(stat) => self.want(path.clone(), stat, None, is_named),
            Err(error) if files::is_absent(&error) => {
                let nearest = path.folders().find(|folder| folder.to_path().is_dir());
                self.snapshot.bare_folders.extend(nearest);
                self.add_absent(path.clone());
            }
            Err(_) => self.snapshot.unseen.push(path.clone()),
        }
        false
    }

    fn want(&mut self, path: FilePath, stat: Stat, blob: Option<Blob>, is_named: bool) {
        self.wanted.push(Candidate {
            path,
            stat,
            blob,
            is_named,
        });
    }

    fn add_absent(&mut self, path: FilePath) {
        self.snapshot.files.push(SnapshotFile {
            path,
            version: None,
            stamp: 0,
        });
    }

    /// Folders of one repository are scanned together, so that its index is read once.
    fn add_named_folders(&mut self, folders: &[FilePath]) {
        let mut repos: Vec<(Repo, Vec<FilePath>)> = Vec::new();
        for folder in folders {
            match super::repo_around(folder, self.capture.env) {
                Some(repo) => match repos.iter_mut().find(|it| it.0.root() == repo.root()) {
                    Some((_, its_folders)) => its_folders.push(folder.clone()),
                    None => repos.push((repo, vec![folder.clone()])),
                },
                None if repo::is_surely_regenerable(&folder.to_path(), true) => {
                    self.snapshot.unseen.push(folder.clone());
                }
                None => self.add_area(&Area::whole(folder, None, true, 0)),
            }
        }
        for (repo, folders) in &repos {
            let root = FilePath::of_real(repo.root());
            self.add_area(&Area {
                folders,
                ..Area::whole(&root, Some(repo), true, 0)
            });
        }
    }

    fn add_area(&mut self, area: &Area) {
        self.snapshot.folders.extend_from_slice(area.folders);
        let earlier = self.capture.known.skipped.iter();
        let was_slow = earlier
            .rev()
            .find(|it| it.folder == area.root && it.reason == Reason::NoTime);
        if let Some(resting) = was_slow.filter(|it| !area.is_named && it.until > self.capture.now())
        {
            self.snapshot.unseen.push(area.root.clone());
            return self.snapshot.skipped.push(resting.clone());
        }
        let index_stamp = area.repo.map(Forms::index_stamp);
        let Ok(status) = self.status(area) else {
            // With a broken index git's copies cannot be relied on, so scan as if there were no
            // repository.
            for folder in area.folders {
                self.add_area(&Area::whole(folder, None, area.is_named, area.depth));
            }
            return;
        };
        let below_root = |paths: &[BString]| {
            paths
                .iter()
                .map(|it| area.root.join(it))
                .collect::<Vec<_>>()
        };
        self.snapshot.unlisted.extend(below_root(&status.left_out));
        self.snapshot
            .bare_folders
            .extend(below_root(&status.empty_folders));
        for folder in below_root(&status.unreadable) {
            self.skip(folder, Reason::Unreadable, 0);
        }
        if status.is_cut_short {
            // One slow scan is forgiven, as the disk's cache may have been cold.
            let rest = was_slow.map_or(0, |_| self.capture.now() + SLOW_SKIP_SECONDS);
            for folder in area.folders {
                self.skip(folder.clone(), Reason::NoTime, rest);
            }
        }
        let index = area.repo.and_then(|repo| repo.index().ok());
        if let (Some(repo), Some(index), Some(stamp)) = (area.repo, index, index_stamp) {
            self.add_repo(area, repo, index, stamp, &status);
        }
        self.wanted.reserve(status.entries.len());
        for entry in status.entries {
            self.add_entry(area, index, &entry);
        }
    }

    fn skip(&mut self, folder: FilePath, reason: Reason, until: u64) {
        self.snapshot.unseen.push(folder.clone());
        self.snapshot.skipped.push(Skipped {
            folder,
            reason,
            until,
        });
    }

    /// Scans again without the most crowded folders, until few enough files are left.
    fn status(&mut self, area: &Area) -> std::io::Result<Status> {
        let capture = self.capture;
        let is_remembered = |it: &&Skipped| {
            it.reason == Reason::TooManyFiles
                && it.until > capture.now()
                && it.folder.to_path().is_dir()
        };
        let remembered = capture.known.skipped.iter().filter(is_remembered);
        let mut crowded: Vec<_> = remembered.filter(|_| !area.is_named).cloned().collect();
        crowded.retain(|it| it.folder.is_within(&area.root));
        let within: Vec<_> = area.folders.iter().map(FilePath::to_path).collect();
        let own_home = capture
            .env
            .tenter_home()
            .map(|home| FilePath::resolve(&home));
        let own_home = own_home.as_ref().and_then(|home| home.below(&area.root));
        let is_not_own = |path: &[u8], _| Some(path) != own_home;
        let mut max_entries = Some(3 * MOST_UNTRACKED);
        loop {
            let folders = crowded.iter().filter_map(|it| it.folder.below(&area.root));
            let mut folders: Vec<BString> = folders.map(Into::into).collect();
            folders.sort_unstable();
            let query = Query {
                within: &within,
                filter: own_home.map(|_| &is_not_own as _),
                skip_content: true,
                skip_tools_files: true,
                enters_scratch_folders: true,
                ignored: Ignored::EnterUnlessRegenerable,
                tracked_only_in: &folders,
                tracked_only_folders: Some(TrackedOnlyFolders {
                    known: capture
                        .known
                        .repo_at(&area.root)
                        .map_or(&[], |it| &it.tracked_only_folders),
                    trusted_before: capture.trusted_before(),
                }),
                max_entries,
                deadline: Some(capture.limits.deadline),
                ..Query::default()
            };
            let status = match area.repo {
                Some(repo) => repo.status(&query)?,
                None => repo::status_without_git(&area.root.to_path(), &query),
            };
            let more = crowds::folders_to_leave_out(&status.entries);
            let is_late = Instant::now() > capture.limits.deadline;
            let is_done = more.is_empty() && (!status.is_cut_short || max_entries.take().is_none());
            crowded.extend(more.iter().map(|folder| Skipped {
                folder: area.root.join(folder),
                reason: Reason::TooManyFiles,
                until: capture.now() + CROWDED_SKIP_SECONDS,
            }));
            if is_done || is_late {
                self.snapshot
                    .unlisted
                    .extend(crowded.iter().map(|it| it.folder.clone()));
                self.snapshot.skipped.append(&mut crowded);
                let is_crowd =
                    |it: &Entry| more.iter().any(|folder| repo::is_within(&it.path, folder));
                let mut status = status;
                status.entries.retain(|entry| !is_crowd(entry));
                status.is_cut_short |= !more.is_empty();
                return Ok(status);
            }
        }
    }

    fn add_repo(&mut self, area: &Area, repo: &Repo, index: &Index, stamp: u64, status: &Status) {
        let known = self.capture.known.repo_at(&area.root);
        let mut seen = SnapshotRepo {
            forms: (known.map_or(&Forms::default(), |known| &known.forms)).renew(
                repo,
                index,
                stamp,
                self.capture.limits.deadline,
            ),
            has_links: index.has_links(),
            is_sparse: (0..index.len()).any(|at| index.skips_worktree(at)),
            tracked_only_folders: status.tracked_only_folders.clone(),
            ..snapshot_repo(repo)
        };
        for entry in status
            .entries
            .iter()
            .filter(|it| it.is_staged && it.state != State::Conflicted)
        {
            let blob = index.find(&entry.path).map(|at| index.blob(at));
            let path = area.root.join(&entry.path);
            seen.state
                .staged
                .extend(blob.map(|blob| (path, GitId(blob.id), blob.mode)));
        }
        let is_inside = |path: &FilePath| area.folders.iter().any(|it| path.is_within(it));
        let mut to_copy = seen.forms.to_copy.clone();
        if self.scope.removes(&seen.git_folder, &area.root) {
            to_copy = (0..index.len())
                .map(|at| area.root.join(index.path(at)))
                .collect();
        }
        for path in to_copy.into_iter().filter(is_inside) {
            match Stat::of(&path.to_path()) {
                Ok(stat) if stat.kind != FileKind::Folder => self.want(path, stat, None, false),
                _ => {}
            }
        }
        // A project's whole scan comes after that of its named folders, and knows more.
        self.snapshot
            .repos
            .retain(|earlier| earlier.root != seen.root);
        self.snapshot.repos.push(seen);
    }

    fn add_entry(&mut self, area: &Area, index: Option<&Index>, entry: &Entry) {
        let path = area.root.join(&entry.path);
        match entry.stat {
            _ if entry.kind == Kind::Repository => self.add_nested(area, &path),
            Some(stat) if stat.kind == FileKind::Special => self.snapshot.unseen.push(path),
            Some(stat) => {
                let index = index.filter(|_| entry.state == State::Edited && !entry.is_staged);
                let blob = index.and_then(|index| Some(index.blob(index.find(&entry.path)?)));
                // After `git add --intent-to-add` the index holds the empty id, not the file's
                // content.
                let blob = blob.filter(|blob| !blob.id.is_empty_blob());
                let is_removed = |repo: &Repo| {
                    self.scope
                        .removes(&FilePath::of_real(repo.common_dir()), &area.root)
                };
                let blob = blob.filter(|_| {
                    self.scope.removed.is_empty() || !area.repo.is_some_and(is_removed)
                });
                self.want(path, stat, blob, false);
            }
            // What is gone from the index may still be on disk, among ignored files.
            None if entry.is_staged && path.has_no_linked_folder() && path.to_path().is_file() => {
                self.add_path(&path, false);
            }
            None => self.add_absent(path),
        }
    }

    fn add_nested(&mut self, outer: &Area, root: &FilePath) {
        let repo = Repo::open(&root.to_path(), &self.capture.git());
        // A linked worktree is a project of its own, often with an agent of its own.
        let is_apart = |repo: &Repo| {
            let is_related = outer
                .repo
                .is_some_and(|it| it.common_dir() == repo.common_dir());
            repo.is_linked_worktree() && is_related && !outer.is_named
        };
        match repo.filter(|repo| !is_apart(repo) && outer.depth < DEEPEST_REPOSITORY) {
            Some(repo) => self.add_area(&Area::whole(
                root,
                Some(&repo),
                outer.is_named,
                outer.depth + 1,
            )),
            None if self.scope.projects.contains(root) || self.scope.names(root) => {}
            None => self.snapshot.unseen.push(root.clone()),
        }
    }
}

impl<'a> Area<'a> {
    fn whole(root: &'a FilePath, repo: Option<&'a Repo>, is_named: bool, depth: usize) -> Self {
        Self {
            root: root.clone(),
            repo,
            folders: std::slice::from_ref(root),
            is_named,
            depth,
        }
    }
}

fn snapshot_repo(repo: &Repo) -> SnapshotRepo {
    SnapshotRepo {
        root: FilePath::of_real(repo.root()),
        git_folder: FilePath::of_real(repo.common_dir()),
        state: GitState::of(repo),
        forms: Forms::default(),
        has_links: true,
        is_sparse: false,
        tracked_only_folders: Vec::new(),
    }
}
