//! What the hosts behind a JavaScript shim share. The shim sends Claude Code's fields with the
//! host's own tools, and is answered in a form of Tenter's own.

use serde_json::Value;

use super::hook_protocol::{RawCall, Variant};
use super::payload::Fields;
use super::reply::{self, Object};
use super::{Answer, Reply, tools};
use crate::event::{Detail, Event, EventKind};
use crate::tool::Action;

pub fn decode(
    kind: EventKind,
    mut payload: Value,
    action: fn(RawCall) -> Result<Action, String>,
) -> Result<Event, String> {
    let variant = Variant {
        turn_key: "prompt_id",
        action,
        is_typed: |_| true,
    };
    let mut event = tools::decode(kind, &mut payload, &variant)?;
    if let Detail::Prompt { typed, .. } = &mut event.detail {
        *typed = payload["typed"] != false;
    }
    Ok(Event {
        can_ask: payload.flag("can_ask"),
        hides_notices: payload.flag("hides_notices"),
        start_dir: payload.text("start_dir").or(event.start_dir.clone()),
        ..event
    })
}

pub fn encode(_: &Event, answer: &Answer) -> Reply {
    encode_with(answer, "")
}

/// For a shim that can keep a prompt's text for one turn out of the stored history.
pub fn encode_with_turn_apart(event: &Event, answer: &Answer) -> Reply {
    match answer.context.split_at_checked(answer.lasting) {
        Some((context, rest)) if event.kind == EventKind::PromptSubmit => {
            encode_with(&Answer { context, ..*answer }, rest.trim_start())
        }
        _ => encode(event, answer),
    }
}

fn encode_with(answer: &Answer, turn_context: &str) -> Reply {
    let (decision, reason) = reply::verdict(answer.decision);
    Object::of(&[
        ("decision", decision),
        ("reason", reason),
        ("context", answer.context),
        ("turn_context", turn_context),
        ("notice", answer.notice),
    ])
    .reply()
}

pub fn refusal(reply: &Reply) -> Option<String> {
    reply.reason_if("/decision", "deny", "/reason")
}
