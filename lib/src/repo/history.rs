//! Questions about commits: which one a revision names, and whether all are pushed.

use std::collections::HashSet;
use std::io;

use gix_hash::ObjectId;

use super::config::Config;
use super::objects::Objects;
use super::refs::Refs;

const MOST_COMMITS: usize = 20_000;
/// A commit can be dated before its parent, by a wrong clock.
const CLOCK_SKEW_SECONDS: i64 = 86_400;

pub(super) struct History<'a> {
    pub refs: Refs,
    pub objects: Objects,
    pub config: &'a Config,
}

impl History<'_> {
    pub fn resolve(&self, revision: &str) -> Option<ObjectId> {
        let (name, mut steps) = split_before_step(revision);
        let mut id = self.objects.peel_to_commit(self.resolve_name(name)?)?;
        while let Some(step) = steps.chars().next() {
            let count;
            (count, steps) = split_before_step(&steps[1..]);
            let count: usize = match count {
                "" => 1,
                "{}" | "{commit}" if step == '^' => 0,
                digits => digits.parse().ok().filter(|&count| count <= MOST_COMMITS)?,
            };
            let parent = |id, nth: usize| self.objects.commit(id).ok()?.parents.get(nth).copied();
            id = match (step, count) {
                ('^', 1..) => parent(id, count - 1)?,
                _ => (0..count).try_fold(id, |id, _| parent(id, 0))?,
            };
        }
        Some(id)
    }

    fn resolve_name(&self, name: &str) -> Option<ObjectId> {
        match name.strip_suffix('}').and_then(|it| it.split_once("@{")) {
            Some((branch, "u" | "upstream")) => return self.upstream(branch),
            Some(("stash", nth)) => {
                return Some(self.refs.stashes().get(nth.parse::<usize>().ok()?)?.commit);
            }
            _ => {}
        }
        let name = if name == "@" { "HEAD" } else { name };
        // The order of gitrevisions(7).
        ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"]
            .iter()
            .find_map(|prefix| self.refs.find(&format!("{prefix}{name}")))
            .or_else(|| self.refs.find(&format!("refs/remotes/{name}/HEAD")))
            .or_else(|| self.objects.find_by_prefix(name))
    }

    fn upstream(&self, branch: &str) -> Option<ObjectId> {
        let branch = match branch {
            "" | "HEAD" | "@" => self.refs.head().ok()?.branch?,
            named => named.into(),
        };
        let remote = self.config.string(&format!("branch.{branch}.remote"))?;
        let merge = self.config.string(&format!("branch.{branch}.merge"))?;
        if remote == "." {
            return self.refs.find(&merge);
        }
        let name = merge.strip_prefix("refs/heads/")?;
        self.refs.find(&format!("refs/remotes/{remote}/{name}"))
    }

    pub fn is_all_pushed(&self) -> io::Result<bool> {
        let tips = |prefix| Ok::<_, io::Error>(self.refs.below(prefix)?.into_iter().map(|it| it.1));
        let mut local: HashSet<_> = tips("refs/heads/")?.collect();
        local.extend(self.refs.head()?.commit);
        let mut pushed: HashSet<_> = tips("refs/remotes/")?.collect();
        local.retain(|id| !pushed.contains(id));
        let mut oldest = i64::MAX;
        for &id in &local {
            oldest = oldest.min(self.objects.commit(id)?.seconds);
        }
        let mut unread: Vec<_> = pushed.iter().copied().collect();
        while !local.is_empty()
            && pushed.len() < MOST_COMMITS
            && let Some(id) = unread.pop()
        {
            // A shallow clone lacks the oldest commits.
            let commit = self.objects.commit(id).ok();
            let commit =
                commit.filter(|it| it.seconds >= oldest.saturating_sub(CLOCK_SKEW_SECONDS));
            for parent in commit.into_iter().flat_map(|commit| commit.parents) {
                local.remove(&parent);
                unread.extend(pushed.insert(parent).then_some(parent));
            }
        }
        Ok(local.is_empty())
    }
}

fn split_before_step(text: &str) -> (&str, &str) {
    text.split_at(text.find(['~', '^']).unwrap_or(text.len()))
}
