//! Runs a command that the user configured. At the deadline it is killed, with all that it started.

mod capture;
pub mod command_line;
pub(crate) mod detach;
mod lookup;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread::Builder;
use std::time::Duration;

use self::capture::Capture;
pub use self::lookup::find_program;
pub use self::platform::shell;

/// Every platform's pipe takes this much with no reader.
const PIPE_CAPACITY: usize = 4096;
/// How long to wait after asking the command to end, and again after killing it.
const GRACE: Duration = Duration::from_millis(300);
const SLOW: Duration = Duration::from_millis(100);

pub(crate) struct Options<'a> {
    pub input: &'a [u8],
    pub timeout: Duration,
    /// Standard error goes to [`Ran::errors`], and not between the lines of the output.
    pub errors_apart: bool,
    /// Called once, if the command does not end at once.
    pub on_slow: &'a dyn Fn(),
}

pub struct Ran {
    /// `None` when the deadline ended it.
    pub status: Option<ExitStatus>,
    pub output: String,
    pub errors: String,
}

impl Ran {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }

    /// How it ended, to follow the command in a sentence.
    pub fn ending(&self) -> String {
        match self.status.map(|status| status.code()) {
            None => "did not finish in time and was stopped".into(),
            Some(None) => "was killed by a signal".into(),
            Some(Some(0)) => "passed".into(),
            Some(Some(code)) => format!("failed with exit code {code}"),
        }
    }
}

/// Shell text that expands the variable `name` as one word, so that its value is never read as
/// code.
pub(crate) fn variable(name: &str) -> String {
    if cfg!(windows) {
        format!("\"%{name}%\"")
    } else {
        format!("\"${name}\"")
    }
}

/// A command line for the system's shell, `sh` or `cmd`, to run in a folder.
pub(crate) fn shell_in(line: &str, folder: &Path) -> io::Result<Command> {
    #[cfg(windows)]
    platform::check_folder(folder)?;
    if !folder.is_dir() {
        return Err(io::Error::other(format!(
            "{} is no folder",
            folder.display()
        )));
    }
    let mut command = shell(line);
    command.current_dir(folder);
    Ok(command)
}

/// Runs a command to its end or to its deadline.
pub(crate) fn supervise(mut command: Command, options: &Options) -> io::Result<Ran> {
    let (output, writer) = Capture::start()?;
    let (errors, error_writer) = if options.errors_apart {
        Capture::start().map(|(errors, writer)| (Some(errors), writer))?
    } else {
        (None, writer.try_clone()?)
    };
    command
        .stdin(feed(options.input)?)
        .stdout(writer)
        .stderr(error_writer);
    let (mut child, tree) = platform::Tree::spawn(command)?;
    let (sender, exit) = mpsc::sync_channel(1);
    let status = Builder::new()
        .spawn(move || sender.send(child.wait()))
        .and_then(|_| wait(&exit, &tree, options).transpose());
    if !matches!(status, Ok(Some(_))) {
        tree.ask_to_end();
        let _ = exit.recv_timeout(GRACE);
        tree.kill();
        let _ = exit.recv_timeout(GRACE);
    }
    Ok(Ran {
        status: status?,
        output: output.finish(),
        errors: errors.map(Capture::finish).unwrap_or_default(),
    })
}

/// In the terminal that this process belongs to, wherever its output goes.
pub fn ring_bell() -> io::Result<()> {
    let terminal = if cfg!(windows) { "CONOUT$" } else { "/dev/tty" };
    crate::files::options()
        .write(true)
        .open(terminal)?
        .write_all(b"\x07")
}

fn feed(input: &[u8]) -> io::Result<Stdio> {
    if input.is_empty() {
        return Ok(Stdio::null());
    }
    let (reader, mut writer) = io::pipe()?;
    if input.len() <= PIPE_CAPACITY {
        writer.write_all(input)?;
    } else {
        // Most commands never read it.
        let input = input.to_vec();
        Builder::new().spawn(move || writer.write_all(&input))?;
    }
    Ok(reader.into())
}

/// Waits for the exit. The watcher process and `on_slow` are started only if the command is slow.
fn wait<T>(exit: &Receiver<T>, tree: &platform::Tree, options: &Options) -> Option<T> {
    exit.recv_timeout(options.timeout.min(SLOW))
        .ok()
        .or_else(|| {
            let left = options.timeout.checked_sub(SLOW)?;
            let _tie = tree.kill_with_this_process();
            (options.on_slow)();
            exit.recv_timeout(left).ok()
        })
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn ran(line: &str, input: &[u8], errors_apart: bool) -> Ran {
        let options = Options {
            input,
            timeout: Duration::from_mins(1),
            errors_apart,
            on_slow: &|| {},
        };
        supervise(shell(line), &options).unwrap()
    }

    #[test]
    fn errors_come_between_the_output_or_apart() {
        let line = "echo a; echo bad >&2; echo b; exit 3";
        assert_eq!(ran(line, b"", false).output, "a\nbad\nb\n");
        let apart = ran(line, b"", true);
        assert_eq!((&*apart.output, &*apart.errors), ("a\nb\n", "bad\n"));
        assert_eq!(apart.ending(), "failed with exit code 3");
    }

    #[test]
    fn a_large_input_may_be_read_or_left() {
        let input = vec![b'x'; 1 << 20];
        assert_eq!(ran("wc -c", &input, false).output.trim(), "1048576");
        assert!(ran("true", &input, false).succeeded());
    }

    #[test]
    fn both_ends_of_a_long_output_are_kept() {
        let output = ran("seq 400000", b"", false).output;
        assert!(output.starts_with("1\n2\n") && output.ends_with("\n400000\n"));
        assert!(output.len() < 1 << 20);
    }
}
