//! What `tenter undo` says before and after it changes files.

use std::time::Duration;

use tenter_lib::changes::{FilePath, GitChange, Reason};
use tenter_lib::text::{powershell_quoted, printable, shell_quoted};
use tenter_lib::undo::{Obstacle, Plan, Point, Step, file_list};
use tenter_lib::world::World;

use crate::cli::output::{BAD, FAINT, GOOD, STRONG, WARNING, painted, say};

/// At most this many restored files are listed. Files that are removed or skipped are always listed.
const MAX_RESTORED: usize = 40;

/// Such as `3 min ago, claude`.
pub fn origin(point: &Point, world: &World) -> String {
    let age = world
        .env
        .now()
        .saturating_sub(Duration::from_micros(point.call.started));
    let age = match age.as_secs() {
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..3_600 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3_600),
        seconds => format!("{} days", seconds / 86_400),
    };
    let host = if point.is_undo() {
        "undo"
    } else {
        &point.call.host
    };
    format!("{age} ago, {host}")
}

pub fn heading(plan: &Plan, world: &World) {
    say!("To take back:");
    for point in plan.points.iter().rev() {
        say!(
            "  {}  {}  {}",
            painted(WARNING, &point.call.id),
            painted(STRONG, &point.call.text),
            painted(FAINT, &format!("({})", origin(point, world)))
        );
    }
    say!();
    if plan.steps.is_empty() && plan.points.iter().any(|point| !point.changes.is_empty()) {
        say!("  The files are already as they were before.");
    }
}

pub fn steps(steps: &[Step], cwd: &FilePath) {
    let mut restored = 0;
    for step in steps {
        let path = printable(&step.path.shown_from(cwd));
        match (&step.obstacle, step.from, step.to) {
            (Some(obstacle), ..) => say!(
                "  {}  {path}: {}",
                painted(WARNING, "leave   "),
                why(obstacle)
            ),
            (None, _, None) => say!("  {}  {path}", painted(BAD, "remove  ")),
            (None, from, _) => {
                restored += 1;
                if restored <= MAX_RESTORED {
                    let verb = if from.is_some() {
                        "restore "
                    } else {
                        "recreate"
                    };
                    say!("  {}  {path}", painted(GOOD, verb));
                }
            }
        }
    }
    if restored > MAX_RESTORED {
        say!(
            "  {}  {} more, which --diff shows",
            painted(GOOD, "restore "),
            restored - MAX_RESTORED
        );
    }
}

pub fn why(obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::ChangedSince => "it was changed again since".into(),
        Obstacle::CannotKeep(reason) => {
            format!("what is there now cannot be kept ({})", reason.words())
        }
        Obstacle::Failed(cause) => printable(cause),
    }
}

/// Prints the warnings that do not belong to any one file.
pub fn print_warnings(plan: &Plan, cwd: &FilePath) {
    let points = || plan.points.iter().rev();
    if points().any(|point| point.is_shared) {
        say!(
            "\nAnother call ran at the same time. The files that it named are left alone; the rest may be shared with it."
        );
    }
    if points().any(|point| point.may_be_declined()) {
        say!(
            "\nYou were asked about a call, and its end was never reported. If you declined it, these changes are your own."
        );
    } else if points().any(|point| point.is_late()) {
        say!("\nThe end of a call was never reported, so changes made after it may be included.");
    }
    for root in points().flat_map(|point| &point.lost_repositories) {
        say!(
            "\nThe repository at {} is gone. Its committed files were left to git: clone it again, and then undo.",
            printable(&root.to_string())
        );
    }
    if let Some(left_out) = points()
        .map(|point| &point.left_out)
        .find(|it| !it.is_empty())
    {
        let files = file_list(left_out.iter().map(|it| &it.path), cwd);
        say!(
            "\nNo copy was taken of {files} ({}).",
            left_out[0].reason.words()
        );
    }
    let git_changes: Vec<_> = points().flat_map(|point| &point.git_changes).collect();
    if !git_changes.is_empty() {
        say!("\nUndo changes nothing in git. To take that back too:");
    }
    for (root, change) in git_changes {
        let words = painted(FAINT, &format!("# {}", git_words(change)));
        say!("  {}  {words}", printable(&git_command(root, change, cwd)));
    }
}

/// Prints the command that restores skipped files by naming them.
pub fn print_restore_hint(steps: &[Step], command: &str, cwd: &FilePath) {
    let can_be_named = |step: &&Step| {
        matches!(
            step.obstacle,
            Some(Obstacle::ChangedSince | Obstacle::CannotKeep(Reason::TooLarge))
        )
    };
    let paths: Vec<_> = steps
        .iter()
        .filter(can_be_named)
        .map(|it| quoted(&it.path.shown_from(cwd)))
        .collect();
    if !paths.is_empty() {
        let command = painted(STRONG, &format!("{command} -- {}", paths.join(" ")));
        say!("To take back the rest all the same: {command}");
    }
}

pub fn git_words(change: &GitChange) -> String {
    match change {
        GitChange::HeadMoved { .. } => "moved HEAD".into(),
        GitChange::Switched { branch } => format!("left the branch {branch}"),
        GitChange::BranchDeleted { name, .. } => format!("deleted the branch {name}"),
        GitChange::StashDropped { .. } => "dropped a stash".into(),
        GitChange::Unstaged { .. } => "unstaged a file".into(),
    }
}

/// The git command that reverses a change. It touches no file, so it is safe before or after the undo.
pub fn git_command(root: &FilePath, change: &GitChange, cwd: &FilePath) -> String {
    let git = if root == cwd {
        "git".into()
    } else {
        format!("git -C {}", quoted(&root.to_string()))
    };
    match change {
        GitChange::HeadMoved { commit } => format!("{git} reset {}", commit.0),
        GitChange::Switched { branch } => {
            format!(
                "{git} symbolic-ref HEAD {}; {git} reset",
                quoted(&format!("refs/heads/{branch}"))
            )
        }
        GitChange::BranchDeleted { name, commit } => {
            format!("{git} branch {} {}", quoted(name), commit.0)
        }
        GitChange::StashDropped { message, commit } => {
            format!("{git} stash store -m {} {}", quoted(message), commit.0)
        }
        GitChange::Unstaged { path, blob, mode } => {
            let entry = format!("{mode:o},{},{}", blob.0, path.shown_from(root));
            format!("{git} update-index --add --cacheinfo {}", quoted(&entry))
        }
    }
}

fn quoted(word: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "/._-:".contains(letter);
    match word {
        _ if !word.is_empty() && word.chars().all(is_plain) => word.into(),
        _ if cfg!(windows) => powershell_quoted(word),
        _ => shell_quoted(word),
    }
}
