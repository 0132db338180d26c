//! `tenter log`.

use std::collections::VecDeque;
use std::process::ExitCode;

use anyhow::{Context, Result};
use tenter_lib::journal::{Journal, Record};
use tenter_lib::outcome::Status;
use tenter_lib::text::printable;
use tenter_lib::world::World;

use super::output::{self, BAD, FAINT, GOOD, WARNING, painted, say};

#[derive(clap::Args)]
pub struct Args {
    /// Only this host's events
    #[arg(long, value_name = "NAME")]
    host: Vec<String>,
    /// Only the last N events
    #[arg(short = 'n', long, value_name = "N")]
    last: Option<usize>,
    /// One JSON object a line, as stored
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    let mut newest = VecDeque::new();
    let mut damaged = 0;
    let journal = Journal::in_home(world.tenter_home()?);
    let read = journal.read(|line| {
        let Some(record) = &line.record else {
            return damaged += 1;
        };
        if !args.host.is_empty() && !args.host.iter().any(|host| *host == record.host) {
            return;
        }
        let shown = if args.json {
            String::from_utf8_lossy(line.text).into_owned()
        } else {
            row(record)
        };
        let Some(last) = args.last else {
            return say!("{shown}");
        };
        newest.push_back(shown);
        newest.drain(..newest.len().saturating_sub(last));
    });
    read.with_context(|| format!("cannot read {}", journal.current_file().display()))?;
    newest.iter().for_each(output::line);
    if damaged > 0 {
        output::warn(format!("damaged lines skipped: {damaged}"));
    }
    Ok(ExitCode::SUCCESS)
}

pub fn row(record: &Record) -> String {
    let style = match record.status {
        Status::Ok => GOOD,
        Status::Asked | Status::Degraded => WARNING,
        Status::Blocked | Status::Failed => BAD,
    };
    let parts = [&record.rule, record.subject(), &record.detail];
    let about = parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("  ");
    let line = format!(
        "{} {:<6} {:<21} {} {:>5} µs  {}",
        painted(FAINT, &record.ts),
        printable(&record.host),
        printable(&record.event),
        painted(style, &format!("{:<8}", record.status.name())),
        record.us,
        printable(&about),
    );
    line.trim_end().into()
}
