//! A scratch project with a plan, and an agent that works in it as Claude Code reports it.

use std::ops::Deref;

use serde_json::{Value, json};
use tenter_tests::{Ran, Sandbox};

pub const DAY: &str = ".add/plans/2026-01/05";
pub const PLAN: &str = ".add/plans/2026-01/05/login-plan-v1.md";
pub const ROUTE: &str = ".add/plans/2026-01/05/login-add-route-v1.md";
pub const DEVLOG: &str = ".add/plans/2026-01/05/devlog-login-v1.md";
pub const CHECKLIST: &str = ".add/specs/login/checklist.md";
pub const SETTINGS: &str = ".tenter/config.toml";

pub const PLAN_TEXT: &str = "# Plan: login\n\n## Overview\nLimit logins.\n\n## Scope\n- `src/app.js`\n\n## Tasks\n\
    - [ ] Task 1: count attempts\n\n## Handoff\n\n## Acceptance criteria\nThe sixth fails.\n\n## Related\nNone.\n";

pub struct Project(Sandbox);

impl Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Project {
    pub fn empty() -> Self {
        Self(Sandbox::new())
    }

    pub fn initialised(args: &[&str]) -> Self {
        let project = Self::empty();
        project.tenter(&[&["init"], args].concat()).succeeded();
        project
    }

    /// After `tenter init` has found these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self::empty();
        for (path, text) in files {
            project.write(path, text);
        }
        project.tenter(&["init"]).succeeded();
        project
    }

    /// ADD, with the plan `login` approved. `files` come on top of its one document.
    pub fn approved(files: &[(&str, &str)]) -> Self {
        let project = Self::initialised(&[]);
        project.write(PLAN, PLAN_TEXT);
        for (path, text) in files {
            project.write(path, text);
        }
        project.approve("login");
        project
    }

    pub fn approve(&self, name: &str) {
        self.tenter(&["plan", "approve", name]).succeeded();
    }

    /// Adds lines to the `[workflow]` table, and trusts them.
    pub fn set(&self, lines: &str) {
        self.write(SETTINGS, format!("{}{lines}\n", self.read(SETTINGS)));
        self.tenter(&["trust"]).succeeded();
    }

    pub fn event(&self, hook: &str, captured: &str, fields: Value) -> Ran {
        let mut payload = self.payload("claude", captured);
        let Value::Object(fields) = fields else {
            panic!("fields are an object")
        };
        payload.as_object_mut().unwrap().extend(fields);
        self.hook(hook, "claude", &payload)
    }

    pub fn start(&self) -> Ran {
        self.event("session-start", "SessionStart-resume", json!({}))
    }

    pub fn prompt(&self, text: &str) -> Ran {
        self.event("prompt-submit", "UserPromptSubmit", json!({"prompt": text}))
    }

    pub fn stop(&self) -> Ran {
        self.stop_with(json!({}))
    }

    pub fn stop_with(&self, fields: Value) -> Ran {
        self.event("stop", "Stop", fields)
    }

    /// Runs both tool hooks around `act`, unless the first refuses. Gives their replies.
    pub fn call(&self, mut fields: Value, act: impl FnOnce()) -> (Ran, Option<Ran>) {
        fields["tool_use_id"] = self.payload("claude", "PreToolUse-Write")["tool_use_id"].take();
        let before = self.event("pre-tool-use", "PreToolUse-Write", fields.clone());
        let after = (before.decision() == "pass").then(|| {
            act();
            self.event("post-tool-use", "PostToolUse-Write", fields)
        });
        (before, after)
    }

    pub fn writing(&self, path: &str, content: &str) -> Value {
        json!({"tool_name": "Write", "tool_input": {"file_path": self.spelled(&self.path(path)), "content": content}})
    }

    /// What `pre-tool-use` says to a write, which is then made if it may be.
    pub fn try_write(&self, path: &str, content: &str) -> Ran {
        self.call(self.writing(path, content), || self.write(path, content))
            .0
    }

    /// A write that must go through. Gives what `post-tool-use` says.
    #[track_caller]
    pub fn edit(&self, path: &str, content: &str) -> Ran {
        let (before, after) = self.call(self.writing(path, content), || self.write(path, content));
        let Some(after) = after else {
            panic!("{before}")
        };
        after
    }

    #[track_caller]
    pub fn tick(&self, path: &str) -> Ran {
        self.edit(path, &self.read(path).replacen("[ ]", "[x]", 1))
    }

    pub fn read_tool(&self, path: &str) {
        let input = json!({"file_path": self.spelled(&self.path(path))});
        self.call(json!({"tool_name": "Read", "tool_input": input}), || {});
    }

    /// A shell command, whose work `act` does. Gives what the hook after it says.
    #[track_caller]
    pub fn run_shell(&self, command: &str, act: impl FnOnce()) -> Ran {
        let (before, after) = self.call(
            json!({"tool_name": "Bash", "tool_input": {"command": command}}),
            act,
        );
        after.unwrap_or_else(|| panic!("{before}"))
    }

    /// Sets the host's task list to these subjects and states.
    pub fn list_tasks(&self, tasks: &[(&str, &str)]) {
        let todos: Vec<_> = tasks
            .iter()
            .map(|(content, status)| json!({"content": content, "status": status}))
            .collect();
        self.call(
            json!({"tool_name": "TodoWrite", "tool_input": {"todos": todos}}),
            || {},
        );
    }

    /// Total, open and optional open.
    pub fn task_count(&self, name: &str) -> [u64; 3] {
        let status = self
            .tenter(&["plan", "status", name, "--json"])
            .succeeded()
            .json();
        ["total", "open", "optional_open"].map(|key| status["plan"]["tasks"][key].as_u64().unwrap())
    }

    pub fn status(&self) -> Value {
        self.tenter(&["plan", "status", "--json"])
            .succeeded()
            .json()
    }

    pub fn records(&self, query: &[&str]) -> Vec<Value> {
        let ran = self.tenter(&[&["log", "--audit", "--json"], query].concat());
        ran.succeeded()
            .stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

#[track_caller]
pub fn has(text: &str, wanted: &[&str]) {
    for part in wanted {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[track_caller]
pub fn lacks(text: &str, unwanted: &[&str]) {
    for part in unwanted {
        assert!(!text.contains(part), "{part:?} in:\n{text}");
    }
}

/// The reason of a reply that must be a refusal or a blocked stop.
#[track_caller]
pub fn refused(ran: &Ran) -> String {
    assert!(matches!(&*ran.decision(), "deny" | "block"), "{ran}");
    ran.reason()
}

/// The notice of a reply that must let the agent go on.
#[track_caller]
pub fn passed(ran: &Ran) -> String {
    assert_eq!(ran.decision(), "pass", "{ran}");
    ran.notice()
}
