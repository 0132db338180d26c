//! The paths and patterns that a git command is given, such as `src`, `*.js` or `:!docs`.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use bstr::ByteSlice;
use gix_pathspec::{Defaults, MagicSignature, Pattern, Search};

use super::Repo;

pub struct Pathspecs(Mutex<Search>);

impl Pathspecs {
    /// `cwd` is where git runs. `None` if git would refuse one of them, or one selects by
    /// attributes. An empty list matches all of `cwd`.
    pub fn new(repo: &Repo, cwd: &Path, specs: &[impl AsRef<str>]) -> Option<Self> {
        let prefix = repo.relative(cwd)?;
        let prefix = prefix.to_path_lossy();
        let parse = |spec: &str| {
            let pattern = gix_pathspec::parse(spec.as_bytes(), Defaults::default()).ok()?;
            // The library lets a `.` that stands for the root match dot files only.
            if pattern
                .clone()
                .normalize(&prefix, repo.root())
                .ok()?
                .is_nil()
            {
                let signature = (pattern.signature & MagicSignature::EXCLUDE) | MagicSignature::TOP;
                return Some(Pattern::from_literal(b"", signature));
            }
            pattern.attributes.is_empty().then_some(pattern)
        };
        let patterns: Option<Vec<_>> = specs.iter().map(|spec| parse(spec.as_ref())).collect();
        let search = Search::from_specs(patterns?, Some(&prefix), repo.root());
        Some(Self(Mutex::new(search.ok()?)))
    }

    pub fn matches(&self, path: &[u8], is_dir: bool) -> bool {
        let mut search = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        search
            .pattern_matching_relative_path(path.as_bstr(), Some(is_dir), &mut |_, _, _, _| false)
            .is_some_and(|found| !found.is_excluded())
    }

    /// False only if nothing in the folder can match.
    pub(super) fn may_match_inside(&self, folder: &[u8]) -> bool {
        let search = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        search.can_match_relative_path(folder.as_bstr(), Some(true))
    }
}
