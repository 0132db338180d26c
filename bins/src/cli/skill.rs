//! `tenter skill`.

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tenter_lib::settings::skills::Stage;
use tenter_lib::skills::history::{History, State};
use tenter_lib::skills::runs::{self, Choice, Receipt};
use tenter_lib::skills::{normal_name, stages};
use tenter_lib::text::printable;
use tenter_lib::world::World;

use super::log::each_record;
use super::log::filter::ScopeArgs;
use super::output::{self, BAD, FAINT, GOOD, WARNING, painted, say};
use super::settings;

const NO_STAGES: &str = "No stages are set. Add [[skills.stages]] tables to .tenter/config.toml.";

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Mark a skill as finished, and its stage as done
    End {
        /// Name the skill or stage. Without it, the skill that started last in this project is ended
        #[arg(value_parser = |text: &str| normal_name(text).ok_or("not a skill's name"))]
        name: Option<String>,
        /// Record that the skill failed, and leave its stage open
        #[arg(long)]
        failed: bool,
        /// End this session's run of the skill, in whichever project
        #[arg(long, value_name = "ID")]
        session: Option<String>,
    },
    /// List the runs of skills: running, done, failed or aborted
    List {
        /// Print the runs as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        scope: ScopeArgs,
    },
    /// Show this project's stages, and which are done
    Stages {
        /// Print the stages as JSON
        #[arg(long)]
        json: bool,
    },
    /// Open the stages again, for the next piece of work
    Reset {
        /// Open only this stage and those after it
        stage: Option<String>,
    },
}

pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    match &args.action {
        Action::End {
            name,
            failed,
            session,
        } => end(
            world,
            Choice {
                skill: name.as_deref(),
                session: session.as_deref(),
            },
            *failed,
        ),
        Action::List { json, scope } => list(world, scope, *json),
        Action::Stages { json } => show_stages(world, *json),
        Action::Reset { stage } => reset(world, stage.as_deref()),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn end(world: &World, choice: Choice, failed: bool) -> Result<()> {
    settings::warn_of_ignored(world);
    let ended = runs::end(world, choice, failed)
        .context("cannot record the end (from a sandbox, run `tenter skill end NAME` as a command of its own)")?;
    let Receipt {
        skill, stage_done, ..
    } = ended.with_context(|| {
        let which = choice
            .skill
            .map_or("any skill".into(), |skill| format!("`{skill}`"));
        format!("no run of {which} is open here; `tenter skill list` shows the runs")
    })?;
    let stage = stage_done
        .map(|stage| format!(" The stage `{stage}` is done."))
        .unwrap_or_default();
    say!(
        "The skill `{}` {}.{stage}",
        printable(&skill),
        if failed { "failed" } else { "has ended" }
    );
    Ok(())
}

fn list(world: &World, scope: &ScopeArgs, as_json: bool) -> Result<()> {
    let (scope, mut history) = (scope.resolve(world), History::default());
    each_record(world, |record| history.add(record, scope.matches(record)))?.report();
    let runs = history.runs(world.env.now());
    if as_json {
        return output::json(&runs);
    }
    for run in &runs {
        let style = match run.state {
            State::Running | State::Done => GOOD,
            State::Aborted => WARNING,
            State::Failed => BAD,
        };
        let state = painted(style, &format!("{:<7}", run.state.name()));
        let about = printable(&format!(
            "{:<8} {:<8.8} {}",
            run.host, run.session, run.skill
        ));
        say!(
            "{} {state} {about}  {}",
            painted(FAINT, &run.started),
            painted(FAINT, &run.project)
        );
    }
    if runs.is_empty() {
        say!("No skill was started.");
    }
    Ok(())
}

fn show_stages(world: &World, as_json: bool) -> Result<()> {
    settings::warn_of_ignored(world);
    let progress = stages::progress(world).context("cannot read which stages are done")?;
    if as_json {
        let stage = |(stage, done): &(&Stage, _)| json!({ "name": stage.name, "skills": stage.skills, "paths": stage.paths, "done": done });
        return output::json(&progress.iter().map(stage).collect::<Vec<_>>());
    }
    let next = progress.iter().position(|(_, done)| done.is_none());
    for (index, (stage, done)) in progress.iter().enumerate() {
        let state = match done {
            Some(_) => painted(GOOD, "done   "),
            None if next == Some(index) => painted(WARNING, "open   "),
            None => painted(FAINT, "waiting"),
        };
        let members = printable(&[&stage.skills[..], &stage.paths].concat().join(", "));
        say!(
            "{state} {}",
            format!("{}  {members}", stage.name).trim_end()
        );
    }
    if progress.is_empty() {
        say!("{NO_STAGES}");
    }
    Ok(())
}

fn reset(world: &World, from: Option<&str>) -> Result<()> {
    settings::warn_of_ignored(world);
    let all = world.settings().skills.stages();
    ensure!(!all.is_empty(), NO_STAGES);
    let first = all
        .iter()
        .position(|stage| from.is_none_or(|name| stage.name.eq_ignore_ascii_case(name)));
    let chosen =
        &all[first.context("there is no such stage; `tenter skill stages` lists them")?..];
    stages::reset(world, chosen).context("cannot open the stages")?;
    say!(
        "Open again: {}.",
        chosen
            .iter()
            .map(|stage| &*stage.name)
            .collect::<Vec<_>>()
            .join(", ")
    );
    Ok(())
}
