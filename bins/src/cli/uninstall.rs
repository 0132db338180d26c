//! `tenter uninstall`.

use std::process::ExitCode;

use anyhow::Result;
use tenter_lib::host::WIRINGS;
use tenter_lib::world::World;

use super::output::say;
use super::wiring::verdict::{self, Verdict};
use super::wiring::{self, ChangeArgs, InstallLock, Target, ledger, path_link, wire};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    change: ChangeArgs,
    /// Remove the hooks from this project only, rather than from everywhere
    #[arg(long)]
    project: bool,
    /// Remove only this project's committed hooks, which otherwise stay
    #[arg(long, conflicts_with = "project")]
    team: bool,
}

/// The executables stay: a running session still calls them, and some hosts then deny every tool.
pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    if args.team {
        return super::team::committed::uninstall(&args.change, world);
    }
    let has_home = world.tenter_home()?.exists();
    let _lock = InstallLock::acquire(world, args.change.dry_run || !has_home)?;
    let unwire = |target: &Target| {
        Verdict::of(
            "purge",
            target.wiring,
            wire::unwire(target, world, args.change.dry_run),
        )
    };
    let verdicts: Vec<_> = targets(args, world).iter().map(unwire).collect();
    let exit = verdict::report(&verdicts, args.change.json, world)?;
    let is_complete = args.change.hosts.named.is_empty()
        && !args.project
        && !args.change.dry_run
        && verdicts.iter().all(Verdict::is_fine);
    if is_complete {
        let removed = path_link::remove(world)?;
        for link in removed.iter().filter(|_| !args.change.json) {
            say!("Removed the link {}.", link.display());
        }
    }
    if !args.change.json && verdicts.is_empty() {
        say!("Nothing is wired.");
    } else if !args.change.json && is_complete {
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
            is_committed: false,
        })
    });
    let found = WIRINGS
        .into_iter()
        .flat_map(|wiring| Target::wired(wiring, world))
        .filter(|target| !target.is_committed);
    let here = world.project().map(|project| &project.root);
    let mut targets: Vec<_> = recorded
        .chain(found)
        .filter(|target| {
            args.change.hosts.includes(target.wiring)
                && (!args.project || target.project.as_ref() == here)
        })
        .collect();
    targets.sort_by(|a, b| a.file.cmp(&b.file));
    targets.dedup_by(|a, b| a.file == b.file);
    targets
}
