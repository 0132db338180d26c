//! A Claude Code session in a project with hook settings, and stand-ins for the project's tools.

use std::fs;
use std::ops::Deref;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tenter_tests::{Ran, Sandbox, on_windows};

pub const PROJECT: &str = ".tenter/config.toml";
pub const USER: &str = "~/.tenter/config.toml";

pub struct Session(pub Sandbox);

impl Deref for Session {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Session {
    pub fn untrusted(settings: &str) -> Self {
        let mut sandbox = Sandbox::new();
        let bin = sandbox.spelled(&sandbox.path("~/bin"));
        let path = match std::env::var("SYSTEMROOT") {
            Ok(root) => format!(r"{bin};{root}\System32"),
            Err(_) => format!("{bin}:/usr/bin:/bin"),
        };
        sandbox
            .env
            .extend([("PATH".into(), path), ("WINEPATH".into(), bin)]);
        sandbox.write(PROJECT, settings);
        Self(sandbox)
    }

    pub fn with(settings: &str) -> Self {
        let session = Self::untrusted(settings);
        session.tenter(&["trust"]).succeeded();
        session
    }

    pub fn with_tools(self, names: &[&str]) -> Self {
        for name in names {
            self.tool(&format!("~/bin/{name}"), "", 0);
        }
        self
    }

    /// A program that logs its arguments, prints a line and exits. On Windows a `.cmd`, as npm's are.
    pub fn tool(&self, path: &str, prints: &str, exit: u8) {
        let name = path.rsplit('/').next().unwrap();
        let log = self.spelled(&self.path("~/calls.log"));
        let echo = if prints.is_empty() { "cd ." } else { "echo" };
        if on_windows() {
            let text =
                format!("@>>\"{log}\" echo {name} %*\r\n@{echo} {prints}\r\n@exit /b {exit}\r\n");
            self.write(&format!("{path}.cmd"), text);
        } else {
            self.script(
                path,
                &format!("echo {name} \"$@\" >> '{log}'\n{echo} {prints}\nexit {exit}"),
            );
        }
    }

    pub fn script(&self, path: &str, body: &str) {
        self.write(path, format!("#!/bin/sh\n{body}\n"));
        #[cfg(unix)]
        fs::set_permissions(
            self.path(path),
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )
        .unwrap();
    }

    /// What the stand-ins were called with since the last look, spelled alike on every system.
    pub fn calls(&self) -> Vec<String> {
        let log = fs::read_to_string(self.path("~/calls.log")).unwrap_or_default();
        let _ = fs::remove_file(self.path("~/calls.log"));
        let spelled = |line: &str| line.trim().replace('"', "").replace('\\', "/");
        log.lines().map(spelled).collect()
    }

    pub fn send(&self, hook: &str, payload: &str, fields: Value) -> Ran {
        let mut payload = self.payload("claude", payload);
        let Value::Object(fields) = fields else {
            unreachable!()
        };
        payload.as_object_mut().unwrap().extend(fields);
        self.hook(hook, "claude", &payload)
    }

    pub fn start(&self, source: &str) -> Ran {
        self.send(
            "session-start",
            &format!("SessionStart-{source}"),
            json!({}),
        )
    }

    pub fn prompt(&self, text: &str) -> Ran {
        self.send(
            "prompt-submit",
            "UserPromptSubmit",
            json!({ "prompt": text }),
        )
    }

    pub fn stop(&self) -> Ran {
        self.send("stop", "Stop", json!({}))
    }

    pub fn shell(&self, command: &str) -> Ran {
        self.before_shell("claude", command)
    }

    pub fn asks_permission(&self, command: &str) -> Ran {
        let input = json!({ "tool_input": { "command": command } });
        self.send("permission-request", "PermissionRequest-Bash", input)
    }

    fn write_input(&self, path: &str, content: &str) -> Value {
        json!({ "file_path": self.spelled(&self.path(path)), "content": content })
    }

    pub fn before_write(&self, path: &str, content: &str) -> Ran {
        let input = json!({ "tool_input": self.write_input(path, content) });
        self.send("pre-tool-use", "PreToolUse-Write", input)
    }

    /// A whole call of the file tool. Gives the reply after it.
    pub fn writes(&self, path: &str, content: &str) -> Ran {
        self.call(
            "Write",
            &self.write_input(path, content),
            &[(path, content)],
        )
    }

    /// A whole shell call. The command is only data: the test makes its changes.
    pub fn runs(&self, command: &str, changes: &[(&str, &str)]) -> Ran {
        self.call("Bash", &json!({ "command": command }), changes)
    }

    fn call(&self, tool: &str, input: &Value, changes: &[(&str, &str)]) -> Ran {
        let id = &self.payload("claude", "PreToolUse-Bash")["tool_use_id"];
        let fields = json!({ "tool_input": input, "tool_use_id": id });
        let before = self.send(
            "pre-tool-use",
            &format!("PreToolUse-{tool}"),
            fields.clone(),
        );
        assert_eq!(before.decision(), "pass", "{before}");
        for (path, content) in changes {
            self.write(path, content);
        }
        self.send("post-tool-use", &format!("PostToolUse-{tool}"), fields)
    }

    /// Makes the turn under way a long one.
    pub fn backdate_turn(&self) {
        let state = tenter_lib::state::Store::in_home(&self.path("~/.tenter"));
        let turn = state.session("session").path("hooks-turn.json");
        assert!(turn.exists());
        fs::write(turn, r#"{"v":1,"data":{"started":1}}"#).unwrap();
    }

    /// The rows of `tenter hooks --json`.
    pub fn listed(&self) -> Value {
        self.tenter(&["hooks", "--json"]).json()["entries"].take()
    }

    /// Waits for a run in the background, and gives its row.
    pub fn finished(&self, name: &str) -> Value {
        let mut row = Value::Null;
        eventually(|| {
            let rows = self.listed();
            row = rows
                .as_array()
                .unwrap()
                .iter()
                .find(|row| row["name"] == name)
                .unwrap()
                .clone();
            !row["last_match"].is_null()
        });
        row
    }
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_mins(1);
    while !holds() {
        assert!(Instant::now() < deadline, "it never came to hold");
        std::thread::sleep(Duration::from_millis(30));
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

#[track_caller]
pub fn assert_refused(ran: &Ran, part: &str) {
    assert_eq!(ran.decision(), "deny", "{ran}");
    assert_has(&ran.reason(), part);
}

#[track_caller]
pub fn assert_silent(ran: &Ran) {
    assert!(ran.is_silent(), "{ran}");
}
