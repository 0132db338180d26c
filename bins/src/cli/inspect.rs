//! `tenter status`, `smoke` and `scan`: one stage, for each host.

use std::process::ExitCode;

use anyhow::{Result, bail};
use tenter_lib::host::WIRINGS;
use tenter_lib::host::wiring::Wiring;
use tenter_lib::world::World;

use super::settings;
use super::wiring::verdict::{self, Verdict};
use super::wiring::{self, HostChoice, Target};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    hosts: HostChoice,
    /// Print the verdicts as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, world: &World, stage: fn(&Wiring, &World) -> Verdict) -> Result<ExitCode> {
    let mut hosts = args.hosts.hosts(world);
    // As in CI, where a checkout's committed entries are all that there is to check.
    if hosts.is_empty() {
        let is_wired = |wiring: &&Wiring| Target::wired(wiring, world).next().is_some();
        hosts.extend(WIRINGS.into_iter().filter(is_wired));
    }
    let verdicts: Vec<_> = hosts
        .into_iter()
        .map(|wiring| stage(wiring, world))
        .collect();
    let exit = verdict::report(&verdicts, args.json)?;
    if verdicts.is_empty() {
        bail!("no host was found; name one with --host");
    }
    Ok(exit)
}

/// Right entries do not yet mean that the guard stops anything.
pub fn status(args: &Args, world: &World) -> Result<ExitCode> {
    let exit = run(args, world, wiring::status::check)?;
    settings::warn_of_suspended(world);
    Ok(exit)
}
