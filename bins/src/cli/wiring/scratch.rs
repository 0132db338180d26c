//! A throwaway Tenter home and project, in which entries run without touching the user's own.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result, bail};
use serde_json::Value;
use tempfile::TempDir;
use tenter_lib::host::Reply;
use tenter_lib::host::wiring::Launch;
use tenter_lib::journal::Journal;
use tenter_lib::world::World;
use wait_timeout::ChildExt;

use super::executables;

/// Generous, for a cold PowerShell under a virus scanner.
const DEADLINE: Duration = Duration::from_secs(20);

pub struct Scratch {
    dir: TempDir,
    shell: String,
    /// PATH with the installed executables first: a committed entry cannot find them in the scratch home.
    path: OsString,
    /// Where cmd starts an entry.
    config_folder: Option<PathBuf>,
}

impl Scratch {
    pub fn new(world: &World) -> Result<Self> {
        // A bare container may have no temp folder.
        let dir = TempDir::with_prefix("tenter-")
            .or_else(|_| TempDir::with_prefix_in("scratch-", world.tenter_home()?));
        let inherited = world.env.var("PATH").unwrap_or_default();
        let folders = executables::installed_dir(world).into_iter();
        let path = env::join_paths(folders.chain(env::split_paths(&inherited)));
        let scratch = Self {
            path: path.unwrap_or(inherited.into()),
            dir: dir.context("cannot make a scratch folder")?,
            shell: world.env.var("SHELL").unwrap_or("sh".into()),
            config_folder: None,
        };
        fs::create_dir_all(scratch.project().join(".git"))?;
        Ok(scratch)
    }

    /// Starts cmd entries in this config file's folder, as their host does.
    pub fn beside(self, file: &Path) -> Self {
        Self {
            config_folder: file.parent().map(PathBuf::from),
            ..self
        }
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
            .env("TENTER_HOME", self.tenter_home())
            .env("PATH", &self.path)
            // A sample prompt must not reach the user's memory server.
            .env("TENTER_MEMORY", "off");
        // This may itself run inside a host, whose variables would name the real project.
        for (name, _) in env::vars_os() {
            if name
                .to_str()
                .is_some_and(|name| name.ends_with("_PROJECT_DIR") || name == "COPILOT_HOOK_DIR")
            {
                command.env_remove(name);
            }
        }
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
        let (stdout, stderr) = (
            read_in_background(child.stdout.take()),
            read_in_background(child.stderr.take()),
        );
        let Some(status) = child.wait_timeout(DEADLINE)? else {
            child.kill()?;
            bail!("no answer within {} seconds", DEADLINE.as_secs());
        };
        let stderr = stderr.join().unwrap_or_default();
        let exit = match status.code() {
            Some(0) => 0,
            // A hook exits with 0 or 2, so any other code is a crash.
            Some(2) => 2,
            _ => bail!("{status}: {}", stderr.trim()),
        };
        Ok(Reply {
            stdout: stdout.join().unwrap_or_default(),
            stderr,
            exit,
        })
    }

    fn command(&self, launch: &Launch) -> Command {
        let (program, args) = match launch {
            Launch::Direct { program, args } => {
                (program.as_str(), args.iter().map(String::as_str).collect())
            }
            Launch::Posix { shell, line } => (shell.unwrap_or(&self.shell), vec!["-c", line]),
            Launch::Cmd(line) => return self.in_cmd(line),
            Launch::PowerShell(line) => (
                "powershell",
                vec!["-NoProfile", "-NonInteractive", "-Command", line],
            ),
        };
        let mut command = Command::new(program);
        command.args(args).current_dir(self.project());
        command
    }

    fn in_cmd(&self, line: &str) -> Command {
        let mut command = Command::new("cmd");
        command
            .args(["/s", "/c"])
            .current_dir(self.config_folder.clone().unwrap_or_else(|| self.project()));
        // cmd does not understand the usual escapes for quotes.
        #[cfg(windows)]
        std::os::windows::process::CommandExt::raw_arg(&mut command, format!("\"{line}\""));
        #[cfg(not(windows))]
        command.arg(line);
        command
    }
}

fn read_in_background(stream: Option<impl Read + Send + 'static>) -> thread::JoinHandle<String> {
    thread::spawn(|| {
        let mut bytes = Vec::new();
        let _ = stream.map(|mut stream| stream.read_to_end(&mut bytes));
        String::from_utf8_lossy(&bytes).into_owned()
    })
}
