//! The three events at which a checkpoint is written. `plan` is a line that names the active plan.

use std::io;

use super::index::SessionIndex;
use super::once::Told;
use super::session::{Checkpoint, Session, Trigger};
use super::step::{Step, Turn};
use super::{clean, vibe, with_session};
use crate::event::{Detail, Event};
use crate::outcome::Outcome;
use crate::world::World;

const WRITING: &str = "writing the checkpoint";

pub fn before_compaction(event: &Event, world: &World, plan: Option<&str>, outcome: &mut Outcome) {
    // A subagent's compaction leaves its parent's context as it is.
    if event.agent.is_some() {
        return;
    }
    with_session(event, world, outcome, WRITING, |session, outcome| {
        outcome.attempt("clearing markers", Told::forget_all(session));
        let Some(checkpoint) = session.build_checkpoint(world, Trigger::Compaction)? else {
            outcome.note("no checkpoint: the session's record is missing or empty");
            return Ok(());
        };
        store(session, checkpoint, world, plan, outcome)
    });
}

pub fn on_failure(event: &Event, world: &World, plan: Option<&str>, outcome: &mut Outcome) {
    let Detail::Failure { error, message } = &event.detail else {
        return;
    };
    if event.agent.is_some() {
        return;
    }
    let cause = [error.as_str(), message]
        .into_iter()
        .filter(|part| !part.is_empty());
    let mut turn = Turn::Failed(cause.collect::<Vec<_>>().join(": "));
    turn.clean(world.redactor());
    with_session(event, world, outcome, WRITING, |session, outcome| {
        // First, and quickly: the host may be on its way out, with `session-end` running too.
        session.record(world, [Step::Turn(turn.clone())])?;
        let built = session.build_checkpoint(world, Trigger::Failure)?;
        let Some(mut checkpoint) = built.or_else(|| session.saved().ok()?) else {
            return Ok(());
        };
        (checkpoint.trigger, checkpoint.work.turn) = (Trigger::Failure, turn);
        store(session, checkpoint, world, plan, outcome)?;
        SessionIndex::of(world)?.mark_unfinished(&event.session)
    });
}

/// Keeps a checkpoint if a turn or a task was left unfinished, and else retires the old one.
pub fn on_session_end(event: &Event, world: &World, plan: Option<&str>, outcome: &mut Outcome) {
    if event.agent.is_some() {
        return;
    }
    with_session(event, world, outcome, WRITING, |session, outcome| {
        let index = SessionIndex::of(world)?;
        match session.build_checkpoint(world, Trigger::SessionEnd)? {
            Some(checkpoint) if was_handed_over(session, &checkpoint, &index) => {}
            Some(checkpoint) if checkpoint.work.is_unfinished() => {
                store(session, checkpoint, world, plan, outcome)?;
                index.mark_unfinished(&event.session)?;
            }
            Some(_) => {
                session.retire()?;
                index.unmark(&event.session)?;
            }
            None => {}
        }
        Ok(())
    });
    remove_expired(world, outcome);
}

pub fn remove_expired(world: &World, outcome: &mut Outcome) {
    outcome.attempt(
        "removing old checkpoints",
        SessionIndex::of(world).and_then(|index| index.sweep()),
    );
}

/// Whether the work was handed over and has had no prompt since, as when the user closes the old
/// session later.
fn was_handed_over(session: &Session, now: &Checkpoint, index: &SessionIndex) -> bool {
    matches!(index.origin_of(&now.session), Ok(Some(origin)) if origin.taken_by.is_some())
        && matches!(session.saved(), Ok(Some(saved)) if saved.work.has_same_prompts(&now.work))
}

fn store(
    session: &Session,
    mut checkpoint: Checkpoint,
    world: &World,
    plan: Option<&str>,
    outcome: &mut Outcome,
) -> io::Result<()> {
    checkpoint.plan = plan.map(String::from);
    checkpoint
        .plan
        .iter_mut()
        .for_each(|plan| clean::line(plan, world.redactor()));
    SessionIndex::of(world)?.register_if_missing(&session.origin)?;
    session.save(&checkpoint)?;
    outcome.note("checkpoint written");
    vibe::write_task_context(session, &checkpoint, world, outcome);
    Ok(())
}
