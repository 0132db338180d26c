//! What passes between a session and its subagents.

use std::io;

use super::budget::Budget;
use super::fold::Fold;
use super::index::SessionIndex;
use super::render::Audience;
use super::session::{self, Session};
use super::step::Step;
use super::with_session;
use crate::context::{Rank, Section};
use crate::event::Event;
use crate::outcome::Outcome;
use crate::transcript::Purpose;
use crate::world::World;

const BRIEF_TOKENS: usize = 700;
/// A subagent's searching must not push its parent's own commands out.
const FOLDED_COMMANDS: usize = 3;

/// Tells a subagent the request, the standing instructions and the task in progress.
pub fn brief_subagent(event: &Event, world: &World, outcome: &mut Outcome) {
    with_session(
        event,
        world,
        outcome,
        "briefing the subagent",
        |session, outcome| {
            // Some hosts name the subagent's own transcript here.
            let listed = if is_named_for_session(event) {
                None
            } else {
                SessionIndex::of(world)?.origin_of(&event.session)?
            };
            let of_parent = match listed.filter(|origin| *origin != session.origin) {
                Some(origin) => Session::new(world, origin)?.build_from_record(world)?,
                None => None,
            };
            let built = of_parent
                .map_or_else(|| session.build_from_record(world), |found| Ok(Some(found)))?;
            if let Some(checkpoint) = built.or_else(|| session.saved().ok()?) {
                let tokens = BRIEF_TOKENS.min(world.settings().recovery.budget_tokens());
                let text =
                    checkpoint.render(Audience::Subagent, Budget::of_tokens(tokens), None, None);
                outcome.tell_model(Section::new("current task", Rank::Important, text));
            }
            Ok(())
        },
    );
}

fn is_named_for_session(event: &Event) -> bool {
    let name = event
        .transcript
        .as_deref()
        .and_then(|path| path.file_stem());
    name.is_some_and(|name| *name == *event.session)
}

/// Adds the files that a subagent changed, and its last commands with their error, to its parent's record.
pub fn fold_subagent(event: &Event, world: &World, outcome: &mut Outcome) {
    // Without a readable transcript its steps were recorded as they happened.
    let agent = event.agent.as_ref().filter(|agent| !agent.kind.is_empty());
    let (Some(format), Some(path)) = (
        session::format_of(event, world),
        agent.and_then(|agent| agent.transcript.as_ref()),
    ) else {
        return;
    };
    with_session(
        event,
        world,
        outcome,
        "folding in the subagent's changes",
        |session, _| -> io::Result<()> {
            let Some(transcript) = format.open(path)? else {
                return Ok(());
            };
            let mut fold = Fold::default();
            transcript.read(Purpose::Subagent, &mut |_, item| {
                Step::of_item(item, &mut |step| {
                    if matches!(step, Step::Changed(_) | Step::Ran(_) | Step::Failed(_)) {
                        fold.apply(step);
                    }
                });
            })?;
            let mut work = fold.finish();
            let earlier = work.commands.len().saturating_sub(FOLDED_COMMANDS);
            let commands = work.commands.split_off(earlier);
            let error = work
                .error
                .filter(|error| commands.iter().any(|command| command.text == error.source));
            let mut steps: Vec<_> = work.files.into_iter().map(Step::Changed).collect();
            steps.extend(commands.into_iter().map(Step::Ran));
            steps.extend(error.map(Step::Failed));
            session.record(world, steps)
        },
    );
}
