//! One row or one JSON object for each journal line, as a pipe gets them. Control characters are escaped.

use std::fmt::Write as _;
use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;
use tenter_lib::journal::Record;
use tenter_lib::outcome::Status;
use tenter_lib::text::printable;

use crate::cli::output::{BAD, FAINT, GOOD, WARNING};

/// Buffered, and without colour unless it is wanted: a million lines may pass through.
pub struct Printer {
    out: BufWriter<Box<dyn Write>>,
    as_json: bool,
    coloured: bool,
    line: String,
    failure: Option<io::Error>,
}

impl Printer {
    pub fn new(as_json: bool) -> Self {
        let coloured = !as_json && AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        let out: Box<dyn Write> = if coloured {
            Box::new(anstream::stdout())
        } else {
            Box::new(io::stdout())
        };
        Self {
            out: BufWriter::with_capacity(64 << 10, out),
            as_json,
            coloured,
            line: String::new(),
            failure: None,
        }
    }

    /// Breaks once the output has failed; [`Printer::flush`] then tells why.
    pub fn print(&mut self, stored: &[u8], record: &Record) -> ControlFlow<()> {
        self.line.clear();
        if self.as_json {
            push_json(&mut self.line, stored);
        } else {
            push_row(&mut self.line, record, self.coloured);
        }
        self.line.push('\n');
        self.failure = self.out.write_all(self.line.as_bytes()).err();
        if self.failure.is_some() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.failure.take().map_or_else(|| self.out.flush(), Err)
    }
}

pub fn row(record: &Record) -> String {
    let mut line = String::new();
    push_row(&mut line, record, true);
    line
}

fn push_row(line: &mut String, record: &Record, coloured: bool) {
    let style = |style| coloured.then_some(style);
    let of_status = match record.status {
        Status::Ok => GOOD,
        Status::Asked | Status::Degraded => WARNING,
        Status::Blocked | Status::Failed => BAD,
    };
    let session = &record.session[..record.session.floor_char_boundary(8)];
    push_column(line, &record.ts, 24, style(FAINT));
    push_column(line, &record.host, 8, None);
    push_column(line, session, 8, style(FAINT));
    push_column(line, &record.event, 21, None);
    push_column(line, record.status.name(), 8, style(of_status));
    if record.is_hook() {
        let _ = write!(line, "{:>5} µs", record.us);
    } else {
        line.push_str("        ");
    }
    for part in [&record.rule, record.subject(), &record.detail] {
        if !part.is_empty() {
            line.push_str("  ");
            push_text(line, part);
        }
    }
    line.truncate(line.trim_end().len());
}

fn push_column(line: &mut String, text: &str, width: usize, style: Option<Style>) {
    const SPACES: &str = "                         ";
    if let Some(style) = style {
        let _ = write!(line, "{style}{}{style:#}", printable(text));
    } else {
        push_text(line, text);
    }
    line.push_str(&SPACES[..=width.saturating_sub(text.len())]);
}

fn is_plain(text: &[u8]) -> bool {
    text.iter().all(|byte| matches!(byte, b' '..=b'~'))
}

fn push_text(line: &mut String, text: &str) {
    if is_plain(text.as_bytes()) {
        line.push_str(text);
    } else {
        line.push_str(&printable(text));
    }
}

/// Copies a JSON line, escaping the control characters that JSON allows raw, such as U+202E.
pub fn push_json(line: &mut String, stored: &[u8]) {
    let text = str::from_utf8(stored).unwrap_or_default();
    if is_plain(stored) {
        return line.push_str(text);
    }
    for character in text.chars() {
        let mut bytes = [0; 4];
        let alone = character.encode_utf8(&mut bytes);
        if character > '~' && printable(alone) != *alone {
            let _ = write!(line, "\\u{:04x}", u32::from(character));
        } else {
            line.push(character);
        }
    }
}
