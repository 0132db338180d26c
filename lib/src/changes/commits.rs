//! Reads back the file versions that were not copied because git has them.

use std::cell::OnceCell;
use std::io;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::{Content, FilePath, Form, GitId, Hash, Version};
use crate::files;
use crate::repo::{Blob, Objects};

/// The repositories to search for a blob. Any that has the id will do, even one that a call moved.
pub struct GitFolders(Vec<(PathBuf, OnceCell<Option<Objects>>)>);

impl GitFolders {
    pub fn new<'a>(folders: impl IntoIterator<Item = &'a FilePath>) -> Self {
        let folders = folders
            .into_iter()
            .map(|it| (it.to_path(), OnceCell::new()));
        Self(folders.collect())
    }

    pub(crate) fn repo_holding(&self, id: GitId) -> Option<&Objects> {
        self.find(id).map(|(_, objects)| objects)
    }

    fn find(&self, GitId(id): GitId) -> Option<(&Path, &Objects)> {
        self.0.iter().find_map(|(folder, objects)| {
            if objects.get().is_none() {
                // Opening needs the hash kind (SHA-1 or SHA-256), which only an id tells.
                let opened = Objects::open(folder, id.kind()).ok();
                let _ = objects.set(Some(opened.filter(|it| it.size(id).is_some())?));
            }
            let objects = objects.get()?.as_ref()?;
            objects.size(id).map(|_| (folder.as_path(), objects))
        })
    }

    /// The bytes that were on disk, checked against the id.
    pub fn read(&self, id: GitId, form: Form) -> io::Result<Vec<u8>> {
        let gone = || io::Error::other("it was left to git, which no longer has it");
        let damaged = || io::Error::other("git's copy is damaged");
        let (folder, objects) = self.find(id).ok_or_else(gone)?;
        let bytes = objects.read(id.0)?;
        if !(Blob { id: id.0, mode: 0 }).has_content(&bytes[..], bytes.len() as u64) {
            return Err(damaged());
        }
        match form {
            Form::AsIs => Ok(bytes),
            Form::Crlf => Ok(bytes.replace("\n", "\r\n")),
            Form::Lfs => {
                let (file, hash) = lfs_file(folder, &bytes).ok_or_else(damaged)?;
                let bytes = files::read_bytes(&file, u64::MAX)?.ok_or_else(gone)?;
                (Hash::of(&bytes).hex() == hash)
                    .then_some(bytes)
                    .ok_or_else(damaged)
            }
        }
    }

    /// Whether two states of a path are the same, however each is kept.
    pub(crate) fn is_same(&self, one: Option<Version>, other: Option<Version>) -> bool {
        let (Some(one), Some(other)) = (one, other) else {
            return one == other;
        };
        one.has_mode_of(&other) && self.has_same_bytes(one.content, other.content)
    }

    pub(crate) fn has_same_bytes(&self, one: Content, other: Content) -> bool {
        use Content::{Copy, Git, NotKept};
        match (one, other) {
            (Git { id, form }, Copy { hash, size }) | (Copy { hash, size }, Git { id, form }) => {
                let blob_size = self.repo_holding(id).and_then(|objects| objects.size(id.0));
                (form != Form::AsIs || blob_size == Some(size))
                    && self
                        .read(id, form)
                        .is_ok_and(|bytes| Hash::of(&bytes) == hash)
            }
            (
                NotKept { size, modified, .. },
                NotKept {
                    size: then,
                    modified: at,
                    ..
                },
            ) => (size, modified) == (then, at),
            _ => one == other,
        }
    }
}

/// Where Git LFS keeps the file that a pointer names, and its SHA-256.
pub(super) fn lfs_file<'a>(git_folder: &Path, pointer: &'a [u8]) -> Option<(PathBuf, &'a str)> {
    let mut lines = pointer.strip_prefix(b"version https://git-lfs.")?.lines();
    let hash = lines.find_map(|line| line.strip_prefix(b"oid sha256:"))?;
    let is_hash = hash.len() == 64 && hash.iter().all(u8::is_ascii_hexdigit);
    let hash = hash.to_str().ok().filter(|_| is_hash)?;
    let folder = git_folder
        .join("lfs/objects")
        .join(&hash[..2])
        .join(&hash[2..4]);
    Some((folder.join(hash), hash))
}
