//! One host in one sandbox, and the prompts given to it.

use std::process::{Command, Stdio};
use std::time::Duration;

use super::hosts::Launch;
use super::install::with_node;
use super::model::{Model, Script};
use super::{Host, Step, Turn, codex, isolate, process};
use crate::Sandbox;

const DEADLINE: Duration = Duration::from_mins(3);

pub struct Agent<'a> {
    pub host: Host,
    pub sandbox: &'a Sandbox,
    /// Variables for the host, and so for its hooks, on top of the sandbox's.
    pub env: Vec<(String, String)>,
    /// Options for every run of the host.
    pub options: Vec<String>,
}

impl<'a> Agent<'a> {
    /// The host with nothing of Tenter's.
    pub fn bare(host: Host, sandbox: &'a Sandbox) -> Self {
        isolate();
        std::fs::create_dir_all(sandbox.path("~/tmp")).unwrap();
        Self {
            host,
            sandbox,
            env: Vec::new(),
            options: Vec::new(),
        }
    }

    /// The host after the user has trusted the project, and approved the hooks that it finds.
    pub fn trusting(host: Host, sandbox: &'a Sandbox) -> Self {
        let mut agent = Self::bare(host, sandbox);
        match host {
            Host::Codex => {
                let project = serde_json::json!(sandbox.project);
                let trust = format!("[projects.{project}]\ntrust_level = 'trusted'\n");
                let earlier = std::fs::read_to_string(sandbox.path(codex::CONFIG));
                sandbox.write(codex::CONFIG, earlier.unwrap_or_default() + &trust);
            }
            Host::Copilot => agent = agent.with_options(&["--trust-folder"]),
            Host::Pi => agent = agent.with_options(&["--approve"]),
            _ => {}
        }
        agent.approve();
        agent
    }

    /// The host after `tenter install`, with the hooks approved as a user would.
    pub fn wired(host: Host, sandbox: &'a Sandbox) -> Self {
        let agent = Self::bare(host, sandbox);
        agent.wire();
        agent
    }

    /// Runs `tenter install`, again if need be: settings decide which events are wired.
    pub fn wire(&self) {
        self.sandbox
            .tenter(&["install", "--host", self.host.wired_as()])
            .succeeded();
        self.approve();
    }

    /// Trusts the hooks that are wired, where the host wants that.
    pub fn approve(&self) {
        if self.host == Host::Codex {
            codex::approve_hooks(self);
        }
    }

    pub fn with_env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    pub fn with_options(mut self, options: &[&str]) -> Self {
        self.options.extend(options.iter().map(ToString::to_string));
        self
    }

    /// A new session with one prompt, which must end well and use up its steps.
    #[track_caller]
    pub fn prompt(&self, text: &str, steps: impl IntoIterator<Item = Step>) -> Turn {
        self.prepare(text, steps).run().finished()
    }

    /// The same, as the next prompt of the latest session.
    #[track_caller]
    pub fn resume(&self, text: &str, steps: impl IntoIterator<Item = Step>) -> Turn {
        self.prepare(text, steps).resuming().run().finished()
    }

    /// A prompt to refine before it runs, or one that is meant to end badly.
    pub fn prepare(&self, text: &str, steps: impl IntoIterator<Item = Step>) -> Prompt<'_> {
        Prompt {
            agent: self,
            text: text.into(),
            resumes: false,
            script: Script::new(steps),
        }
    }

    /// The host's program, with nothing of the caller's environment.
    pub fn command(&self) -> Command {
        self.as_the_host(Command::new(self.host.program()))
    }

    /// Node in the host's surroundings, for a script that plays the host.
    pub fn node(&self) -> Command {
        let mut node = self.as_the_host(Command::new("node"));
        node.stdout(Stdio::piped());
        node
    }

    fn as_the_host(&self, mut command: Command) -> Command {
        command
            .current_dir(&self.sandbox.project)
            .env_clear()
            .env("HOME", &self.sandbox.home)
            .env("TMPDIR", self.sandbox.path("~/tmp"))
            .env("PATH", with_node("/usr/bin:/bin"))
            .envs([
                ("SHELL", "/bin/bash"),
                ("LANG", "C.UTF-8"),
                ("TERM", "dumb"),
            ])
            .envs(self.sandbox.env.iter().cloned());
        command
    }
}

pub struct Prompt<'a> {
    agent: &'a Agent<'a>,
    text: String,
    resumes: bool,
    script: Script,
}

impl Prompt<'_> {
    pub fn resuming(self) -> Self {
        Self {
            resumes: true,
            ..self
        }
    }

    /// Steps for the conversation whose user text holds `marker`: a subagent's.
    pub fn lane(mut self, marker: &str, steps: impl IntoIterator<Item = Step>) -> Self {
        self.script.add_lane(marker, steps);
        self
    }

    pub fn run(self) -> Turn {
        let Agent {
            host,
            sandbox,
            env,
            options,
        } = self.agent;
        let model = Model::serve(self.script, host.driver(), sandbox);
        let launch = Launch {
            sandbox,
            url: &model.url(),
            prompt: &self.text,
            resumes: self.resumes,
            options,
        };
        let mut command = self.agent.command();
        (host.driver().launch)(&launch, &mut command);
        let earlier = sandbox.journal().len();
        let ran = process::run(command.envs(env.iter().cloned()), DEADLINE);
        let (requests, unused_steps) = model.finish();
        let journal = sandbox.journal().split_off(earlier);
        Turn {
            ran,
            requests,
            journal,
            unused_steps,
        }
    }
}
