//! Puts the executables in place, wires hosts to them, and checks the result.

mod choice;
pub mod config;
pub mod document;
pub mod entry;
pub mod executables;
pub mod git_exclude;
pub mod ledger;
pub mod legacy;
mod lock;
mod patch_row;
pub mod path_link;
pub mod scan;
pub mod scratch;
mod shim;
pub mod smoke;
pub mod status;
pub mod verdict;
pub mod wire;

use std::path::PathBuf;

use anyhow::{Context, Result};
use tenter_lib::host::wiring::{Config, Place, Shape, Wiring};
use tenter_lib::world::World;

pub use self::choice::{ChangeArgs, HostChoice, named};
pub use self::lock::InstallLock;

/// One config file of one host.
pub struct Target<'a> {
    pub wiring: &'a Wiring,
    pub file: PathBuf,
    /// The project's root, for a project-level file.
    pub project: Option<PathBuf>,
    /// Its entries hold no path, and belong to the repository.
    pub is_committed: bool,
}

impl<'a> Target<'a> {
    /// The host's files at the user's level or at this project's, in the order to write them.
    pub fn all(wiring: &'a Wiring, world: &World, in_project: bool) -> Result<Vec<Self>> {
        let project = in_project.then(|| project_root(world)).transpose()?;
        let configs = (wiring.configs)(&Place {
            env: &world.env,
            project: project.as_deref(),
        });
        anyhow::ensure!(!configs.is_empty(), "no home folder is set");
        Ok(configs
            .into_iter()
            .map(|config| Self {
                wiring,
                file: config.path,
                project: project.clone(),
                is_committed: false,
            })
            .collect())
    }

    /// The files of `tenter install --team`. None if the host reads no hooks from a project.
    pub fn committed(wiring: &'a Wiring, world: &World) -> Result<Vec<Self>> {
        let root = project_root(world)?;
        let target = |config: Config| Self {
            wiring,
            file: config.path,
            project: Some(root.clone()),
            is_committed: true,
        };
        let configs = wiring.committed_configs(&root);
        Ok(configs.into_iter().map(target).collect())
    }

    /// The user's files and this project's.
    pub fn both(wiring: &'a Wiring, world: &World) -> impl Iterator<Item = Self> {
        [false, true]
            .into_iter()
            .flat_map(move |in_project| Self::all(wiring, world, in_project).unwrap_or_default())
    }

    /// The user's, the project's and the committed files that hold entries of ours.
    pub fn wired(wiring: &'a Wiring, world: &World) -> impl Iterator<Item = Self> {
        Self::both(wiring, world)
            .chain(Self::committed(wiring, world).unwrap_or_default())
            .filter(|target| {
                document::Document::read(target, world).is_ok_and(|document| document.holds_ours)
            })
    }

    fn place(&'a self, world: &'a World) -> Place<'a> {
        Place {
            env: &world.env,
            project: self.project.as_deref(),
        }
    }

    /// The file's format, taken from the host's config whose path ends most like this one. An exact
    /// match would not do: the ledger may name a file that has since moved.
    fn shape(&self, world: &World) -> Result<Shape> {
        let shared_end = |path: &PathBuf| {
            path.iter()
                .rev()
                .zip(self.file.iter().rev())
                .take_while(|(a, b)| a == b)
                .count()
        };
        let configs = match &self.project {
            Some(root) if self.is_committed => self.wiring.committed_configs(root),
            _ => (self.wiring.configs)(&self.place(world)),
        };
        Ok(configs
            .into_iter()
            .max_by_key(|config| shared_end(&config.path))
            .context("no home folder is set")?
            .shape)
    }

    fn left_alone(&self) -> String {
        format!("{} is left alone", self.file.display())
    }
}

fn project_root(world: &World) -> Result<PathBuf> {
    let root = &world.project().context("not in a project")?.root;
    anyhow::ensure!(
        Some(root) != world.env.user_home().as_ref(),
        "the home folder is not a project"
    );
    Ok(root.clone())
}
