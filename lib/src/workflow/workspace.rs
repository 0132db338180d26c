//! A project's files, by paths from its root.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::stamp;
use crate::files::{self, Access, Durability};
use crate::text::without_bom;

const SIZE_LIMIT: u64 = 2 << 20;

#[derive(Debug, Clone, Copy)]
pub struct Workspace<'a> {
    pub root: &'a Path,
    /// Holds the templates and, for ADD, everything else.
    pub dir: &'a str,
}

impl<'a> Workspace<'a> {
    pub fn at(root: &'a Path, dir: &'a str) -> Self {
        Self { root, dir }
    }

    /// A path in [`Self::dir`].
    pub fn part(self, name: &str) -> String {
        [self.dir, "/", name].concat()
    }

    /// An absolute path, as that of a host's plan, stays as it is.
    pub fn path(self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    pub fn has(self, relative: &str) -> bool {
        self.path(relative).exists()
    }

    /// Git's folder for this work tree.
    pub(crate) fn git_dir(self) -> Option<PathBuf> {
        let mut places = self
            .root
            .ancestors()
            .map(|folder| (folder, folder.join(".git")));
        let (folder, dot_git) = places.find(|(_, dot_git)| dot_git.exists())?;
        match files::read_text(&dot_git, 4096) {
            Ok(Some(link)) => Some(folder.join(link.strip_prefix("gitdir:")?.trim())),
            _ => Some(dot_git),
        }
    }

    /// In another encoding, boxes and labels would be misread, so that is an error.
    pub fn read(self, relative: &str) -> io::Result<Option<String>> {
        let Some((file, length)) = files::open_within(&self.path(relative), SIZE_LIMIT)? else {
            return Ok(None);
        };
        let mut bytes = Vec::with_capacity(usize::try_from(length).unwrap_or_default());
        file.take(length).read_to_end(&mut bytes)?;
        match encoding_rs::UTF_8.decode(&bytes) {
            (text, _, false) if !text.contains('\0') => Ok(Some(without_bom(&text).into())),
            _ => Err(io::Error::other("it is not UTF-8 text")),
        }
    }

    /// A file's text, or `None` if it cannot be read for any reason.
    pub fn text(self, relative: &str) -> Option<String> {
        self.read(relative).ok().flatten()
    }

    /// When a file was last written, in a form that sorts as time does.
    pub(crate) fn written_at(self, relative: &str) -> Option<String> {
        let metadata = fs::metadata(self.path(relative)).ok()?;
        Some(crate::time::stamp(stamp::modified_at(&metadata)))
    }

    /// The names in a folder, sorted, each with whether it is a folder.
    pub fn list(self, relative: &str) -> Vec<(String, bool)> {
        let entries = fs::read_dir(self.path(relative)).into_iter().flatten();
        let mut names: Vec<_> = entries
            .filter_map(|entry| {
                let entry = entry.ok()?;
                let is_folder = entry.file_type().ok()?.is_dir();
                Some((entry.file_name().into_string().ok()?, is_folder))
            })
            .collect();
        names.sort_unstable();
        names
    }

    /// The paths of the files in a folder, sorted.
    pub(crate) fn files_in(self, folder: &str) -> Vec<String> {
        self.paths_in(folder, false)
    }

    /// The paths of the folders in a folder, sorted.
    pub(crate) fn folders_in(self, folder: &str) -> Vec<String> {
        self.paths_in(folder, true)
    }

    fn paths_in(self, folder: &str, are_folders: bool) -> Vec<String> {
        let entries = self.list(folder).into_iter();
        let wanted = entries.filter(|entry| entry.1 == are_folders && !entry.0.starts_with('.'));
        wanted
            .map(|(name, _)| [folder, "/", &name].concat())
            .collect()
    }

    /// The path of a file that Tenter writes. A link in a cloned repository must not aim the
    /// write at a file elsewhere.
    pub fn writable(self, relative: &str) -> io::Result<PathBuf> {
        let path = self.path(relative);
        if path.is_symlink() {
            return Err(io::Error::other(format!("{relative} is a link")));
        }
        Ok(path)
    }

    pub fn write(self, relative: &str, text: &str) -> io::Result<()> {
        let path = self.writable(relative)?;
        files::write_atomic(&path, text.as_bytes(), Access::Users, Durability::Synced)
    }
}
