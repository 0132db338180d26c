//! What a session is given when it starts, resumes or goes on after a compaction.

use std::io;

use super::once::Told;
use super::render::Audience;
use super::session::{Checkpoint, Occasion, Session};
use super::shelf::Shelf;
use super::{text_beside, vibe, with_session};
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
                StartSource::New | StartSource::Clear => begin(session, &shelf, world, outcome)?,
                StartSource::Compact => after_compaction(session, world, outcome),
                StartSource::Resume => {
                    outcome.attempt("withdrawing the handoff", shelf.withdraw(&event.session));
                    resume(session, world, outcome);
                }
            }
            Ok(())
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
        // So that its own checkpoints keep the goal, which its transcript never states.
        session.inherit(checkpoint.work)?;
        return shelf.mark_handed_over(&checkpoint.session, &session.origin.session);
    }
    if shelf.take_unfinished()? {
        outcome.tell_user(
            "Tenter: an earlier session here left work unfinished. `tenter resume` shows it.",
        );
    }
    Ok(())
}

fn after_compaction(session: &Session, world: &World, outcome: &mut Outcome) {
    if Told::Checkpoint.already(session) {
        return;
    }
    if let Some(checkpoint) = current(session, Occasion::Compaction, world, outcome)
        && mark_told(session, &checkpoint, outcome).is_none()
    {
        tell(Audience::Compacted, &checkpoint, world, outcome);
        vibe::write_task_context(session, &checkpoint, world, outcome);
    }
}

fn resume(session: &Session, world: &World, outcome: &mut Outcome) {
    let is_untold = session.checkpoint_file().exists() && !Told::Checkpoint.already(session);
    let Some(checkpoint) = current(session, Occasion::SessionEnd, world, outcome) else {
        return;
    };
    // A session that got the same text before still has it.
    if (is_untold || checkpoint.work.is_unfinished())
        && mark_told(session, &checkpoint, outcome) != Some(fingerprint(&checkpoint))
    {
        tell(Audience::Resumed, &checkpoint, world, outcome);
        vibe::write_task_context(session, &checkpoint, world, outcome);
    }
}

/// The stored checkpoint may be behind: its hook may have failed, or the session been killed.
fn current(
    session: &Session,
    occasion: Occasion,
    world: &World,
    outcome: &mut Outcome,
) -> Option<Checkpoint> {
    let saved = outcome
        .attempt("reading the checkpoint", session.saved())
        .flatten();
    let fresh = outcome
        .attempt("reading the session", session.survey(world, occasion))
        .flatten();
    match (fresh, saved) {
        // With another goal, the transcript has lost its beginning.
        (Some(fresh), Some(saved)) if fresh.work.prompts.first() == saved.work.prompts.first() => {
            Some(Checkpoint {
                plan: saved.plan,
                ..fresh
            })
        }
        (fresh, saved) => saved.or(fresh),
    }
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

fn tell(audience: Audience, checkpoint: &Checkpoint, world: &World, outcome: &mut Outcome) {
    let prompt = vibe::prompt(world, outcome);
    let text = text_beside(
        prompt.as_ref().map_or(0, String::len),
        audience,
        checkpoint,
        world,
    );
    outcome.tell_model(Section::new("checkpoint", Rank::Essential, text));
    outcome.note("checkpoint restored");
    if let Some(prompt) = prompt {
        outcome.tell_model(Section::new("recovery prompt", Rank::Important, prompt));
    }
}
