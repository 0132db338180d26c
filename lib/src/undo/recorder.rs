//! Turns an open call into a point, by a second snapshot.

use std::io;

use super::call::{self, OpenCall};
use super::copies::{self, Copies, NoStore};
use super::point::{self, Ending, Point};
use super::{overlap, record};
use crate::changes::{
    self, Capture, Copier, GitId, HashOnly, Scope, SessionLog, Snapshot, compare,
};
use crate::repo::Repo;
use crate::world::World;

/// The most left-out files recorded with a point.
const MOST_LEFT_OUT: usize = 20;

/// Ends any number of calls. Those with the same scope share one scan.
pub(super) struct Recorder<'a> {
    world: &'a World,
    copies: io::Result<Copies>,
    last: Option<(Scope, bool, Snapshot)>,
    /// Why a copy could not be written.
    pub failure: Option<String>,
}

pub(super) struct Ended {
    pub point: Point,
    /// The commits that the call made.
    pub new_commits: Vec<GitId>,
}

impl<'a> Recorder<'a> {
    pub fn new(world: &'a World) -> Self {
        Self {
            world,
            copies: Copies::open(world),
            last: None,
            failure: None,
        }
    }

    pub fn copies(&self) -> io::Result<&Copies> {
        (self.copies.as_ref()).map_err(|error| io::Error::other(error.to_string()))
    }

    pub fn copier(&self, keeps_copies: bool) -> &dyn Copier {
        copier(self.copies.as_ref().ok(), keeps_copies)
    }

    pub fn close(self) -> io::Result<()> {
        self.copies?.close(self.world)
    }

    pub fn end(&mut self, open: &OpenCall, is_late: bool) -> Ended {
        let (world, before) = (self.world, &open.snapshot);
        let copier = copier(self.copies.as_ref().ok(), open.keeps_copies);
        let capture = Capture::new(&world.env, copier, copies::limits(world), before);
        (self.last).take_if(|last| (&last.0, last.1) != (&open.scope, open.keeps_copies));
        let (.., after) = self.last.get_or_insert_with(|| {
            (
                open.scope.clone(),
                open.keeps_copies,
                capture.snapshot(&open.scope),
            )
        });
        let found = compare(before, after, &open.scope, &capture);
        self.failure = capture.failure().map(Into::into).or(self.failure.take());
        if let Ok(copies) = &self.copies
            && !before.is_equivalent(after)
            && let Some(path) = call::latest_path(&copies.store, &open.scope, open.keeps_copies)
        {
            // It is only a cache, so a failure is ignored.
            let _ = record::replace(&path, after);
        }
        let mut point = Point {
            call: open.call.clone(),
            ended: super::now(world) + u64::try_from(world.env.elapsed().as_micros()).unwrap_or(0),
            ending: match (is_late, open.intent.was_asked) {
                (false, _) => Ending::Reported,
                (true, false) => Ending::Unreported,
                (true, true) => Ending::MaybeDeclined,
            },
            changes: found.changes,
            git_changes: found.git_changes,
            git_folders: found.git_folders,
            lost_repositories: found.lost_repositories,
            earlier_folders: found.earlier_folders,
            ..Point::default()
        };
        if !point.is_empty() && open.keeps_copies {
            let log = SessionLog::of(world, &open.call.session);
            point.turn = log
                .map(|log| log.turn_at(open.call.started))
                .unwrap_or_default();
            point.left_out = before.left_out().take(MOST_LEFT_OUT).collect();
            point.head = match before.git_state(&open.call.project) {
                Some(state) => state.commit,
                None => Repo::open(&open.call.project.to_path(), &changes::git_env(&world.env))
                    .and_then(|repo| repo.head_commit().map(GitId)),
            };
        }
        Ended {
            point,
            new_commits: found.new_commits,
        }
    }

    /// Leaves out what other calls have recorded as theirs, and saves the rest.
    pub fn save(&self, point: &mut Point, keeps_copies: bool) -> io::Result<()> {
        if !keeps_copies || point.is_empty() {
            return Ok(());
        }
        let copies = self.copies()?;
        if point.is_late() || point.changes.iter().any(|change| !change.is_named) {
            let others = point::stored_since(&copies.store, point.call.started);
            point.changes = overlap::own_changes(point, &others.iter().collect::<Vec<_>>());
        }
        if point.is_empty() {
            return Ok(());
        }
        copies.save_point(point)
    }
}

fn copier(copies: Option<&Copies>, keeps_copies: bool) -> &dyn Copier {
    match copies {
        _ if !keeps_copies => &HashOnly,
        Some(copies) => copies,
        None => &NoStore,
    }
}
