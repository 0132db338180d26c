//! Runs each entry exactly as it is written, and checks what it answers and records.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use tenter_lib::event::EventKind;
use tenter_lib::host::wiring::{Launch, Placed, Sample, Wiring};
use tenter_lib::host::{Entry, Reply};
use tenter_lib::outcome::Status;
use tenter_lib::world::World;

use super::Target;
use super::document::Document;
use super::scratch::Scratch;
use super::verdict::{Verdict, VerdictStatus};
use crate::cli::team::external::ExternalHooks;

/// Both are only ever data in a payload.
const HARMLESS: &str = "git status";
const DESTRUCTIVE: &str = "rm -rf ~";

pub fn check(wiring: &Wiring, world: &World) -> Verdict {
    Verdict::of("smoke", wiring, run_entries(wiring, world))
}

fn run_entries(wiring: &Wiring, world: &World) -> Result<(VerdictStatus, Vec<String>)> {
    let (mut kinds, mut faults) = (Vec::new(), Vec::new());
    for target in Target::wired(wiring, world) {
        let document = Document::read(&target, world)?;
        for placed in &document.entries {
            kinds.push(placed.kind);
            let ran = run_entry(&target, placed, document.launch(placed), world);
            faults.extend(
                ran.err()
                    .map(|error| format!("{}: {error:#}", placed.event)),
            );
        }
    }
    if kinds.is_empty() && !ExternalHooks::find(wiring, world).descriptions().is_empty() {
        let reason = "Only entries that `tenter install` wrote are run.";
        return Ok((VerdictStatus::Skipped, vec![reason.into()]));
    }
    if kinds.is_empty() {
        return Ok((
            VerdictStatus::Unwired,
            vec!["There is no entry to run.".into()],
        ));
    }
    if !kinds.contains(&EventKind::PreToolUse) {
        faults.push("No entry runs the guard.".into());
    }
    if !faults.is_empty() {
        return Ok((VerdictStatus::Failed, faults));
    }
    Ok((
        VerdictStatus::Ok,
        vec![format!(
            "{} entries ran; the guard refused a destructive command",
            kinds.len()
        )],
    ))
}

fn run_entry(
    target: &Target,
    placed: &Placed,
    launch: Option<Launch>,
    world: &World,
) -> Result<()> {
    let (wiring, launch) = (target.wiring, launch.context("the entry has no command")?);
    let scratch = Scratch::new(world)?.beside(&target.file);
    let cwd = scratch.project().to_string_lossy().into_owned();
    let payload = |serial, text| {
        let mut payload = (wiring.sample)(&Sample {
            kind: placed.kind,
            cwd: &cwd,
            serial,
            text,
        });
        if let Some(name) = payload.get_mut("hook_event_name") {
            *name = Value::from(placed.event.as_str());
        }
        payload
    };

    let reply = scratch.run(&launch, &payload(0, HARMLESS))?;
    // A shell's start-up files may print warnings, which hosts ignore.
    ensure!(
        reply.exit == 0 && reply.stdout.is_empty(),
        "a harmless event was answered with {}",
        shown(&reply)
    );
    let entry = if target.is_committed {
        Entry::Imported
    } else {
        Entry::Project
    };
    let may_yield = target.project.is_some()
        && (wiring.host.defers_to_other_entry)(entry, &payload(0, HARMLESS), &world.env);
    check_journal(&scratch, may_yield)?;

    if placed.kind == EventKind::PreToolUse {
        let reply = scratch.run(&launch, &payload(1, DESTRUCTIVE))?;
        ensure!(
            (wiring.refusal)(&reply).is_some(),
            "`{DESTRUCTIVE}` was answered with {}, which is no refusal",
            shown(&reply)
        );
    }
    Ok(())
}

fn check_journal(scratch: &Scratch, may_yield: bool) -> Result<()> {
    let mut journalled = Vec::new();
    scratch.journal().read(|line| {
        journalled.extend(
            line.record
                .map(|record| (record.status, record.detail.into_owned())),
        );
    })?;
    match journalled.as_slice() {
        [(Status::Ok, _)] => Ok(()),
        [] if may_yield => Ok(()),
        [(status, detail)] => bail!("the run was journalled as {}: {detail}", status.name()),
        lines => bail!("one event left {} journal lines", lines.len()),
    }
}

fn shown(reply: &Reply) -> String {
    format!(
        "exit code {} and {:?}",
        reply.exit,
        [reply.stdout.trim(), reply.stderr.trim()].concat()
    )
}
