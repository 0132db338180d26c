//! `tenter install`.

use std::process::ExitCode;

use anyhow::Result;
use tenter_lib::host::WIRINGS;
use tenter_lib::host::wiring::Wiring;
use tenter_lib::world::World;

use super::output::{self, say};
use super::wiring::verdict::{self, Verdict, Word};
use super::wiring::{HostChoice, Target, executables, path_link, scan, smoke, status, wire};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    hosts: HostChoice,
    /// Wire only the current project, in files that git ignores
    #[arg(long)]
    project: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the verdicts as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    let hosts = args.hosts.hosts(world);
    let copied = executables::install(world, args.dry_run)?;
    let verdicts: Vec<_> = hosts
        .iter()
        .flat_map(|wiring| pipeline(wiring, args, world))
        .collect();
    let link_note = if args.dry_run {
        None
    } else {
        path_link::ensure(world)?
    };
    verdict::show(&verdicts, args.json)?;
    if !args.json {
        let bin = executables::installed_dir(world)?;
        match copied {
            0 => say!("The executables in {} are up to date.", bin.display()),
            _ if args.dry_run => say!("Would copy {copied} executables to {}.", bin.display()),
            _ => say!("Copied {copied} executables to {}.", bin.display()),
        }
        link_note.iter().for_each(output::line);
        if hosts.is_empty() {
            let titles = WIRINGS.map(|wiring| wiring.title).join(", ");
            say!(
                "No host was found ({titles}). Install one and run `tenter install` again, or name it with --host."
            );
        }
    }
    // Failures of the past are worth showing, but this install did not cause them.
    Ok(output::exit_code(verdicts.iter().all(|verdict| {
        verdict.is_fine() || verdict.status == Word::Errors
    })))
}

fn pipeline(wiring: &Wiring, args: &Args, world: &World) -> Vec<Verdict> {
    let wired = Target::of(wiring, world, args.project)
        .and_then(|target| wire::wire(&target, world, args.dry_run));
    let mut verdicts = vec![Verdict::of("wire", wiring, wired)];
    if verdicts[0].status == Word::Wired && !args.dry_run {
        verdicts
            .extend([status::check, smoke::check, scan::check].map(|stage| stage(wiring, world)));
    }
    verdicts
}
