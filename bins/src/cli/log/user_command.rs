//! Hands text to a command that the user gave on the command line.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Runs the command with `input` on its standard input, and fails unless it exits with 0.
/// Returns false if the command did not read all of the input.
pub fn feed(command: &mut Command, input: &str) -> Result<bool> {
    let mut child = command
        .stdin(Stdio::piped())
        .spawn()
        .context("cannot start the shell")?;
    let written = child
        .stdin
        .take()
        .map_or(Ok(()), |mut pipe| pipe.write_all(input.as_bytes()));
    let status = child.wait()?;
    ensure!(status.success(), "the command ended with {status}");
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => Ok(written.map(|()| true)?),
    }
}
