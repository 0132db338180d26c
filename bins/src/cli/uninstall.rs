//! `tenter uninstall`.

use std::process::ExitCode;

use anyhow::Result;
use tenter_lib::host::WIRINGS;
use tenter_lib::world::World;

use super::output::say;
use super::wiring::verdict::{self, Verdict};
use super::wiring::{self, HostChoice, Target, ledger, path_link, wire};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    hosts: HostChoice,
    /// Only the current project's entries; without this, the user's and every project's
    #[arg(long)]
    project: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the verdicts as JSON
    #[arg(long)]
    json: bool,
}

/// The executables stay: a running session still calls them, and some hosts then deny every tool.
pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    let unwire = |target: &Target| {
        Verdict::of(
            "purge",
            target.wiring,
            wire::unwire(target, world, args.dry_run),
        )
    };
    let verdicts: Vec<_> = targets(args, world).iter().map(unwire).collect();
    let exit = verdict::report(&verdicts, args.json)?;
    let is_complete = args.hosts.named.is_empty()
        && !args.project
        && !args.dry_run
        && verdicts.iter().all(Verdict::is_fine);
    if is_complete {
        path_link::remove(world)?;
    }
    if !args.json && verdicts.is_empty() {
        say!("Nothing is wired.");
    } else if !args.json && is_complete {
        let home = world.tenter_home()?.display();
        say!(
            "The executables, settings, journal and backups are still in {home}. Delete it once running sessions have ended."
        );
    }
    Ok(exit)
}

fn targets(args: &Args, world: &World) -> Vec<Target<'static>> {
    let recorded = ledger::load(world).into_iter().filter_map(|(file, entry)| {
        Some(Target {
            wiring: wiring::named(&entry.host)?,
            file,
            project: entry.project,
        })
    });
    let found = WIRINGS
        .into_iter()
        .flat_map(|wiring| Target::wired(wiring, world));
    let here = world.project().map(|project| &project.root);
    let mut targets: Vec<_> = recorded
        .chain(found)
        .filter(|target| {
            args.hosts.includes(target.wiring) && (!args.project || target.project.as_ref() == here)
        })
        .collect();
    targets.sort_by(|a, b| a.file.cmp(&b.file));
    targets.dedup_by(|a, b| a.file == b.file);
    targets
}
