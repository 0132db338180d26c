//! `tenter doctor`: every check, and whether each host really calls the hooks.

mod firing;
pub mod home;
mod undo;

use std::process::ExitCode;

use anyhow::Result;
use tenter_lib::host::wiring::Wiring;
use tenter_lib::world::World;

use self::firing::HookActivity;
use super::output::{self, say};
use super::terminal;
use super::wiring::document::Document;
use super::wiring::verdict::{self, Verdict, VerdictStatus};
use super::wiring::{HostChoice, Target, ledger, scan, smoke, status};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    hosts: HostChoice,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    let verdicts = examine(&args.hosts, world);
    let faults = verdicts.iter().filter(|verdict| is_fault(verdict)).count();
    if output::is_terminal() && !args.json {
        terminal::doctor(&verdicts, world);
        return Ok(output::exit_code(faults == 0));
    }
    verdict::show(&verdicts, args.json, world)?;
    match faults {
        _ if args.json => {}
        0 => say!("\nNo fault was found."),
        _ => say!(
            "\nChecks that found a fault: {faults}. `tenter repair` mends what a program may, and says how to mend the rest."
        ),
    }
    Ok(output::exit_code(faults == 0))
}

/// Stricter than `status`: hooks that are in place but blocked by the host count as a fault.
pub fn is_fault(verdict: &Verdict) -> bool {
    !verdict.is_fine() || (verdict.status == VerdictStatus::Degraded && !verdict.expected)
}

pub fn examine(choice: &HostChoice, world: &World) -> Vec<Verdict> {
    let activity = HookActivity::read(world);
    let mut verdicts = vec![
        home::executables(world),
        home::settings(world),
        home::journal(
            world,
            activity.as_ref().map(|activity| activity.damaged_lines),
        ),
        undo::check(world),
        home::memory(world),
    ];
    let hosts = hosts(choice, world);
    let is_any_ours = hosts.iter().any(|wiring| was_wired(wiring, world));
    for wiring in &hosts {
        let mut status = status::check(wiring, world);
        if status.status == VerdictStatus::Unwired && !was_wired(wiring, world) {
            // The user chose other hosts.
            if is_any_ours && choice.named.is_empty() {
                status.status = VerdictStatus::Skipped;
            }
            verdicts.push(status);
            continue;
        }
        let is_wired = status.status != VerdictStatus::Unwired;
        verdicts.push(with_dropped_files(status, wiring, world));
        verdicts.extend(is_wired.then(|| smoke::check(wiring, world)));
        if let Ok(activity) = &activity {
            verdicts.extend([
                with_advice(scan::check(wiring, world)),
                activity.check(wiring, world),
            ]);
        }
    }
    if hosts.is_empty() {
        let advice =
            "No host was found. Install one and run `tenter install`, or name it with --host.";
        verdicts.push(home::verdict(
            "status",
            VerdictStatus::Unwired,
            vec![advice.into()],
        ));
    }
    verdicts
}

/// A host whose whole folder is gone is no longer detected, but the ledger remembers it.
fn hosts(choice: &HostChoice, world: &World) -> Vec<&'static Wiring> {
    let detected = choice.hosts(world);
    let is_detected = |wiring: &Wiring| {
        detected
            .iter()
            .any(|host| host.host.name == wiring.host.name)
    };
    let all = tenter_lib::host::WIRINGS.into_iter();
    all.filter(|wiring| {
        is_detected(wiring) || (choice.includes(wiring) && was_wired(wiring, world))
    })
    .collect()
}

/// The files that hold our entries, or that we wired and nobody uninstalled.
pub fn our_files<'a>(wiring: &'a Wiring, world: &World) -> Vec<Target<'a>> {
    let ledger = ledger::load(world);
    let is_recorded = |target: &Target| {
        ledger
            .get(&target.file)
            .is_some_and(|entry| entry.host == wiring.host.name)
    };
    let wired: Vec<_> = Target::wired(wiring, world)
        .filter(|target| !target.is_committed)
        .map(|target| target.file)
        .collect();
    Target::both(wiring, world)
        .filter(|target| is_recorded(target) || wired.contains(&target.file))
        // A pull may have put the team's entries in place of ours.
        .filter(|target| !Document::read(target, world).is_ok_and(|it| it.holds_committed))
        .collect()
}

fn was_wired(wiring: &Wiring, world: &World) -> bool {
    !our_files(wiring, world).is_empty()
}

/// `status` cannot tell a file that lost every entry from one that never had any.
fn with_dropped_files(mut status: Verdict, wiring: &Wiring, world: &World) -> Verdict {
    if status.status == VerdictStatus::Failed {
        return status;
    }
    let wired: Vec<_> = Target::wired(wiring, world)
        .filter(|target| !target.is_committed)
        .map(|target| target.file)
        .collect();
    let dropped = our_files(wiring, world)
        .into_iter()
        .filter(|target| !wired.contains(&target.file));
    for target in dropped {
        if status.status == VerdictStatus::Unwired {
            status.details.clear();
        }
        (status.status, status.expected) = (VerdictStatus::Failed, false);
        let level = if target.project.is_some() {
            " --project"
        } else {
            ""
        };
        let problem = format!(
            "{} was wired, and every entry has been dropped from it. If that is meant, run `tenter uninstall --host {}{level}`.",
            target.file.display(),
            wiring.host.name,
        );
        status.summary.problems.push(problem.clone());
        status.details.push(problem);
    }
    status
}

fn with_advice(mut scan: Verdict) -> Verdict {
    if scan.status == VerdictStatus::Errors {
        scan.details.push(format!(
            "`tenter errors --host {}` writes a page for each kind of failure.",
            scan.host
        ));
    }
    scan
}
