//! A plain walk over a folder, which knows nothing of git.

use std::fs::{self, DirEntry, FileType};
use std::path::Path;

pub struct Found<'a> {
    pub path: &'a Path,
    /// Below the root, with `/`.
    pub relative: &'a str,
    pub name: &'a str,
    /// 1 for what lies directly in the root.
    pub depth: usize,
    pub file_type: FileType,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Continue,
    SkipFolder,
    Stop,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Walked {
    Whole,
    Stopped,
    HitLimit,
}

/// Visits what is below `root` in the order of names, a folder before its content. It reads at most
/// `limit` names, follows no link but the root, and passes over a folder that cannot be read.
pub fn walk(root: &Path, limit: usize, mut visit: impl FnMut(&Found) -> Next) -> Walked {
    let mut names_left = limit;
    let mut walked = Walked::Whole;
    let mut list = |folder: &Path, prefix: String| {
        let mut listed = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut entries: Vec<DirEntry> = listed.by_ref().take(names_left).collect();
        names_left -= entries.len();
        if listed.next().is_some() {
            walked = Walked::HitLimit;
        }
        // Without its handle an entry keeps no folder open.
        let mut named: Vec<_> = (entries.drain(..))
            .filter_map(|entry| Some((entry.path(), entry.file_type().ok()?)))
            .collect();
        named.sort_unstable_by(|one, other| other.0.as_os_str().cmp(one.0.as_os_str()));
        (prefix, named)
    };
    let mut open = vec![list(root, String::new())];
    while let Some((prefix, entries)) = open.last_mut() {
        let Some((path, file_type)) = entries.pop() else {
            open.pop();
            continue;
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let relative = [prefix, &*name].concat();
        let found = Found {
            path: &path,
            relative: &relative,
            name: &name,
            depth: open.len(),
            file_type,
        };
        match visit(&found) {
            Next::Stop => return Walked::Stopped,
            Next::Continue if file_type.is_dir() => open.push(list(&path, relative + "/")),
            Next::Continue | Next::SkipFolder => {}
        }
    }
    walked
}
