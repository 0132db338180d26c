//! A scratch home with a git project in it, and the executables run there.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::runner::{Runner, executable_name, on_windows, wine_prefix, with_home_as_tilde};
use crate::{Ran, bin_dir, captured, workspace_root};

pub struct Sandbox {
    _root: TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
    /// The executables to run: the build under test, unless a test points elsewhere.
    pub bin: PathBuf,
    /// Variables on top of the bare few that every run gets.
    pub env: Vec<(String, String)>,
    calls: AtomicU32,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self::with("user", bin_dir())
    }

    /// A sandbox whose home folder has this name.
    pub fn with(user: &str, bin: &Path) -> Self {
        // Not in the temp folder, where the guard lets anything be deleted.
        let parent = workspace_root().join("target").join("sandboxes");
        fs::create_dir_all(&parent).unwrap();
        let root = TempDir::with_prefix_in("s", parent).unwrap();
        let home = root.path().join(user);
        Self::at(root, home, bin)
    }

    /// Under Wine, a sandbox whose home is `C:\users\NAME`. Each test needs a name of its own.
    pub fn in_users_folder(user: &str) -> Self {
        if !Runner::current().is_wine() {
            return Self::with(user, bin_dir());
        }
        let users = wine_prefix().join("drive_c/users");
        // An interrupted run leaves it behind.
        let _ = fs::remove_dir_all(users.join(user));
        let mut named = tempfile::Builder::new();
        let root = named.prefix(user).rand_bytes(0).tempdir_in(users).unwrap();
        let home = root.path().to_owned();
        Self::at(root, home, bin_dir())
    }

    fn at(root: TempDir, home: PathBuf, bin: &Path) -> Self {
        let project = home.join("project");
        let sandbox = Self {
            _root: root,
            home,
            project,
            bin: bin.into(),
            env: Vec::new(),
            calls: AtomicU32::new(0),
        };
        sandbox.write("src/app.js", "// app\n");
        sandbox.write(".gitignore", "node_modules/\ntarget/\ndist/\n.env\n");
        sandbox.git(&["init", "--quiet", "--initial-branch=main"]);
        sandbox.git(&["add", "--all"]);
        sandbox.git(&["commit", "--quiet", "--message=Start"]);
        sandbox
    }

    /// With an edit and an untracked file, so that a reset or a clean would lose something.
    pub fn with_unsaved_work() -> Self {
        let sandbox = Self::new();
        sandbox.leave_unsaved_work();
        sandbox
    }

    pub fn leave_unsaved_work(&self) {
        self.write("src/app.js", "// app, edited\n");
        self.write("src/draft.js", "// draft\n");
    }

    /// `~/x` is in the home, and any other relative path in the project.
    pub fn path(&self, name: &str) -> PathBuf {
        name.strip_prefix("~/")
            .map_or_else(|| self.project.join(name), |rest| self.home.join(rest))
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// A program for `sh`.
    pub fn write_script(&self, name: &str, lines: &str) {
        self.write(name, format!("#!/bin/sh\n{lines}\n"));
        #[cfg(unix)]
        fs::set_permissions(
            self.path(name),
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )
        .unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn git(&self, args: &[&str]) -> String {
        let output = Command::new("git")
            .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(args)
            .current_dir(&self.project)
            .envs([
                ("HOME", self.home.as_os_str()),
                ("GIT_CONFIG_NOSYSTEM", "1".as_ref()),
            ])
            .output()
            .expect("git is installed");
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// A path as the executables under test spell it.
    pub fn spelled(&self, path: &Path) -> String {
        Runner::current().spelled(path)
    }

    /// One of the executables, with nothing of the caller's environment.
    pub fn command(&self, program: &str) -> Command {
        let executable = self.bin.join(executable_name(program));
        self.prepared(Runner::current().command(&executable))
    }

    /// Any command, given this sandbox's project, home and variables.
    pub fn prepared(&self, mut command: Command) -> Command {
        let path = std::env::var("SYSTEMROOT").map_or("/usr/bin:/bin".into(), |root| {
            format!(r"{root}\System32;{root}\System32\WindowsPowerShell\v1.0")
        });
        command
            .current_dir(&self.project)
            .env("HOME", &self.home)
            .env("USERPROFILE", self.spelled(&self.home))
            .env("PATH", path)
            .envs(self.env.iter().cloned())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Runs a command to its end. The home is shown as `~` in what it printed.
    pub fn run(&self, command: &mut Command, stdin: &[u8]) -> Ran {
        let mut child = command.spawn().expect("the executable starts");
        let pipe = child.stdin.take();
        let output = std::thread::scope(|scope| {
            // A hook may answer without reading everything.
            scope.spawn(|| pipe.map(|mut pipe| pipe.write_all(stdin)));
            child.wait_with_output().unwrap()
        });
        let home = self.spelled(&self.home);
        let shown = |bytes: &[u8]| with_home_as_tilde(&String::from_utf8_lossy(bytes), &home);
        Ran {
            code: output.status.code(),
            stdout: shown(&output.stdout),
            stderr: shown(&output.stderr),
        }
    }

    pub fn tenter(&self, args: &[&str]) -> Ran {
        self.run(self.command("tenter").args(args), b"")
    }

    pub fn hook(&self, hook: &str, host: &str, payload: &Value) -> Ran {
        self.run(
            self.command(hook).args(["--host", host]),
            payload.to_string().as_bytes(),
        )
    }

    /// A captured payload as a new event of the session `session` in this sandbox.
    pub fn payload(&self, host: &str, name: &str) -> Value {
        let home = json!(self.spelled(&self.home)).to_string();
        let text = captured(host, name)
            .to_string()
            .replace("/home/user", home.trim_matches('"'));
        let mut payload: Value = serde_json::from_str(&text).unwrap();
        if on_windows() {
            with_backslashes(&mut payload, &self.spelled(&self.home));
        }
        let call = self.calls.fetch_add(1, Ordering::Relaxed);
        for key in ["tool_use_id", "prompt_id", "turn_id"] {
            if let Some(id) = payload.get_mut(key) {
                *id = json!(format!("{key}-{call}"));
            }
        }
        if let Some(id) = payload.get_mut("session_id") {
            *id = json!("session");
        }
        payload
    }

    /// A payload for the host's shell tool. The command is only ever data.
    pub fn shell_payload(&self, host: &str, command: &str) -> Value {
        let mut payload = self.payload(host, "PreToolUse-Bash");
        payload["tool_input"] = json!({ "command": command });
        payload
    }

    /// What `pre-tool-use` answers to a shell command.
    pub fn before_shell(&self, host: &str, command: &str) -> Ran {
        self.hook("pre-tool-use", host, &self.shell_payload(host, command))
    }

    pub fn journal(&self) -> Vec<Value> {
        let text = fs::read_to_string(self.path("~/.tenter/log/events.jsonl")).unwrap_or_default();
        text.lines()
            .map(|line| serde_json::from_str(line).expect("journal lines are JSON"))
            .collect()
    }
}

/// Hosts on Windows send paths that way.
fn with_backslashes(value: &mut Value, home: &str) {
    match value {
        Value::String(text) if text.starts_with(home) => *text = text.replace('/', "\\"),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|it| with_backslashes(it, home)),
        _ => {}
    }
}
