//! A prompt is about to go to the model. It is never rejected.

use super::{own_hooks, plans};
use crate::consent::allow;
use crate::context::{Rank, Section};
use crate::event::Event;
use crate::memory;
use crate::outcome::Outcome;
use crate::recovery;
use crate::skills;
use crate::undo;
use crate::workflow::hooks;
use crate::world::World;

pub fn handle(event: &Event, world: &World, outcome: &mut Outcome) {
    undo::on_prompt(event, world, outcome);
    if let Some(code) = event.typed_prompt().and_then(allow::code_in_prompt) {
        allow_stopped_call(code, event, world, outcome);
    } else if let Some(code) = event.typed_prompt().and_then(allow::code_within) {
        hint_at_whole_message(code, outcome);
    }
    if let Some(hook) = plans::hook(event, world) {
        hooks::on_prompt(&hook, outcome);
    }
    recovery::continue_if_asked(event, world, outcome);
    recovery::record(event, world, outcome);
    skills::on_prompt(event, world, outcome);
    memory::on_prompt(event, world, outcome);
    // Last, so that a slow run takes no time from recall's deadline.
    own_hooks::plain(event, world, outcome);
}

/// Explains that `tenter allow CODE` must be the whole message. A longer one might say "do not".
fn hint_at_whole_message(code: &str, outcome: &mut Outcome) {
    let hint = format!("Tenter allowed nothing: `tenter allow {code}` must be the whole message.");
    let text = format!(
        "{hint} If the user means to allow the call, ask them to send just that. Do not run it yourself."
    );
    outcome.tell_model(Section::new("allow", Rank::Essential, text));
    outcome.tell_user(hint);
}

fn allow_stopped_call(code: &str, event: &Event, world: &World, outcome: &mut Outcome) {
    let (result, advice) = match allow::grant(world, code, Some(event)) {
        Ok(subject) => (
            format!("Tenter lets this through once in the next five minutes: {subject}"),
            "Make exactly that call again, in the same folder.",
        ),
        Err(refusal) => (
            format!("Tenter allowed nothing: {refusal}"),
            "Tell the user.",
        ),
    };
    let text = format!(
        "{result}\nThe user's message was for Tenter; do not run it as a command. {advice}"
    );
    outcome.tell_model(Section::new("allow", Rank::Essential, text));
    outcome.note(&result);
    outcome.tell_user(result);
}
