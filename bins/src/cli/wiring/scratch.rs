//! A throwaway Tenter home and project, in which entries run without touching the user's own.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use tempfile::TempDir;
use tenter_lib::host::Reply;
use tenter_lib::host::wiring::Launch;
use tenter_lib::journal::Journal;
use tenter_lib::world::World;
use wait_timeout::ChildExt;

/// Generous, for a cold PowerShell under a virus scanner.
const DEADLINE: Duration = Duration::from_secs(20);

pub struct Scratch {
    dir: TempDir,
    shell: String,
}

impl Scratch {
    pub fn new(world: &World) -> Result<Self> {
        // An empty root has no temp folder.
        let dir = TempDir::with_prefix("tenter-")
            .or_else(|_| TempDir::with_prefix_in("scratch-", world.tenter_home()?));
        let scratch = Self {
            dir: dir.context("cannot make a scratch folder")?,
            shell: world.env.var("SHELL").unwrap_or("sh".into()),
        };
        fs::create_dir_all(scratch.project().join(".git"))?;
        Ok(scratch)
    }

    pub fn project(&self) -> PathBuf {
        self.dir.path().join("project")
    }

    fn tenter_home(&self) -> PathBuf {
        self.dir.path().join("tenter")
    }

    pub fn journal(&self) -> Journal {
        Journal::in_home(&self.tenter_home())
    }

    /// Starts an entry as its host would, and gives what it answered.
    pub fn run(&self, launch: &Launch, payload: &Value) -> Result<Reply> {
        let mut command = self.command(launch);
        command
            .current_dir(self.project())
            .env("TENTER_HOME", self.tenter_home())
            .env_remove("CLAUDE_PROJECT_DIR");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command
            .spawn()
            .with_context(|| format!("cannot start {}", command.get_program().display()))?;
        // An entry that does not start closes the pipe; its exit code says more.
        let _ = child
            .stdin
            .take()
            .map(|mut stdin| stdin.write_all(payload.to_string().as_bytes()));
        let (stdout, stderr) = (drain(child.stdout.take()), drain(child.stderr.take()));
        let Some(status) = child.wait_timeout(DEADLINE)? else {
            child.kill()?;
            bail!("no answer within {} seconds", DEADLINE.as_secs());
        };
        let stderr = stderr.join().unwrap_or_default();
        ensure!(status.success(), "{status}: {}", stderr.trim());
        Ok(Reply {
            stdout: stdout.join().unwrap_or_default(),
            exit: 0,
        })
    }

    fn command(&self, launch: &Launch) -> Command {
        let (program, args) = match launch {
            Launch::Direct { program, args } => {
                (program.as_str(), args.iter().map(String::as_str).collect())
            }
            Launch::PosixShell(line) => (self.shell.as_str(), vec!["-c", line]),
            Launch::PowerShell(line) => (
                "powershell",
                vec!["-NoProfile", "-NonInteractive", "-Command", line],
            ),
        };
        let mut command = Command::new(program);
        command.args(args);
        command
    }
}

fn drain(stream: Option<impl Read + Send + 'static>) -> thread::JoinHandle<String> {
    thread::spawn(|| {
        let mut bytes = Vec::new();
        let _ = stream.map(|mut stream| stream.read_to_end(&mut bytes));
        String::from_utf8_lossy(&bytes).into_owned()
    })
}
