//! Paths as strings, so that they follow the payload's style and not the build's platform.
//! A resolved path is `/`-separated and has no `.` or `..`. It starts with `/`, with a drive
//! (`C:`, which alone is that drive's root) or with a share (`//server/name`).

use crate::text::pieces;
use crate::wordlist::{in_list, matches_glob, strip_prefix_any_case};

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
    } else if path.starts_with('/') {
        (String::new(), path)
    } else {
        (base.trim_end_matches('/').into(), path)
    };
    joined.reserve(rest.len() + 1);
    for part in parts(rest) {
        match part {
            "." => {}
            ".." => joined.truncate(joined.rfind('/').unwrap_or(joined.len())),
            _ => {
                joined.push('/');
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

/// As [`join`], where two slashes begin the name of a network share.
pub fn join_on_windows(base: &str, path: &str) -> String {
    let joined = join(base, path);
    let names_share = is_on_share(path) && joined.rfind('/') > Some(0);
    if names_share {
        ["/", &joined].concat()
    } else {
        joined
    }
}

pub fn is_on_share(path: &str) -> bool {
    path.starts_with("//")
}

/// A Windows path with `/` for `\`, and without the prefix for long paths.
pub fn slashed(path: &str) -> String {
    match strip_prefix_any_case(path, r"\\?\UNC") {
        Some(share) if share.starts_with('\\') => ["/", &share.replace('\\', "/")].concat(),
        _ => path.trim_start_matches(r"\\?\").replace('\\', "/"),
    }
}

/// An absolute path from the payload or the environment, resolved.
pub fn normal(path: &str) -> String {
    if is_windows(path) {
        join_on_windows("/", &slashed(path))
    } else {
        join("/", path)
    }
}

pub fn name(path: &str) -> &str {
    &path[name_range(path)]
}

fn name_range(path: &str) -> std::ops::Range<usize> {
    let is_separator = |byte: u8| byte == b'/' || byte == b'\\';
    let end = path
        .bytes()
        .rposition(|byte| !is_separator(byte))
        .map_or(0, |last| last + 1);
    let start = path[..end]
        .bytes()
        .rposition(is_separator)
        .map_or(0, |separator| separator + 1);
    start..end
}

pub fn parent(path: &str) -> &str {
    match name_range(path).start {
        0 if is_absolute(path) => path,
        0 => ".",
        1 => "/",
        start => &path[..start - 1],
    }
}

pub fn extension(path: &str) -> &str {
    let name = name(path);
    let dot = name.bytes().rposition(|byte| byte == b'.');
    dot.map_or("", |dot| &name[dot + 1..])
}

pub fn parts(path: &str) -> impl Iterator<Item = &str> {
    pieces(path, b'/')
}

/// What of `path` lies below `folder`: empty for the folder itself.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let folder = folder.trim_end_matches('/');
    let any_case = has_drive(folder) || is_on_share(folder) || cfg!(target_os = "macos");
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
        || (!(name.starts_with('.') && pattern.starts_with(['*', '?']))
            && matches_glob(pattern, name))
}

/// How the paths that a pattern matches relate to one given path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Overlap {
    Apart,
    /// The pattern names a folder above the path.
    Above,
    Same,
    /// The pattern names something inside the path.
    Inside,
}

/// Compares `pattern` with `path`. A `**` is not followed: what it would find is judged by name.
pub fn overlap(pattern: &str, path: &str) -> Overlap {
    let pairs = pattern.bytes().zip(path.bytes());
    let same = pairs
        .take_while(|&(ours, theirs)| ours == theirs && ours != b'*')
        .count();
    // Most paths share their first folders.
    let shared = path.as_bytes()[..same]
        .iter()
        .rposition(|&byte| byte == b'/')
        .unwrap_or(0);
    let (mut pattern, mut path) = (parts(&pattern[shared..]), parts(&path[shared..]));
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

/// The folder that `pattern` empties: `/a` for `/a/*` or `/a/**/*`.
pub fn emptied(pattern: &str) -> Option<&str> {
    let mut folder = pattern;
    while in_list("* ** *.* .* .[!.]* .[^.]* .??* ?*", name(folder)) && folder.contains('/') {
        folder = parent(folder);
    }
    (folder.len() < pattern.len()).then_some(folder)
}

/// The folder before a pattern's first wildcard: `/a/b` for `/a/b/*.rs`.
pub fn fixed_start(pattern: &str) -> &str {
    match pattern.find(['*', '?', '[']) {
        Some(wild) => &pattern[..pattern[..wild].rfind('/').unwrap_or(0)],
        None => pattern,
    }
}

/// `path` and the folders above it, without the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(&path[..path.rfind('/')?]))
        .take_while(|path| !path.is_empty())
}
