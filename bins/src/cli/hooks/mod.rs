//! `tenter hooks`: the user's own rules, runs and notifications.

mod add;
mod host_support;
mod init;
mod list;
mod notify;
mod proposals;
mod scripts;
pub mod trial;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
use tenter_lib::user_hooks::background::Task;
use tenter_lib::world::World;

use super::skill_file;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Propose hooks for this project's tools, and list the scripts that they could replace
    Init(init::Args),
    /// Add the hooks in a draft file to this project's settings
    Add(add::Args),
    /// Print or install the skill that teaches an agent to draft hooks
    Skill(skill_file::Args),
    /// Send a notification now, to try the settings
    Notify,
    /// Run background work for a hook
    #[command(hide = true)]
    Work,
}

pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    match &args.command {
        None => return list::run(args.json, world),
        Some(Command::Notify) => return notify::run(world),
        Some(Command::Init(args)) => init::run(args, world)?,
        Some(Command::Add(args)) => add::run(args, world)?,
        Some(Command::Skill(args)) => {
            skill_file::run(args, "tenter-hooks", include_str!("SKILL.md"))?
        }
        Some(Command::Work) => Task::work(std::io::stdin(), world.env.clone())?,
    }
    Ok(ExitCode::SUCCESS)
}
