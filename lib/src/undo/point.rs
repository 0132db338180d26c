//! A point: one call, and each file that it changed with its version before and after.
//!
//! These types are stored by position: a new field needs a new version of the store.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::record;
use super::store::{self, POINTS, Store};
use crate::changes::{Change, FilePath, GitChange, GitFolders, GitId, LeftOut, Scope, Turn};
use crate::text::stable_hash;
use crate::world::World;

const MICROSECONDS_A_DAY: u64 = 86_400_000_000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Call {
    pub id: String,
    /// In microseconds since the epoch.
    pub started: u64,
    /// Empty for an undo, as the session is.
    pub host: String,
    pub session: String,
    pub project: FilePath,
    pub cwd: FilePath,
    /// The command, or the tool and its file. Redacted and shortened.
    pub text: String,
}

/// How a call's end became known. It is stored by position, so new variants go last.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    #[default]
    Reported,
    /// The host never reported it, so the changes are all those up to `Point::ended`.
    Unreported,
    /// Unreported, after Tenter asked the user. Claude Code sends no event for a "no", so the call
    /// may never have run, and the changes may be the user's own.
    MaybeDeclined,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Point {
    pub call: Call,
    pub ended: u64,
    pub ending: Ending,
    pub turn: Turn,
    /// The project's commit before the call.
    pub head: Option<GitId>,
    /// Sorted by path.
    pub changes: Vec<Change>,
    /// With the top of the work tree.
    pub git_changes: Vec<(FilePath, GitChange)>,
    pub git_folders: Vec<FilePath>,
    /// Work trees that went with their repository.
    pub lost_repositories: Vec<FilePath>,
    /// Folders that existed before the call, and so stay when its files are removed.
    pub(crate) earlier_folders: Vec<FilePath>,
    /// The first of the files and folders of which no copy was taken.
    pub left_out: Vec<LeftOut>,
    /// Another call ran at the same time, and may have made some of the changes.
    #[serde(skip)]
    pub is_shared: bool,
}

impl Call {
    pub(super) fn new(world: &World, session: &str, text: String) -> Self {
        let started = super::now(world);
        let seed = stable_hash(&[&started.to_string(), &std::process::id().to_string()]);
        let cwd = FilePath::resolve(world.cwd().unwrap_or_default().as_ref());
        Self {
            id: format!("{:08x}", (seed ^ (seed >> 32)) & 0xffff_ffff),
            started,
            host: world.host.unwrap_or_default().into(),
            session: session.into(),
            project: Scope::project(world).unwrap_or_else(|| cwd.clone()),
            cwd,
            text,
        }
    }
}

impl Point {
    pub fn is_late(&self) -> bool {
        self.ending != Ending::Reported
    }

    pub fn may_be_declined(&self) -> bool {
        self.ending == Ending::MaybeDeclined
    }

    pub fn is_undo(&self) -> bool {
        self.call.host.is_empty()
    }

    pub fn git(&self) -> GitFolders {
        GitFolders::new(&self.git_folders)
    }

    pub fn change(&self, path: &FilePath) -> Option<&Change> {
        let found = self
            .changes
            .binary_search_by(|change| change.path.cmp(path));
        self.changes.get(found.ok()?)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.changes.is_empty()
            && self.lost_repositories.is_empty()
            && !self.git_changes.iter().any(|(_, change)| change.is_loss())
    }

    /// The file that it is saved in. A later record of the same call outranks an earlier one.
    pub(super) fn file_in(&self, store: &Store) -> PathBuf {
        let day = (self.ended / MICROSECONDS_A_DAY).to_string();
        let name = format!("{}-{}", self.ended, self.call.id);
        store.path(POINTS).join(day).join(name)
    }
}

/// The points that ended at this time or later, as they were stored, the oldest first.
pub(super) fn stored_since(store: &Store, microseconds: u64) -> Vec<Point> {
    let number = |file: &std::fs::DirEntry| -> Option<u64> {
        file.file_name().to_str()?.split('-').next()?.parse().ok()
    };
    let first_day = microseconds / MICROSECONDS_A_DAY;
    let days = store
        .list(POINTS)
        .filter(|day| number(day) >= Some(first_day));
    let files = days.flat_map(|day| store::entries(&day.path()));
    let files = files.filter(|file| number(file) >= Some(microseconds));
    in_order(
        files
            .filter_map(|file| record::read(&file.path()))
            .collect(),
    )
}

pub(super) fn in_order(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_by(|one, other| {
        let key = |point: &Point| (point.call.started, point.call.id.clone(), !point.ended);
        key(one).cmp(&key(other))
    });
    points.dedup_by(|older, newer| older.call.id == newer.call.id);
    points
}
