//! What the command line prints. Colour follows the terminal and `NO_COLOR`.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use tenter_lib::text::printable;

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// `println!` that strips colour where it is not wanted, and outlives a closed pipe.
macro_rules! say {
    () => { $crate::cli::output::line("") };
    ($($format:tt)+) => { $crate::cli::output::line(format_args!($($format)+)) };
}
pub(crate) use say;

/// Whether a person reads the output. Scripts get the forms that the manual promises.
pub fn is_terminal() -> bool {
    std::io::stdout().is_terminal()
}

pub fn line(text: impl Display) {
    let _ = writeln!(anstream::stdout(), "{text}");
}

/// Styles the text, and escapes any control characters in it.
pub fn painted(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

pub fn json(report: &impl Serialize) -> anyhow::Result<()> {
    line(serde_json::to_string_pretty(report)?);
    Ok(())
}

pub fn warn(text: impl Display) {
    print_to_stderr(WARNING, "warning", &text.to_string());
}

pub fn error(error: &anyhow::Error) {
    print_to_stderr(BAD, "error", &format!("{error:#}"));
}

fn print_to_stderr(style: Style, label: &str, text: &str) {
    let lines: Vec<_> = text.lines().map(printable).collect();
    let _ = writeln!(
        anstream::stderr(),
        "{}: {}",
        painted(style, label),
        lines.join("\n")
    );
}

pub fn exit_code(succeeded: bool) -> ExitCode {
    if succeeded {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
