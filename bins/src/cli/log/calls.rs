//! The log as a terminal shows it: one row for each tool call or other event, in local time.
//!
//! A call leaves up to four journal lines (before it, a permission request, a refusal, after it).
//! They share no id, so a later line joins the newest unfinished call with the same session, agent,
//! tool and subject.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::ops::ControlFlow;

use anstyle::Style;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use tenter_lib::event::EventKind::{
    self, PermissionDenied, PermissionRequest, PostToolUse, PostToolUseFailure, PreCompact,
    PreToolUse, PromptSubmit, SessionEnd, SessionStart, Stop, StopFailure, SubagentStart,
    SubagentStop,
};
use tenter_lib::journal::Record;
use tenter_lib::outcome::Status;
use tenter_lib::text::printable;

use crate::cli::output::{BAD, FAINT, GOOD, STRONG, WARNING, painted};

pub const MAX_LINES_PER_ROW: usize = 4;
/// Rows wait this long for their call's end, so that a large journal needs little memory.
const WAITING_ROWS: usize = 1000;
const PLAIN: Style = Style::new();

struct Row {
    time: String,
    project: String,
    host: String,
    result: (Style, &'static str),
    subject: String,
    /// The rule and the details of all its lines.
    notes: Vec<String>,
    /// Session, agent, tool and subject, until the call has ended.
    open_call: Option<[String; 4]>,
    was_asked: bool,
    is_printed: bool,
}

impl Row {
    fn new(record: &Record, kind: Option<EventKind>) -> Self {
        let folder = record.project.rsplit(['/', '\\']).next();
        Self {
            time: record.ts.to_string(),
            project: printable(folder.unwrap_or_default()),
            host: printable(&record.host),
            result: (PLAIN, ""),
            subject: printable(&subject(record, kind)),
            notes: Vec::new(),
            open_call: is_about_call(kind).then(|| call_key(record).map(String::from)),
            was_asked: false,
            is_printed: false,
        }
    }

    /// Says whether the line told more than that a call ended well.
    fn add(&mut self, record: &Record, kind: Option<EventKind>) -> bool {
        let known_notes = self.notes.len();
        for note in [&record.rule, &record.detail].map(|note| printable(note)) {
            if !note.is_empty() && !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        self.was_asked |= record.status == Status::Asked;
        let result = match (record.status, kind) {
            (Status::Failed, _) => (BAD, "hook failed"),
            (Status::Blocked, Some(PreToolUse | PermissionRequest)) => (BAD, "stopped"),
            (Status::Blocked, _) => (WARNING, "sent back"),
            (Status::Asked, _) => (WARNING, "asked"),
            (Status::Degraded, _) => (WARNING, "hook warned"),
            (_, Some(PermissionDenied)) => (WARNING, "refused"),
            (_, Some(PostToolUseFailure)) => (WARNING, "failed"),
            (_, Some(PostToolUse)) if self.was_asked => (WARNING, "asked, ran"),
            (_, Some(PostToolUse)) => (GOOD, "ran"),
            (_, Some(PreToolUse | PermissionRequest)) if self.was_asked => (WARNING, "asked"),
            (_, Some(PreToolUse | PermissionRequest)) => (GOOD, "passed"),
            _ => (PLAIN, ""),
        };
        // A hook's own trouble is not hidden by how the call went on.
        if record.status != Status::Ok || !self.result.1.starts_with("hook ") {
            self.result = result;
        }
        let has_ended = record.status == Status::Blocked
            || matches!(
                kind,
                Some(PostToolUse | PostToolUseFailure | PermissionDenied)
            );
        if has_ended {
            self.open_call = None;
        }
        self.notes.len() > known_notes || !matches!(result.1, "ran" | "passed" | "asked")
    }
}

fn is_about_call(kind: Option<EventKind>) -> bool {
    matches!(
        kind,
        Some(PreToolUse | PermissionRequest | PermissionDenied | PostToolUse | PostToolUseFailure)
    )
}

fn call_key<'a>(record: &'a Record) -> [&'a str; 4] {
    [
        &record.session,
        &record.agent,
        &record.tool,
        record.subject(),
    ]
}

/// As in `$ git status`, `Edit src/app.js` or `session 0b5e55ed started`.
fn subject(record: &Record, kind: Option<EventKind>) -> String {
    let session = &record.session[..record.session.floor_char_boundary(8)];
    let in_project = record.path.strip_prefix(&*record.project);
    let in_project = in_project.filter(|_| !record.project.is_empty());
    let path = in_project.and_then(|rest| rest.strip_prefix(['/', '\\']));
    let object = [path.unwrap_or(&record.path), &record.skill].concat();
    let words = match kind {
        _ if !record.command.is_empty() => return format!("$ {}", record.command),
        Some(SessionStart) => return format!("start of session {session}"),
        Some(SessionEnd) => return format!("end of session {session}"),
        Some(PromptSubmit) => "prompt",
        Some(Stop) => "end of turn",
        Some(StopFailure) => "turn failed",
        Some(PreCompact) => "compaction",
        Some(SubagentStart) => "subagent started",
        Some(SubagentStop) => "subagent ended",
        _ if !record.tool.is_empty() => &record.tool,
        _ => &record.event,
    };
    format!("{words} {object}").trim_end().into()
}

pub struct Calls {
    rows: VecDeque<Row>,
    /// Until the first flush, `-n` keeps only this many rows.
    last: Option<usize>,
    zone: TimeZone,
    day: Option<Date>,
    /// Of the project and the host. They only grow, so that rows stay aligned.
    widths: [usize; 2],
    failure: Option<io::Error>,
}

impl Calls {
    pub fn new(last: Option<usize>) -> Self {
        Self {
            rows: VecDeque::new(),
            last,
            zone: TimeZone::system(),
            day: None,
            widths: [0, 0],
            failure: None,
        }
    }

    /// Breaks once the output has failed; [`Calls::flush`] then tells why.
    pub fn add(&mut self, record: &Record) -> ControlFlow<()> {
        let mut kinds = EventKind::ALL.into_iter();
        let kind = kinds.find(|kind| kind.name() == record.event);
        let key = call_key(record);
        let is_its_call = |row: &&mut Row| row.open_call.as_ref().is_some_and(|open| *open == key);
        let goes_on = is_about_call(kind) && kind != Some(PreToolUse);
        let earlier = goes_on.then(|| self.rows.iter_mut().rev().find(is_its_call));
        if let Some(row) = earlier.flatten() {
            // `--follow` has printed the call's start. It is printed again only with news.
            row.is_printed &= !row.add(record, kind);
            return ControlFlow::Continue(());
        }
        let mut row = Row::new(record, kind);
        row.add(record, kind);
        self.rows.push_back(row);
        if self.rows.len() > self.last.unwrap_or_default().saturating_add(WAITING_ROWS) {
            if self.last.is_none() {
                self.failure = self.print(1).err();
            }
            self.rows.pop_front();
        }
        if self.failure.is_some() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        if let Some(last) = self.last.take() {
            let older = self.rows.len().saturating_sub(last);
            for row in self.rows.iter_mut().take(older) {
                row.is_printed = true;
            }
        }
        let failure = self.failure.take();
        failure.map_or_else(|| self.print(self.rows.len()), Err)
    }

    /// Prints those of the oldest `count` rows that are not printed yet.
    fn print(&mut self, count: usize) -> io::Result<()> {
        let is_new = |row: &&mut Row| !row.is_printed;
        let rows: Vec<_> = self.rows.iter_mut().take(count).filter(is_new).collect();
        for row in &rows {
            self.widths[0] = self.widths[0].max(row.project.chars().count());
            self.widths[1] = self.widths[1].max(row.host.chars().count());
        }
        let [project_width, host_width] = self.widths;
        let mut out = anstream::stdout().lock();
        for row in rows {
            row.is_printed = true;
            let time = row.time.parse::<Timestamp>().unwrap_or_default();
            let local = self.zone.to_datetime(time);
            if self.day.replace(local.date()) != Some(local.date()) {
                let zoned = time.to_zoned_datetime(self.zone.clone());
                let heading = zoned.strftime("%A %F (UTC%:z)").to_string();
                writeln!(out, "{}", painted(STRONG, &heading))?;
            }
            let notes = Some(row.notes.join("; ")).filter(|notes| !notes.is_empty());
            let notes = notes.map(|notes| painted(FAINT, &format!("  ({notes})")));
            writeln!(
                out,
                "{}  {:project_width$}  {:host_width$}  {}  {}{}",
                painted(FAINT, &local.strftime("%T").to_string()),
                row.project,
                row.host,
                painted(row.result.0, &format!("{:11}", row.result.1)),
                row.subject,
                notes.unwrap_or_default()
            )?;
        }
        Ok(())
    }
}
