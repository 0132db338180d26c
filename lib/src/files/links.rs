//! Where symbolic links lead.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// Where a chain of links ends, whether or not a file is there yet.
pub fn link_target(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow)
        .take(40)
        .last()
        .unwrap_or_default()
}

/// Like `fs::canonicalize`, but with one look-up instead of one per folder when the path has no
/// link.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    #[cfg(target_os = "linux")]
    if is_plain(path.as_os_str().as_encoded_bytes()) {
        match open_without_links(path) {
            Ok(()) => return Ok(path.into()),
            Err(error) if super::is_absent(&error) => return Err(error),
            // A link, or a kernel before 5.6.
            Err(_) => {}
        }
    }
    fs::canonicalize(path)
}

/// Starts with `/`, and has no part that is empty, `.` or `..`.
#[cfg(target_os = "linux")]
fn is_plain(path: &[u8]) -> bool {
    let below_root = path.strip_prefix(b"/");
    below_root.is_some_and(|parts| {
        parts
            .split(|&byte| byte == b'/')
            .all(|part| !matches!(part, b"" | b"." | b".."))
    })
}

#[cfg(target_os = "linux")]
fn open_without_links(path: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};
    let flags = OFlags::PATH | OFlags::CLOEXEC;
    openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)?;
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_real_path_is_the_canonical_one() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir_all(root.join("real/inner")).unwrap();
        fs::write(root.join("real/file"), "").unwrap();
        std::os::unix::fs::symlink("real/inner", root.join("link")).unwrap();
        std::os::unix::fs::symlink("gone", root.join("dangling")).unwrap();
        let names = "real real/ real/file real//file real/./inner real/inner/.. real/file/x real/gone \
            link link/.. link/../file link/gone dangling gone/x";
        for path in names.split(' ').map(|name| root.join(name)) {
            let text = |found: io::Result<PathBuf>| found.ok().map(PathBuf::into_os_string);
            assert_eq!(text(real_path(&path)), text(path.canonicalize()));
        }
    }
}
