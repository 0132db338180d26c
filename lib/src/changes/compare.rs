//! The difference between two snapshots of one scope.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::snapshot::SnapshotRepo;
use super::{
    Capture, ChangeKind, FilePath, GitChange, GitFolders, GitId, Scope, Snapshot, Version,
};
use crate::repo::{self, Repo, Stat, TreeChange};

/// The file that an undo writes before it renames it. The name is fixed, so that the next undo
/// removes what a killed one left, and that is no change of the user's files.
pub const UNDO_TEMPORARY: &str = ".tenter-undo.tmp";

/// Undo stores this by position: change no field.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub path: FilePath,
    /// `None` where there was no such file.
    pub before: Option<Version>,
    pub after: Option<Version>,
    /// The call named the file, or a folder above it.
    pub(crate) is_named: bool,
}

#[derive(Debug, Default)]
pub struct Difference {
    /// Sorted by path.
    pub changes: Vec<Change>,
    /// Each with the root of its work tree.
    pub git_changes: Vec<(FilePath, GitChange)>,
    /// The git folders that hold the versions which were not copied.
    pub git_folders: Vec<FilePath>,
    /// Work trees that were deleted along with their `.git`, so their committed files are unknown.
    pub lost_repositories: Vec<FilePath>,
    /// Folders that were there before, and now hold nothing but created files.
    pub earlier_folders: Vec<FilePath>,
    /// The commits and stashes that the call made.
    pub new_commits: Vec<GitId>,
}

impl Change {
    pub fn kind(&self) -> ChangeKind {
        match (self.before, self.after) {
            (None, _) => ChangeKind::Created,
            (_, None) => ChangeKind::Deleted,
            _ => ChangeKind::Modified,
        }
    }
}

/// What a snapshot says of a path.
#[derive(Clone, Copy, PartialEq)]
enum Lookup {
    /// The snapshot has an entry for the path.
    Seen(Option<Version>),
    Committed(Version),
    /// The path's folder was scanned, and the file was not there.
    Missing,
    Unknown,
}

/// What changed from `before` to `after`. `after` must just have been taken with `capture`, as
/// doubtful paths are looked up on disk.
pub fn compare(
    before: &Snapshot,
    after: &Snapshot,
    scope: &Scope,
    capture: &Capture,
) -> Difference {
    let mut found = Difference::default();
    if before.is_equivalent(after) {
        return found;
    }
    let repos = before.repos.iter().chain(&after.repos);
    found.git_folders = repos.map(|repo| repo.git_folder.clone()).collect();
    // A large file that a call names is left to git without a scan of its repository.
    let named = before.files.iter().filter(|file| {
        file.version.is_some_and(|it| it.is_in_git()) && before.repo_of(&file.path).is_none()
    });
    let repos = named.filter_map(|file| Repo::discover(&file.path.to_path(), &capture.git()));
    found
        .git_folders
        .extend(repos.map(|repo| FilePath::of_real(repo.common_dir())));
    found.git_folders.sort_unstable();
    found.git_folders.dedup();
    let git = GitFolders::new(&found.git_folders);

    let paths: Vec<_> = candidates(before, after, &git).into_iter().collect();
    let sides = look_up(before, &paths, &git)
        .into_iter()
        .zip(look_up(after, &paths, &git));
    for (path, (was, is)) in paths.into_iter().zip(sides) {
        let Some((old, new)) = changed_versions(&path, was, is, before, capture) else {
            continue;
        };
        let is_users = !path.is_in_git_folder() && path.name() != UNDO_TEMPORARY.as_bytes();
        if is_users && !git.is_same(old, new) {
            let is_named = scope.names(&path);
            found.changes.push(Change {
                path,
                before: old,
                after: new,
                is_named,
            });
        }
    }

    let created = found
        .changes
        .iter()
        .filter(|change| change.before.is_none());
    let folders: BTreeSet<_> = created.flat_map(|change| change.path.folders()).collect();
    let was_there = |it: &FilePath| {
        before.bare_folders.binary_search(it).is_ok() || before.folders.contains(it)
    };
    found.earlier_folders = folders.into_iter().filter(was_there).collect();
    for old in &before.repos {
        let has_changed = |path: &FilePath| {
            found
                .changes
                .binary_search_by(|it| it.path.cmp(path))
                .is_ok()
        };
        if let Some(new) = after.repo_at(&old.root) {
            let changes = old.state.changes_to(&new.state, has_changed).into_iter();
            found
                .git_changes
                .extend(changes.map(|change| (old.root.clone(), change)));
            found.new_commits.extend(old.state.new_commits(&new.state));
        } else if old
            .state
            .commit
            .is_some_and(|commit| git.repo_holding(commit).is_none())
        {
            found.lost_repositories.push(old.root.clone());
        }
    }
    found
}

/// The two versions of a path, or `None` if it is not known to have changed.
fn changed_versions(
    path: &FilePath,
    was: Lookup,
    is: Lookup,
    before: &Snapshot,
    capture: &Capture,
) -> Option<(Option<Version>, Option<Version>)> {
    let stat = || Stat::of(&path.to_path()).ok();
    let old = match was {
        Lookup::Seen(version) => version,
        Lookup::Committed(version) => Some(version),
        Lookup::Missing => None,
        Lookup::Unknown => return None,
    };
    // Committing or un-ignoring a file moves it within the snapshot, but does not change it.
    let is_untouched = || {
        let stamp = before.file(path).map(|file| file.stamp);
        stamp.is_some() && stamp == stat().as_ref().map(Stat::stamp) && path.has_no_linked_folder()
    };
    let is_sparse = before.repo_of(path).is_some_and(|repo| repo.is_sparse);
    let new = match is {
        _ if is_untouched() => return None,
        Lookup::Seen(version) => version,
        // It was not checked out, then or now.
        Lookup::Committed(_) if is_sparse && stat().is_none() => return None,
        Lookup::Committed(version) => Some(version),
        Lookup::Missing | Lookup::Unknown => capture.look(path),
    };
    let may_have_been_ignored =
        was == Lookup::Missing && repo::is_regenerable(&path.to_path(), false);
    let is_old =
        || stat().is_some_and(|stat| stat.changed < before.taken && stat.modified < before.taken);
    (!(may_have_been_ignored && is_old())).then_some((old, new))
}

/// The paths that may differ.
fn candidates(before: &Snapshot, after: &Snapshot, git: &GitFolders) -> BTreeSet<FilePath> {
    let mut paths = BTreeSet::new();
    for (one, other, is_first) in [(before, after, true), (after, before, false)] {
        let differs = |file: &&super::snapshot::SnapshotFile| {
            other
                .file(&file.path)
                .is_none_or(|twin| twin.version != file.version)
        };
        paths.extend(
            one.files
                .iter()
                .filter(differs)
                .map(|file| file.path.clone()),
        );
        for repo in &one.repos {
            let twin = other.repo_at(&repo.root);
            for folder in &one.folders {
                let Some(part) = repo
                    .root
                    .is_within(folder)
                    .then_some(&b""[..])
                    .or_else(|| folder.below(&repo.root))
                else {
                    continue;
                };
                let twin = twin.filter(|_| other.folders.contains(folder));
                let files = |other| differing_files(repo, other, part, git).into_iter();
                if is_first || twin.is_none() {
                    let files = files(twin.and_then(|it| it.state.commit));
                    paths.extend(files.map(|file| repo.root.join(&file.path)));
                }
                if let Some(twin) = twin.filter(|twin| repo.forms.disagree(&twin.forms)) {
                    let form = |of: &SnapshotRepo, file: &TreeChange| {
                        Some(of.forms.of(&file.path, file.old?.id))
                    };
                    let files = files(None).filter(|file| form(repo, file) != form(twin, file));
                    paths.extend(files.map(|file| repo.root.join(&file.path)));
                }
            }
        }
    }
    paths
}

/// The files in a folder of `repo` that its commit and `other` do not share.
fn differing_files(
    repo: &SnapshotRepo,
    other: Option<GitId>,
    folder: &[u8],
    git: &GitFolders,
) -> Vec<TreeChange> {
    let commits = [repo.state.commit, other];
    if commits[0] == commits[1] {
        return Vec::new();
    }
    let objects = commits
        .iter()
        .flatten()
        .find_map(|&commit| git.repo_holding(commit));
    let [old, new] = commits.map(|commit| commit.map(|it| it.0));
    let changes = objects.and_then(|objects| objects.diff_commits(folder, old, new).ok());
    changes.unwrap_or_default()
}

fn look_up(snapshot: &Snapshot, paths: &[FilePath], git: &GitFolders) -> Vec<Lookup> {
    let mut said: Vec<_> = paths
        .iter()
        .map(|path| look_up_without_git(snapshot, path))
        .collect();
    let is_under = |list: &[FilePath], path: &FilePath| {
        path.folders()
            .any(|folder| list.binary_search(&folder).is_ok())
    };
    for repo in &snapshot.repos {
        let is_its = |&at: &usize| {
            said[at].is_none()
                && paths[at].is_within(&repo.root)
                && snapshot
                    .repo_of(&paths[at])
                    .is_some_and(|it| it.root == repo.root)
        };
        let positions: Vec<_> = (0..paths.len()).filter(is_its).collect();
        let Some(commit) = repo.state.commit.filter(|_| !positions.is_empty()) else {
            continue;
        };
        let below: Vec<_> = positions
            .iter()
            .filter_map(|&at| paths[at].below(&repo.root))
            .collect();
        let blobs = git
            .repo_holding(commit)
            .and_then(|it| it.files_in_commit(Some(commit.0), &below).ok());
        for (nth, &at) in positions.iter().enumerate() {
            said[at] = match blobs.as_ref().map(|blobs| blobs[nth]) {
                None => Some(Lookup::Unknown),
                Some(blob) => blob.filter(|blob| !blob.is_submodule()).map(|blob| {
                    let form = repo.forms.of(below[nth], blob.id);
                    Lookup::Committed(Version::in_git(blob, form, repo.has_links))
                }),
            };
        }
    }
    let rest = |path| {
        if is_under(&snapshot.unlisted, path) {
            Lookup::Unknown
        } else {
            Lookup::Missing
        }
    };
    paths
        .iter()
        .zip(said)
        .map(|(path, said)| said.unwrap_or_else(|| rest(path)))
        .collect()
}

/// Looks a path up in the snapshot alone. `None` if the answer depends on its repository's commit.
fn look_up_without_git(snapshot: &Snapshot, path: &FilePath) -> Option<Lookup> {
    if let Some(file) = snapshot.file(path) {
        return Some(Lookup::Seen(file.version));
    }
    let mut is_scanned = false;
    for place in [path.clone()].into_iter().chain(path.folders()) {
        if snapshot.unseen.binary_search(&place).is_ok() {
            return Some(Lookup::Unknown);
        }
        is_scanned |= snapshot.folders.binary_search(&place).is_ok();
        // Nothing lies inside a file, or inside what is absent.
        if !is_scanned && snapshot.file(&place).is_some() {
            return Some(Lookup::Seen(None));
        }
    }
    (!is_scanned).then_some(Lookup::Unknown)
}
