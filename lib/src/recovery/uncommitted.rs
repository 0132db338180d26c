//! Which of a session's changes are not committed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::session::Session;
use super::work::Work;
use crate::repo::{GitEnv, Ignored, Query, Repo, State};
use crate::world::World;

/// Git's answer is worth this much of a hook's time.
const PATIENCE: Duration = Duration::from_secs(2);

/// Asks git where it can, and else goes by the `git commit` and `rm` commands in the record.
pub fn keep_only(work: &mut Work, _session: &Session, world: &World) {
    let Some(root) = world
        .project()
        .map(|project| &project.root)
        .filter(|_| !work.files.is_empty())
    else {
        return work.files.retain(|file| !file.seems_settled);
    };
    let repo = Repo::discover(
        root,
        &GitEnv::new(world.env.user_home(), |name| world.env.var(name)),
    );
    let paths: Vec<_> = work
        .files
        .iter()
        .map(|file| crate::project::without_dots(&root.join(&file.path)))
        .collect();
    let states = repo.as_ref().and_then(|repo| states(repo, &paths));
    let mut paths = paths.iter();
    work.files_checked = true;
    work.files.retain_mut(|file| {
        let known = paths
            .next()
            .zip(repo.as_ref())
            .zip(states.as_ref())
            .and_then(|((path, repo), states)| {
                let state = states.get(path).copied();
                (state.is_some() || is_clean(path, file.deleted, repo)).then_some(state)
            });
        match known {
            Some(state) => {
                file.deleted = state == Some(State::Deleted);
                state.is_some()
            }
            None if file.seems_settled => false,
            None => {
                work.files_checked = false;
                true
            }
        }
    });
}

fn states(repo: &Repo, paths: &[PathBuf]) -> Option<BTreeMap<PathBuf, State>> {
    let inside: Vec<_> = paths
        .iter()
        .filter(|path| repo.relative(path).is_some())
        .cloned()
        .collect();
    if inside.is_empty() {
        return None;
    }
    let query = Query {
        within: &inside,
        ignored: Ignored::Omit,
        deadline: Some(Instant::now() + PATIENCE),
        ..Query::default()
    };
    let status = repo
        .status(&query)
        .ok()
        .filter(|status| !status.is_cut_short)?;
    Some(
        status
            .entries
            .iter()
            .map(|entry| (repo.absolute(&entry.path), entry.state))
            .collect(),
    )
}

/// For a path that git's status does not list.
fn is_clean(path: &Path, is_deleted: bool, repo: &Repo) -> bool {
    repo.relative(path).is_some() && (is_deleted || repo.holds_unchanged(path))
}
