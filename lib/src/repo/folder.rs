//! One open folder: its names, and what `lstat` says of each.
//!
//! On Linux a name is looked up from the folder's handle, which spares the kernel the rest of the
//! path. On Windows the listing already holds the answer.

use std::path::Path;
use std::{fs, io};

pub(super) use self::platform::Folder;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    File,
    Link,
    Folder,
    /// A FIFO, a socket or a device, which git does not see.
    Special,
}

/// Enough of a file's metadata to tell that it has not changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stat {
    pub kind: FileKind,
    /// The permission bits; on Windows `0o644`, or `0o444` if read-only.
    pub mode: u16,
    pub size: u64,
    /// Nanoseconds since the Unix epoch.
    pub modified: i64,
    /// When the inode last changed; on Windows, when the file was made.
    pub changed: i64,
    /// 0 on Windows.
    pub(crate) inode: u64,
}

impl Stat {
    /// Does not follow a link.
    pub fn of(path: &Path) -> io::Result<Self> {
        fs::symlink_metadata(path).map(|metadata| Self::from(&metadata))
    }

    /// A hash of all the fields, never 0.
    pub fn stamp(&self) -> u64 {
        let [modified, changed] = [self.modified, self.changed].map(i64::cast_unsigned);
        let parts = [self.size, modified, changed, self.inode, self.mode.into()];
        parts.into_iter().fold(1, mix).max(1)
    }

    /// Whether any write well after `moment` is sure to change the metadata.
    pub(crate) fn is_settled(&self, moment: i64) -> bool {
        // A program can set the time of modification to anything, but not that of the last change.
        let written = if cfg!(unix) {
            self.changed
        } else {
            self.modified
        };
        // The clock of FAT ticks every two seconds.
        let tick = if written % 1_000_000_000 == 0 {
            2_000_000_000
        } else {
            0
        };
        written.saturating_add(tick) < moment
    }

    pub(crate) fn is_executable(&self) -> bool {
        self.mode & 0o100 != 0
    }
}

/// Unlike `fs::read_dir`, this does not start the C library's allocator, which a prompt would notice.
pub fn for_each_name(
    folder: &Path,
    mut visit: impl FnMut(&[u8]) -> std::ops::ControlFlow<()>,
) -> io::Result<()> {
    Folder::open(folder)?.list(|name, _| visit(name))
}

impl From<&fs::Metadata> for Stat {
    #[cfg(unix)]
    fn from(metadata: &fs::Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self {
            kind: metadata.file_type().into(),
            mode: (metadata.mode() & 0o777) as u16,
            size: metadata.len(),
            modified: nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
            changed: nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
            inode: metadata.ino(),
        }
    }

    #[cfg(not(unix))]
    fn from(metadata: &fs::Metadata) -> Self {
        let since_epoch = |time: io::Result<std::time::SystemTime>| {
            let since = time.ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
            i64::try_from(since.as_nanos()).ok()
        };
        let is_read_only = metadata.permissions().readonly();
        Self {
            kind: metadata.file_type().into(),
            mode: if is_read_only { 0o444 } else { 0o644 },
            size: metadata.len(),
            modified: since_epoch(metadata.modified()).unwrap_or_default(),
            changed: since_epoch(metadata.created()).unwrap_or_default(),
            inode: 0,
        }
    }
}

impl From<fs::FileType> for FileKind {
    fn from(file_type: fs::FileType) -> Self {
        if file_type.is_symlink() {
            Self::Link
        } else if file_type.is_dir() {
            Self::Folder
        } else if file_type.is_file() {
            Self::File
        } else {
            Self::Special
        }
    }
}

/// Adds a part to a hash, by one round of `SplitMix64`.
pub fn mix(hash: u64, part: u64) -> u64 {
    let hash = (hash ^ part).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let hash = (hash ^ (hash >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let hash = (hash ^ (hash >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    hash ^ (hash >> 31)
}

pub(super) fn nanoseconds(seconds: i64, nanoseconds: i64) -> i64 {
    seconds
        .wrapping_mul(1_000_000_000)
        .wrapping_add(nanoseconds)
}

#[cfg(target_os = "linux")]
mod platform {
    use std::io;
    use std::mem::MaybeUninit;
    use std::ops::ControlFlow;
    use std::os::fd::OwnedFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, FileType, Mode, OFlags, RawDir};

    use super::{FileKind, Stat, nanoseconds};

    const READ: OFlags = OFlags::DIRECTORY.union(OFlags::CLOEXEC);

    pub struct Folder(OwnedFd);

    impl Folder {
        pub fn open(path: &Path) -> io::Result<Self> {
            Ok(Self(rustix::fs::open(path, READ, Mode::empty())?))
        }

        /// The folder at `path` below this one. A link to a folder counts as absent.
        pub fn open_below(&self, path: &[u8]) -> io::Result<Self> {
            let path = if path.is_empty() { b"." } else { path };
            let flags = READ | OFlags::NOFOLLOW;
            Ok(Self(rustix::fs::openat(
                &self.0,
                path,
                flags,
                Mode::empty(),
            )?))
        }

        pub fn list(
            &mut self,
            mut visit: impl FnMut(&[u8], FileKind) -> ControlFlow<()>,
        ) -> io::Result<()> {
            let mut buffer = [MaybeUninit::uninit(); 4 << 10];
            let mut names = RawDir::new(&self.0, &mut buffer);
            while let Some(entry) = names.next().transpose()? {
                let name = entry.file_name().to_bytes();
                let kind = match entry.file_type() {
                    _ if matches!(name, b"." | b"..") => continue,
                    // Some file systems leave the type out of a listing.
                    FileType::Unknown => self.stat(name).map_or(FileKind::Special, |it| it.kind),
                    known => kind(known),
                };
                if visit(name, kind).is_break() {
                    break;
                }
            }
            Ok(())
        }

        #[allow(
            clippy::useless_conversion,
            clippy::unnecessary_fallible_conversions,
            reason = "the types differ by architecture"
        )]
        pub fn stat(&self, name: &[u8]) -> io::Result<Stat> {
            let stat = rustix::fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW)?;
            let (modified, changed) = (stat.st_mtime_nsec, stat.st_ctime_nsec);
            Ok(Stat {
                kind: kind(FileType::from_raw_mode(stat.st_mode)),
                mode: (stat.st_mode & 0o777) as u16,
                size: stat.st_size.try_into().unwrap_or_default(),
                modified: nanoseconds(stat.st_mtime.into(), modified.try_into().unwrap_or(0)),
                changed: nanoseconds(stat.st_ctime.into(), changed.try_into().unwrap_or(0)),
                inode: stat.st_ino.into(),
            })
        }
    }

    fn kind(file_type: FileType) -> FileKind {
        match file_type {
            FileType::RegularFile => FileKind::File,
            FileType::Symlink => FileKind::Link,
            FileType::Directory => FileKind::Folder,
            _ => FileKind::Special,
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use std::collections::HashMap;
    use std::ops::ControlFlow;
    use std::path::{Path, PathBuf};
    use std::{fs, io};

    use bstr::ByteVec;

    use super::{FileKind, Stat};
    use crate::repo::join;

    pub struct Folder {
        path: PathBuf,
        listed: HashMap<Vec<u8>, fs::DirEntry>,
    }

    impl Folder {
        pub fn open(path: &Path) -> io::Result<Self> {
            Self::at(path.into(), &fs::metadata(path)?)
        }

        /// The folder at `path` below this one. A link to a folder counts as absent.
        pub fn open_below(&self, path: &[u8]) -> io::Result<Self> {
            if path.is_empty() {
                return Self::open(&self.path);
            }
            let path = join(&self.path, path);
            let metadata = fs::symlink_metadata(&path)?;
            Self::at(path, &metadata)
        }

        fn at(path: PathBuf, metadata: &fs::Metadata) -> io::Result<Self> {
            if !metadata.is_dir() {
                return Err(io::ErrorKind::NotADirectory.into());
            }
            let listed = HashMap::new();
            Ok(Self { path, listed })
        }

        pub fn list(
            &mut self,
            mut visit: impl FnMut(&[u8], FileKind) -> ControlFlow<()>,
        ) -> io::Result<()> {
            for entry in fs::read_dir(&self.path)? {
                let entry = entry?;
                let name = Vec::from_os_str_lossy(&entry.file_name()).into_owned();
                let kind = entry.file_type().map_or(FileKind::Special, FileKind::from);
                if visit(&name, kind).is_break() {
                    break;
                }
                self.listed.insert(name, entry);
            }
            Ok(())
        }

        pub fn stat(&self, name: &[u8]) -> io::Result<Stat> {
            match self.listed.get(name) {
                Some(entry) => entry.metadata().map(|metadata| Stat::from(&metadata)),
                None => Stat::of(&join(&self.path, name)),
            }
        }
    }
}
