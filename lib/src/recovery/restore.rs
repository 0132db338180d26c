//! What a session is given when it starts, resumes or goes on after a compaction.

use std::io;

use super::index::SessionIndex;
use super::once::Told;
use super::render::Audience;
use super::session::{Checkpoint, Session, Trigger};
use super::{text_beside, vibe, with_session};
use crate::context::{Rank, Section};
use crate::event::{Detail, Event, StartSource};
use crate::outcome::Outcome;
use crate::text::{inline, shorten, stable_hash};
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
            let index = SessionIndex::of(world)?;
            outcome.attempt("listing the session", index.register(&session.origin));
            match source {
                StartSource::New | StartSource::Clear => begin(session, &index, world, outcome)?,
                StartSource::Compact => after_compaction(session, world, outcome),
                StartSource::Resume => {
                    outcome.attempt("withdrawing the handoff", index.withdraw(&event.session));
                    resume(session, world, outcome);
                }
            }
            Ok(())
        },
    );
}

/// A new session gets another's work only if the user has handed it over. Otherwise it is only told
/// that there is some.
fn begin(
    session: &Session,
    index: &SessionIndex,
    world: &World,
    outcome: &mut Outcome,
) -> io::Result<()> {
    if let Some(checkpoint) = index.take_handoff()? {
        return take_over(checkpoint, session, index, world, outcome);
    }
    if let Some(left) = index.take_unfinished()? {
        outcome.tell_user(
            "Tenter: an earlier session here left work unfinished. `tenter resume` shows it.",
        );
        let hint = format!(
            "Tenter: an earlier {} session in this project left work unfinished. Only if the user asks you to continue it, run `{}` to read where it stood.",
            inline(&left.host),
            left.command_to_show()
        );
        outcome.tell_model(Section::new("checkpoint", Rank::Helpful, hint));
    }
    Ok(())
}

pub(super) fn take_over(
    checkpoint: Checkpoint,
    session: &Session,
    index: &SessionIndex,
    world: &World,
    outcome: &mut Outcome,
) -> io::Result<()> {
    tell(Audience::NextSession, &checkpoint, world, outcome);
    outcome.tell_user(format!(
        "Tenter handed this session the work of a {} session.",
        checkpoint.host
    ));
    // So that its own checkpoints keep the request, which its transcript never states.
    session.inherit(checkpoint.work)?;
    index.mark_handed_over(&checkpoint.session, &session.origin.session)
}

fn after_compaction(session: &Session, world: &World, outcome: &mut Outcome) {
    if Told::Checkpoint.already(session) {
        return;
    }
    if let Some(checkpoint) = current(session, Trigger::Compaction, world, outcome)
        && mark_told(session, &checkpoint, outcome).is_none()
    {
        tell(Audience::Compacted, &checkpoint, world, outcome);
        vibe::write_task_context(session, &checkpoint, world, outcome);
    }
}

fn resume(session: &Session, world: &World, outcome: &mut Outcome) {
    let is_untold = session.checkpoint_file().exists() && !Told::Checkpoint.already(session);
    let Some(checkpoint) = current(session, Trigger::SessionEnd, world, outcome) else {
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

/// An up-to-date checkpoint. The stored one may be stale: its hook may have failed, or the session
/// been killed.
fn current(
    session: &Session,
    trigger: Trigger,
    world: &World,
    outcome: &mut Outcome,
) -> Option<Checkpoint> {
    let saved = outcome
        .attempt("reading the checkpoint", session.saved())
        .flatten();
    let fresh = outcome
        .attempt(
            "reading the session",
            session.build_checkpoint(world, trigger),
        )
        .flatten();
    match (fresh, saved) {
        (Some(fresh), Some(saved)) if !was_transcript_cut(&fresh, &saved) => Some(Checkpoint {
            plan: saved.plan,
            ..fresh
        }),
        (fresh, saved) => saved.or(fresh),
    }
}

/// Whether the transcript was cut or replaced since the checkpoint was saved.
fn was_transcript_cut(fresh: &Checkpoint, saved: &Checkpoint) -> bool {
    // Earlier releases kept only the ends of a long prompt.
    let opening = |text: &str| shorten(text, 200).into_owned();
    let first = saved.work.requests.texts().next().map(opening);
    fresh.undone.is_empty()
        && first.is_some_and(|first| {
            fresh
                .work
                .requests
                .texts()
                .all(|text| opening(text) != first)
        })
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
