//! `tenter undo --list`.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use tenter_lib::changes::{Change, ChangeKind, FilePath};
use tenter_lib::time::stamp;
use tenter_lib::undo::{Point, file_list};
use tenter_lib::world::World;

use super::choice::WorkingFolder;
use super::preview;
use crate::cli::output::{self, FAINT, STRONG, WARNING, painted, say};

#[derive(Serialize)]
struct Listed<'a> {
    id: &'a str,
    time: String,
    host: &'a str,
    session: &'a str,
    project: String,
    prompt: &'a str,
    call: &'a str,
    head: Option<String>,
    files: Vec<String>,
    created: Vec<String>,
    deleted: Vec<String>,
    /// Changed, with no copy of what was there.
    not_kept: Vec<String>,
    /// What a limit left out, changed or not.
    left_out: Vec<String>,
    git_commands: Vec<String>,
    is_late: bool,
    is_shared: bool,
}

/// `points` are the oldest first.
pub fn show(points: &[&Point], here: &WorkingFolder, json: bool, world: &World) -> Result<()> {
    if json {
        let listed = points.iter().rev().map(|point| listed(point, &here.cwd));
        return output::json(&listed.collect::<Vec<_>>());
    }
    if points.is_empty() {
        say!("No call on record changed files here.");
    }
    for point in points.iter().rev() {
        let prompt = Some(&point.turn.prompt).filter(|prompt| !prompt.is_empty());
        say!(
            "{}  {}{}",
            painted(WARNING, &point.call.id),
            painted(FAINT, &preview::origin(point, world)),
            prompt
                .map(|prompt| painted(FAINT, &format!("  \"{prompt}\"")))
                .unwrap_or_default()
        );
        say!("          {}", painted(STRONG, &point.call.text));
        for kind in [
            ChangeKind::Deleted,
            ChangeKind::Modified,
            ChangeKind::Created,
        ] {
            let paths = point
                .changes
                .iter()
                .filter(|it| it.kind() == kind)
                .map(|it| &it.path);
            let files = file_list(paths, &here.cwd);
            if !files.is_empty() {
                say!("          {} {files}", kind.word());
            }
        }
        for (_, change) in point.git_changes.iter().filter(|it| it.1.is_loss()) {
            say!(
                "          {}",
                tenter_lib::text::printable(&preview::git_words(change))
            );
        }
    }
    Ok(())
}

fn listed<'a>(point: &'a Point, cwd: &FilePath) -> Listed<'a> {
    let files = |is_wanted: fn(&&Change) -> bool| {
        point
            .changes
            .iter()
            .filter(is_wanted)
            .map(|it| it.path.shown_from(cwd))
            .collect()
    };
    Listed {
        id: &point.call.id,
        time: stamp(Duration::from_micros(point.call.started)),
        host: &point.call.host,
        session: &point.call.session,
        project: point.call.project.to_string(),
        prompt: &point.turn.prompt,
        call: &point.call.text,
        head: point.head.map(|commit| commit.0.to_string()),
        files: files(|_| true),
        created: files(|it| it.before.is_none()),
        deleted: files(|it| it.after.is_none()),
        not_kept: files(|it| {
            it.before
                .is_some_and(|before| before.why_not_kept().is_some())
        }),
        left_out: point
            .left_out
            .iter()
            .map(|it| it.path.shown_from(cwd))
            .collect(),
        git_commands: point
            .git_changes
            .iter()
            .map(|(root, change)| preview::git_command(root, change, cwd))
            .collect(),
        is_late: point.is_late(),
        is_shared: point.is_shared,
    }
}
