//! The one-line note after a call that destroyed unsaved work. Copies only help if someone knows to
//! use them.

use std::cell::LazyCell;
use std::collections::HashSet;

use bstr::ByteSlice;

use super::call::OpenCall;
use super::disposable::is_disposable;
use super::point::{self, Point};
use super::recorder::Ended;
use super::{Store, file_list};
use crate::changes::{self, Change, Content, FilePath, GitFolders, GitId, Version};
use crate::repo::Repo;
use crate::world::World;

/// The most files examined. The note names three.
const MOST_EXAMINED: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Loss {
    Deleted,
    Reverted,
    Overwritten,
}

struct Judge<'a> {
    open: &'a OpenCall,
    ended: &'a Ended,
    store: &'a Store,
    git: GitFolders,
    world: &'a World,
}

pub(super) fn about_lost_work(
    open: &OpenCall,
    ended: &Ended,
    store: &Store,
    world: &World,
) -> Option<String> {
    let point = &ended.point;
    let judge = Judge {
        open,
        ended,
        store,
        git: point.git(),
        world,
    };
    let arrived: HashSet<_> = point
        .changes
        .iter()
        .filter_map(|it| it.after?.hash())
        .collect();
    let may_be_loss = |change: &&Change| {
        let before = change
            .before
            .filter(|it| !it.is_link && it.size() > Some(0));
        before
            .and_then(|it| it.hash())
            .is_some_and(|hash| !arrived.contains(&hash))
            && !open
                .intent
                .moved
                .iter()
                .any(|moved| change.path.is_within(moved))
    };
    let this_turn = LazyCell::new(|| {
        let mut points = point::stored_since(store, point.turn.started);
        points.retain(|it| {
            it.call.session == point.call.session && it.call.started < point.call.started
        });
        points
    });
    let mut suspects = point.changes.iter().filter(may_be_loss);
    let examine = |change: &Change| judge.loss(change, || work_before_turn(change, &this_turn));
    let first = suspects.by_ref().take(MOST_EXAMINED);
    let lost: Vec<_> = first
        .filter_map(|change| Some((&change.path, examine(change)?)))
        .collect();
    let verb = match lost.first()?.1 {
        first if lost.iter().any(|it| it.1 != first) => "destroyed",
        Loss::Deleted => "deleted",
        Loss::Reverted => "reverted",
        Loss::Overwritten => "overwrote",
    };
    let files = file_list(lost.iter().map(|it| it.0), &point.call.cwd);
    let or_more = if suspects.next().is_some() {
        ", at least"
    } else {
        ""
    };
    Some(format!(
        "This call {verb} uncommitted work in {files}{or_more}. If that was not meant, `tenter undo {}` brings it back.",
        point.call.id
    ))
}

/// The version from before this turn's own calls touched the file.
fn work_before_turn(change: &Change, this_turn: &[Point]) -> Option<Version> {
    let mut work = change.before;
    for earlier in this_turn
        .iter()
        .rev()
        .filter_map(|point| point.change(&change.path))
    {
        // If the versions differ, somebody else changed the file between two calls.
        if earlier.after.and_then(|it| it.hash()) != work?.hash() {
            break;
        }
        work = earlier.before;
    }
    work
}

impl Judge<'_> {
    fn loss(&self, change: &Change, work: impl FnOnce() -> Option<Version>) -> Option<Loss> {
        let (intent, path) = (&self.open.intent, &change.path);
        let is_replaced = intent.replaced.contains(path);
        let read = |version: Version| self.store.read(&version, &self.git).ok();
        let mut left = None;
        let mut loss = match change.after {
            None => Some(Loss::Deleted),
            Some(after) if after.is_in_git() || intent.discards => Some(Loss::Reverted),
            Some(_) if intent.is_edit => return None,
            Some(after) => {
                let (before, after) = (read(change.before?)?, read(after)?);
                let (kept, all) = lines_kept(&before, &after);
                if kept == all {
                    return None;
                }
                let is_overwritten = kept * 4 < all && (is_replaced || after.is_empty());
                left = Some(after);
                is_overwritten.then_some(Loss::Overwritten)
            }
        };
        let repo = changes::repo_around(path, &self.world.env);
        let committed = repo
            .as_ref()
            .map(|repo| self.committed(repo, path))
            .unwrap_or_default();
        let is_committed = |bytes: &[u8]| {
            let is_blob = |bytes: &[u8]| {
                committed
                    .iter()
                    .any(|it| it.has_content(bytes, bytes.len() as u64))
            };
            is_blob(bytes) || bytes.contains(&b'\r') && is_blob(&bytes.replace("\r\n", "\n"))
        };
        if left.is_some_and(|left| is_committed(&left)) {
            loss = Some(Loss::Reverted);
        }
        loss?;
        let work = work().filter(|work| matches!(work.content, Content::Copy { .. }))?;
        let is_saved = is_committed(&read(work)?)
            || is_committed(&read(change.before?)?)
            || is_disposable(path, &self.open.call.project, repo.as_ref(), self.world);
        loss.filter(|_| !is_saved)
    }

    /// The file's blobs in the commit from before the call, and in those that it made.
    fn committed(&self, repo: &Repo, path: &FilePath) -> Vec<crate::repo::Blob> {
        let (Ok(objects), Some(below)) = (repo.objects(), repo.relative(&path.to_path())) else {
            return Vec::new();
        };
        let head = match self.open.snapshot.git_state(path) {
            Some(state) => state.commit.map(|commit| commit.0),
            None => repo.head_commit(),
        };
        // A stash keeps untracked files in its third parent.
        let with_untracked = |it: &GitId| [Some(it.0), repo.resolve(&format!("{}^3", it.0))];
        let new = self
            .ended
            .new_commits
            .iter()
            .flat_map(with_untracked)
            .flatten();
        let commits = head.into_iter().chain(new);
        let blob = |commit| objects.files_in_commit(Some(commit), &[&below]).ok()?[0];
        commits.take(8).filter_map(blob).collect()
    }
}

/// How many of the lines of `before` are in `after`, and how many there are. Spacing does not count.
fn lines_kept(before: &[u8], after: &[u8]) -> (usize, usize) {
    fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        text.lines()
            .map(<[u8]>::trim_ascii)
            .filter(|line| !line.is_empty())
    }
    let left: HashSet<_> = lines(after).collect();
    (
        lines(before).filter(|line| left.contains(line)).count(),
        lines(before).count(),
    )
}
