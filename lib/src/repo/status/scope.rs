//! Which part of the tree a query is about.

use std::path::Path;

use bstr::{BString, ByteSlice};

use super::Query;
use crate::repo::{Index, Repo, child, is_within, path_bytes};

pub(super) struct Scope<'a> {
    /// Sorted. `None` is the whole tree.
    within: Option<Vec<BString>>,
    query: &'a Query<'a>,
}

impl<'a> Scope<'a> {
    pub fn in_repo(repo: &Repo, index: &Index, query: &'a Query) -> Self {
        Self::new(repo.root(), query, |path| {
            Some(index.in_index_case(repo.relative(path)?))
        })
    }

    pub fn in_plain_folder(root: &Path, query: &'a Query) -> Self {
        Self::new(root, query, |path| {
            Some(path_bytes(root.join(path).strip_prefix(root).ok()?))
        })
    }

    fn new(root: &Path, query: &'a Query, relative: impl Fn(&Path) -> Option<BString>) -> Self {
        let mut paths: Vec<_> = query.within.iter().filter_map(|it| relative(it)).collect();
        paths.sort_unstable();
        let is_whole = query.within.is_empty()
            || query.within.iter().any(|path| root.starts_with(path))
            || paths.iter().any(|path| path.is_empty());
        let within = (!is_whole).then_some(paths);
        Self { within, query }
    }

    /// Whether a file is asked about, or a folder may hold one that is.
    #[inline]
    pub fn wants(&self, path: &[u8], is_dir: bool) -> bool {
        let Query {
            pathspecs, filter, ..
        } = self.query;
        (self.covers(path) || is_dir && self.paths_below(path).next().is_some())
            && filter.is_none_or(|filter| filter(path, is_dir))
            && pathspecs.is_none_or(|specs| {
                specs.matches(path, is_dir) || is_dir && specs.may_match_inside(path)
            })
    }

    /// Whether the query covers all of an ignored folder, and not only some of its files.
    pub fn wants_as_a_whole(&self, folder: &[u8]) -> bool {
        let specs = self.query.pathspecs;
        self.covers(folder) && specs.is_none_or(|specs| specs.matches(folder, true))
    }

    /// Another repository is not entered, so a pattern does not reach into it.
    pub fn wants_repository(&self, path: &[u8]) -> bool {
        (self.query.pathspecs).is_none_or(|specs| specs.matches(path, true))
    }

    /// If only some names in the folder are asked about, those.
    pub fn names_in(&self, folder: &[u8]) -> Option<Vec<&[u8]>> {
        if self.covers(folder) {
            return None;
        }
        let base = child(folder, b"").len();
        let below = self.paths_below(folder);
        let mut names: Vec<_> = (below.filter_map(|it| it[base..].split_str("/").next())).collect();
        names.sort_unstable();
        names.dedup();
        Some(names)
    }

    #[inline]
    fn covers(&self, path: &[u8]) -> bool {
        self.within.as_ref().is_none_or(|within| {
            let mut ends = path.find_iter("/").chain([path.len()]);
            ends.any(|end| (within.binary_search_by(|it| it[..].cmp(&path[..end]))).is_ok())
        })
    }

    fn paths_below(&self, folder: &[u8]) -> impl Iterator<Item = &BString> {
        let (within, prefix) = (self.within.as_deref().unwrap_or(&[]), child(folder, b""));
        let after = &within[within.partition_point(|path| *path < prefix)..];
        after.iter().take_while(move |path| is_within(path, folder))
    }
}
