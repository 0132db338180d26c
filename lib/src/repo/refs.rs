//! Branches, tags, `HEAD` and the stash, in files or in a reftable.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use bstr::ByteSlice;
use gix_hash::ObjectId;

use super::config::Config;
use super::reftable::{self, Target};
use super::{Repo, failure, read};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Head {
    /// `None` when detached.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub commit: Option<ObjectId>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stash {
    pub commit: ObjectId,
    pub message: String,
}

pub(super) struct Refs {
    storage: Storage,
    common_dir: PathBuf,
}

enum Storage {
    Files(Box<gix_ref::file::Store>),
    Table(BTreeMap<String, Target>),
}

impl Refs {
    pub fn open(repo: &Repo, config: &Config) -> io::Result<Self> {
        let (own, common_dir) = (repo.git_dir.clone(), repo.common_dir.clone());
        let storage = if config.is("extensions.refStorage", "reftable") {
            let mut refs = reftable::read_refs(&common_dir, config.hash)?;
            if repo.is_linked_worktree() {
                refs.extend(reftable::read_refs(&own, config.hash)?);
            }
            Storage::Table(refs)
        } else if repo.is_linked_worktree() {
            let shared = common_dir.clone();
            Storage::Files(
                gix_ref::file::Store::for_linked_worktree(own, shared, config.hash).into(),
            )
        } else {
            Storage::Files(gix_ref::file::Store::at(own, config.hash).into())
        };
        Ok(Self {
            storage,
            common_dir,
        })
    }

    pub fn head(&self) -> io::Result<Head> {
        match self.target("HEAD")? {
            Some(Target::Ref(name)) => Ok(Head {
                commit: self.follow(&name)?,
                branch: name.strip_prefix("refs/heads/").map(Into::into),
            }),
            Some(Target::Object(commit)) => Ok(Head {
                branch: None,
                commit: Some(commit),
            }),
            None => Err(failure("git's HEAD is missing")),
        }
    }

    /// The object behind a full name such as `refs/tags/v1`.
    pub fn find(&self, name: &str) -> Option<ObjectId> {
        self.follow(name).ok()?
    }

    fn follow(&self, name: &str) -> io::Result<Option<ObjectId>> {
        let mut name = name.to_owned();
        for _ in 0..5 {
            match self.target(&name)? {
                Some(Target::Ref(next)) => name = next,
                Some(Target::Object(id)) => return Ok(Some(id)),
                None => break,
            }
        }
        Ok(None)
    }

    fn target(&self, name: &str) -> io::Result<Option<Target>> {
        let store = match &self.storage {
            Storage::Table(refs) => return Ok(refs.get(name).cloned()),
            Storage::Files(store) => store,
        };
        let found = store.try_find(name).map_err(failure)?;
        // The library also tries the name below `refs/tags/` and the like.
        let found = found.filter(|found| found.name.as_bstr() == name);
        Ok(found.map(|found| match found.target {
            gix_ref::Target::Object(id) => Target::Object(id),
            gix_ref::Target::Symbolic(name) => Target::Ref(name.as_bstr().to_string()),
        }))
    }

    /// The refs that start with `prefix` and name an object, by the rest of their name.
    pub fn below(&self, prefix: &str) -> io::Result<Vec<(String, ObjectId)>> {
        let mut all = Vec::new();
        match &self.storage {
            Storage::Table(refs) => all.extend(refs.iter().filter_map(|entry| match entry {
                (name, Target::Object(id)) => Some((name.clone(), *id)),
                _ => None,
            })),
            Storage::Files(store) => {
                let refs = store.iter().map_err(failure)?;
                for found in refs.prefixed(prefix.try_into().map_err(failure)?)? {
                    let found = found.map_err(failure)?;
                    let name = found.name.as_bstr().to_string();
                    all.extend(found.target.try_id().map(|id| (name, id.to_owned())));
                }
            }
        }
        let shorten = |(name, id): (String, _)| Some((name.strip_prefix(prefix)?.into(), id));
        Ok(all.into_iter().filter_map(shorten).collect())
    }

    /// The newest first. Of a reftable, only the newest.
    pub fn stashes(&self) -> Vec<Stash> {
        let Some(newest) = self.find("refs/stash") else {
            return Vec::new();
        };
        let log = read(&self.common_dir.join("logs/refs/stash")).unwrap_or_default();
        // OLD NEW NAME <MAIL> TIME ZONE, a tab, and the message.
        let stash = |line: &[u8]| {
            let (fields, message) = line.split_once_str("\t").unwrap_or((line, b""));
            Some(Stash {
                commit: ObjectId::from_hex(fields.split_str(" ").nth(1)?).ok()?,
                message: message.as_bstr().to_string(),
            })
        };
        let mut stashes: Vec<_> = log.lines().rev().filter_map(stash).collect();
        if stashes.is_empty() {
            stashes.push(Stash {
                commit: newest,
                message: String::new(),
            });
        }
        stashes
    }
}
