//! `[notify]`: tells the user that the agent waits for them, or is done.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::background::{Overlap, Task};
use super::job::{INSIDE_RUN, Job};
use super::{desktop, history};
use crate::event::{Detail, Event, EventKind};
use crate::host;
use crate::outcome::Outcome;
use crate::settings::user_hooks::{Channel, NotifySettings, Output, Trigger};
use crate::text::printable;
use crate::world::World;

const TURN: &str = "hooks-turn.json";
const TIMEOUT: Duration = Duration::from_secs(30);
const QUESTIONS: [&str; 7] = [
    "permission_prompt",
    "ToolPermission",
    "elicitation_dialog",
    "ask_user_question",
    "agent_needs_input",
    "document_review",
    "browser_interaction",
];

/// Milliseconds since the epoch.
#[derive(Default, Serialize, Deserialize)]
struct Turn {
    started: Option<u128>,
    ended: Option<u128>,
}

/// One way to reach the user.
pub struct Delivery {
    /// `desktop`, `sound` or `run`.
    pub name: &'static str,
    /// Or why there is none on this machine.
    pub job: Result<Job, String>,
}

pub(crate) fn note_prompt(event: &Event, world: &World, outcome: &mut Outcome) {
    if world.settings().notify.is_on() {
        let turn = Turn {
            started: Some(world.env.now().as_millis()),
            ended: None,
        };
        save(&turn, event, world, outcome);
    }
}

/// After everything else that the event does: a stop that is blocked is not the end.
pub(crate) fn on_event(event: &Event, world: &World, outcome: &mut Outcome) {
    let settings = &world.settings().notify;
    if !settings.is_on() || event.repeat || world.env.var(INSIDE_RUN).is_some() {
        return;
    }
    let Some((trigger, what_happened)) = trigger_of(event, world, outcome) else {
        return;
    };
    let stored = world
        .session_state(&event.session)
        .and_then(|state| state.load(TURN));
    let mut turn: Turn = stored.ok().flatten().unwrap_or_default();
    let now = (world.env.now() + world.env.elapsed()).as_millis();
    let is_wanted = |trigger| settings.triggers().contains(&trigger);
    let is_idle = matches!(&event.detail, Detail::Notification { kind } if kind == "idle_prompt");
    // Hosts send an idle notification a while after the stop, which was already notified.
    let is_already_notified = is_idle && turn.ended.is_some() && is_wanted(Trigger::Done);
    let end = turn.ended.filter(|_| is_idle).unwrap_or(now);
    let is_quick = (turn.started)
        .is_some_and(|start| end.saturating_sub(start) < settings.after().as_millis());
    if trigger == Trigger::Done {
        turn.ended = Some(now);
        save(&turn, event, world, outcome);
    }
    if is_wanted(trigger) && !is_already_notified && !is_quick {
        send(trigger, what_happened, event, world, outcome);
    }
}

fn trigger_of(event: &Event, world: &World, outcome: &Outcome) -> Option<(Trigger, &'static str)> {
    match &event.detail {
        Detail::Notification { kind } if kind == "idle_prompt" => {
            Some((Trigger::NeedsInput, "is waiting for you"))
        }
        Detail::Notification { kind } if QUESTIONS.contains(&kind.as_str()) => {
            Some((Trigger::NeedsInput, "needs your input"))
        }
        Detail::Tool { .. }
            if outcome.decision == crate::outcome::Decision::Pass
                && world.host.is_some_and(host::asks_without_notifying) =>
        {
            Some((Trigger::NeedsInput, "needs your permission"))
        }
        Detail::Stop(stop) if !stop.waiting && !outcome.is_stopped() => {
            Some((Trigger::Done, "is done"))
        }
        Detail::Failure { .. } if event.kind == EventKind::StopFailure && event.agent.is_none() => {
            Some((Trigger::Done, "stopped on an error"))
        }
        _ => None,
    }
}

fn send(
    trigger: Trigger,
    what_happened: &str,
    event: &Event,
    world: &World,
    outcome: &mut Outcome,
) {
    let settings = &world.settings().notify;
    let mut troubles = Vec::new();
    if settings.untrusted_run.is_some() {
        troubles.push("its `run` waits for `tenter trust`".into());
    }
    if settings.channels().contains(&Channel::Bell) {
        outcome.rings_bell = true;
        let _ = history::record(world, &key(settings, "bell"), None, true, trigger.word());
    }
    for Delivery { name, job } in deliveries(trigger, what_happened, &event.session, world) {
        let key = key(settings, name);
        // Nobody waits for it, so a failure can only be told the next time.
        let last_failure = history::last_match(world, &key).filter(|last| !last.ok);
        let started = job.and_then(|job| {
            let (id, key, session) = (format!("notify.{name}"), key.clone(), String::new());
            let task = Task {
                job,
                id,
                key,
                say: None,
                output: Output::None,
                session,
                overlap: Overlap::RunBeside,
            };
            task.start()
                .map_err(|error| format!("could not start `tenter`: {error}"))
        });
        if let Err(cause) = &started {
            let _ = history::record(world, &key, None, false, cause);
        }
        let cause = started.err().or(last_failure.map(|last| last.result));
        troubles
            .extend(cause.map(|cause| format!("`{name}` {cause}; `tenter hooks notify` tries it")));
    }
    outcome.note(format!("notified: {}", trigger.word()));
    for trouble in troubles {
        outcome.degrade(format!("notify: {trouble}"));
        if world.should_notify(&[&event.session, &trouble], Duration::from_hours(24)) {
            outcome.tell_user(format!("Tenter could not notify you: {trouble}."));
        }
    }
}

/// The configured channels that start a program. Their text names the project, but quotes nothing
/// from the session.
pub fn deliveries(
    trigger: Trigger,
    what_happened: &str,
    session: &str,
    world: &World,
) -> Vec<Delivery> {
    let settings = &world.settings().notify;
    let project = world
        .project()
        .map_or(Path::new("."), |project| &project.root);
    let name = project.file_name().unwrap_or_default().to_string_lossy();
    let title = format!("Tenter: {}", printable(&name));
    let message = format!(
        "The agent ({}) {what_happened}.",
        world.host.unwrap_or("test")
    );
    let input = json!({
        "on": trigger.word(),
        "host": world.host,
        "session": session,
        "project": project.to_string_lossy(),
        "title": title,
        "message": message,
    });
    let job = |line: &str| Job {
        vars: vec![
            ("TENTER_TITLE".into(), title.clone()),
            ("TENTER_MESSAGE".into(), message.clone()),
        ],
        input: format!("{input}\n"),
        ..Job::of_line(line, project, TIMEOUT)
    };
    let mut all = Vec::new();
    for &channel in settings
        .channels()
        .iter()
        .filter(|it| **it != Channel::Bell)
    {
        let found = desktop::command(channel, &title, &message, &world.env);
        let job = found.map(|command| Job {
            prepared: Some(command),
            ..job(channel.word())
        });
        all.push(Delivery {
            name: channel.word(),
            job,
        });
    }
    all.extend(settings.run().map(|line| Delivery {
        name: "run",
        job: Ok(job(line)),
    }));
    all
}

/// The history key of a channel, or of `run`.
pub fn key(settings: &NotifySettings, name: &str) -> String {
    history::key_at(&settings.place, &format!("notify.{name}"))
}

fn save(turn: &Turn, event: &Event, world: &World, outcome: &mut Outcome) {
    let saved = world
        .session_state(&event.session)
        .and_then(|state| state.overwrite(TURN, turn));
    outcome.attempt("noting the turn's time", saved);
}
