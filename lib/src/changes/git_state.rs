//! `HEAD`, the branches, the stash and what is staged. Undo never changes these; it only tells the
//! user how to.

use serde::{Deserialize, Serialize};

use super::{FilePath, GitId};
use crate::repo::Repo;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct GitState {
    pub commit: Option<GitId>,
    pub branch: Option<String>,
    pub(super) branches: Vec<(String, GitId)>,
    pub(super) stashes: Vec<(String, GitId)>,
    /// Sorted by path, with the blob and its mode.
    pub(super) staged: Vec<(FilePath, GitId, u32)>,
}

/// Undo stores this by position: add variants at the end, and change no field.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum GitChange {
    /// From this commit.
    HeadMoved {
        commit: GitId,
    },
    /// From this branch.
    Switched {
        branch: String,
    },
    BranchDeleted {
        name: String,
        commit: GitId,
    },
    StashDropped {
        message: String,
        commit: GitId,
    },
    Unstaged {
        path: FilePath,
        blob: GitId,
        mode: u32,
    },
}

impl GitState {
    pub(super) fn of(repo: &Repo) -> Self {
        let head = repo.head();
        let (branches, stashes) = (repo.branches().into_iter(), repo.stashes().into_iter());
        Self {
            commit: head.commit.map(GitId),
            branch: head.branch,
            branches: branches.map(|(name, id)| (name, GitId(id))).collect(),
            stashes: stashes.map(|it| (it.message, GitId(it.commit))).collect(),
            staged: Vec::new(),
        }
    }

    /// `has_changed` tells whether a file on disk has.
    pub(super) fn changes_to(
        &self,
        later: &Self,
        has_changed: impl Fn(&FilePath) -> bool,
    ) -> Vec<GitChange> {
        let mut changes = Vec::new();
        match (&self.branch, self.commit) {
            (Some(branch), Some(_)) if later.branch != self.branch => {
                changes.push(GitChange::Switched {
                    branch: branch.clone(),
                });
            }
            (_, Some(commit)) if later.commit != self.commit => {
                changes.push(GitChange::HeadMoved { commit });
            }
            _ => {}
        }
        for (name, commit) in self
            .branches
            .iter()
            .filter(|_| self.branches != later.branches)
        {
            if !later.branches.iter().any(|branch| branch.0 == *name) {
                let (name, commit) = (name.clone(), *commit);
                changes.push(GitChange::BranchDeleted { name, commit });
            }
        }
        for (message, commit) in &self.stashes {
            if !later.stashes.iter().any(|stash| stash.1 == *commit) {
                let (message, commit) = (message.clone(), *commit);
                changes.push(GitChange::StashDropped { message, commit });
            }
        }
        for &(ref path, blob, mode) in &self.staged {
            let is_staged = later.staged.binary_search_by(|it| it.0.cmp(path)).is_ok();
            if !is_staged && has_changed(path) {
                let path = path.clone();
                changes.push(GitChange::Unstaged { path, blob, mode });
            }
        }
        changes
    }

    /// The commits that a call has made, at the tip of a branch or in the stash.
    pub(super) fn new_commits(&self, later: &Self) -> Vec<GitId> {
        let tips = |state: &Self| -> Vec<GitId> {
            let refs = state.branches.iter().chain(&state.stashes);
            refs.map(|it| it.1).chain(state.commit).collect()
        };
        let (old, mut new) = (tips(self), tips(later));
        if old == new {
            return Vec::new();
        }
        new.retain(|commit| !old.contains(commit));
        new
    }
}

impl GitChange {
    /// Whether this deserves an undo point even if no file has changed.
    pub fn is_loss(&self) -> bool {
        matches!(self, Self::BranchDeleted { .. } | Self::StashDropped { .. })
    }
}
