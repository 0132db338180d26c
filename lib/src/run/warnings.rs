//! Tells the user, once, when Tenter is doing less than they think.

use std::time::Duration;

use super::relay;
use crate::context::{Rank, Section};
use crate::event::{Event, EventKind};
use crate::guard::Rule;
use crate::host::Host;
use crate::outcome::{Decision, Outcome};
use crate::settings::Problem;
use crate::text::shorten;
use crate::world::World;

const QUIET_FOR: Duration = Duration::from_hours(24);
const LEFT_OUT: &str =
    "Tenter leaves out part of its settings; the rest, and its built-in rules, stay on.";
const MOST_LISTED: usize = 3;

pub fn about_payload(
    host: &Host,
    event: &Event,
    world: &World,
    cause: &str,
    outcome: &mut Outcome,
) {
    outcome.fail(cause);
    if event.kind != EventKind::PreToolUse {
        return;
    }
    let key = ["unreadable payload", host.name];
    if !relay::is_needed(host, event) {
        if world.should_notify(&key, QUIET_FOR) {
            outcome.tell_user(format!(
                "Tenter let a tool call through unchecked: {cause}. `tenter scan` lists such failures."
            ));
        }
    } else if world.is_first_time(&key, QUIET_FOR) {
        // If no payload decodes, no event can carry a notice, and only a refusal is ever seen.
        let reason = format!(
            "Tenter stopped this because it cannot read what the host sends: {cause}. Later calls like it pass unchecked today. Tell the user, who can run `tenter doctor`."
        );
        outcome.decide(Rule::Unjudged.info().id, Decision::Deny(reason));
    }
}

pub fn about_settings(host: &Host, event: &Event, world: &World, outcome: &mut Outcome) {
    let Some(loaded) = world.settings_in_use() else {
        return;
    };
    let is_relayed = relay::is_needed(host, event);
    let can_show = !event.repeat && (is_relayed || host.notifies.contains(&event.kind));
    if !loaded.problems.is_empty() {
        let all = first_problems(&loaded.problems, ToString::to_string);
        let for_model = || first_problems(&loaded.problems, Problem::for_model);
        let is_first = |to| world.should_notify(&[to, &event.session, &all], QUIET_FOR);
        // A stop may come from a rule that the faulty key was meant to change.
        if can_show && (is_first("user") || outcome.is_stopped()) {
            let told = if is_relayed { for_model() } else { all.clone() };
            warn(&format!("{LEFT_OUT}{told}"), host, event, world, outcome);
        }
        // Without a screen, as in `claude -p`, a notice reaches nobody.
        if !is_relayed && !event.repeat && relay::goes_out_now(host, event) && is_first("model") {
            let text = format!("{LEFT_OUT}{}\nTell the user.", for_model());
            outcome.tell_model(Section::new("settings", Rank::Important, text));
        }
        outcome.degrade(for_model().trim_start());
    }
    if let Some(text) = loaded.settings.too_old().filter(|_| can_show)
        && world.should_notify(&[&event.session, &text], QUIET_FOR)
    {
        warn(&text, host, event, world, outcome);
        if !is_relayed && relay::goes_out_now(host, event) {
            let text = format!("The user was told: {text}");
            outcome.tell_model(Section::new("version", Rank::Important, text));
        }
    }
    if let [first, ..] = loaded.awaiting_trust.as_slice()
        && can_show
        && world.should_notify(&[&event.session, first], QUIET_FOR)
    {
        let text = "Some of this project's Tenter settings wait for your approval. Run `tenter trust` in the project to see and accept them.";
        warn(text, host, event, world, outcome);
    }
}

/// The first few problems, one to a line. Those that lose a protection come first.
fn first_problems(problems: &[Problem], show: fn(&Problem) -> String) -> String {
    let mut problems: Vec<_> = problems.iter().collect();
    problems.sort_by_key(|problem| !problem.loses_protection);
    let mut text = String::new();
    for problem in problems.iter().take(MOST_LISTED) {
        text.extend(["\n", &shorten(&show(problem), 400)]);
    }
    if problems.len() > MOST_LISTED {
        text.push_str("\n`tenter doctor` lists the rest.");
    }
    text
}

/// Tells the user directly or through the model. Warnings are rare, so they skip the relay's
/// limits.
fn warn(text: &str, host: &Host, event: &Event, world: &World, outcome: &mut Outcome) {
    if relay::is_needed(host, event) {
        relay::pass_on(text, host, event, world, outcome);
    } else {
        outcome.tell_user(text);
    }
}
