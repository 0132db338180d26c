//! `tenter log --drain`: each line goes to the collector once, and counts only when it has arrived.

use std::fs::File;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use tenter_lib::journal::{Drain, Journal};

use super::filter::Filter;
use super::print::push_json;
use super::{DamagedLines, unreadable, user_command};
use crate::cli::output;

const POLL: Duration = Duration::from_secs(1);
const KEPT: &str = "the lines that were not taken stay for the next drain";

#[derive(clap::Args)]
#[command(next_help_heading = "Draining")]
#[group(id = "draining")]
pub struct Args {
    /// Print, as JSON, the journal lines that no earlier drain has delivered
    #[arg(long)]
    pub drain: bool,
    /// Send the lines to this shell command in batches. A batch counts as delivered when the command exits with 0
    #[arg(long, value_name = "COMMAND", requires = "drain")]
    to: Option<String>,
    /// Put this many lines in a batch
    #[arg(long, value_name = "N", default_value_t = 2000, requires = "to", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    batch: u32,
    /// Track what was delivered separately under this name. A drain with a filter needs one
    #[arg(long, value_name = "NAME", requires = "drain", value_parser = collector_name)]
    collector: Option<String>,
}

fn collector_name(text: &str) -> Result<String, &'static str> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    let fits = (1..=64).contains(&text.len()) && text.chars().all(is_allowed);
    fits.then(|| text.to_ascii_lowercase())
        .ok_or("use up to 64 letters, digits, - and _")
}

pub fn run(args: &Args, journal: &Journal, filter: &Filter, follow: bool) -> Result<ExitCode> {
    if args.collector.is_none() && !filter.is_empty() {
        output::error(&anyhow!(
            "a filtered drain passes over the other lines for good; give it a place of its own with --collector NAME"
        ));
        return Ok(ExitCode::from(2));
    }
    let name = args.collector.as_deref().unwrap_or("default");
    let mut drain = journal
        .drain(name)
        .with_context(|| format!("cannot drain for the collector `{name}`"))?;
    loop {
        deliver_waiting(args, &mut drain, journal, filter)?;
        if !follow {
            return Ok(ExitCode::SUCCESS);
        }
        thread::sleep(POLL);
    }
}

/// Delivers every line that is waiting, batch by batch.
fn deliver_waiting(
    args: &Args,
    drain: &mut Drain,
    journal: &Journal,
    filter: &Filter,
) -> Result<()> {
    let mut damaged = DamagedLines::default();
    let (mut lines, mut more) = (String::new(), true);
    while more {
        lines.clear();
        let mut room = args.batch;
        let read = drain.read(|line| {
            if damaged
                .record_of(&line)
                .is_some_and(|record| filter.matches(record))
            {
                push_json(&mut lines, line.text);
                lines.push('\n');
                room = room.saturating_sub(1);
            }
            if room == 0 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        let batch = read.with_context(|| unreadable(journal))?;
        more = batch.more;
        if batch.files_missed > 0 {
            output::warn(format!(
                "over 1 GiB was waiting, and the oldest {} files were removed undrained",
                batch.files_missed
            ));
        }
        if !lines.is_empty() {
            deliver(args.to.as_deref(), &lines).context(KEPT)?;
        }
        // A pipe's reader may die with lines unread, so they count only once all were written.
        if args.to.is_some() || !more {
            sync_stdout().context(KEPT)?;
            drain
                .commit()
                .context("cannot record what was drained; it will come again")?;
        }
    }
    damaged.report();
    Ok(())
}

fn deliver(collector: Option<&str>, lines: &str) -> Result<()> {
    if let Some(command) = collector {
        let took_all = user_command::feed(&mut tenter_lib::process::shell(command), lines)?;
        ensure!(took_all, "the command did not read all of its input");
        return Ok(());
    }
    // A Windows console takes text, which only `io::stdout` converts.
    let mut out: Box<dyn Write> = if io::IsTerminal::is_terminal(&io::stdout()) {
        Box::new(io::stdout())
    } else {
        Box::new(stdout_as_file()?)
    };
    out.write_all(lines.as_bytes())
        .context("cannot write the output")
}

/// Without this, a power cut could lose lines that the cursor already counts as delivered.
fn sync_stdout() -> io::Result<()> {
    let out = stdout_as_file()?;
    if out.metadata().is_ok_and(|found| found.is_file()) {
        out.sync_data()
    } else {
        Ok(())
    }
}

/// `io::stdout` reports success for some writes that went nowhere, and cannot be synced.
fn stdout_as_file() -> io::Result<File> {
    #[cfg(unix)]
    let owned = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let owned = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    owned.map(File::from)
}
