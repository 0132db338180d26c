//! A pattern for whole paths. It is matched a name at a time, to tell whether a folder could hold a
//! match.

use std::path::Path;

use gix_glob::wildmatch::Mode;

use crate::repo::{self, Next, Walked};
use crate::text::pieces;

const MOST_ENTRIES: usize = 200_000;

/// `/`-separated. Each part is a name, a pattern for one name, or `**`.
#[derive(Debug, Clone)]
pub struct Glob {
    pub text: String,
    pub(crate) ignores_case: bool,
}

/// How far a path leads into a pattern.
pub struct Progress {
    /// The length, in names, of each start of the path that matches.
    pub matched_depths: Vec<usize>,
    /// More names could lead to a match.
    pub may_match_deeper: bool,
}

impl Glob {
    pub(crate) fn follow(&self, path: &str) -> Progress {
        let parts: Vec<_> = pieces(&self.text, b'/').collect();
        // Which parts could come next. One past the last is a match.
        let mut next = vec![false; parts.len() + 1];
        next[0] = true;
        let mut matched_depths = Vec::new();
        let mut names = pieces(path, b'/');
        for depth in 0.. {
            // `a/**/b` matches `a/b`, but `a/**` only what is inside `a`.
            for at in 0..parts.len().saturating_sub(1) {
                next[at + 1] |= next[at] && parts[at] == "**";
            }
            if std::mem::take(&mut next[parts.len()]) {
                matched_depths.push(depth);
            }
            let Some(name) = names.next().filter(|_| next.contains(&true)) else {
                break;
            };
            for at in (0..parts.len()).rev() {
                let is_any_depth = parts[at] == "**";
                next[at + 1] |= next[at] && (is_any_depth || self.is_match(parts[at], name));
                next[at] &= is_any_depth;
            }
        }
        Progress {
            matched_depths,
            may_match_deeper: next.contains(&true),
        }
    }

    /// False if a search of the disk has shown that nothing matches.
    pub(crate) fn may_exist(&self) -> bool {
        let wildcard = self.text.find(['*', '?', '[', '\\']);
        let Some(slash) = wildcard.and_then(|at| self.text[..at].rfind('/')) else {
            return Path::new(&self.text).symlink_metadata().is_ok();
        };
        let start = &self.text[..=slash];
        let walked = repo::walk(Path::new(start), MOST_ENTRIES, |found| {
            let progress = self.follow(&[start, found.relative].concat());
            match (
                progress.matched_depths.is_empty(),
                progress.may_match_deeper,
            ) {
                (false, _) => Next::Stop,
                (true, true) if found.name != ".git" => Next::Continue,
                (true, _) => Next::SkipFolder,
            }
        });
        !matches!(walked, Walked::Whole)
    }

    /// A part also matches itself, as in `app/[id]/page.tsx`.
    fn is_match(&self, part: &str, name: &str) -> bool {
        let mode = if self.ignores_case {
            Mode::IGNORE_CASE
        } else {
            Mode::empty()
        };
        part == name
            || (self.ignores_case && part.to_lowercase() == name.to_lowercase())
            || (has_wildcard(part) && gix_glob::wildmatch(part.into(), name.into(), mode))
    }
}

pub fn has_wildcard(text: &str) -> bool {
    text.bytes().any(|byte| b"*?[\\".contains(&byte))
}
