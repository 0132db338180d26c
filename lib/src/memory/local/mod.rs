//! Memories on this machine, for when no server is set.
//!
//! A [`log`] holds them. An [`index`], made from the log, lets a prompt find them by their
//! [`words`] without reading it.

mod index;
mod log;
mod ranking;
mod recall;
mod stem;
mod vocabulary;
mod weights;
mod words;

use std::io;
use std::path::{Path, PathBuf};

use self::index::Index;
pub use self::log::{Log, Memory, State, Writer};
pub(super) use self::recall::{HEADING, recall};
pub use self::recall::{announce, forget_recalled};
use crate::state::{Store, file_name};
use crate::world::World;

const FOLDER: &str = "memory";

pub struct Match {
    /// 1 or more if it is good enough to be recalled.
    pub score: f32,
    pub memory: Memory,
}

/// The memories of one repository, or the user's own.
pub struct LocalStore {
    folder: PathBuf,
    /// `None` for the user's.
    pub repository: Option<PathBuf>,
}

impl LocalStore {
    pub fn of_user(world: &World) -> io::Result<Self> {
        Ok(Self {
            folder: world.tenter_home()?.join(FOLDER).join("user"),
            repository: None,
        })
    }

    /// The same for all worktrees, and before and after `git init`.
    pub fn of_project(world: &World) -> io::Result<Self> {
        let project = world
            .project()
            .ok_or_else(|| io::Error::other("not in a project"))?;
        let mut repository = project.repository();
        if repository.ends_with(".git") {
            repository.pop();
        }
        let name = file_name(&repository.to_string_lossy());
        Ok(Self {
            folder: world.tenter_home()?.join(FOLDER).join(name),
            repository: Some(repository),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// For what is kept beside the memories.
    pub fn documents(&self) -> Store {
        Store::at(self.folder.clone())
    }

    pub fn read(&self) -> io::Result<Log> {
        Log::read(&self.folder)
    }

    /// Runs `change` while no other process can write, and stores what it added: all of it is on
    /// the disk when this returns.
    pub fn change<T, E: From<io::Error>>(
        &self,
        change: impl FnOnce(&mut Writer) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut writer = Writer::open(&self.folder)?;
        let result = change(&mut writer)?;
        Index::remove_temporary_files(&self.folder);
        let log = writer.commit()?;
        // Neither is needed: a prompt makes the index if it is missing.
        let _ = Index::build(&log, &self.folder);
        if let Some(repository) = &self.repository
            && !self.folder.join(REPOSITORY).exists()
        {
            let _ = self
                .documents()
                .save(REPOSITORY, repository, crate::files::Durability::Cached);
        }
        Ok(result)
    }

    pub fn count(&self) -> io::Result<usize> {
        Ok(Index::open(&self.folder)?.map_or(0, |index| index.memory_count()))
    }

    /// The best matches, however weak, the best first.
    pub fn search(&self, text: &str, limit: usize) -> io::Result<Vec<Match>> {
        self.matches(text, limit, 0.0)
    }

    fn matches(&self, text: &str, limit: usize, min_score: f32) -> io::Result<Vec<Match>> {
        let Some(index) = Index::open(&self.folder)? else {
            return Ok(Vec::new());
        };
        let ranked = ranking::rank(text, &index, limit).into_iter();
        ranked
            .filter(|&(score, _)| score >= min_score)
            .map(|(score, number)| {
                Ok(Match {
                    score,
                    memory: index.memory(number)?,
                })
            })
            .collect()
    }
}

/// Names the repository, so that its memories can be found after it has moved.
const REPOSITORY: &str = "repository.json";
