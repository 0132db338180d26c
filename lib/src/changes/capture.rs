//! Takes a snapshot: each candidate file is reused from an earlier snapshot, copied or left out.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::finder::{Candidate, FileFinder};
use super::snapshot::SnapshotFile;
use super::{Content, FilePath, Form, GitId, Hash, Reason, Scope, Snapshot, Version, parallel};
use crate::environment::Environment;
use crate::files;
use crate::repo::{self, FileKind, GitEnv, Repo, Stat};

/// Larger files are not read into memory.
const SMALL_FILE: u64 = 256 << 10;

/// Stores file contents by their hash.
pub trait Copier: Sync {
    fn copy_bytes(&self, bytes: &[u8]) -> io::Result<Hash>;
    /// Gives the hash and the size of what was copied.
    fn copy_file(&self, path: &Path) -> io::Result<(Hash, u64)>;
}

/// A copier that only hashes, to detect changes without storing anything.
pub struct HashOnly;

impl Copier for HashOnly {
    fn copy_bytes(&self, bytes: &[u8]) -> io::Result<Hash> {
        Ok(Hash::of(bytes))
    }

    fn copy_file(&self, path: &Path) -> io::Result<(Hash, u64)> {
        Hash::of_stream(open(path)?)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub file_bytes: u64,
    /// For all the files of one snapshot. The smallest get the room first.
    pub total_bytes: u64,
    pub deadline: Instant,
}

pub struct Capture<'a> {
    pub(super) env: &'a Environment,
    pub(super) limits: Limits,
    /// An earlier snapshot, whose files are not read again while their metadata is the same.
    pub(super) known: &'a Snapshot,
    copier: &'a dyn Copier,
    first_failure: OnceLock<String>,
}

impl<'a> Capture<'a> {
    pub fn new(
        env: &'a Environment,
        copier: &'a dyn Copier,
        limits: Limits,
        known: &'a Snapshot,
    ) -> Self {
        Self {
            env,
            limits,
            known,
            copier,
            first_failure: OnceLock::new(),
        }
    }

    /// Why a copy could not be written.
    pub fn failure(&self) -> Option<&str> {
        self.first_failure.get().map(String::as_str)
    }

    pub fn snapshot(&self, scope: &Scope) -> Snapshot {
        let FileFinder {
            mut snapshot,
            mut wanted,
            ..
        } = FileFinder::of(self, scope);
        snapshot.taken = self.env.now().as_nanos().try_into().unwrap_or_default();
        // Of two entries for one file, the one that needs a real copy wins.
        wanted.sort_by(|one, other| {
            (&one.path, one.blob.is_some()).cmp(&(&other.path, other.blob.is_some()))
        });
        wanted.dedup_by(|later, first| later.path == first.path);
        let mut versions: Vec<_> = wanted.iter().map(|file| self.recognise(file)).collect();

        let mut unread: Vec<_> = (0..wanted.len())
            .filter(|&at| versions[at].is_none())
            .collect();
        unread.sort_by_key(|&at| (!wanted[at].is_named, wanted[at].stat.size));
        let held = versions
            .iter()
            .flatten()
            .flatten()
            .filter(|it| it.hash().is_some());
        let mut room = self
            .limits
            .total_bytes
            .saturating_sub(held.filter_map(Version::size).sum());
        let has_room = |&at: &usize| {
            let Candidate {
                stat,
                is_named,
                blob,
                ..
            } = &wanted[at];
            // A file that was only touched most likely still equals git's blob, and needs no copy.
            let needed = if blob.is_some() || stat.size > self.limits.file_bytes {
                0
            } else {
                stat.size
            };
            let fits = needed <= room || *is_named && wanted.len() < 100;
            room = room.saturating_sub(if fits { needed } else { 0 });
            fits
        };
        unread.retain(has_room);
        let read = parallel::in_batches(unread.len(), 16, |range| {
            unread[range]
                .iter()
                .map(|&at| (at, self.read(&wanted[at])))
                .collect()
        });
        for (at, version) in read {
            versions[at] = Some(version);
        }

        let seen = wanted
            .into_iter()
            .zip(versions)
            .map(|(file, version)| SnapshotFile {
                stamp: self.trusted_stamp(&file.stat),
                version: version.unwrap_or(Some(Version::not_kept(&file.stat, Reason::NoRoom))),
                path: file.path,
            });
        let absent = std::mem::replace(&mut snapshot.files, seen.collect());
        snapshot.files.extend(absent);
        snapshot
            .files
            .sort_by(|one, other| one.path.cmp(&other.path));
        snapshot
            .files
            .dedup_by(|later, first| later.path == first.path);
        let Snapshot {
            folders,
            unlisted,
            unseen,
            bare_folders,
            ..
        } = &mut snapshot;
        for list in [folders, unlisted, unseen, bare_folders] {
            list.sort_unstable();
            list.dedup();
        }
        snapshot
    }

    /// What is at one path now, with a copy of it.
    pub fn look(&self, path: &FilePath) -> Option<Version> {
        let stat = match Stat::of(&path.to_path()) {
            Ok(stat)
                if matches!(stat.kind, FileKind::File | FileKind::Link)
                    && path.has_no_linked_folder() =>
            {
                stat
            }
            _ => return None,
        };
        let file = Candidate {
            path: path.clone(),
            stat,
            blob: None,
            is_named: true,
        };
        self.recognise(&file).unwrap_or_else(|| self.read(&file))
    }

    pub(super) fn git(&self) -> GitEnv {
        super::git_env(self.env)
    }

    /// In seconds since the epoch.
    pub(super) fn now(&self) -> u64 {
        self.env.now().as_secs()
    }

    #[expect(clippy::option_option, reason = "not known, or known to be absent")]
    fn recognise(&self, file: &Candidate) -> Option<Option<Version>> {
        let known = self.known.file(&file.path)?;
        let version = known.version.filter(|_| known.stamp == file.stat.stamp())?;
        let serves = version.hash().is_some()
            || version.is_in_git()
                && file.blob.is_some_and(
                    |blob| matches!(version.content, Content::Git { id, .. } if id.0 == blob.id),
                );
        serves.then_some(Some(version))
    }

    /// Metadata proves a file unchanged only if it is older than this time, in nanoseconds. A newer
    /// file could be written again within the same clock tick.
    pub(super) fn trusted_before(&self) -> i64 {
        let moment = self.env.now().saturating_sub(Duration::from_millis(20));
        moment.as_nanos().try_into().unwrap_or_default()
    }

    fn trusted_stamp(&self, stat: &Stat) -> u64 {
        if stat.is_settled(self.trusted_before()) {
            stat.stamp()
        } else {
            0
        }
    }

    /// `None` if the file has gone since it was found.
    fn read(&self, file: &Candidate) -> Option<Version> {
        let content = if file.stat.size > self.limits.file_bytes {
            (file
                .is_named
                .then(|| self.committed_content(&file.path))
                .flatten())
            .ok_or(Reason::TooLarge)
        } else if Instant::now() > self.limits.deadline
            && !(file.is_named && file.stat.size < SMALL_FILE)
        {
            Err(Reason::NoTime)
        } else {
            match self.content(file) {
                Err(error) if files::is_absent(&error) => return None,
                result => result.unwrap_or(Err(Reason::Unreadable)),
            }
        };
        Some(match content {
            Ok(content) => Version::on_disk(&file.stat, content),
            Err(reason) => Version::not_kept(&file.stat, reason),
        })
    }

    /// The outer error is a failed read; the inner one says why no copy was kept.
    fn content(&self, file: &Candidate) -> io::Result<Result<Content, Reason>> {
        let (path, size) = (file.path.to_path(), file.stat.size);
        let in_git = |id| {
            Ok(Ok(Content::Git {
                id: GitId(id),
                form: Form::AsIs,
            }))
        };
        let copied = if file.stat.kind == FileKind::Link {
            let target = repo::path_bytes(&fs::read_link(&path)?);
            self.copier
                .copy_bytes(&target)
                .map(|hash| (hash, target.len() as u64))
        } else {
            let mut opened = open(&path)?;
            if let Some(blob) = file.blob {
                if blob.has_content(&opened, size) {
                    return in_git(blob.id);
                }
                opened.rewind()?;
            }
            if size < SMALL_FILE {
                let mut bytes = Vec::with_capacity(usize::try_from(size).unwrap_or_default() + 1);
                opened
                    .take(self.limits.file_bytes.max(SMALL_FILE))
                    .read_to_end(&mut bytes)?;
                self.copier
                    .copy_bytes(&bytes)
                    .map(|hash| (hash, bytes.len() as u64))
            } else {
                self.copier.copy_file(&path)
            }
        };
        Ok(copied
            .map(|(hash, size)| Content::Copy { hash, size })
            .map_err(|error| {
                self.first_failure.get_or_init(|| error.to_string());
                Reason::WriteFailed
            }))
    }

    /// Git's blob for a named file that is too large to copy, if it is committed unchanged.
    fn committed_content(&self, path: &FilePath) -> Option<Content> {
        let repo = Repo::discover(&path.to_path(), &self.git())?;
        let (index, below) = (repo.index().ok()?, repo.relative(&path.to_path())?);
        let at = index
            .find(&below)
            .filter(|_| repo.holds_unchanged(&path.to_path()))?;
        let form = super::forms::form_on_disk(&repo, &repo.objects().ok()?, index, at)?;
        Some(Content::Git {
            id: GitId(index.blob(at).id),
            form,
        })
    }
}

/// Opens without blocking, in case the file has become a FIFO.
fn open(path: &Path) -> io::Result<File> {
    files::options().read(true).open(path)
}
