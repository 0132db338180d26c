//! The two files that a project with a `.vibe` folder expects its hooks to write and read.

use std::collections::VecDeque;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::clean;
use super::session::{Checkpoint, Session, is_within};
use crate::files::{self, Access, Durability};
use crate::outcome::Outcome;
use crate::redact::{Redactor, holds_secret};
use crate::world::World;

const TASK_CONTEXT: &str = "last_task_context.jsonl";
const PROMPT: &str = "session-start-prompt.txt";
/// The agent reads the whole file, which must not refill the context that was just freed.
const TASK_CONTEXT_BYTES: usize = 48 << 10;
const STRING_BYTES: usize = 2_000;
/// How much of the transcript's end is looked at to fill it.
const TRANSCRIPT_TAIL_BYTES: u64 = 1 << 20;
const PROMPT_BYTES: u64 = 9 << 10;

/// A cloned repository's links are not followed: they could lead to any of the user's files.
fn folder(world: &World) -> Option<PathBuf> {
    let folder = world.project()?.root.join(".vibe");
    (folder.is_absolute() && fs::symlink_metadata(&folder).ok()?.is_dir()).then_some(folder)
}

/// What the project wants said with each checkpoint.
pub fn prompt(world: &World, outcome: &mut Outcome) -> Option<String> {
    let file = Some(folder(world)?.join(PROMPT)).filter(|file| !file.is_symlink())?;
    match files::read_text(&file, PROMPT_BYTES) {
        Ok(text) => Some(world.redactor().text(text?.trim()).replace("\r\n", "\n"))
            .filter(|text| !text.is_empty()),
        Err(error) => {
            let problem = format!("Tenter left out .vibe/{PROMPT}: {error}");
            outcome.degrade(&problem);
            outcome.tell_user(problem);
            None
        }
    }
}

/// Also called on restoring, since a parallel session may have written the one file meanwhile.
pub fn write_task_context(
    session: &Session,
    checkpoint: &Checkpoint,
    world: &World,
    outcome: &mut Outcome,
) {
    let Some(folder) = folder(world) else { return };
    outcome.attempt(
        "keeping the task context out of git",
        exclude_from_git(world),
    );
    let written = task_context(session, checkpoint, world.redactor()).and_then(|text| {
        files::write_atomic(
            &folder.join(TASK_CONTEXT),
            text.as_bytes(),
            Access::Private,
            Durability::Cached,
        )
    });
    outcome.attempt("writing the task context", written);
}

/// The conversation since the last completed task; without a transcript, the checkpoint itself.
fn task_context(
    session: &Session,
    checkpoint: &Checkpoint,
    redactor: &Redactor,
) -> io::Result<String> {
    let Some(transcript) = session.transcript()? else {
        return Ok(format!(
            "{}\n",
            json!({ "type": "checkpoint", "work": checkpoint.work })
        ));
    };
    let from = checkpoint
        .task_offset
        .max(transcript.length.saturating_sub(TRANSCRIPT_TAIL_BYTES));
    let mut records = Vec::new();
    transcript.conversation(from, &mut |offset, record| {
        if !is_within(&checkpoint.undone, offset) {
            records.push(record);
        }
    })?;
    let (mut lines, mut bytes) = (VecDeque::new(), 0);
    while bytes < TASK_CONTEXT_BYTES
        && let Some(mut record) = records.pop()
    {
        clean_strings("", &mut record, redactor);
        let line = format!("{record}\n");
        bytes += line.len();
        lines.push_front(line);
    }
    let overflow = usize::from(bytes > TASK_CONTEXT_BYTES);
    lines.drain(..overflow);
    let (records, unread) = (records.len() + overflow, from - checkpoint.task_offset);
    if records > 0 || unread > 0 {
        lines.push_front(format!(
            "{}\n",
            json!({ "type": "omitted", "lines": records, "earlier_bytes": unread })
        ));
    }
    Ok(lines.into_iter().collect())
}

fn clean_strings(key: &str, value: &mut Value, redactor: &Redactor) {
    match value {
        // A value may be a secret only by the name that it stands under.
        Value::String(text) if holds_secret(&format!("{key}=x7Kq2mZp9w")) => {
            *text = "[redacted]".into()
        }
        Value::String(text) => *text = clean::redacted_ends(text, STRING_BYTES, redactor),
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| clean_strings(key, item, redactor)),
        Value::Object(members) => members
            .iter_mut()
            .for_each(|(key, member)| clean_strings(key, member, redactor)),
        _ => {}
    }
}

fn exclude_from_git(world: &World) -> io::Result<()> {
    let Some(git_dir) = world
        .project()
        .and_then(|project| project.git_dir.as_deref())
    else {
        return Ok(());
    };
    let file = git_dir.join(Path::new("info/exclude"));
    let pattern = format!("**/.vibe/{TASK_CONTEXT}*");
    let text = files::read_exact_text(&file, 1 << 20)?.unwrap_or_default();
    if text.lines().any(|line| line == pattern) {
        return Ok(());
    }
    let gap = if text.is_empty() || text.ends_with('\n') {
        ""
    } else {
        "\n"
    };
    files::write_atomic(
        &file,
        format!("{text}{gap}{pattern}\n").as_bytes(),
        Access::Users,
        Durability::Cached,
    )
}
