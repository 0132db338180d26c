//! What a session is given when it starts, resumes or goes on after a compaction.

use std::io;

use super::once::Told;
use super::render::Audience;
use super::session::{Checkpoint, Occasion, Session};
use super::shelf::Shelf;
use super::{text_for, vibe, with_session};
use crate::context::{Rank, Section};
use crate::event::{Detail, Event, StartSource};
use crate::outcome::Outcome;
use crate::text::stable_hash;
use crate::world::World;

pub fn restore(event: &Event, world: &World, outcome: &mut Outcome) {
    let (Detail::SessionStart(source), None) = (&event.detail, &event.agent) else {
        return;
    };
    with_session(
        event,
        world,
        outcome,
        "restoring the checkpoint",
        |session, outcome| {
            let shelf = Shelf::of(world)?;
            outcome.attempt("listing the session", shelf.enter(&session.origin));
            match source {
                StartSource::New | StartSource::Clear => begin(session, &shelf, world, outcome),
                StartSource::Compact => after_compaction(session, world, outcome),
                StartSource::Resume => {
                    outcome.attempt("withdrawing the handoff", shelf.withdraw(&event.session));
                    resume(session, world, outcome)
                }
            }
        },
    );
}

/// A new session gets another's work only if the user handed it over.
fn begin(session: &Session, shelf: &Shelf, world: &World, outcome: &mut Outcome) -> io::Result<()> {
    if let Some(checkpoint) = shelf.take_handoff()? {
        tell(Audience::NextSession, &checkpoint, world, outcome);
        outcome.tell_user(format!(
            "Tenter handed this session the work of a {} session.",
            checkpoint.host
        ));
        shelf.unmark(&checkpoint.session)?;
        // So that its own checkpoints keep the goal, which its transcript never states.
        session.inherit(checkpoint.work)?;
        return shelf.remove(&checkpoint.session);
    }
    if shelf.take_unfinished()? {
        outcome.tell_user(
            "Tenter: an earlier session here left work unfinished. `tenter resume` shows it.",
        );
    }
    Ok(())
}

fn after_compaction(session: &Session, world: &World, outcome: &mut Outcome) -> io::Result<()> {
    if Told::Checkpoint.already(session) {
        return Ok(());
    }
    // If `pre-compact` failed or never ran, the transcript still has it all.
    let saved = outcome
        .attempt("reading the checkpoint", session.saved())
        .flatten();
    let checkpoint = match saved {
        Some(saved) if saved.occasion == Occasion::Compaction => Some(saved),
        older => session.survey(world, Occasion::Compaction)?.or(older),
    };
    if let Some(checkpoint) = checkpoint
        && mark_told(session, &checkpoint, outcome).is_none()
    {
        tell(Audience::Compacted, &checkpoint, world, outcome);
        vibe::write_task_context(session, &checkpoint, world, outcome);
    }
    Ok(())
}

fn resume(session: &Session, world: &World, outcome: &mut Outcome) -> io::Result<()> {
    let saved = outcome
        .attempt("reading the checkpoint", session.saved())
        .flatten();
    let is_untold = saved.is_some() && !Told::Checkpoint.already(session);
    let checkpoint = match (session.survey(world, Occasion::SessionEnd)?, saved) {
        (Some(fresh), saved) => Checkpoint {
            plan: saved.and_then(|saved| saved.plan),
            ..fresh
        },
        (None, Some(saved)) => saved,
        (None, None) => return Ok(()),
    };
    // A session that got the same text before still has it.
    if (is_untold || checkpoint.work.is_unfinished())
        && mark_told(session, &checkpoint, outcome) != Some(fingerprint(&checkpoint))
    {
        tell(Audience::Resumed, &checkpoint, world, outcome);
        vibe::write_task_context(session, &checkpoint, world, outcome);
    }
    Ok(())
}

/// Where the mark cannot be stored, telling twice is better than never.
fn mark_told(session: &Session, checkpoint: &Checkpoint, outcome: &mut Outcome) -> Option<u64> {
    let earlier = Told::Checkpoint.mark(session, fingerprint(checkpoint));
    outcome
        .attempt("marking the checkpoint as told", earlier)
        .flatten()
}

fn fingerprint(checkpoint: &Checkpoint) -> u64 {
    stable_hash(&[&serde_json::to_string(&checkpoint.work).unwrap_or_default()])
}

pub fn tell(audience: Audience, checkpoint: &Checkpoint, world: &World, outcome: &mut Outcome) {
    outcome.tell_model(Section::new(
        "checkpoint",
        Rank::Essential,
        text_for(audience, checkpoint, world),
    ));
    outcome.note("checkpoint restored");
    vibe::tell_prompt(world, outcome);
}
