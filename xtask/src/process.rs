//! Finding and running other programs, with errors that name them.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::workspace;

pub fn find(program: &str) -> Option<PathBuf> {
    which::which(program).ok()
}

/// A program, started in the root of the checkout.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    // The search also finds `npm.cmd` and its like, which `Command` alone does not.
    let found = which::which(&program).unwrap_or_else(|_| program.as_ref().into());
    let mut command = Command::new(found);
    command.current_dir(workspace::root());
    // `cargo run` describes xtask in these. Build scripts that watch them would run again.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command
}

pub fn cargo() -> Command {
    command("cargo")
}

pub trait Run {
    /// Runs to the end with the output shown, and fails unless the program succeeds.
    fn run(&mut self) -> Result<()>;
    /// Standard output, trimmed. All output is part of the error on failure.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| cannot_start(self))?;
        ensure!(status.success(), "`{}` failed ({status})", shown(self));
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stdin(Stdio::null()).output();
        let output = output.with_context(|| cannot_start(self))?;
        let stdout = String::from_utf8_lossy(&output.stdout);
        ensure!(
            output.status.success(),
            "`{}` failed ({})\n{stdout}{}",
            shown(self),
            output.status,
            String::from_utf8_lossy(&output.stderr).trim_end()
        );
        Ok(stdout.trim().to_owned())
    }
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}

fn shown(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let words: Vec<_> = words.map(OsStr::to_string_lossy).collect();
    words.join(" ")
}

/// Announces a piece of work, and says how long it took.
pub fn step<T>(title: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    eprintln!("==> {title}");
    let start = Instant::now();
    let value = work().with_context(|| title.to_owned())?;
    eprintln!("    {title}: done in {} s", start.elapsed().as_secs());
    Ok(value)
}
