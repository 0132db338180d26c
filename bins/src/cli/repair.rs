//! `tenter repair`: mends Tenter's own files and entries. The user's choices are only explained.

use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use tenter_lib::host::wiring::Wiring;
use tenter_lib::world::World;

use super::doctor::{self, home, is_fault};
use super::output::{self, say};
use super::wiring::verdict::{self, Verdict, VerdictStatus};
use super::wiring::{self, ChangeArgs, Target, executables, wire};

const STAGE: &str = "repair";

pub fn run(args: &ChangeArgs, world: &World) -> Result<ExitCode> {
    let mut found = doctor::examine(&args.hosts, world);
    let repairs = fix(&found, world, args.dry_run);
    if !repairs.is_empty() && !args.dry_run {
        found = doctor::examine(&args.hosts, world);
    }
    found.retain(is_fault);
    // Past hook failures and sessions without hooks cannot be fixed, so they do not fail a repair.
    let is_past =
        |verdict: &Verdict| verdict.status == VerdictStatus::Errors || verdict.stage == "firing";
    let is_healthy = found.iter().all(is_past);
    if args.json {
        output::json(&serde_json::json!({ "repairs": repairs, "remaining": found }))?;
        return Ok(output::exit_code(is_healthy));
    }
    verdict::show(&repairs, false, world)?;
    match (repairs.is_empty(), found.is_empty()) {
        (true, true) => say!("No fault was found."),
        (false, true) => say!("\nAll is mended. Sessions that are open may need a restart."),
        (true, false) => say!("This is left to you:"),
        (false, false) if args.dry_run => say!("\nNothing was changed. The faults are:"),
        (false, false) => say!("\nThis is left to you:"),
    }
    verdict::show(&found, false, world)?;
    Ok(output::exit_code(is_healthy))
}

fn fix(found: &[Verdict], world: &World, dry_run: bool) -> Vec<Verdict> {
    let failed = |stage| {
        found.iter().filter(move |verdict| {
            verdict.stage == stage && verdict.status == VerdictStatus::Failed
        })
    };
    let mut repairs = Vec::new();
    let mut record = |host, steps: Result<Vec<String>>| {
        let (status, details) = match steps {
            Ok(steps) => (
                if dry_run {
                    VerdictStatus::Skipped
                } else {
                    VerdictStatus::Ok
                },
                steps,
            ),
            Err(error) => (VerdictStatus::Failed, vec![format!("{error:#}")]),
        };
        repairs.push(Verdict {
            host,
            ..home::verdict(STAGE, status, details)
        });
    };
    let is_broken = failed(home::EXECUTABLES)
        .chain(failed("smoke"))
        .next()
        .is_some();
    if let Some(newer) = home::newer_installed(world) {
        let advice = anyhow::anyhow!(
            "The hosts run the newer Tenter {newer}, so nothing was changed. Upgrade this program, or go back to it with `tenter install`."
        );
        record(home::ALL_HOSTS, Err(advice));
        return repairs;
    }
    if is_broken {
        record(home::ALL_HOSTS, restore_executables(world, dry_run));
    }
    let needs_rewiring = |verdict: &&Verdict| {
        let has_failed = verdict.stage == "status" && verdict.status == VerdictStatus::Failed;
        has_failed || !verdict.summary.outdated.is_empty()
    };
    let hosts = found.iter().filter(needs_rewiring);
    for wiring in hosts.filter_map(|verdict| wiring::named(verdict.host)) {
        record(wiring.host.name, rewire(wiring, world, dry_run));
    }
    repairs
}

fn restore_executables(world: &World, dry_run: bool) -> Result<Vec<String>> {
    let bin = executables::installed_dir(world)?;
    if dunce::canonicalize(&bin).ok() == Some(executables::own_dir(world)?) {
        bail!(
            "this program is itself in {}; {}",
            bin.display(),
            executables::USE_COMPLETE_COPY
        );
    }
    let _lock = super::wiring::InstallLock::acquire(world, dry_run)?;
    let copied = executables::install(world, dry_run)?;
    let verb = if dry_run { "would copy" } else { "copied" };
    Ok(vec![format!(
        "{verb} {copied} of the executables of Tenter {} to {}",
        executables::VERSION,
        bin.display()
    )])
}

/// Rewrites the user's entries, the project's or both: whichever were wired before.
fn rewire(wiring: &Wiring, world: &World, dry_run: bool) -> Result<Vec<String>> {
    let mut levels: Vec<_> = doctor::our_files(wiring, world)
        .iter()
        .map(|target| target.project.is_some())
        .collect();
    levels.dedup();
    let backups = world.tenter_home()?.join("backups").join(wiring.host.name);
    let advice = || {
        format!(
            "Correct the file by hand (earlier copies are in {}), then run `tenter repair` again",
            backups.display()
        )
    };
    anyhow::ensure!(
        !levels.is_empty(),
        "Tenter never wired this host. Correct its file by hand, then run `tenter install`"
    );
    let mut done = Vec::new();
    for in_project in levels {
        let _lock = super::wiring::InstallLock::acquire(world, dry_run)?;
        let steps = wire::wire_all(&Target::all(wiring, world, in_project)?, world, dry_run)
            .with_context(advice)?;
        done.extend([steps.backed_up, steps.purged, steps.wrote].concat());
    }
    Ok(done)
}
