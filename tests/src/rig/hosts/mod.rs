//! The hosts that run without a login. Each file says how to start one and what it calls its tools.

mod claude;
pub mod codex;
mod copilot;
mod dsh;
mod gemini;
mod opencode;
mod opencode2;
mod pi;

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::step::Intent;
use super::{Package, Source};
use crate::Sandbox;

const DUMMY_KEY: &str = "dummy-key-for-the-mock-model";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Host {
    Claude,
    Codex,
    Copilot,
    Gemini,
    Opencode,
    Opencode2,
    Pi,
    Dsh,
}

impl Host {
    pub const ALL: [Self; 8] = [
        Self::Claude,
        Self::Codex,
        Self::Copilot,
        Self::Gemini,
        Self::Opencode,
        Self::Opencode2,
        Self::Pi,
        Self::Dsh,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|host| host.name() == name)
    }

    pub fn name(self) -> &'static str {
        self.package().label
    }

    /// Its name after `--host`.
    pub fn wired_as(self) -> &'static str {
        self.name().trim_end_matches('2')
    }

    pub fn package(self) -> &'static Package {
        &self.driver().package
    }

    pub(super) fn program(self) -> PathBuf {
        self.package().file(self.driver().program)
    }

    pub(super) fn driver(self) -> &'static Driver {
        match self {
            Self::Claude => &claude::DRIVER,
            Self::Codex => &codex::DRIVER,
            Self::Copilot => &copilot::DRIVER,
            Self::Gemini => &gemini::DRIVER,
            Self::Opencode => &opencode::DRIVER,
            Self::Opencode2 => &opencode2::DRIVER,
            Self::Pi => &pi::DRIVER,
            Self::Dsh => &dsh::DRIVER,
        }
    }
}

pub(super) struct Driver {
    package: Package,
    /// The executable, within the package's folder.
    program: &'static str,
    /// Points the host at the mock and gives it the prompt, with its tools allowed.
    pub launch: fn(&Launch, &mut Command),
    /// A prompt size at which the host compacts.
    pub full_context: u64,
    /// Words that only the host's request for a summary holds.
    pub asks_for_summary: &'static str,
    shell: fn(command: &str) -> Call,
    read: fn(path: &str) -> Call,
    write: fn(path: &str, content: &str) -> Call,
    edit: fn(path: &str, old: &str, new: &str) -> Call,
    subagent: Option<fn(task: &str) -> Call>,
}

impl Driver {
    pub fn call(&self, intent: Intent, places: &Places) -> Call {
        match intent {
            Intent::Shell(command) => (self.shell)(&command),
            Intent::Read(path) => (self.read)(&places.absolute(&path)),
            Intent::Write { path, content } => (self.write)(&places.absolute(&path), &content),
            Intent::Edit { path, old, new } => (self.edit)(&places.absolute(&path), &old, &new),
            Intent::Subagent(task) => self.subagent.expect("the host has subagents")(&task),
            Intent::Native { name, input } => Call { name, input },
        }
    }
}

pub(super) struct Launch<'a> {
    pub sandbox: &'a Sandbox,
    pub url: &'a str,
    pub prompt: &'a str,
    pub resumes: bool,
    pub options: &'a [String],
}

/// A tool call in a host's own words.
pub(super) struct Call {
    pub name: String,
    pub input: Value,
}

fn call(name: &str, input: Value) -> Call {
    Call {
        name: name.into(),
        input,
    }
}

pub(super) struct Places {
    pub home: PathBuf,
    pub project: PathBuf,
}

impl Places {
    fn absolute(&self, path: &str) -> String {
        let (base, rest) = path
            .strip_prefix("~/")
            .map_or((&self.project, path), |rest| (&self.home, rest));
        base.join(rest).display().to_string()
    }
}
