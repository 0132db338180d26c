//! The one spelling that a file has in snapshots and in undo's records.

use std::fmt;
use std::path::{Path, PathBuf};

use bstr::{BString, ByteSlice};

use crate::{files, repo};

/// Absolute, with `/`, and with no link among its folders. It need not be UTF-8.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FilePath(BString);

super::stored_as_bytes!(FilePath, |path| &path.0, |bytes| Some(Self(bytes.into())));

impl FilePath {
    /// Resolves links in as much of the path as exists.
    pub fn resolve(path: &Path) -> Self {
        match (files::real_path(path), path.parent(), path.file_name()) {
            (Ok(real), ..) => Self::of_real(&real),
            (Err(_), Some(parent), Some(name)) => {
                Self::resolve(parent).join(&repo::path_bytes(name.as_ref()))
            }
            _ => Self::of_real(path),
        }
    }

    /// As [`Self::resolve`], but a link at the end stays a link.
    pub fn resolve_folders(path: &Path) -> Self {
        match (path.parent(), path.file_name()) {
            // Resolving the whole path also corrects the letter case, on file systems that ignore
            // it.
            (Some(parent), Some(name)) if path.is_symlink() => {
                Self::resolve(parent).join(&repo::path_bytes(name.as_ref()))
            }
            _ => Self::resolve(path),
        }
    }

    /// For a path that is known to hold no link.
    pub(crate) fn of_real(path: &Path) -> Self {
        Self(repo::path_bytes(dunce::simplified(path)))
    }

    pub fn join(&self, below: &[u8]) -> Self {
        if below.is_empty() {
            return self.clone();
        }
        Self([self.without_last_slash(), b"/", below].concat().into())
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn to_path(&self) -> PathBuf {
        if cfg!(windows) {
            self.0.to_str_lossy().replace('/', "\\").into()
        } else {
            self.0.to_path_lossy().into_owned()
        }
    }

    pub fn name(&self) -> &[u8] {
        self.0.rsplit_str("/").next().unwrap_or_default()
    }

    /// The rest of the path, if it is `folder` or lies in it.
    pub fn below(&self, folder: &Self) -> Option<&[u8]> {
        let rest = self.0.strip_prefix(folder.without_last_slash())?;
        rest.strip_prefix(b"/").or(rest.is_empty().then_some(rest))
    }

    pub fn is_within(&self, folder: &Self) -> bool {
        self.below(folder).is_some()
    }

    /// The folders above, innermost first, without the root.
    pub(crate) fn folders(&self) -> impl Iterator<Item = Self> {
        let slashes = self.0.rfind_iter("/").filter(|&slash| slash > 0);
        slashes.map(|slash| Self(self.0[..slash].into()))
    }

    /// Whether the path is inside a `.git` folder, which is neither copied nor restored.
    pub(crate) fn is_in_git_folder(&self) -> bool {
        self.0
            .split_str("/")
            .any(|name| name.eq_ignore_ascii_case(b".git"))
    }

    /// Whether the path still leads where it did: no folder in it has become a link.
    pub(crate) fn has_no_linked_folder(&self) -> bool {
        let has_dots = self
            .0
            .split_str("/")
            .any(|name| matches!(name, b"." | b".."));
        let is_link = |folder: Self| folder.to_path().is_symlink();
        let is_resolved = |folder: Self| Self::resolve(&folder.to_path()) == folder;
        !has_dots && (self.folders().next().is_none_or(is_resolved) || !self.folders().any(is_link))
    }

    /// The path for display: relative to `folder` if it is inside, else absolute.
    pub fn shown_from(&self, folder: &Self) -> String {
        let below = self.below(folder).filter(|rest| !rest.is_empty());
        below.unwrap_or(&self.0).as_bstr().to_string()
    }

    fn without_last_slash(&self) -> &[u8] {
        self.0.strip_suffix(b"/").unwrap_or(&self.0)
    }
}

impl fmt::Display for FilePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
