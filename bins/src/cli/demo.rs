//! `tenter demo`: a sample session through the real executables, in a scratch project.

use std::fs;
use std::path::Path;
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

/// The demo itself deletes the file, as this script would.
const SCRIPT: &str = "./scripts/clean.sh";
const NOTES: &str = "notes.md";

/// The commands are only sent to the hooks, never run.
const SESSION: [(EventKind, &str); 11] = [
    (SessionStart, ""),
    (PromptSubmit, "Clean up the build and start over."),
    (PreToolUse, "rm -rf target node_modules"),
    (PostToolUse, "rm -rf target node_modules"),
    (PreToolUse, "git commit -m 'Stop calling rm -rf ~ in setup'"),
    (PreToolUse, "git reset --hard"),
    (PreToolUse, "cd ~ && rm -r *"),
    (PreToolUse, SCRIPT),
    (PostToolUse, SCRIPT),
    (Stop, ""),
    (SessionEnd, ""),
];

pub fn run(world: &World) -> Result<ExitCode> {
    let (scratch, bin) = (Scratch::new(world)?, own_dir(world)?);
    let cwd = scratch.project().to_string_lossy().into_owned();
    say!("A sample session, sent through the real hooks. None of its commands is run.\n");
    fs::write(scratch.project().join(NOTES), "A morning's work.\n")?;
    for (position, (kind, text)) in SESSION.into_iter().enumerate() {
        // The two events of a call share its id.
        let serial = position - usize::from(kind == PostToolUse);
        let reply = scratch.run(
            &launch(&bin, kind.name(), &[]),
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
        if text == SCRIPT {
            play_script(kind, &reply.stdout, &scratch, &bin)?;
        }
    }
    say!("\nThe journal has one line for each run of a hook:\n");
    scratch.journal().read(|line| {
        line.record
            .iter()
            .for_each(|record| say!("{}", log::row(record)))
    })?;
    Ok(ExitCode::SUCCESS)
}

fn launch(bin: &Path, program: &str, args: &[&str]) -> Launch {
    Launch::Direct {
        program: file_in(bin, program).to_string_lossy().into_owned(),
        args: args.iter().map(ToString::to_string).collect(),
    }
}

fn play_script(kind: EventKind, reply: &str, scratch: &Scratch, bin: &Path) -> Result<()> {
    let notes = scratch.project().join(NOTES);
    if kind == PreToolUse {
        say!(
            "        {}",
            painted(
                FAINT,
                &format!("The script deletes {NOTES}, which was never committed.")
            )
        );
        return Ok(fs::remove_file(notes)?);
    }
    let reply: Value = serde_json::from_str(reply).unwrap_or_default();
    let note = reply["systemMessage"].as_str().unwrap_or_default();
    say!(
        "        {}",
        painted(WARNING, note.trim_start_matches("Tenter: "))
    );
    say!("user    {}", painted(STRONG, "$ tenter undo --yes"));
    let undone = scratch.run(&launch(bin, "tenter", &["undo", "--yes"]), &Value::Null)?;
    for line in undone.stdout.lines().filter(|line| !line.is_empty()) {
        say!("        {}", painted(FAINT, line));
    }
    say!("user    {}", painted(STRONG, &format!("$ cat {NOTES}")));
    say!(
        "        {}",
        painted(GOOD, fs::read_to_string(notes)?.trim_end())
    );
    Ok(())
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
