//! `tenter memory`: explicit operations, which fail loudly.

mod connect;
mod entries;
mod handoff;
pub mod health;
mod link;
mod local;
mod markdown;
mod server;
mod store;
mod transfer;

use std::process::ExitCode;

use anyhow::Result;
use tenter_lib::memory::delivery;
use tenter_lib::world::World;

pub use self::link::Target;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    operation: Operation,
}

#[derive(clap::Subcommand)]
enum Operation {
    /// Check a memory server, and use it from now on
    Connect(connect::Args),
    /// Remove the saved server and its token
    Disconnect(connect::Place),
    /// Say whether memory works here, and if not, why
    Status(Target),
    /// Store one fact about this project
    Remember(entries::Remember),
    /// Find memories by their words
    Search(entries::Search),
    /// Show this project's memories
    List(entries::List),
    /// Replace the text of a memory
    Revise(entries::Revise),
    /// Stop a memory from being recalled
    Forget(entries::Forget),
    /// Write the memories as Markdown
    Export(transfer::Export),
    /// Add the memories in a Markdown file
    Import(transfer::Import),
    /// Record where the work stands, for whoever continues it
    Handoff(handoff::Args),
    /// Show the latest handoff
    Continue(Target),
    /// Have the server turn the stored prompts into memories now
    Flush(Target),
    /// Print the id of this project's scope, for the server's own tools
    Scope(Target),
    /// Print or install the skill that tells an agent how to use these commands
    Skill(super::skill_file::Args),
    /// Send a hook's prompts to the server in the background
    #[command(hide = true)]
    Deliver,
}

pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    match &args.operation {
        Operation::Status(target) => return health::status(target, world),
        Operation::Connect(args) => connect::connect(args, world),
        Operation::Disconnect(place) => connect::disconnect(place, world),
        Operation::Remember(args) => entries::remember(args, world),
        Operation::Search(args) => entries::search(args, world),
        Operation::List(args) => entries::list(args, world),
        Operation::Revise(args) => entries::revise(args, world),
        Operation::Forget(args) => entries::forget(args, world),
        Operation::Export(args) => transfer::export(args, world),
        Operation::Import(args) => transfer::import(args, world),
        Operation::Handoff(args) => handoff::record(args, world),
        Operation::Continue(target) => handoff::show(target, world),
        Operation::Flush(target) => link::flush(target, world),
        Operation::Scope(target) => link::print_scope(target, world),
        Operation::Skill(args) => {
            super::skill_file::run(args, "tenter-memory", include_str!("SKILL.md"))
        }
        Operation::Deliver => Ok(delivery::run(world.env.clone())?),
    }?;
    Ok(ExitCode::SUCCESS)
}
