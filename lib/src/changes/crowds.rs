//! Which folders to leave out when a project has more untracked files than can be kept.

use std::collections::HashMap;

use bstr::{BString, ByteSlice};

use crate::repo::{self, Entry, State};

/// More untracked files than this are a data set or a tool's output.
pub(super) const MOST_UNTRACKED: usize = 20_000;

/// The fewest and deepest folders to skip to get under the limit; none if the count is under it
/// already. Skipping `data/images` rather than `data` still keeps `data/notes.md`.
pub(super) fn folders_to_leave_out(entries: &[Entry]) -> Vec<BString> {
    let is_untracked = |entry: &&Entry| matches!(entry.state, State::Untracked | State::Ignored);
    let mut paths: Vec<&[u8]> = entries
        .iter()
        .filter(is_untracked)
        .map(|it| &it.path[..])
        .collect();
    let mut folders = Vec::new();
    if paths.len() <= MOST_UNTRACKED {
        return folders;
    }
    // Only the first of the files were seen, so some room is left for the rest.
    while paths.len() > MOST_UNTRACKED / 2 {
        let folder = most_crowded(&paths);
        paths.retain(|path| {
            if folder.is_empty() {
                path.contains(&b'/')
            } else {
                !repo::is_within(path, folder)
            }
        });
        folders.push(folder.into());
    }
    folders
}

fn most_crowded<'a>(paths: &[&'a [u8]]) -> &'a [u8] {
    let mut folder: &[u8] = b"";
    loop {
        let base = folder.len() + usize::from(!folder.is_empty());
        let inside = paths
            .iter()
            .filter(|path| path.len() > base && repo::is_within(path, folder));
        // The folder's own files count under its own name.
        let mut counts: HashMap<&[u8], usize> = HashMap::new();
        for path in inside {
            let slash = path[base..].find_byte(b'/');
            *counts
                .entry(slash.map_or(folder, |slash| &path[..base + slash]))
                .or_default() += 1;
        }
        let total: usize = counts.values().sum();
        match counts
            .into_iter()
            .max_by_key(|&(name, count)| (count, name))
        {
            Some((inner, count)) if inner != folder && (folder.is_empty() || count * 2 > total) => {
                folder = inner;
            }
            _ => return folder,
        }
    }
}
