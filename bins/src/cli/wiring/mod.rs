//! Puts the executables in place, wires hosts to them, and checks the result.

pub mod config;
pub mod executables;
pub mod git_exclude;
pub mod ledger;
pub mod path_link;
pub mod scan;
pub mod scratch;
pub mod smoke;
pub mod status;
pub mod verdict;
pub mod wire;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tenter_lib::host::WIRINGS;
use tenter_lib::host::wiring::Wiring;
use tenter_lib::world::World;

#[derive(clap::Args)]
pub struct HostChoice {
    /// Only this host, whether or not it was detected; may be repeated
    #[arg(long = "host", value_name = "NAME", value_parser = host_parser(), ignore_case = true)]
    pub named: Vec<&'static Wiring>,
}

fn host_parser() -> impl TypedValueParser<Value = &'static Wiring> {
    PossibleValuesParser::new(WIRINGS.map(|wiring| wiring.host.name))
        .try_map(|name| named(&name).context("no such host"))
}

pub fn named(name: &str) -> Option<&'static Wiring> {
    WIRINGS
        .into_iter()
        .find(|wiring| wiring.host.name.eq_ignore_ascii_case(name))
}

impl HostChoice {
    pub fn includes(&self, wiring: &Wiring) -> bool {
        self.named.is_empty()
            || self
                .named
                .iter()
                .any(|named| named.host.name == wiring.host.name)
    }

    /// The hosts that were named, or else those found on this machine.
    pub fn hosts(&self, world: &World) -> Vec<&'static Wiring> {
        let is_present = |wiring: &Wiring| {
            (wiring.config_dir)(&world.env).is_some_and(|dir| dir.is_dir())
                || path_link::find_on_path(&world.env, wiring.program).is_some()
                || Target::wired(wiring, world).next().is_some()
        };
        WIRINGS
            .into_iter()
            .filter(|wiring| {
                self.includes(wiring) && (!self.named.is_empty() || is_present(wiring))
            })
            .collect()
    }
}

/// One config file of one host.
pub struct Target<'a> {
    pub wiring: &'a Wiring,
    pub file: PathBuf,
    /// The project's root, for a project-level file.
    pub project: Option<PathBuf>,
}

impl<'a> Target<'a> {
    pub fn of(wiring: &'a Wiring, world: &World, in_project: bool) -> Result<Self> {
        if in_project {
            let root = world.project().context("not in a project")?.root.clone();
            anyhow::ensure!(
                Some(&root) != world.env.user_home().as_ref(),
                "the home folder is not a project"
            );
            return Ok(Self {
                wiring,
                file: root.join(wiring.project_file),
                project: Some(root),
            });
        }
        let dir = (wiring.config_dir)(&world.env).context("no home folder is set")?;
        Ok(Self {
            wiring,
            file: dir.join(wiring.user_file),
            project: None,
        })
    }

    /// The user's file and this project's.
    pub fn both(wiring: &'a Wiring, world: &World) -> impl Iterator<Item = Self> {
        [false, true]
            .into_iter()
            .filter_map(move |in_project| Self::of(wiring, world, in_project).ok())
    }

    /// Those of the two that hold entries of ours.
    pub fn wired(wiring: &'a Wiring, world: &World) -> impl Iterator<Item = Self> {
        Self::both(wiring, world).filter(|target| {
            config::Config::read(&target.file).is_ok_and(|config| !config.ours().is_empty())
        })
    }
}
