//! The detached child's work: bind, capture and flush. Nobody waits for it, so its faults go to the
//! journal and the circuit breaker, and the next prompt tells the user.

use std::io::{self, Read};
use std::num::NonZeroU64;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;

use super::circuit_breaker::{CircuitBreaker, Step};
use super::client::Client;
use super::config::Config;
use super::fault::Fault;
use super::flush::flush;
use super::job::{Capture, Job};
use super::pending::{self, Pending};
use super::scope::{Scope, Scopes};
use crate::environment::Environment;
use crate::event::{Event, EventKind};
use crate::journal::{Journal, Record};
use crate::outcome::Outcome;
use crate::process::detach;
use crate::state::file_name;
use crate::text::{sha256_hex, shorten};
use crate::time::stamp;
use crate::world::World;

/// A flush waits for the server's model.
const DEADLINE: Duration = Duration::from_mins(1);
/// The longest capture, with every byte escaped.
const JOB_LIMIT: u64 = 2 << 20;

/// Takes the job from standard input. The process must have opened nothing yet.
pub fn run(env: Environment) -> Result<(), Fault> {
    detach::close_inherited();
    let job: Job = serde_json::from_reader(io::stdin().lock().take(JOB_LIMIT))
        .map_err(|_| Fault::Misconfigured("only Tenter's hooks run this command".into()))?;
    let world = World::at(env, Some(job.project.clone()));
    let config = Config::of(&world, job.caller.label.as_deref());
    // Use up a retry even if memory is now off, or the hooks would start this child for ever.
    let due = if job.retry {
        pending::spend_retries(&world.state()?, &job.project)?
    } else {
        Vec::new()
    };
    let Some(config) = config? else {
        return Ok(());
    };
    let client = Client::new(&config, DEADLINE)?.waiting_while_busy();
    let delivery = Delivery {
        scopes: Scopes::new(&client, &world, &job.caller)?,
        pending: Pending::of(&world, &config.server)?,
        world: &world,
        job: &job,
        started: Instant::now(),
    };
    delivery.after_prompt();
    for (server, scope) in due {
        if server == config.server.to_string() && !delivery.circuit_breaker().is_skipping_server() {
            delivery.flush(&scope);
        }
    }
    Ok(())
}

struct Delivery<'a> {
    scopes: Scopes<'a>,
    pending: Pending,
    world: &'a World,
    job: &'a Job,
    started: Instant,
}

#[derive(Deserialize)]
struct Accepted {
    position: NonZeroU64,
}

impl Delivery<'_> {
    fn config(&self) -> &Config {
        self.scopes.client.config
    }

    fn circuit_breaker(&self) -> CircuitBreaker {
        CircuitBreaker::of(self.world, &self.config().server)
    }

    fn after_prompt(&self) {
        let unbound = self.job.unbound;
        let mut scope = self.job.scope.clone().map(|id| Scope { id, unbound });
        let captured = self.job.capture.as_ref().and_then(|capture| {
            let position = self.scopes.with(&mut scope, |id| self.capture(id, capture));
            self.report(Step::Capture, position)
        });
        let Some(scope) = scope else {
            return;
        };
        if scope.unbound {
            self.report(Step::Bind, self.scopes.bind(&scope.id));
        }
        if captured.is_some() && self.config().flush {
            self.flush(&scope.id);
        }
    }

    /// Sends a prompt. Its id is a hash that includes the text, so a turn id that a host reuses is
    /// no conflict.
    fn capture(&self, scope: &str, Capture { prompt, turn }: &Capture) -> Result<(), Fault> {
        let session = self.job.caller.session.as_str();
        let identity = sha256_hex([scope, session, turn, prompt].join("\0"));
        let request = json!({
            "scope_id": scope,
            "source_id": format!("tenter-user-prompt:{identity}"),
            "content": prompt,
            "metadata": {
                "origin": "tenter",
                "event": "user_prompt_submit",
                "session_id": shorten(session, 256),
            },
        });
        let accepted: Accepted = self.scopes.client.post("/v1/sources/content", &request)?;
        if self.config().flush {
            self.pending
                .add(scope, &self.job.project, accepted.position.get())?;
        }
        Ok(())
    }

    /// A child that is already flushing this scope goes on until nothing is pending.
    fn flush(&self, scope: &str) {
        let turn = self
            .pending
            .state
            .lock(&format!("memory/flush-{}", file_name(scope)));
        if turn.is_ok() && self.pending.position(scope).is_some() {
            let calls = self.config().flush_calls;
            self.report(
                Step::Flush,
                flush(self.scopes.client, &self.pending, scope, calls),
            );
        }
    }

    /// Records how a step went. A failure to record is ignored, as there is nowhere left to report
    /// it.
    fn report<T>(&self, step: Step, result: Result<T, Fault>) -> Option<T> {
        let _ = self.circuit_breaker().record(step, result.as_ref().err());
        if let Err(fault) = &result {
            let _ = self.journal(step.journal_note(fault));
        }
        result.ok()
    }

    fn journal(&self, note: String) -> io::Result<()> {
        let mut outcome = Outcome::default();
        outcome.degrade(note);
        let mut event = Event::bare(EventKind::PromptSubmit);
        event.session.clone_from(&self.job.caller.session);
        let took = self.started.elapsed();
        Journal::in_home(self.world.tenter_home()?).append(&Record {
            ts: stamp(self.world.env.now() + took).into(),
            event: "memory-delivery".into(),
            host: self.job.caller.label.as_deref().unwrap_or_default().into(),
            us: took.as_micros().try_into().unwrap_or(u64::MAX),
            project: self.job.project.as_str().into(),
            ..Record::of_hook(&event, &outcome, self.world.redactor())
        })
    }
}
