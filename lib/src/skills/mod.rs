//! Records each skill's start and end, and holds back a skill that comes too early or lacks
//! what it needs. Knows no host.

pub mod history;
mod name;
pub mod runs;
mod shell;
pub mod stages;
mod version;

use self::name::SkillUse;
pub use self::name::normal_name;
pub use self::version::installed_version;
use crate::consent::pause;
use crate::context::{Rank, Section};
use crate::effects::Analysis;
use crate::event::{Detail, Event};
use crate::outcome::{Decision, Outcome};
use crate::tool::Action;
use crate::world::World;

/// Why a skill or a write is held back.
struct Refusal {
    rule: &'static str,
    /// What is missing, for the journal too.
    cause: String,
    advice: String,
}

/// Gates the call and records the skill that it starts or ends. It comes after everything else
/// that may stop the call.
pub(crate) fn before_tool(
    event: &Event,
    world: &World,
    analysis: &Analysis,
    outcome: &mut Outcome,
) {
    let Some(call) = event.tool() else { return };
    let writes = &analysis.written_paths();
    if !writes.is_empty() {
        let refusal = stages::refusal_of_writes(world, writes, outcome);
        enforce(refusal, world, outcome);
    }
    let mut skills = Vec::new();
    for skill_use in name::in_call(event, &call.action, analysis) {
        match skill_use {
            SkillUse::Named(skill) => skills.push(skill),
            SkillUse::Unknown => outcome.degrade("cannot tell which skill is called"),
        }
    }
    for skill in &skills {
        let refusal = refusal_of(skill, world, outcome);
        enforce(refusal, world, outcome);
    }
    if event.repeat || outcome.is_stopped() {
        return;
    }
    // A long SKILL.md is read in several parts.
    let may_be_under_way = !matches!(call.action, Action::Skill { .. });
    for skill in &skills {
        start(skill, may_be_under_way, event, world, outcome);
    }
    if let Some(ending) = shell::ending(analysis) {
        outcome.attempt(
            "recording a skill's end",
            runs::end_from_hook(world, &event.session, &ending),
        );
    }
}

/// Records a skill that the user calls by name. A prompt is never rejected, so a refusal is only
/// reported.
pub(crate) fn on_prompt(event: &Event, world: &World, outcome: &mut Outcome) {
    let Some(skill) = event
        .typed_prompt()
        .and_then(|prompt| name::in_prompt(prompt, world))
    else {
        return;
    };
    if let Some(Refusal { rule, cause, .. }) = refusal_of(&skill, world, outcome) {
        outcome.tell_user(format!(
            "Tenter would stop the agent here (rule {rule}): {cause}."
        ));
        outcome.note(format!("called by the user, although {cause}"));
    }
    start(&skill, false, event, world, outcome);
}

/// Ends the skills of a turn that is really over.
pub(crate) fn on_stop(event: &Event, world: &World, outcome: &mut Outcome) {
    let goes_on = matches!(&event.detail, Detail::Stop(stop) if stop.waiting);
    if !goes_on && !outcome.is_stopped() {
        outcome.attempt(
            "recording a skill's end",
            runs::end_with_turn(world, &event.session),
        );
    }
}

/// Records the skills that the session left open as aborted.
pub(crate) fn on_session_end(event: &Event, world: &World, outcome: &mut Outcome) {
    outcome.attempt(
        "recording aborted skills",
        runs::abort_open(world, &event.session),
    );
}

fn refusal_of(skill: &str, world: &World, outcome: &mut Outcome) -> Option<Refusal> {
    stages::refusal_of_skill(world, skill, outcome)
        .or_else(|| version::refusal(world, skill, outcome))
}

fn enforce(refusal: Option<Refusal>, world: &World, outcome: &mut Outcome) {
    let Some(Refusal {
        rule,
        cause,
        advice,
    }) = refusal
    else {
        return;
    };
    if pause::remaining(world).is_some() {
        outcome.rule.get_or_insert_with(|| rule.into());
        return outcome.note(format!("paused, although {cause}"));
    }
    outcome.decide(
        rule,
        Decision::Deny(format!(
            "Tenter stopped this (rule {rule}): {cause}. {advice}"
        )),
    );
    outcome.note(cause);
}

fn start(skill: &str, may_be_under_way: bool, event: &Event, world: &World, outcome: &mut Outcome) {
    let started = runs::start(world, &event.session, skill, may_be_under_way);
    if outcome.attempt("recording a skill's start", started) == Some(true)
        && let Some(stage) = stages::awaiting(world, skill)
    {
        let text = format!(
            "The skill `{skill}` belongs to the stage `{stage}`, which later stages wait for. Once its work is complete, run `tenter skill end {skill}` as a command of its own."
        );
        outcome.tell_model(Section::new("skill stage", Rank::Important, text));
    }
}
