//! `tenter log`.

mod calls;
mod drain;
pub mod filter;
mod moment;
mod print;
pub mod user_command;

use std::ops::ControlFlow;
use std::process::ExitCode;
use std::time::Duration;
use std::{io, thread};

use anyhow::{Context, Result};
use tenter_lib::journal::{Cursor, Journal, Line, Record, Segment};
use tenter_lib::world::World;

use self::calls::{Calls, MAX_LINES_PER_ROW};
use self::filter::{Filter, FilterArgs};
use self::print::Printer;
pub use self::print::row;
use super::output;

const POLL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub struct Args {
    /// Show only the last N rows
    #[arg(short = 'n', long, value_name = "N", conflicts_with = "drain")]
    last: Option<usize>,
    /// Keep showing new rows. It begins with the last 10, unless -n or --since is given
    #[arg(short, long)]
    follow: bool,
    /// Print each journal line as it is stored, in JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    drain: drain::Args,
    #[command(flatten)]
    audit: super::audit::Query,
}

pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    if args.audit.is_given() {
        return super::audit::run(&args.audit, args.last, args.json, world);
    }
    let journal = Journal::in_home(world.tenter_home()?);
    let filter = args.filter.resolve(world);
    if args.drain.drain {
        return drain::run(&args.drain, &journal, &filter, args.follow);
    }
    let last = args
        .last
        .or((args.follow && !filter.has_start()).then_some(10));
    let (view, last_lines) = if output::is_terminal() && !args.json {
        let lines = last.map(|rows| rows.saturating_mul(MAX_LINES_PER_ROW));
        (View::Calls(Calls::new(last)), lines)
    } else {
        (View::Lines(Printer::new(args.json)), last)
    };
    let mut listing = Listing {
        filter: &filter,
        view,
        skip: 0,
        has_shown: false,
        damaged: DamagedLines::default(),
    };
    let segments = journal.segments().with_context(|| unreadable(&journal))?;
    let mut cursor = listing
        .find_start(&segments, last_lines)
        .with_context(|| unreadable(&journal))?;
    let mut segments = Ok(segments);
    loop {
        let read =
            segments.and_then(|segments| cursor.read_on(&segments, |line| listing.show(&line)));
        let _ = read.with_context(|| unreadable(&journal))?;
        let flushed = match &mut listing.view {
            View::Calls(calls) => calls.flush(),
            View::Lines(printer) => printer.flush(),
        };
        match flushed {
            // The reader has all that it wants, as in `tenter log | head`.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return Ok(ExitCode::SUCCESS);
            }
            flushed => flushed.context("cannot write the output")?,
        }
        listing.damaged.report();
        if !args.follow {
            if !listing.has_shown && !args.json && last != Some(0) {
                output::warn(filter.no_match());
            }
            return Ok(ExitCode::SUCCESS);
        }
        thread::sleep(POLL);
        segments = journal.segments();
    }
}

/// Visits every record, oldest first, and gives the number of damaged lines.
pub fn each_record(world: &World, mut visit: impl FnMut(&Record)) -> Result<DamagedLines> {
    let journal = Journal::in_home(world.tenter_home()?);
    let mut damaged = DamagedLines::default();
    let read = journal.read(|line| damaged.record_of(&line).into_iter().for_each(&mut visit));
    read.with_context(|| unreadable(&journal))?;
    Ok(damaged)
}

fn unreadable(journal: &Journal) -> String {
    format!("cannot read {}", journal.current_file().display())
}

/// Counts the journal lines that do not parse, so that the user hears that they were skipped.
#[derive(Default)]
pub struct DamagedLines {
    pub lines: usize,
}

impl DamagedLines {
    fn record_of<'a>(&mut self, line: &'a Line) -> Option<&'a Record<'a>> {
        self.lines += usize::from(line.record.is_none());
        line.record.as_ref()
    }

    pub fn report(&mut self) {
        if self.lines > 0 {
            output::warn(format!(
                "damaged lines skipped: {}",
                std::mem::take(&mut self.lines)
            ));
        }
    }
}

enum View {
    Calls(Calls),
    Lines(Printer),
}

struct Listing<'a> {
    filter: &'a Filter<'a>,
    view: View,
    /// Matches to pass over before the first that is shown.
    skip: usize,
    has_shown: bool,
    damaged: DamagedLines,
}

impl Listing<'_> {
    /// Counts back from the newest file, so that `-n` and `--since` read no more than they need.
    fn find_start(&mut self, segments: &[Segment], last: Option<usize>) -> io::Result<Cursor> {
        let (mut first, mut matches) = (segments.len(), 0);
        for segment in segments.iter().rev() {
            if first < segments.len()
                && (last.is_some_and(|last| matches >= last) || self.filter.begins_after(segment))
            {
                break;
            }
            first -= 1;
            if last.is_some() {
                let _ = segment.read_from(&mut 0, "", |line| {
                    matches += usize::from(
                        line.record
                            .is_some_and(|record| self.filter.matches(&record)),
                    );
                    ControlFlow::Continue(())
                })?;
            }
        }
        self.skip = last.map_or(0, |last| matches.saturating_sub(last));
        Cursor::after(&segments[..first])
    }

    fn show(&mut self, line: &Line) -> ControlFlow<()> {
        let record = self.damaged.record_of(line);
        let Some(record) = record.filter(|record| self.filter.matches(record)) else {
            return ControlFlow::Continue(());
        };
        if self.skip > 0 {
            self.skip -= 1;
            return ControlFlow::Continue(());
        }
        self.has_shown = true;
        match &mut self.view {
            View::Calls(calls) => calls.add(record),
            View::Lines(printer) => printer.print(line.text, record),
        }
    }
}
