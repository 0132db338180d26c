//! `tenter undo`.

mod choice;
mod diff;
mod list;
mod preview;

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use tenter_lib::changes::FilePath;
use tenter_lib::files::without_dots;
use tenter_lib::undo::{self, Plan, Step};
use tenter_lib::world::World;

use self::choice::WorkingFolder;
use super::output::{self, STRONG, painted, say};

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
pub struct Args {
    /// Give the id of a change from `--list`, or its start. Without it, the last change here is taken back
    #[arg(conflicts_with = "list")]
    id: Option<String>,
    /// List the changes that can be taken back, newest first
    #[arg(long, conflicts_with_all = ["turn", "diff", "yes"])]
    list: bool,
    /// List the changes in every project
    #[arg(long, requires = "list")]
    all: bool,
    /// Print the list as JSON
    #[arg(long, requires = "list")]
    json: bool,
    /// Take back the whole turn: all that the agent changed in answer to one prompt
    #[arg(long)]
    turn: bool,
    /// Show the diff, and change nothing
    #[arg(long, conflicts_with = "yes")]
    diff: bool,
    /// Restore the files without asking first
    #[arg(short, long)]
    yes: bool,
    /// Restore only these files and folders, even if they have changed since
    #[arg(last = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    let here = WorkingFolder::of(world);
    let resolve = |path| FilePath::resolve_folders(&without_dots(&here.cwd.to_path().join(path)));
    let paths: Vec<_> = args.paths.iter().map(resolve).collect();
    let is_anywhere = args.all || args.id.is_some() || !paths.is_empty();
    let points = undo::all_points(world, |call, scope| {
        is_anywhere || here.may_be_affected_by(call, scope)
    })?;
    if args.list {
        let points = here.relevant_points(&points, &paths, args.all);
        list::show(&points, &here, args.json, world)?;
        return Ok(ExitCode::SUCCESS);
    }

    let chosen = choice::choose(&points, args, &here, &paths, world)?;
    let plan = Plan::new(chosen, &paths, world)?;
    preview::heading(&plan, world);
    if args.diff {
        diff::show(&plan, &here.cwd, world);
        return Ok(ExitCode::SUCCESS);
    }
    preview::steps(&plan.steps, &here.cwd);
    preview::print_warnings(&plan, &here.cwd);
    let is_possible = |step: &&Step| step.obstacle.is_none();
    let possible = plan.steps.iter().filter(is_possible).count();
    let command = command_for(&plan, args);
    if possible == 0 {
        say!("\nNo file was changed.");
        preview::print_restore_hint(&plan.steps, &command, &here.cwd);
        return Ok(output::exit_code(plan.steps.is_empty()));
    }
    if !args.yes && !confirm(possible)? {
        say!("No file was changed.");
        return Ok(ExitCode::FAILURE);
    }

    let restored = undo::restore(&plan, command.clone(), world)
        .context("no file was changed, because the present state could not be kept")?;
    let both = restored.steps.iter().zip(&plan.steps);
    let failed: Vec<_> = both
        .filter(|(done, planned)| done.obstacle != planned.obstacle)
        .map(|it| it.0.clone())
        .collect();
    preview::steps(&failed, &here.cwd);
    if let Some(id) = restored.id {
        let again = painted(STRONG, &format!("tenter undo {id}"));
        say!(
            "\nTook back {}. To reverse this: {again}",
            files(possible - failed.len())
        );
    }
    preview::print_restore_hint(&restored.steps, &command, &here.cwd);
    Ok(output::exit_code(
        restored.steps.iter().all(|step| is_possible(&step)),
    ))
}

/// The `tenter undo` command line that would choose the same points again.
fn command_for(plan: &Plan, args: &Args) -> String {
    let id = plan.points.last().map_or("", |point| &point.call.id);
    format!("tenter undo {id}{}", if args.turn { " --turn" } else { "" })
}

fn confirm(count: usize) -> Result<bool> {
    let mut out = std::io::stdout();
    write!(
        out,
        "\nChange {}? What is there now is kept. [y/N] ",
        files(count)
    )?;
    out.flush()?;
    let mut answer = String::new();
    let is_silent = std::io::stdin().read_line(&mut answer)? == 0;
    if !std::io::stdin().is_terminal() || is_silent {
        say!();
    }
    if is_silent {
        bail!("no answer was given, so no file was changed; --yes restores without asking");
    }
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

fn files(count: usize) -> String {
    format!("{count} file{}", if count == 1 { "" } else { "s" })
}
