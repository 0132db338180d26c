//! The runs that have started and not ended, and the journal lines that they leave.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::name::matches_skill;
use super::shell::Ending;
use super::stages::{self, real_path};
use crate::files::Durability;
use crate::journal::{Journal, NAME_LIMIT, Record};
use crate::outcome::Status;
use crate::text::shorten;
use crate::world::World;

pub const KIND: &str = "skill";
pub const START: &str = "skill-start";
pub const END: &str = "skill-end";
pub const ABORT: &str = "skill-abort";

/// The detail of an end that the skill did not report itself. It may still do so.
pub(crate) const WITH_TURN: &str = "ended with its turn";

const RUNS: &str = "skills/runs.json";
/// In a session's state, so that the end of any other session need not read the runs.
const MARKER: &str = "used-skills.json";
/// Most skills never say that they ended, so the oldest runs are dropped.
const MOST_RUNS: usize = 200;
/// Seconds that the user may take to approve a command which the hook has already seen.
const RECEIPT_LIFETIME: u64 = 600;

#[derive(Clone, Serialize, Deserialize)]
struct Run {
    skill: String,
    host: String,
    session: String,
    project: String,
    state: State,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Open,
    /// Its turn is over. A skill that takes several turns may still end it.
    TurnOver,
    /// A resumed session may still end it.
    Aborted,
    /// The hook ended it at this time, in seconds since the epoch, before `tenter skill end` itself
    /// ran.
    Ended {
        at: u64,
        receipt: Receipt,
    },
}

/// What ending a run did.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    pub skill: String,
    pub failed: bool,
    pub stage_done: Option<String>,
}

/// Which run to end: the newest in this project that fits.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    pub skill: Option<&'a str>,
    pub session: Option<&'a str>,
}

impl Run {
    fn new(world: &World, session: &str, skill: &str) -> Self {
        Self {
            skill: skill.into(),
            host: world.host.unwrap_or_default().into(),
            session: session.into(),
            project: world
                .project()
                .map(|project| project.root.to_string_lossy().into_owned())
                .unwrap_or_default(),
            state: State::Open,
        }
    }

    fn is_unended(&self) -> bool {
        !matches!(self.state, State::Ended { .. })
    }

    /// Whether `choice` selects this run. The agent's shell may be anywhere inside the project.
    fn is_chosen_by(&self, world: &World, choice: Choice) -> bool {
        let is_here = || {
            let cwd = real_path(Path::new(world.cwd().unwrap_or_default()));
            Path::new(&cwd).starts_with(real_path(Path::new(&self.project)))
        };
        choice
            .skill
            .is_none_or(|skill| matches_skill(skill, &self.skill))
            && choice
                .session
                .map_or_else(is_here, |session| session == self.session)
    }

    /// As the run's own project sees things: its stages, not those of the shell's folder.
    fn world(&self, world: &World) -> World {
        World::at(world.env.clone(), Some(self.project.clone()))
    }

    fn journal(&self, world: &World, event: &str, status: Status, detail: &str) -> io::Result<()> {
        Journal::in_home(world.tenter_home()?).append(&Record {
            host: self.host.as_str().into(),
            session: shorten(&self.session, NAME_LIMIT),
            project: self.project.as_str().into(),
            skill: self.skill.as_str().into(),
            status,
            detail: detail.into(),
            ..Record::new(KIND, event, world.env.now())
        })
    }
}

fn change<R>(world: &World, edit: impl FnOnce(&mut Vec<Run>) -> io::Result<R>) -> io::Result<R> {
    world.state()?.update(RUNS, |runs: &mut Vec<Run>| {
        let result = edit(runs);
        runs.drain(..runs.len().saturating_sub(MOST_RUNS));
        result
    })?
}

/// Records a start. False if it only continues a run that is under way.
pub(super) fn start(
    world: &World,
    session: &str,
    skill: &str,
    may_be_under_way: bool,
) -> io::Result<bool> {
    world
        .session_state(session)?
        .save(MARKER, &true, Durability::Cached)?;
    change(world, |runs| {
        let is_same = |run: &Run| run.session == session && matches_skill(skill, &run.skill);
        if may_be_under_way
            && runs
                .iter()
                .any(|run| is_same(run) && run.state == State::Open)
        {
            return Ok(false);
        }
        runs.retain(|run| run.is_unended() || !matches_skill(skill, &run.skill));
        let run = Run::new(world, session, skill);
        run.journal(world, START, Status::Ok, "")?;
        runs.push(run);
        Ok(true)
    })
}

pub(super) fn abort_open(world: &World, session: &str) -> io::Result<()> {
    if world
        .session_state(session)?
        .take::<bool>(MARKER)?
        .is_none()
    {
        return Ok(());
    }
    change(world, |runs| {
        let mut open = runs
            .iter_mut()
            .filter(|run| run.session == session && run.state == State::Open);
        open.try_for_each(|run| {
            run.state = State::Aborted;
            run.journal(
                world,
                ABORT,
                Status::Degraded,
                "aborted: the session ended before the skill did",
            )
        })
    })
}

/// A skill that a stage waits for was told to report its end, and stays open until it does.
pub(super) fn end_with_turn(world: &World, session: &str) -> io::Result<()> {
    let state = world.session_state(session)?;
    if state.take::<bool>(MARKER)?.is_none() {
        return Ok(());
    }
    change(world, |runs| {
        for run in runs
            .iter_mut()
            .filter(|run| run.session == session && run.state == State::Open)
        {
            if stages::awaiting(world, &run.skill).is_some() {
                state.save(MARKER, &true, Durability::Cached)?;
            } else {
                run.state = State::TurnOver;
                run.journal(world, END, Status::Ok, WITH_TURN)?;
            }
        }
        Ok(())
    })
}

/// Handles `tenter skill end` from the hook, which knows the session and can write where a
/// sandboxed shell cannot. It ends the run if the command is sure to, and else makes the session's
/// run the one that the command will pick.
pub(super) fn end_from_hook(world: &World, session: &str, ending: &Ending) -> io::Result<()> {
    let skill = ending.skill.as_deref();
    change(world, |runs| {
        let own = take(
            runs,
            world,
            Choice {
                skill,
                session: Some(session),
            },
        );
        if !ending.stands_alone {
            runs.extend(own);
            return Ok(());
        }
        let run = own.or_else(|| {
            take(
                runs,
                world,
                Choice {
                    skill,
                    session: None,
                },
            )
        });
        let unstarted = skill.map(|skill| Run::new(world, session, skill));
        if let Some((run, receipt)) = finish(world, run, unstarted, ending.failed)? {
            let state = State::Ended {
                at: world.env.now().as_secs(),
                receipt,
            };
            runs.push(Run { state, ..run });
        }
        Ok(())
    })
}

/// `tenter skill end`. `None` if there is neither such a run nor such a stage.
pub fn end(world: &World, choice: Choice, failed: bool) -> io::Result<Option<Receipt>> {
    if let Some(receipt) = receipt_from_hook(world, choice, failed) {
        // In a sandbox this fails, and the receipt expires instead.
        let _ = change(world, |runs| {
            runs.retain(|run| run.is_unended() || run.skill != receipt.skill);
            Ok(())
        });
        return Ok(Some(receipt));
    }
    change(world, |runs| {
        let unstarted = choice
            .skill
            .map(|skill| Run::new(world, choice.session.unwrap_or_default(), skill));
        let ended = finish(world, take(runs, world, choice), unstarted, failed)?;
        Ok(ended.map(|(_, receipt)| receipt))
    })
}

fn receipt_from_hook(world: &World, choice: Choice, failed: bool) -> Option<Receipt> {
    let runs: Vec<Run> = world.state().ok()?.load(RUNS).ok()??;
    match runs
        .into_iter()
        .rfind(|run| run.is_chosen_by(world, choice))?
        .state
    {
        State::Ended { at, receipt } if world.env.now().as_secs() < at + RECEIPT_LIFETIME => {
            (receipt.failed == failed).then_some(receipt)
        }
        _ => None,
    }
}

fn take(runs: &mut Vec<Run>, world: &World, choice: Choice) -> Option<Run> {
    let index = runs
        .iter()
        .rposition(|run| run.is_unended() && run.is_chosen_by(world, choice))?;
    Some(runs.remove(index))
}

/// A stage can be done without a start: some hosts show none, and some stages are a person's.
fn finish(
    world: &World,
    run: Option<Run>,
    unstarted: Option<Run>,
    failed: bool,
) -> io::Result<Option<(Run, Receipt)>> {
    let was_started = run.is_some();
    let Some(run) = run.or(unstarted.filter(|run| stages::of_skill(world, &run.skill).is_some()))
    else {
        return Ok(None);
    };
    let stage_done = if failed {
        None
    } else {
        stages::complete(&run.world(world), &run.skill)?
    };
    let (status, detail) = match (failed, was_started) {
        (true, _) => (Status::Failed, "the skill reported that it failed"),
        (false, true) => (Status::Ok, ""),
        (false, false) => (Status::Degraded, "no start was seen"),
    };
    run.journal(world, END, status, detail)?;
    let receipt = Receipt {
        skill: run.skill.clone(),
        failed,
        stage_done,
    };
    Ok(Some((run, receipt)))
}
