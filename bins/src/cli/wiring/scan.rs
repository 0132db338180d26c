//! Looks in the journal for runs of a host's hooks that failed.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use tenter_lib::host::wiring::Wiring;
use tenter_lib::journal::Journal;
use tenter_lib::outcome::Status;
use tenter_lib::time::stamp;
use tenter_lib::world::World;

use super::verdict::{Verdict, VerdictStatus};

const PERIOD: Duration = Duration::from_hours(7 * 24);

pub fn check(wiring: &Wiring, world: &World) -> Verdict {
    let mut verdict = Verdict::of("scan", wiring, failures(wiring, world));
    if verdict.status == VerdictStatus::Errors {
        verdict.summary.problems.push(format!(
            "Some hooks failed in the last 7 days. `tenter log --host {} --status failed` lists them.",
            wiring.host.name
        ));
    }
    verdict
}

fn failures(wiring: &Wiring, world: &World) -> Result<(VerdictStatus, Vec<String>)> {
    let since = stamp(world.env.now().saturating_sub(PERIOD));
    let mut runs = 0;
    let mut by_event: BTreeMap<String, (usize, String)> = BTreeMap::new();
    Journal::in_home(world.tenter_home()?).read(|line| {
        let Some(record) = line
            .record
            .filter(|record| record.host == wiring.host.name && *record.ts >= *since)
        else {
            return;
        };
        runs += 1;
        if record.status == Status::Failed {
            let (count, last) = by_event.entry(record.event.into_owned()).or_default();
            *count += 1;
            *last = format!("{}: {}", record.ts, record.detail);
        }
    })?;
    if by_event.is_empty() {
        return Ok((
            VerdictStatus::Clean,
            vec![format!("{runs} runs in the last 7 days, and none failed")],
        ));
    }
    let lines = by_event
        .iter()
        .map(|(event, (count, last))| format!("{event}: {count} failed, the last at {last}"));
    Ok((VerdictStatus::Errors, lines.collect()))
}
