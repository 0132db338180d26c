//! What undoing some points would do to each file. Making a plan changes nothing.

use std::collections::BTreeMap;
use std::io;

use super::copies;
use super::point::Point;
use super::store::Store;
use crate::changes::{
    Capture, Content, FilePath, GitFolders, HashOnly, Limits, Reason, Snapshot, Version,
};
use crate::repo::{self, FileKind, Next, Stat, Walked};
use crate::world::World;

pub struct Plan<'a> {
    /// The oldest first.
    pub points: Vec<&'a Point>,
    /// Sorted by path. A file that is already as it was has none.
    pub steps: Vec<Step>,
    pub(super) store: Store,
    git: GitFolders,
}

#[derive(Debug, Clone)]
pub struct Step {
    pub path: FilePath,
    /// What is there now.
    pub from: Option<Version>,
    pub to: Option<Version>,
    /// Why the file is left as it is.
    pub obstacle: Option<Obstacle>,
    /// The file's metadata, to detect a change while the user is being asked.
    pub(super) stat: Option<Stat>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Obstacle {
    /// Naming the file overrides it.
    ChangedSince,
    /// What is there now would be lost. Naming the file lifts the limit on its size.
    CannotKeep(Reason),
    /// With the cause.
    Failed(String),
}

/// One file over all the points.
struct Span {
    before: Option<Version>,
    after: Option<Version>,
    /// Somebody else changed it between two of the points.
    is_broken: bool,
}

impl<'a> Plan<'a> {
    /// With `paths`, for those files and folders only, whatever has happened to them since.
    pub fn new(points: Vec<&'a Point>, paths: &[FilePath], world: &World) -> io::Result<Self> {
        let git = GitFolders::new(points.iter().flat_map(|point| &point.git_folders));
        let mut spans: BTreeMap<&FilePath, Span> = BTreeMap::new();
        let changes = points.iter().flat_map(|point| &point.changes);
        for change in changes
            .filter(|it| paths.is_empty() || paths.iter().any(|path| it.path.is_within(path)))
        {
            let before = change.before;
            let span = spans.entry(&change.path).or_insert(Span {
                before,
                after: before,
                is_broken: false,
            });
            span.is_broken |= !git.is_same(span.after, before);
            span.after = change.after;
        }
        let mut plan = Self {
            points,
            steps: Vec::new(),
            store: Store::of(world)?,
            git,
        };
        let nothing = Snapshot::default();
        let capture = Capture::new(
            &world.env,
            &HashOnly,
            limits(world, !paths.is_empty()),
            &nothing,
        );
        for (path, span) in spans {
            let (stat, from) = (Stat::of(&path.to_path()).ok(), capture.look(path));
            if plan.git.is_same(from, span.before) {
                continue;
            }
            let is_as_left = !span.is_broken && plan.is_as_left(from, stat, span.after);
            let obstacle = match span.before.map(|before| plan.read(&before)) {
                Some(Err(error)) => Some(Obstacle::Failed(error.to_string())),
                _ if paths.is_empty() && !is_as_left => Some(Obstacle::ChangedSince),
                _ => from
                    .and_then(|from| from.why_not_kept())
                    .map(Obstacle::CannotKeep),
            };
            plan.steps.push(Step {
                path: path.clone(),
                from,
                to: span.before,
                obstacle,
                stat,
            });
        }
        for at in 0..plan.steps.len() {
            let step = &plan.steps[at];
            if step.obstacle.is_none() && step.to.is_some() {
                plan.steps[at].obstacle = plan.write_obstacle(step).map(Obstacle::Failed);
            }
        }
        Ok(plan)
    }

    /// The bytes that a file would get.
    pub fn read(&self, version: &Version) -> io::Result<Vec<u8>> {
        self.store.read(version, &self.git)
    }

    fn is_as_left(&self, now: Option<Version>, stat: Option<Stat>, left: Option<Version>) -> bool {
        match (left.map(|left| left.content), stat) {
            (Some(Content::NotKept { size, modified, .. }), Some(stat)) => {
                (size, modified) == (stat.size, stat.modified)
            }
            // With `core.fileMode` off, git's mode says nothing about the disk.
            (Some(left @ Content::Git { .. }), _) => {
                now.is_some_and(|now| self.git.has_same_bytes(now.content, left))
            }
            _ => self.git.is_same(now, left),
        }
    }

    /// What keeps a file from being written, once the plan's removals are done.
    fn write_obstacle(&self, step: &Step) -> Option<String> {
        let is_removed = |path: &FilePath| {
            let found = self.steps.binary_search_by(|step| step.path.cmp(path));
            found.is_ok_and(|at| self.steps[at].to.is_none() && self.steps[at].obstacle.is_none())
        };
        let mut folders: Vec<_> = step.path.folders().collect();
        folders.reverse();
        let is_no_folder =
            |it: &&FilePath| Stat::of(&it.to_path()).is_ok_and(|it| it.kind != FileKind::Folder);
        if let Some(other) = folders.iter().find(is_no_folder) {
            return (!is_removed(other)).then(|| format!("{other} is no longer a folder"));
        }
        match step.stat?.kind {
            FileKind::File | FileKind::Link => None,
            FileKind::Special => Some("a pipe or a device is in its place".into()),
            FileKind::Folder => {
                let walked = repo::walk(&step.path.to_path(), usize::MAX, |found| {
                    let goes =
                        found.file_type.is_dir() || is_removed(&FilePath::of_real(found.path));
                    if goes { Next::Continue } else { Next::Stop }
                });
                (walked != Walked::Whole)
                    .then(|| "a folder with other files is in its place".into())
            }
        }
    }
}

/// The limits for a restore. There is no deadline, as the user waits for nothing else.
pub(super) fn limits(world: &World, is_any_size: bool) -> Limits {
    let usual = copies::limits(world);
    Limits {
        file_bytes: if is_any_size {
            usual.file_bytes.max(usual.total_bytes)
        } else {
            usual.file_bytes
        },
        deadline: usual.deadline + std::time::Duration::from_hours(24),
        ..usual
    }
}
