//! The table of subcommands: one file each, with its `Args` and its `run`.

mod allow;
mod audit;
mod check;
mod demo;
mod doctor;
mod errors;
mod explain;
mod generate;
mod help;
mod history;
mod hooks;
mod init;
mod inspect;
mod install;
mod log;
mod memory;
pub mod output;
mod pause;
mod plan;
mod repair;
mod report;
mod resume;
mod rules;
mod settings;
mod skill;
mod skill_file;
mod team;
mod terminal;
mod trust;
mod undo;
mod uninstall;
mod wiring;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use tenter_lib::environment::Environment;
use tenter_lib::world::World;

/// Tenter adds undo, a guard and your own hooks to AI coding agents.
#[derive(Parser)]
#[command(name = "tenter", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Add the hooks to each host (agent program) found on this machine
    Install(install::Args),
    /// Take the hooks out of the hosts' config files
    Uninstall(uninstall::Args),
    /// Show whether you are protected in each host
    Status(inspect::Args),
    /// Run each hook as its host would, in a scratch folder
    Smoke(inspect::Args),
    /// Look for hooks that failed in the last 7 days
    Scan(inspect::Args),
    /// Run every check, and show when each host last called a hook
    Doctor(doctor::Args),
    /// Fix what `doctor` finds, or say how to fix it
    Repair(wiring::ChangeArgs),
    /// Play a sample session, to show what Tenter does
    Demo,
    /// Take back the agent's last change to your files
    Undo(undo::Args),
    /// Show what the guard would say to a command, without running it
    Check(check::Args),
    /// List the guard's rules, and whether each asks or denies
    Rules(rules::Args),
    /// Let one stopped call through, using the code in its message
    Allow(allow::Args),
    /// Pause the guard, and the checks on plans and skills, for a while
    Pause(pause::Args),
    /// Accept project settings that run commands or loosen the guard
    Trust(trust::Args),
    /// List, propose and add your own rules, commands and notifications
    Hooks(hooks::Args),
    /// Make agents in this project work to a plan that you approve
    Init(init::Args),
    /// Make, show, approve, check and close plans
    Plan(plan::Args),
    /// Show unfinished work, or hand it to the next session
    Resume(resume::Args),
    /// Show what the agent did, and what the hooks answered
    Log(Box<log::Args>),
    /// Write an HTML page that sums up what the hooks did
    Report(report::Args),
    /// Write a Markdown page for each kind of hook failure
    Errors(errors::Args),
    /// Mark a skill as finished, or show skills' runs and stages
    Skill(skill::Args),
    /// Store, find or forget facts about this project
    Memory(memory::Args),
    /// Print shell completions, the man page or the command reference
    Generate(generate::Args),
    /// Start a hook by name, as the entries of `install --team` do
    #[command(hide = true)]
    RunHook(team::run_hook::Args),
}

impl Cli {
    /// Prints the help or a usage error and exits, where the arguments call for that.
    pub fn from_args() -> Self {
        let matches = help::grouped(Self::command()).get_matches();
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }

    /// Exit code 1 is a failed check or action; clap gives 2 for wrong usage.
    pub fn run(self) -> Result<ExitCode> {
        // The folder that a call has just deleted is where people will ask for it back.
        let last_known = |error| match (&self.command, std::env::var_os("PWD")) {
            (Command::Undo(_), Some(folder)) => Ok(folder.into()),
            _ => Err(error),
        };
        let cwd = std::env::current_dir().or_else(last_known);
        let cwd = cwd.context("cannot read the working directory")?;
        let world = World::at(
            Environment::of_process(),
            Some(cwd.to_string_lossy().into_owned()),
        );
        if !matches!(
            self.command,
            Command::Install(_) | Command::Doctor(_) | Command::Repair(_) | Command::RunHook(_)
        ) {
            wiring::executables::warn_of_other_version(&world);
        }
        match &self.command {
            Command::Install(args) => install::run(args, &world),
            Command::Uninstall(args) => uninstall::run(args, &world),
            Command::Status(args) => inspect::status(args, &world),
            Command::Smoke(args) => inspect::run(args, &world, wiring::smoke::check),
            Command::Scan(args) => inspect::run(args, &world, wiring::scan::check),
            Command::Doctor(args) => doctor::run(args, &world),
            Command::Repair(args) => repair::run(args, &world),
            Command::Demo => demo::run(&world),
            Command::Undo(args) => undo::run(args, &world),
            Command::Check(args) => check::run(args, &world),
            Command::Rules(args) => rules::run(args, &world),
            Command::Allow(args) => allow::run(args, &world),
            Command::Pause(args) => pause::run(args, &world),
            Command::Trust(args) => trust::run(args, &world),
            Command::Hooks(args) => hooks::run(args, &world),
            Command::Init(args) => init::run(args, &world),
            Command::Plan(args) => plan::run(args, &world),
            Command::Resume(args) => resume::run(args, &world),
            Command::Log(args) => log::run(args, &world),
            Command::Report(args) => report::run(args, &world),
            Command::Errors(args) => errors::run(args, &world),
            Command::Skill(args) => skill::run(args, &world),
            Command::Memory(args) => memory::run(args, &world),
            Command::RunHook(args) => team::run_hook::run(args, &world),
            Command::Generate(args) => generate::run(args, Self::command()),
        }
    }
}
