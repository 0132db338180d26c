//! The user's `protected_paths`.

use super::{Case, Change};
use crate::effects::Machine;
use crate::effects::path::{self, Overlap, overlap};
use crate::guard::Rule;
use crate::guard::disk::{MOST_ENTRIES, spelled};
use crate::guard::finding::Objection;
use crate::repo::{self, Next, Walked};
use crate::settings::paths::PathMatcher;

pub fn check(case: &Case) -> Option<Objection> {
    let kept = case
        .facts
        .protected()
        .filter(|_| case.machine == Machine::Local)?;
    let mut changes = case.changes().into_iter();
    let (path, _) = changes.find(|(path, change)| {
        let removes = matches!(change, Change::Remove);
        kept.covers(path)
            || if path.contains(['*', '?']) {
                pattern_reaches(case, kept, path, removes)
            } else {
                removes && deletes_protected(case, kept, path)
            }
    })?;
    Some(Objection::new(Rule::Protected, path))
}

fn pattern_reaches(case: &Case, kept: &PathMatcher, pattern: &str, removes: bool) -> bool {
    let whole = path::emptied(pattern).filter(|_| pattern.contains("**"));
    let by_name = |glob: &str| match overlap(pattern, glob) {
        Overlap::Same | Overlap::Inside => !glob.contains('*') && !case.facts.disk.can_see(pattern),
        Overlap::Above => removes && !glob.contains('*'),
        Overlap::Apart => {
            whole.is_some_and(|folder| !glob.contains('*') && path::below(glob, folder).is_some())
        }
    };
    if kept.globs().any(by_name) {
        return true;
    }
    if !kept.may_match_below(path::fixed_start(pattern))
        || case.exists(path::fixed_start(pattern)) != Some(true)
    {
        return false;
    }
    let matches = case.facts.disk.matches(pattern, MOST_ENTRIES);
    !matches.is_whole
        || matches
            .paths
            .iter()
            .any(|path| kept.covers(path) || (removes && deletes_protected(case, kept, path)))
}

/// Whether deleting `folder` deletes a protected path.
fn deletes_protected(case: &Case, kept: &PathMatcher, folder: &str) -> bool {
    if kept.fixed_below(folder).is_some() {
        return true;
    }
    // A pattern such as `**/*.db` is not meant for the files of installed packages.
    if !kept.may_match_below(folder)
        || path::name(folder) == "node_modules"
        || !case.facts.disk.is_folder(folder)
    {
        return false;
    }
    let walked = repo::walk(folder.as_ref(), MOST_ENTRIES, |found| {
        let path = spelled(found.path);
        if kept.covers(&path) || case.facts.is_out_of_time() {
            Next::Stop
        } else if kept.may_match_below(&path) && found.name != "node_modules" {
            Next::Continue
        } else {
            Next::SkipFolder
        }
    });
    walked != Walked::Whole
}
