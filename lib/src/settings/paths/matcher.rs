//! Matches a path against lists of patterns.

use super::Purpose;
use super::glob::{Glob, has_wildcard};

/// Takes absolute, `/`-separated paths without `.` or `..`.
#[derive(Debug, Clone)]
pub struct PathMatcher {
    lists: Vec<List>,
    purpose: Purpose,
}

/// One file's patterns, of which a later one wins.
#[derive(Debug, Clone)]
pub struct List(pub Vec<Line>);

#[derive(Debug, Clone)]
pub struct Line {
    pub glob: Glob,
    /// It began with `!`.
    pub(crate) is_exception: bool,
}

impl PathMatcher {
    pub(super) fn new(lists: Vec<List>, purpose: Purpose) -> Self {
        Self { lists, purpose }
    }

    /// Whether the path, or a folder above it, matches.
    pub fn covers(&self, path: &str) -> bool {
        let mut lists = self.lists.iter();
        lists.any(|list| {
            list.covers(path, self.purpose)
                && (self.purpose == Purpose::Protect || !list.may_except_below(path))
        })
    }

    /// Whether something inside the folder could match, if it exists.
    pub fn may_match_below(&self, folder: &str) -> bool {
        self.included()
            .any(|glob| glob.follow(folder).may_match_deeper)
    }

    /// An entry without wildcards that lies inside the folder, whether or not it exists.
    pub fn fixed_below(&self, folder: &str) -> Option<&str> {
        self.included()
            .find(|glob| !has_wildcard(&glob.text) && glob.follow(folder).may_match_deeper)
            .map(|glob| glob.text.as_str())
    }

    /// The patterns, made absolute, such as `/p/**/ledger`. Exceptions are left out.
    pub fn globs(&self) -> impl Iterator<Item = &str> {
        self.included().map(|glob| glob.text.as_str())
    }

    fn included(&self) -> impl Iterator<Item = &Glob> {
        let lines = self.lists.iter().flat_map(|list| &list.0);
        lines
            .filter(|line| !line.is_exception)
            .map(|line| &line.glob)
    }
}

impl List {
    /// Whether the folder may hold an exception, in which case it is not free to delete.
    fn may_except_below(&self, path: &str) -> bool {
        let mut exceptions = self.0.iter().filter(|line| line.is_exception);
        exceptions.any(|line| line.glob.follow(path).may_match_deeper)
            && !std::path::Path::new(path).is_file()
    }

    /// Whether the list matches `path`. As in git, a `!` cannot except something inside a protected
    /// folder; in other lists it can.
    pub(crate) fn covers(&self, path: &str, purpose: Purpose) -> bool {
        // By depth: whether the last line that matches there includes it.
        let mut verdicts = std::collections::BTreeMap::new();
        for line in &self.0 {
            for depth in line.glob.follow(path).matched_depths {
                verdicts.insert(depth, !line.is_exception);
            }
        }
        match purpose {
            Purpose::Protect => verdicts.into_values().any(|is_included| is_included),
            Purpose::Free => verdicts.into_values().next_back() == Some(true),
        }
    }
}
