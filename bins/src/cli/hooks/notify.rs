//! `tenter hooks notify`.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use tenter_lib::process;
use tenter_lib::settings::user_hooks::{Channel, Trigger};
use tenter_lib::text::printable;
use tenter_lib::user_hooks::job::Job;
use tenter_lib::user_hooks::{history, notify};
use tenter_lib::world::World;

use crate::cli::output::{self, BAD, GOOD, painted, say};
use crate::cli::settings;

pub fn run(world: &World) -> Result<ExitCode> {
    settings::warn_of_ignored(world);
    let chosen = &world.settings().notify;
    ensure!(chosen.is_on(), "the settings have no [notify] table");
    let mut results = Vec::new();
    if chosen.channels().contains(&Channel::Bell) {
        results.push((
            "bell",
            process::ring_bell().map_err(|error| format!("found no terminal: {error}")),
        ));
    }
    if chosen.untrusted_run.is_some() {
        results.push(("run", Err("waits for `tenter trust`".into())));
    }
    for delivery in notify::deliveries(Trigger::Done, "can reach you", "", world) {
        let result = delivery.job.and_then(|job| deliver(&job));
        let ending = result.as_ref().err().map_or("passed", String::as_str);
        history::record(
            world,
            &notify::key(chosen, delivery.name),
            None,
            result.is_ok(),
            ending,
        )?;
        results.push((delivery.name, result));
    }
    for (name, result) in &results {
        match result {
            Ok(()) => say!("{}  {name}", painted(GOOD, "sent  ")),
            Err(cause) => say!("{}  {name} {}", painted(BAD, "failed"), printable(cause)),
        }
    }
    Ok(output::exit_code(
        results.iter().all(|(_, result)| result.is_ok()),
    ))
}

fn deliver(job: &Job) -> Result<(), String> {
    let Some(failure) = job.execute(&|| {}).failures.pop() else {
        return Ok(());
    };
    let cause = failure.output.lines().next().unwrap_or_default();
    Err(format!("{} {cause}", failure.ending).trim_end().into())
}
