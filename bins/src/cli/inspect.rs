//! `tenter status`, `smoke` and `scan`: one stage, for each host.

use std::process::ExitCode;

use anyhow::{Result, bail};
use tenter_lib::host::WIRINGS;
use tenter_lib::host::wiring::Wiring;
use tenter_lib::world::World;

use super::wiring::verdict::{self, Verdict};
use super::wiring::{self, HostChoice, Target};
use super::{output, settings, terminal};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    hosts: HostChoice,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

type Stage = fn(&Wiring, &World) -> Verdict;

pub fn run(args: &Args, world: &World, stage: Stage) -> Result<ExitCode> {
    let verdicts = check_hosts(args, world, stage);
    let exit = verdict::report(&verdicts, args.json, world)?;
    if verdicts.is_empty() {
        bail!("no host was found; name one with --host");
    }
    Ok(exit)
}

fn check_hosts(args: &Args, world: &World, stage: Stage) -> Vec<Verdict> {
    let mut hosts = args.hosts.hosts(world);
    // As in CI, where a checkout's committed entries are all that there is to check.
    if hosts.is_empty() {
        let is_wired = |wiring: &&Wiring| Target::wired(wiring, world).next().is_some();
        hosts.extend(WIRINGS.into_iter().filter(is_wired));
    }
    hosts.iter().map(|wiring| stage(wiring, world)).collect()
}

pub fn status(args: &Args, world: &World) -> Result<ExitCode> {
    if output::is_terminal() && !args.json {
        let verdicts = check_hosts(args, world, wiring::status::check);
        terminal::status(&verdicts, world);
        let is_fine = !verdicts.is_empty() && verdicts.iter().all(Verdict::is_fine);
        return Ok(output::exit_code(is_fine));
    }
    let exit = run(args, world, wiring::status::check)?;
    // Right entries do not yet mean that the guard stops anything.
    settings::warn_if_not_in_effect(world);
    Ok(exit)
}
