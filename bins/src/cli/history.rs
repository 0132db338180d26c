//! `tenter check --history`: the guard's verdicts on the commands that agents ran in the past.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use tenter_lib::events::guarding;
use tenter_lib::guard::Strength;
use tenter_lib::host::transcript::{FORMATS, Format};
use tenter_lib::redact::excerpt;
use tenter_lib::text::printable;
use tenter_lib::tool::{Action, ToolCall};
use tenter_lib::transcript::{Item, Purpose};
use tenter_lib::world::World;

use super::output::{self, BAD, FAINT, STRONG, WARNING, painted, say};

const COMMAND_BYTES: usize = 2_000;
const SHOWN_BYTES: usize = 200;

#[derive(Default, Serialize)]
struct Report {
    transcripts: usize,
    /// The transcripts that could not be read, or were not understood.
    unread: Vec<PathBuf>,
    commands: usize,
    stopped: Vec<Stopped>,
}

/// One command in one folder, however often it ran.
#[derive(Serialize)]
struct Stopped {
    rule: String,
    verdict: &'static str,
    command: String,
    folder: String,
    host: &'static str,
    times: usize,
}

struct Judge<'a> {
    here: &'a World,
    /// Each folder has its own project and settings.
    worlds: HashMap<String, World>,
    report: Report,
}

/// It is a report, so it succeeds whatever it finds.
pub fn run(world: &World, json: bool) -> Result<ExitCode> {
    let mut judge = Judge {
        here: world,
        worlds: HashMap::new(),
        report: Report::default(),
    };
    for format in FORMATS {
        for file in format.all_files(&world.env) {
            if let Err(error) = judge.transcript(format, &file) {
                output::warn(format!("cannot read {}: {error}", file.display()));
                judge.report.unread.push(file);
            }
        }
    }
    let mut report = judge.report;
    report
        .stopped
        .sort_by_key(|stopped| (stopped.rule.clone(), Reverse(stopped.times)));
    if json {
        output::json(&report)?;
    } else {
        show(&report);
    }
    Ok(ExitCode::SUCCESS)
}

impl Judge<'_> {
    fn transcript(&mut self, format: &'static Format, file: &Path) -> std::io::Result<()> {
        let Some(transcript) = format.open(file)? else {
            return Ok(());
        };
        transcript.read(Purpose::History, &mut |_, item| {
            if let Item::Call { call, cwd, .. } = item {
                self.call(format.host, &call, cwd);
            }
        })?;
        self.report.transcripts += 1;
        Ok(())
    }

    fn call(&mut self, host: &'static str, call: &ToolCall, cwd: Option<String>) {
        let Action::Shell { command, .. } = &call.action else {
            return;
        };
        self.report.commands += 1;
        let folder = cwd.unwrap_or_else(|| self.here.cwd().unwrap_or_default().into());
        let world = self.worlds.entry(folder.clone());
        let world = world.or_insert_with(|| World::at(self.here.env.clone(), Some(folder.clone())));
        let Some(stop) = guarding::judge(call, world).finding else {
            return;
        };
        let command = excerpt(command, COMMAND_BYTES);
        let stopped = &mut self.report.stopped;
        match stopped
            .iter_mut()
            .find(|known| (&known.command, &known.folder, known.host) == (&command, &folder, host))
        {
            Some(known) => known.times += 1,
            None => stopped.push(Stopped {
                rule: stop.rule,
                verdict: stop.strength.word(),
                command,
                folder,
                host,
                times: 1,
            }),
        }
    }
}

fn show(report: &Report) {
    if report.transcripts == 0 && report.unread.is_empty() {
        let hosts: Vec<_> = FORMATS.iter().map(|format| format.host).collect();
        return say!(
            "No transcripts found. Those of these hosts can be read: {}.",
            hosts.join(", ")
        );
    }
    for group in report.stopped.chunk_by(|one, next| one.rule == next.rule) {
        say!("{}", painted(STRONG, &group[0].rule));
        for stopped in group {
            let style = if stopped.verdict == Strength::Deny.word() {
                BAD
            } else {
                WARNING
            };
            let place = format!(
                "{}× in {} ({})",
                stopped.times, stopped.folder, stopped.host
            );
            say!(
                "  {} {}  {}",
                painted(style, &format!("{:<4}", stopped.verdict)),
                printable(&excerpt(&stopped.command, SHOWN_BYTES)),
                painted(FAINT, &place)
            );
        }
    }
    let stopped: usize = report.stopped.iter().map(|stopped| stopped.times).sum();
    say!(
        "The guard would have stopped {stopped} of {} commands (transcripts read: {}).",
        report.commands,
        report.transcripts
    );
    if !report.unread.is_empty() {
        say!(
            "Transcripts not read: {}. Their commands are not counted.",
            report.unread.len()
        );
    }
}
