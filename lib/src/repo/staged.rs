//! Which paths differ between the index and `HEAD`.

use std::io;
use std::ops::Range;

use bstr::{BString, ByteSlice};
use gix_hash::ObjectId;
use gix_index::entry::Flags;
use gix_index::extension::Tree;

use super::objects::{Objects, check_depth};
use super::{Index, Repo, child};

/// In no order. `wants(path, is_dir)` prunes the comparison.
pub(super) fn staged_paths(
    repo: &Repo,
    wants: &dyn Fn(&[u8], bool) -> bool,
) -> io::Result<Vec<BString>> {
    let mut comparison = Comparison {
        index: repo.index()?,
        objects: repo.objects()?,
        wants,
        paths: Vec::new(),
    };
    let head = comparison.objects.tree_of(repo.refs()?.head()?.commit)?;
    let index = comparison.index;
    comparison.folder(b"", head, 0..index.len(), index.cache_tree())?;
    comparison.paths.retain(|path| wants(path, false));
    Ok(comparison.paths)
}

struct Comparison<'a> {
    index: &'a Index,
    objects: Objects,
    wants: &'a dyn Fn(&[u8], bool) -> bool,
    paths: Vec<BString>,
}

impl Comparison<'_> {
    /// `cached` is the tree that the index would make of this folder, if git still knows it.
    fn folder(
        &mut self,
        folder: &[u8],
        tree: Option<ObjectId>,
        entries: Range<usize>,
        cached: Option<&Tree>,
    ) -> io::Result<()> {
        let is_same = cached.is_some_and(|it| it.num_entries.is_some() && Some(it.id) == tree);
        if is_same || !folder.is_empty() && !(self.wants)(folder, true) {
            return Ok(());
        }
        check_depth(folder)?;
        let (index, mut in_head) = (self.index, self.objects.tree(tree)?);
        let base = child(folder, b"").len();
        let mut at = entries.start;
        while at < entries.end {
            let (path, entry) = (index.path(at), index.entry(at));
            let Some(length) = path[base..].find_byte(b'/') else {
                let committed = in_head.remove(path[base..].as_bstr());
                let is_added = !entry.flags.contains(Flags::INTENT_TO_ADD);
                if entry.stage_raw() != 0 || committed != is_added.then(|| index.blob(at)) {
                    self.paths.push(path.into());
                }
                at += 1;
                continue;
            };
            let (slash, start) = (base + length, at);
            at = index.end_of(at..entries.end, &path[..=slash]).max(at + 1);
            let committed = in_head.remove(path[base..=slash].as_bstr()).map(|it| it.id);
            if entry.mode.is_sparse() && path.len() == slash + 1 {
                let changes =
                    (self.objects).diff_trees(&path[..slash], committed, Some(entry.id))?;
                self.paths.extend(changes.into_iter().map(|it| it.path));
            } else {
                let cached = cached.and_then(|tree| {
                    let name = &path[base..slash];
                    let found = tree.children.binary_search_by(|it| it.name[..].cmp(name));
                    tree.children.get(found.ok()?)
                });
                self.folder(&path[..slash], committed, start..at, cached)?;
            }
        }
        for (name, removed) in in_head {
            match name.strip_suffix(b"/") {
                Some(name) => self.folder(&child(folder, name), Some(removed.id), 0..0, None)?,
                None => self.paths.push(child(folder, &name)),
            }
        }
        Ok(())
    }
}
