//! A session whose calls really run, between the real hooks. They must stay inside the sandbox.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::{Ran, Sandbox};

/// Each file and link below a folder, with its mode and its bytes.
pub type Tree = BTreeMap<PathBuf, (u32, Vec<u8>)>;

#[derive(Clone, Copy)]
pub struct Session<'a> {
    pub sandbox: &'a Sandbox,
    pub id: &'a str,
    /// Below the project, or the home with `~/`.
    pub folder: &'a str,
}

impl<'a> Session<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Self {
        Self {
            sandbox,
            id: "session",
            folder: "",
        }
    }

    pub fn event(&self, name: &str) -> Value {
        let mut payload = self.sandbox.payload("claude", name);
        let folder: PathBuf = self.sandbox.path(self.folder).components().collect();
        payload["session_id"] = self.id.into();
        payload["cwd"] = self.sandbox.spelled(&folder).into();
        payload
    }

    pub fn send(&self, hook: &str, payload: &Value) -> Ran {
        let mut command = self.sandbox.command(hook);
        // The project may be gone.
        command.current_dir(&self.sandbox.home);
        let ran = self
            .sandbox
            .run(&mut command, payload.to_string().as_bytes());
        ran.succeeded();
        ran
    }

    pub fn prompt(&self, text: &str) {
        let mut payload = self.event("UserPromptSubmit");
        payload["prompt"] = text.into();
        self.send("prompt-submit", &payload);
    }

    pub fn stop(&self) -> Ran {
        self.send("stop", &self.event("Stop"))
    }

    pub fn tool_call(&self, tool: &str, input: Value) -> Value {
        let mut payload = self.event("PreToolUse-Bash");
        (payload["tool_name"], payload["tool_input"]) = (tool.into(), input);
        payload
    }

    pub fn shell_call(&self, command: &str) -> Value {
        self.tool_call("Bash", json!({ "command": command }))
    }

    pub fn write_call(&self, name: &str, content: &str) -> Value {
        let path = self.sandbox.spelled(&self.sandbox.path(name));
        self.tool_call("Write", json!({ "file_path": path, "content": content }))
    }

    pub fn before(&self, call: &Value) -> Ran {
        self.send("pre-tool-use", call)
    }

    pub fn after(&self, call: &Value) -> Ran {
        self.send("post-tool-use", &ended(call))
    }

    /// Runs a command as the agent, the user agreeing if asked. Gives the reply after it.
    #[track_caller]
    pub fn shell(&self, command: &str) -> Ran {
        self.call(&self.shell_call(command), command)
    }

    /// The hooks see only a program that they do not know.
    #[track_caller]
    pub fn unknown_program(&self, does: &str) -> Ran {
        self.call(&self.shell_call("unknown-program"), does)
    }

    #[track_caller]
    pub fn write(&self, name: &str, content: &str) -> Ran {
        let call = self.write_call(name, content);
        self.before(&call);
        self.sandbox.write(name, content);
        self.after(&call)
    }

    #[track_caller]
    pub fn call(&self, call: &Value, does: &str) -> Ran {
        let before = self.before(call);
        assert_ne!(before.decision(), "deny", "{before}");
        self.by_hand(does);
        self.after(call)
    }

    /// Runs a script as the user would, with no hook. Gives its output.
    #[track_caller]
    pub fn by_hand(&self, script: &str) -> String {
        let mut shell = self.sandbox.prepared(Command::new("sh"));
        shell
            .args(["-ec", script])
            .current_dir(self.sandbox.path(self.folder));
        for role in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{role}_NAME"), "test");
            shell.env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        // Git must not find the repository that the sandbox lies in.
        shell.env(
            "GIT_CEILING_DIRECTORIES",
            self.sandbox.home.parent().unwrap(),
        );
        let ran = self.sandbox.run(shell.env("GIT_CONFIG_NOSYSTEM", "1"), b"");
        assert_eq!(ran.code, Some(0), "{script}\n{ran}");
        ran.stdout
    }

    /// `tenter undo` in the session's folder.
    pub fn undo(&self, args: &[&str]) -> Ran {
        let mut command = self.sandbox.command("tenter");
        command
            .arg("undo")
            .args(args)
            .current_dir(self.sandbox.path(self.folder));
        self.sandbox.run(&mut command, b"")
    }

    /// The newest first.
    pub fn points(&self) -> Vec<Value> {
        serde_json::from_value(self.undo(&["--list", "--json"]).succeeded().json()).unwrap()
    }

    pub fn last_id(&self) -> String {
        self.points()[0]["id"].as_str().unwrap().into()
    }

    /// Without git's own folders.
    pub fn tree(&self) -> Tree {
        tree(&self.sandbox.path(self.folder), false)
    }

    pub fn git_folders(&self) -> Tree {
        tree(&self.sandbox.path(self.folder), true)
    }
}

/// The payload that reports a call's end.
pub fn ended(call: &Value) -> Value {
    let mut payload = call.clone();
    payload["hook_event_name"] = "PostToolUse".into();
    payload["tool_response"] = json!({ "stdout": "", "stderr": "" });
    payload
}

pub fn tree(root: &Path, in_git: bool) -> Tree {
    let (mut tree, mut paths) = (Tree::new(), vec![root.to_owned()]);
    while let Some(path) = paths.pop() {
        let (Ok(metadata), Ok(below)) = (path.symlink_metadata(), path.strip_prefix(root)) else {
            continue;
        };
        if metadata.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if below.iter().any(|name| name == ".git") == in_git {
            let bytes = match path.read_link() {
                Ok(target) => target.into_os_string().into_encoded_bytes(),
                Err(_) if metadata.is_file() => fs::read(&path).unwrap(),
                Err(_) => Vec::new(),
            };
            tree.insert(below.into(), (mode(&metadata), bytes));
        }
    }
    tree
}

/// Windows executables have no modes to bring back.
fn mode(metadata: &fs::Metadata) -> u32 {
    #[cfg(unix)]
    if !crate::on_windows() {
        return std::os::unix::fs::MetadataExt::mode(metadata);
    }
    metadata.is_symlink().into()
}
