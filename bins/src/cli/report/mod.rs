//! `tenter report`: the journal as one HTML page, with no script and nothing to fetch.

mod activity;
pub mod figures;
mod latency;
mod sessions;
mod stops;
mod turns;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use askama::Template;
use jiff::Timestamp;
use serde::Serialize;
use tenter_lib::files::{self, Access, Durability};
use tenter_lib::journal::Record;
use tenter_lib::outcome::Status;
use tenter_lib::skills::history::{History, Run, State};
use tenter_lib::text::printable;
use tenter_lib::time::stamp;
use tenter_lib::world::World;

use self::figures::{count, length, moment};
use super::errors::groups::{Group, Groups};
use super::log::each_record;
use super::log::filter::ScopeArgs;
use super::output::{self, say};
use super::wiring::executables::VERSION;

/// At most this many rows of a list are on the page. The JSON has them all.
const MAX_ROWS: usize = 50;
/// At most this many files are listed for one turn.
const MAX_FILES: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    /// Write the page to this file instead of `report.html` in the Tenter home. `-` prints it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draw a timeline for this many of the latest sessions
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u8).range(0..=200))]
    sessions: u8,
    /// Print the page's figures as JSON, and write no page
    #[arg(long, conflicts_with = "output")]
    json: bool,
    #[command(flatten)]
    scope: ScopeArgs,
}

#[derive(Serialize, Template)]
#[template(path = "report/page.html")]
struct Report {
    made: String,
    filters: Vec<String>,
    totals: Totals,
    activity: Option<activity::Chart>,
    stops: Vec<stops::Row>,
    turns: Vec<turns::Turn>,
    latency: latency::Plot,
    failures: Vec<Group>,
    /// The newest first.
    aborted_skills: Vec<Run>,
    sessions: Vec<sessions::Timeline>,
}

#[derive(Default, Serialize)]
struct Totals {
    events: u64,
    sessions: u64,
    hosts: BTreeSet<String>,
    stops: u64,
    failures: u64,
    degraded: u64,
    skill_runs: u64,
    damaged_lines: u64,
}

impl Totals {
    fn add(&mut self, record: &Record) {
        self.events += 1;
        self.stops += u64::from(is_stop(record.status));
        self.failures += u64::from(record.status == Status::Failed);
        self.degraded += u64::from(record.status == Status::Degraded);
        if !record.host.is_empty()
            && self.hosts.len() < MAX_ROWS
            && !self.hosts.contains(&*record.host)
        {
            self.hosts.insert(record.host.to_string());
        }
    }
}

fn is_stop(status: Status) -> bool {
    matches!(status, Status::Asked | Status::Blocked)
}

pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    let report = gather(args, world)?;
    if args.json {
        output::json(&report)?;
        return Ok(ExitCode::SUCCESS);
    }
    let page = report.render()?;
    let (file, access) = match &args.output {
        Some(file) => (file.clone(), Access::Users),
        None => (world.tenter_home()?.join("report.html"), Access::Private),
    };
    if file == Path::new("-") {
        std::io::Write::write_all(&mut std::io::stdout(), page.as_bytes())
            .context("cannot write the output")?;
        return Ok(ExitCode::SUCCESS);
    }
    // A device or a pipe is written to, never replaced.
    let written = if file.exists() && !file.is_file() {
        std::fs::write(&file, page)
    } else {
        files::write_atomic(&file, page.as_bytes(), access, Durability::Cached)
    };
    written.with_context(|| format!("cannot write {}", file.display()))?;
    say!(
        "Wrote {} events to {}",
        count(report.totals.events),
        file.display()
    );
    Ok(ExitCode::SUCCESS)
}

/// One pass, in memory that does not grow with the text of the journal.
fn gather(args: &Args, world: &World) -> Result<Report> {
    let scope = args.scope.resolve(world);
    let (mut totals, mut failures, mut skills) =
        (Totals::default(), Groups::new(world), History::default());
    let (mut activity, mut stops, mut latency) = (
        activity::Minutes::default(),
        stops::Rules::default(),
        latency::Samples::default(),
    );
    let mut sessions = sessions::Sessions::new(args.sessions.into());
    let mut damaged = each_record(world, |record| {
        let is_wanted = scope.matches(record);
        skills.add(record, is_wanted);
        if !is_wanted {
            return;
        }
        totals.add(record);
        stops.add(record);
        latency.add(record);
        if record.status == Status::Failed {
            failures.add(record);
        }
        if let Ok(time) = record.ts.parse::<Timestamp>() {
            activity.add(time, record.status);
            sessions.add(time, record);
        }
    })?;
    totals.damaged_lines = damaged.lines as u64;
    damaged.report();
    let runs = skills.runs(world.env.now());
    (totals.sessions, totals.skill_runs) = (sessions.count(), runs.len() as u64);
    Ok(Report {
        made: stamp(world.env.now()),
        filters: scope.describe(),
        totals,
        activity: activity.chart(),
        stops: stops.rows(),
        turns: turns::gather(world, |record| scope.matches(record)),
        latency: latency.plot(),
        failures: failures.finish(),
        aborted_skills: runs
            .into_iter()
            .rev()
            .filter(|run| run.state == State::Aborted)
            .collect(),
        sessions: sessions.timelines(),
    })
}
