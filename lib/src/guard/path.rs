//! Paths as strings, so that they follow the payload's style and not the build's platform.
//! A resolved path is `/`-separated and has no `.` or `..`. It starts with `/`, with a drive
//! (`C:`, which alone is that drive's root), or with a mark when its place is unknown.

use super::text::{is_mark, matches, strip_prefix_any_case};
use crate::text::pieces;

pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\' | b'*', ..] if letter.is_ascii_alphabetic())
}

pub fn is_windows(path: &str) -> bool {
    has_drive(path) || path.starts_with("\\\\")
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || is_windows(path)
}

pub fn is_root(path: &str) -> bool {
    path == "/" || (path.len() == 2 && has_drive(path))
}

/// Git Bash's `/c/x`, Cygwin's `/cygdrive/c/x` and WSL's `/mnt/c/x`, as `C:/x`.
pub fn from_posix_drive(path: &str) -> Option<String> {
    let mounted = ["/mnt/", "/cygdrive/", "/"]
        .iter()
        .find_map(|mount| path.strip_prefix(mount))?;
    let (letter, rest) = mounted.split_once('/').unwrap_or((mounted, ""));
    matches!(letter.as_bytes(), [b] if b.is_ascii_alphabetic())
        .then(|| [letter, ":/", rest].concat())
}

/// `path` from the folder `base`, which is already resolved.
pub fn join(base: &str, path: &str) -> String {
    let (mut joined, rest) = if has_drive(path) {
        (path[..2].to_ascii_uppercase(), &path[2..])
    } else if path.starts_with('/') || path.starts_with(is_mark) {
        (String::new(), path)
    } else {
        (base.trim_end_matches('/').into(), path)
    };
    let mut placed = !path.starts_with(is_mark);
    for part in parts(rest) {
        match part {
            "." => {}
            ".." => joined.truncate(joined.rfind('/').unwrap_or(joined.len())),
            _ => {
                joined.extend(std::mem::replace(&mut placed, true).then_some('/'));
                joined.push_str(part);
            }
        }
    }
    if joined.is_empty() {
        "/".into()
    } else {
        joined
    }
}

/// An absolute path from the payload or the environment, resolved.
pub fn normal(path: &str) -> String {
    if is_windows(path) {
        join("/", &path.trim_start_matches("\\\\?\\").replace('\\', "/"))
    } else {
        join("/", path)
    }
}

pub fn name(path: &str) -> &str {
    let is_separator = |byte: u8| byte == b'/' || byte == b'\\';
    let end = path
        .bytes()
        .rposition(|byte| !is_separator(byte))
        .map_or(0, |last| last + 1);
    let start = path[..end]
        .bytes()
        .rposition(is_separator)
        .map_or(0, |separator| separator + 1);
    &path[start..end]
}

pub fn parent(path: &str) -> &str {
    match path.trim_end_matches(['/', '\\']).rsplit_once(['/', '\\']) {
        Some(("", _)) => "/",
        Some((parent, _)) => parent,
        None if is_absolute(path) => path,
        None => ".",
    }
}

pub fn extension(path: &str) -> &str {
    name(path)
        .rsplit_once('.')
        .map_or("", |(_, extension)| extension)
}

pub fn parts(path: &str) -> impl Iterator<Item = &str> {
    pieces(path, b'/')
}

/// What of `path` lies below `folder`: empty for the folder itself.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let folder = folder.trim_end_matches('/');
    let any_case = has_drive(folder) || cfg!(target_os = "macos");
    let rest = if any_case {
        strip_prefix_any_case(path, folder)
    } else {
        path.strip_prefix(folder)
    }?;
    if rest.is_empty() {
        Some(rest)
    } else {
        rest.strip_prefix('/')
    }
}

/// Whether one part of a shell pattern matches a name. `*` skips names that start with a dot.
pub fn part_matches(pattern: &str, name: &str) -> bool {
    pattern == name
        || (!(name.starts_with('.') && pattern.starts_with(['*', '?'])) && matches(pattern, name))
}

/// How the things that a pattern names stand to one path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Overlap {
    Apart,
    /// The pattern names a folder above the path.
    Above,
    Same,
    /// The pattern names something inside the path.
    Inside,
}

/// A `**` is not followed: what a search would find below its root is judged by name.
pub fn overlap(pattern: &str, path: &str) -> Overlap {
    let (mut pattern, mut path) = (parts(pattern), parts(path));
    loop {
        match (pattern.next(), path.next()) {
            (None, None) => return Overlap::Same,
            (None, Some(_)) => return Overlap::Above,
            (Some(_), None) => return Overlap::Inside,
            (Some(part), Some(name)) if part != "**" && part_matches(part, name) => {}
            _ => return Overlap::Apart,
        }
    }
}

/// The folder that `pattern` empties, if its last parts match any name.
pub fn emptied(pattern: &str) -> Option<&str> {
    let mut folder = pattern;
    while super::text::listed("* ** *.* .* .[!.]* .[^.]* .??* ?*", name(folder))
        && folder.contains('/')
    {
        folder = parent(folder);
    }
    (folder.len() < pattern.len()).then_some(folder)
}
