//! The table of subcommands: one file each, with its `Args` and its `run`.

mod allow;
mod log;
pub mod output;
mod pause;
mod trust;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use tenter_lib::environment::Environment;
use tenter_lib::world::World;

/// Tiny native hooks that guard, guide and record AI coding agents.
#[derive(Parser)]
#[command(name = "tenter", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Let one stopped call through, by the code in its message
    Allow(allow::Args),
    /// Pause the guard and the gates for a while
    Pause(pause::Args),
    /// Accept this project's settings that run commands or loosen the guard
    Trust(trust::Args),
    /// Show what the hooks did
    Log(log::Args),
}

impl Cli {
    /// Exit code 1 is a failed check or action; clap gives 2 for wrong usage.
    pub fn run(self) -> Result<ExitCode> {
        let cwd = std::env::current_dir().context("cannot read the working directory")?;
        let world = World::at(
            Environment::of_process(),
            Some(cwd.to_string_lossy().into_owned()),
        );
        match &self.command {
            Command::Allow(args) => allow::run(args, &world),
            Command::Pause(args) => pause::run(args, &world),
            Command::Trust(args) => trust::run(args, &world),
            Command::Log(args) => log::run(args, &world),
        }
    }
}
