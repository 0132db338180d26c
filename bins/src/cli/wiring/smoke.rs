//! Runs each entry exactly as it is written, and checks what it answers and records.

use anyhow::{Context, Result, ensure};
use tenter_lib::event::EventKind;
use tenter_lib::host::Reply;
use tenter_lib::host::wiring::{Placed, Sample, Wiring};
use tenter_lib::outcome::Status;
use tenter_lib::world::World;

use super::Target;
use super::config::Config;
use super::scratch::Scratch;
use super::verdict::{Verdict, Word};

/// Both are only ever data in a payload.
const HARMLESS: &str = "git status";
const DESTRUCTIVE: &str = "rm -rf ~";

pub fn check(wiring: &Wiring, world: &World) -> Verdict {
    Verdict::of("smoke", wiring, run_entries(wiring, world))
}

fn run_entries(wiring: &Wiring, world: &World) -> Result<(Word, Vec<String>)> {
    let mut entries = Vec::new();
    for target in Target::wired(wiring, world) {
        entries.extend(Config::read(&target.file)?.ours());
    }
    if entries.is_empty() {
        return Ok((Word::Unwired, vec!["There is no entry to run.".into()]));
    }
    let fault = |placed: &Placed| {
        run_entry(wiring, placed, world)
            .err()
            .map(|error| format!("{}: {error:#}", placed.event))
    };
    let mut faults: Vec<_> = entries.iter().filter_map(fault).collect();
    if entries
        .iter()
        .all(|placed| placed.kind != EventKind::PreToolUse)
    {
        faults.push("No entry runs the guard.".into());
    }
    if !faults.is_empty() {
        return Ok((Word::Failed, faults));
    }
    Ok((
        Word::Ok,
        vec![format!(
            "{} entries ran and were journalled; the guard refused a destructive command",
            entries.len()
        )],
    ))
}

fn run_entry(wiring: &Wiring, placed: &Placed, world: &World) -> Result<()> {
    let scratch = Scratch::new(world)?;
    let launch = (wiring.launch)(&placed.entry).context("the entry has no command")?;
    let cwd = scratch.project().to_string_lossy().into_owned();
    let send = |serial, text| {
        scratch.run(
            &launch,
            &(wiring.sample)(&Sample {
                kind: placed.kind,
                cwd: &cwd,
                serial,
                text,
            }),
        )
    };

    let reply = send(0, HARMLESS)?;
    ensure!(
        reply == Reply::default(),
        "a harmless event was answered with {:?}",
        reply.stdout
    );
    let mut journalled = Vec::new();
    scratch.journal().read(|line| {
        journalled.extend(
            line.record
                .map(|record| (record.status, record.detail.into_owned())),
        )
    })?;
    let [(status, detail)] = journalled.as_slice() else {
        anyhow::bail!("one event left {} journal lines", journalled.len())
    };
    ensure!(
        *status == Status::Ok,
        "the run was journalled as {}: {detail}",
        status.name()
    );

    if placed.kind == EventKind::PreToolUse {
        let reply = send(1, DESTRUCTIVE)?;
        ensure!(
            (wiring.denies)(&reply),
            "`{DESTRUCTIVE}` was answered with {:?}, which is no refusal",
            reply.stdout
        );
    }
    Ok(())
}
