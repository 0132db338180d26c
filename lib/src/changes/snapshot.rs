//! The state of a scope at one moment. Of a repository it holds the commit, and only those files
//! that the commit would not give back.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::forms::Forms;
use super::{FilePath, GitState, Hash, Reason, Version};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Snapshot {
    /// In nanoseconds since the epoch.
    pub(super) taken: i64,
    /// Sorted by path.
    pub(super) files: Vec<SnapshotFile>,
    /// The folders that were scanned.
    pub(super) folders: Vec<FilePath>,
    pub(super) repos: Vec<SnapshotRepo>,
    /// Sorted. Of these folders only the tracked files are known.
    pub(super) unlisted: Vec<FilePath>,
    /// Sorted. Paths that were not scanned: only what `files` holds is known of them.
    pub(super) unseen: Vec<FilePath>,
    /// Sorted. Folders that existed, though no entry of `files` is inside them.
    pub(super) bare_folders: Vec<FilePath>,
    /// Folders that a limit left out.
    pub(super) skipped: Vec<Skipped>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct SnapshotFile {
    pub path: FilePath,
    /// `None` if there is no such file.
    pub version: Option<Version>,
    /// A hash of the file's metadata. 0 if the file is so new that it could change without the
    /// metadata showing it.
    pub stamp: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct SnapshotRepo {
    pub root: FilePath,
    pub git_folder: FilePath,
    pub state: GitState,
    pub forms: Forms,
    pub has_links: bool,
    pub is_sparse: bool,
    pub tracked_only_folders: Vec<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Skipped {
    pub folder: FilePath,
    pub reason: Reason,
    /// Until then, in seconds since the epoch, it is not tried again.
    pub until: u64,
}

/// A file or folder of which there is no copy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    pub path: FilePath,
    pub reason: Reason,
}

impl Snapshot {
    /// Whether the two are equally good as the base of a later scan.
    pub fn is_equivalent(&self, other: &Self) -> bool {
        (&self.files, &self.repos, &self.folders, &self.skipped)
            == (&other.files, &other.repos, &other.folders, &other.skipped)
    }

    pub fn age(&self, now: Duration) -> Duration {
        now.abs_diff(Duration::from_nanos(self.taken.cast_unsigned()))
    }

    /// Each copy that it refers to, with its size.
    pub fn copies(&self) -> impl Iterator<Item = (Hash, u64)> {
        let versions = self.files.iter().filter_map(|file| file.version);
        versions.filter_map(|version| version.hash().zip(version.size()))
    }

    /// Forgets each file whose copy fails `is_held`, so that the next scan reads it again.
    pub fn keep_copies(&mut self, is_held: impl Fn(Hash, u64) -> bool) {
        self.files.retain(|file| {
            let copy = file.version.and_then(|it| it.hash().zip(it.size()));
            copy.is_none_or(|(hash, size)| is_held(hash, size))
        });
    }

    pub fn left_out(&self) -> impl Iterator<Item = LeftOut> {
        let folders = self.skipped.iter().map(|it| (&it.folder, it.reason));
        let files = self.files.iter();
        let files = files.filter_map(|file| Some((&file.path, file.version?.why_not_kept()?)));
        folders.chain(files).map(|(path, reason)| LeftOut {
            path: path.clone(),
            reason,
        })
    }

    /// What git had checked out at `path`.
    pub fn git_state(&self, path: &FilePath) -> Option<&GitState> {
        self.repo_of(path).map(|repo| &repo.state)
    }

    pub(super) fn file(&self, path: &FilePath) -> Option<&SnapshotFile> {
        let found = self.files.binary_search_by(|file| file.path.cmp(path));
        self.files.get(found.ok()?)
    }

    pub(super) fn repo_of(&self, path: &FilePath) -> Option<&SnapshotRepo> {
        let around = self.repos.iter().filter(|repo| path.is_within(&repo.root));
        around.max_by_key(|repo| repo.root.as_bytes().len())
    }

    pub(super) fn repo_at(&self, root: &FilePath) -> Option<&SnapshotRepo> {
        self.repos.iter().find(|repo| repo.root == *root)
    }
}
