//! Finds a program's file as a shell would, but never in the working folder unless told to.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// A name with a slash is a path from `folder`. Any other is looked for in the folders of `path`.
pub fn find_program(name: &str, folder: &Path, path: &OsStr) -> Option<PathBuf> {
    if name.contains(std::path::is_separator) {
        return runnable(folder.join(name).components().collect());
    }
    // An empty or relative entry would let a cloned repository supply the program.
    std::env::split_paths(path)
        .filter(|entry| entry.is_absolute())
        .find_map(|entry| runnable(entry.join(name)))
}

#[cfg(unix)]
fn runnable(file: PathBuf) -> Option<PathBuf> {
    use std::os::unix::fs::PermissionsExt;
    let metadata = file.metadata().ok()?;
    (metadata.is_file() && metadata.permissions().mode() & 0o111 != 0).then_some(file)
}

/// npm puts a shell script with no extension beside each `.cmd`, and Windows cannot start that.
#[cfg(windows)]
fn runnable(file: PathBuf) -> Option<PathBuf> {
    const EXTENSIONS: [&str; 4] = ["com", "exe", "bat", "cmd"];
    let is_known = |own: &OsStr| {
        EXTENSIONS
            .iter()
            .any(|known| own.eq_ignore_ascii_case(known))
    };
    if file.extension().is_some_and(is_known) {
        return file.is_file().then_some(file);
    }
    let mut candidates = EXTENSIONS.iter().map(|end| file.with_added_extension(end));
    candidates.find(|candidate| candidate.is_file())
}
