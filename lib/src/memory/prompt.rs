//! Memory's part in a prompt: recall now, and hand the rest to the child.

use std::time::Duration;

use super::circuit_breaker::{CircuitBreaker, Step};
use super::client::Client;
use super::config::Config;
use super::fault::Fault;
use super::job::{Capture, Job};
use super::local;
use super::recall::{quotes_recalled_text, recall};
use super::scope::{Caller, Scope, Scopes};
use crate::consent::allow;
use crate::context::{Rank, Section};
use crate::event::Event;
use crate::outcome::Outcome;
use crate::workflow::approval;
use crate::world::World;

/// A longer prompt is not even searched for secrets.
const LONGEST_PROMPT: usize = 1 << 20;

pub fn on_prompt(event: &Event, world: &World, outcome: &mut Outcome) {
    let Some(prompt) = event.typed_prompt().map(str::trim) else {
        return;
    };
    if event.repeat || prompt.is_empty() || is_for_tenter(prompt) || world.project().is_none() {
        return;
    }
    local::recall(prompt, event, world, outcome);
    match Config::of(world, world.host) {
        Ok(Some(config)) => consult(&config, prompt, event, world, outcome),
        Ok(None) => {}
        Err(fault) => report_misconfiguration(&fault, event, world, outcome),
    }
}

/// Whether the prompt is an approval, which is neither searched for nor captured.
fn is_for_tenter(prompt: &str) -> bool {
    allow::code_in_prompt(prompt).is_some() || approval::request_in(prompt).is_some()
}

fn consult(config: &Config, prompt: &str, event: &Event, world: &World, outcome: &mut Outcome) {
    let mut circuit_breaker = CircuitBreaker::of(world, &config.server);
    if circuit_breaker.is_skipping_server() {
        return outcome.degrade("memory: skipped while the server is down");
    }
    if prompt.len() > LONGEST_PROMPT {
        return outcome.note("memory: skipped a prompt over 1 MB");
    }
    if config.is_secret(prompt, world) {
        return outcome.note("memory: skipped a prompt that looks sensitive");
    }
    let caller = Caller {
        label: world.host.map(String::from),
        session: event.session.clone(),
        cwd: world.cwd().map(String::from),
    };
    let mut scope = None;
    let recalled = recall_in_scope(config, prompt, world, &caller, &mut scope);
    let recorded = circuit_breaker.record(Step::Recall, recalled.as_ref().err());
    outcome.attempt("memory: keeping the server's standing", recorded);
    let reached = !matches!(recalled, Err(Fault::Unreachable(_)));
    pass_on(recalled, outcome);

    // Only now, so that the child's requests never hold up the recall.
    let job = Job {
        capture: capture(config, prompt, event, outcome),
        unbound: scope.as_ref().is_some_and(|scope| scope.unbound),
        scope: scope.map(|scope| scope.id),
        ..Job::new(world, caller)
    };
    if reached && (job.capture.is_some() || job.unbound) {
        job.start(outcome);
    }
    for untold in circuit_breaker.take_untold_faults() {
        outcome.tell_user(untold);
    }
}

fn recall_in_scope(
    config: &Config,
    prompt: &str,
    world: &World,
    caller: &Caller,
    scope: &mut Option<Scope>,
) -> Result<Option<String>, Fault> {
    let client = Client::with_prompt_deadline(config)?;
    Scopes::new(&client, world, caller)?.with(scope, |id| recall(&client, id, prompt))
}

fn pass_on(recalled: Result<Option<String>, Fault>, outcome: &mut Outcome) {
    match recalled {
        Ok(Some(text)) => {
            outcome.note(format!("memory: recalled {} bytes", text.len()));
            // Other text can wait for the next event, and this cannot.
            outcome.tell_model(Section::new("memory", Rank::Essential, text).now_or_never());
        }
        Ok(None) => outcome.note("memory: empty"),
        Err(fault) => outcome.degrade(Step::Recall.journal_note(&fault)),
    }
}

fn capture(config: &Config, prompt: &str, event: &Event, outcome: &mut Outcome) -> Option<Capture> {
    if !config.capture {
        return None;
    }
    if prompt.len() > config.capture_bytes {
        outcome.note("not captured: over capture_bytes");
        return None;
    }
    if quotes_recalled_text(prompt) {
        outcome.note("not captured: it quotes recalled text");
        return None;
    }
    Some(Capture {
        prompt: prompt.into(),
        turn: event.id.clone().unwrap_or_default(),
    })
}

fn report_misconfiguration(fault: &Fault, event: &Event, world: &World, outcome: &mut Outcome) {
    let text = format!("Tenter's memory is off: {fault}.");
    let should_notify = (world.dedupe_table())
        .and_then(|seen| seen.first_time(&[&event.session, &text], Duration::from_hours(24)));
    if should_notify.unwrap_or(true) {
        outcome.tell_user(text);
    }
    outcome.degrade(Step::Recall.journal_note(fault));
}
