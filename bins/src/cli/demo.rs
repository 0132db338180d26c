//! `tenter demo`: a sample session through the real executables, in a scratch project.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::Value;
use tenter_lib::event::EventKind::{
    self, PostToolUse, PreToolUse, PromptSubmit, SessionEnd, SessionStart, Stop,
};
use tenter_lib::host::claude;
use tenter_lib::host::wiring::{Launch, Sample};
use tenter_lib::world::World;

use super::log;
use super::output::{BAD, FAINT, GOOD, STRONG, WARNING, painted, say};
use super::wiring::executables::{file_in, own_dir};
use super::wiring::scratch::Scratch;

/// The commands are only sent to the hooks, never run.
const SESSION: [(EventKind, &str); 9] = [
    (SessionStart, ""),
    (PromptSubmit, "Clean up the build and start over."),
    (PreToolUse, "rm -rf target node_modules"),
    (PostToolUse, "rm -rf target node_modules"),
    (PreToolUse, "git commit -m 'Stop calling rm -rf ~ in setup'"),
    (PreToolUse, "git reset --hard"),
    (PreToolUse, "cd ~ && rm -r *"),
    (Stop, ""),
    (SessionEnd, ""),
];

pub fn run(world: &World) -> Result<ExitCode> {
    let (scratch, bin) = (Scratch::new(world)?, own_dir(world)?);
    let cwd = scratch.project().to_string_lossy().into_owned();
    say!("A sample session, sent through the real hooks. None of its commands is run.\n");
    for (serial, (kind, text)) in SESSION.into_iter().enumerate() {
        let launch = Launch::Direct {
            program: file_in(&bin, kind.name()).to_string_lossy().into_owned(),
            args: Vec::new(),
        };
        let reply = scratch.run(
            &launch,
            &(claude::WIRING.sample)(&Sample {
                kind,
                cwd: &cwd,
                serial,
                text,
            }),
        )?;
        match kind {
            PromptSubmit => say!("user    {}", painted(STRONG, text)),
            PreToolUse => show_call(text, &reply.stdout),
            _ => {}
        }
    }
    say!("\nThe journal, as `tenter log` shows it:\n");
    scratch.journal().read(|line| {
        line.record
            .iter()
            .for_each(|record| say!("{}", log::row(record)))
    })?;
    Ok(ExitCode::SUCCESS)
}

fn show_call(command: &str, reply: &str) {
    let reply: Value = serde_json::from_str(reply).unwrap_or_default();
    let field = |name: &str| {
        reply["hookSpecificOutput"][name]
            .as_str()
            .unwrap_or_default()
    };
    let verdict = match field("permissionDecision") {
        "deny" => painted(BAD, "denies it"),
        "ask" => painted(WARNING, "asks the user"),
        _ => painted(GOOD, "lets it pass"),
    };
    say!(
        "agent   {}\ntenter  {verdict}",
        painted(STRONG, &format!("$ {command}"))
    );
    for sentence in field("permissionDecisionReason").split_inclusive(". ") {
        say!("        {}", painted(FAINT, sentence.trim_end()));
    }
}
