//! What a limit or a failure left without a copy, and whether the call would destroy it.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::time::Duration;

use super::call::OpenCall;
use super::disposable::is_disposable;
use super::file_list;
use crate::changes::{self, FilePath, LeftOut, MadeBySession, Reason, Scope, Snapshot};
use crate::effects::{Analysis, Effect, FileRef, GitOp, Ignored, WriteMode};
use crate::repo::Repo;
use crate::tool::Edit;
use crate::world::World;

/// The most files examined, which is enough to decide whether to ask.
const MOST_EXAMINED: usize = 50;
const QUIET_FOR: Duration = Duration::from_hours(7 * 24);

/// The call is known to destroy unsaved work of which there is no copy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NotKept {
    /// Such as `a.db, b.db and 2 more`.
    pub files: String,
    pub reason: &'static str,
}

pub(super) fn at_risk(open: &OpenCall, analysis: &Analysis, world: &World) -> Option<NotKept> {
    // What cannot be read can seldom be destroyed.
    let left_out = open
        .snapshot
        .left_out()
        .filter(|it| it.reason != Reason::Unreadable);
    let left_out: Vec<_> = left_out.collect();
    left_out.first()?;
    let made = LazyCell::new(|| MadeBySession::load(world, &open.call.session));
    let mut lost: Vec<&LeftOut> = Vec::new();
    for effect in analysis.local_effects() {
        let targets: Vec<_> = targets(effect)
            .into_iter()
            .flat_map(Scope::expand)
            .collect();
        let hit = left_out
            .iter()
            .filter(|it| targets.iter().any(|target| it.path.is_within(target)));
        let mut repo: Option<Repo> = None;
        for left in hit.filter(|it| !made.contains(&it.path.to_path())) {
            let path = left.path.to_path();
            let found = changes::repo_around(&left.path, &world.env);
            if found.as_ref().map(Repo::root) != repo.as_ref().map(Repo::root) {
                repo = found;
            }
            if destroys(effect, &path, repo.as_ref())
                && !is_disposable(&left.path, &open.call.project, repo.as_ref(), world)
                && !lost.contains(&left)
            {
                lost.push(left);
            }
            if lost.len() >= MOST_EXAMINED {
                break;
            }
        }
    }
    Some(NotKept {
        reason: lost.first()?.reason.words(),
        files: file_list(lost.iter().map(|it| &it.path), &open.call.cwd),
    })
}

/// Where an effect may destroy something.
fn targets(effect: &Effect) -> Vec<&FileRef> {
    match effect {
        Effect::Delete { target, .. }
        | Effect::Write {
            target,
            mode:
                WriteMode::Replace
                | WriteMode::Redirect
                | WriteMode::Tool(Edit::Content(_) | Edit::Delete),
            ..
        }
        | Effect::Git {
            op: GitOp::RemoveWorktree { folder: target, .. },
            ..
        } => vec![target],
        Effect::Git {
            repo,
            op: GitOp::Discard(crate::effects::Discard { paths, .. }) | GitOp::Clean { paths, .. },
        } => {
            if paths.is_empty() {
                vec![repo]
            } else {
                paths.iter().collect()
            }
        }
        _ => Vec::new(),
    }
}

fn destroys(effect: &Effect, path: &std::path::Path, repo: Option<&Repo>) -> bool {
    let is_dir = path.is_dir();
    let is_hit = match (effect, repo) {
        (
            Effect::Git {
                op: GitOp::Discard(_),
                ..
            },
            Some(repo),
        ) => !is_dir && repo.is_tracked(path),
        (
            Effect::Git {
                op: GitOp::Clean { ignored, .. },
                ..
            },
            Some(repo),
        ) => {
            let spared = if repo.is_ignored(path, is_dir) {
                Ignored::Kept
            } else {
                Ignored::Only
            };
            !repo.is_tracked(path) && *ignored != spared
        }
        (Effect::Git { .. }, None) => false,
        (
            Effect::Write { .. }
            | Effect::Delete {
                recursive: false, ..
            },
            _,
        ) => !is_dir,
        _ => true,
    };
    is_hit && !repo.is_some_and(|repo| repo.holds_unchanged(path))
}

/// A notice of what is left out now and was not in the project's last snapshot.
pub(super) fn left_out_notice(open: &OpenCall, known: &Snapshot, world: &World) -> Option<String> {
    // A failure has a notice of its own.
    let mut left_out = open
        .snapshot
        .left_out()
        .filter(|it| it.reason != Reason::WriteFailed)
        .peekable();
    left_out.peek()?;
    let told: HashSet<FilePath> = known.left_out().map(|it| it.path).collect();
    let is_new = |it: &LeftOut| {
        !told.contains(&it.path) && !is_disposable(&it.path, &open.call.project, None, world)
    };
    let mut new: Vec<_> = left_out.filter(is_new).collect();
    new.sort_by_key(|it| it.reason);
    let parts = new
        .chunk_by(|one, other| one.reason == other.reason)
        .map(|alike| {
            let files = file_list(alike.iter().map(|it| &it.path), &open.call.cwd);
            format!("{files} ({})", alike[0].reason.words())
        });
    let parts = parts.collect::<Vec<_>>().join("; ");
    let key = ["not kept", &open.call.project.to_string(), &parts];
    (!parts.is_empty() && world.should_notify(&key, QUIET_FOR)).then(|| {
        format!("Tenter keeps no copy of {parts}, so `tenter undo` cannot bring that back.")
    })
}
