//! Keeps a user's file's owner and hard links when it is replaced.

use std::fs::File;
use std::path::Path;

/// Whether the file has another hard link, which a rename would leave with the old content.
#[cfg(unix)]
pub fn has_hard_links(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    path.metadata()
        .is_ok_and(|file| file.is_file() && file.nlink() > 1)
}

#[cfg(windows)]
pub fn has_hard_links(path: &Path) -> bool {
    let information = File::open(path).and_then(|file| winapi_util::file::information(&file));
    information.is_ok_and(|information| information.number_of_links() > 1)
}

/// Gives `new` the owner and group of the file at `old`. False if that is not permitted.
#[cfg(unix)]
pub fn copy_owner(old: &Path, new: &File) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    let (Ok(old), Ok(own)) = (old.metadata(), new.metadata()) else {
        return true;
    };
    (old.uid(), old.gid()) == (own.uid(), own.gid())
        || fchown(new, Some(old.uid()), Some(old.gid())).is_ok()
}

#[cfg(windows)]
pub fn copy_owner(_: &Path, _: &File) -> bool {
    true
}

/// Gives what root has made in a user's folder to that user. False if this is not root, or the
/// folder is root's too.
#[cfg(unix)]
pub fn adopt_owner_of_folder(path: &Path) -> bool {
    use std::os::unix::fs::{MetadataExt, lchown};
    let is_root = rustix::process::geteuid().is_root();
    let folder = path
        .parent()
        .filter(|_| is_root)
        .and_then(|folder| folder.metadata().ok());
    let Some(folder) = folder.filter(|folder| folder.uid() != 0) else {
        return false;
    };
    // A hard link could lead to any of root's files.
    if path
        .symlink_metadata()
        .is_ok_and(|made| made.uid() == 0 && (made.is_dir() || made.nlink() == 1))
    {
        let _ = lchown(path, Some(folder.uid()), Some(folder.gid()));
    }
    true
}

#[cfg(windows)]
pub fn adopt_owner_of_folder(_: &Path) -> bool {
    false
}
