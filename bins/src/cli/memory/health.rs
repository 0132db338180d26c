//! Whether memory works in a project, for `tenter memory status` and `tenter doctor`.

use std::fmt;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use tenter_lib::memory::address::Address;
use tenter_lib::memory::circuit_breaker::{CircuitBreaker, Step};
use tenter_lib::memory::client::Client;
use tenter_lib::memory::config::{Config, is_switched_off};
use tenter_lib::memory::fault::Fault;
use tenter_lib::memory::local::LocalStore;
use tenter_lib::memory::pending::Pending;
use tenter_lib::memory::scope::Scopes;
use tenter_lib::memory::{CONTEXT_SCHEMA, token};
use tenter_lib::text::{printable, shorten};
use tenter_lib::world::World;

use super::link::{Target, disagreement};
use super::server;
use crate::cli::output::{self, say};

pub const TIMEOUT: Duration = Duration::from_secs(5);
/// The release that Tenter is tested against.
const SERVER_RELEASE: &str = "1.4.1";
const API_MAJOR: u64 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    NotConfigured,
    Misconfigured,
    Unreachable,
    Unauthorised,
    WrongVersion,
    Failing,
    Empty,
    Ready,
}

impl State {
    /// Memory that nobody set up is not broken.
    pub fn is_fault(self) -> bool {
        !matches!(self, Self::NotConfigured | Self::Empty | Self::Ready)
    }

    fn of(fault: &Fault) -> Self {
        match fault {
            Fault::Misconfigured(_) | Fault::NoSuchScope => Self::Misconfigured,
            Fault::Unreachable(_) | Fault::Timeout | Fault::Dropped | Fault::Tls(_) => {
                Self::Unreachable
            }
            Fault::Unauthorised | Fault::Forbidden => Self::Unauthorised,
            Fault::WrongVersion(_) => Self::WrongVersion,
            _ => Self::Failing,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::NotConfigured => "not configured",
            Self::Misconfigured => "misconfigured",
            Self::Unreachable => "unreachable",
            Self::Unauthorised => "unauthorised",
            Self::WrongVersion => "wrong version",
            Self::Failing => "failing",
            Self::Empty => "empty",
            Self::Ready => "ready",
        }
    }
}

/// It holds no prompt, scope, memory or token.
#[derive(Debug, Serialize)]
pub struct Finding {
    pub state: State,
    pub detail: String,
    pub server: Option<String>,
    /// What the user can do about it.
    pub advice: Option<String>,
    /// What else is wrong, while recall works.
    pub warnings: Vec<String>,
}

impl Finding {
    fn new(state: State, detail: impl Into<String>) -> Self {
        Self {
            state,
            detail: detail.into(),
            server: None,
            advice: None,
            warnings: Vec::new(),
        }
    }

    fn of_fault(fault: &Fault) -> Self {
        Self::new(State::of(fault), fault.to_string())
    }

    /// All of it in words, the state first. A part may have several lines.
    pub fn parts(&self) -> Vec<String> {
        let server = self.server.iter().map(|server| format!("Server: {server}"));
        std::iter::once(self.to_string())
            .chain(server)
            .chain(self.warnings.clone())
            .chain(self.advice.clone())
            .collect()
    }
}

/// One line, such as `unreachable: the memory server did not answer in time`.
impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.state.words(), printable(&self.detail))
    }
}

/// Asks the server, for at most five seconds, and changes nothing on it.
pub fn finding(target: &Target, world: &World) -> Finding {
    if let Some(problem) = world.load_settings().problem_with("memory") {
        return Finding::new(State::Misconfigured, problem.to_string());
    }
    let config = match Config::of(world, target.host.as_deref()) {
        Ok(Some(config)) => config,
        Ok(None) if is_switched_off(world) || awaits_trust(world) => {
            return Finding::new(State::NotConfigured, switched_off(world));
        }
        Ok(None) => {
            return examine_local(world).unwrap_or_else(|error| {
                Finding::new(
                    State::Failing,
                    format!("the local memories do not open: {error}"),
                )
            });
        }
        Err(fault) => return Finding::of_fault(&fault),
    };
    let finding = examine(&config, target, world).unwrap_or_else(|fault| Finding {
        advice: advice(&fault, &config.server),
        ..Finding::of_fault(&fault)
    });
    Finding {
        server: Some(config.server.to_string()),
        ..finding
    }
}

pub fn status(target: &Target, world: &World) -> Result<ExitCode> {
    let finding = finding(target, world);
    target.print(&finding, || {
        for text in finding.parts() {
            text.lines().for_each(|line| say!("{}", printable(line)));
        }
    })?;
    Ok(output::exit_code(
        !finding.state.is_fault() && finding.state != State::NotConfigured,
    ))
}

fn examine_local(world: &World) -> std::io::Result<Finding> {
    let store = LocalStore::of_project(world)?;
    let logs = [store.read()?, LocalStore::of_user(world)?.read()?];
    let [own, users] = logs.each_ref().map(|log| log.active().count());
    let mut finding = if own + users == 0 {
        Finding {
            advice: Some("`tenter memory remember TEXT` stores one on this machine.".into()),
            ..Finding::new(State::Empty, "no memories yet, and no server is set")
        }
    } else {
        let folder = store.folder().display();
        Finding::new(
            State::Ready,
            format!("local memories: {own} of this project, in {folder}, and {users} of your own"),
        )
    };
    if logs.iter().any(|log| !log.damaged_lines.is_empty()) {
        finding
            .warnings
            .push("Some stored lines do not read; `tenter memory list` says where.".into());
    }
    Ok(finding)
}

fn examine(config: &Config, target: &Target, world: &World) -> Result<Finding, Fault> {
    let client = Client::new(config, TIMEOUT)?;
    let server = Server::check(&client)?;
    let caller = target.caller(world);
    let scopes = Scopes::new(&client, world, &caller)?;
    let scope = scopes.find()?;
    let listed = scope
        .as_deref()
        .map(|scope| server::first(&client, scope, 1, false));
    let (state, holds) = match listed.transpose()? {
        Some((memories, _)) if !memories.is_empty() => (State::Ready, "memories"),
        _ => (State::Empty, "no memories yet"),
    };
    let mut circuit_breaker = CircuitBreaker::of(world, &config.server);
    circuit_breaker.reset()?;
    let mut warnings: Vec<String> = server
        .caveat(config)
        .into_iter()
        .map(String::from)
        .collect();
    for (step, text) in circuit_breaker.troubles() {
        let when = if step == Step::Recall {
            "At the last prompt"
        } else {
            "Last time"
        };
        warnings.push(format!("{when}: {text}"));
    }
    let doubt = disagreement(&scopes, &caller, scope.as_deref())?;
    warnings.extend(doubt.map(|doubt| format!("Hosts differ: {doubt}.")));
    let pending = Pending::of(world, &config.server)?;
    if scope.is_some_and(|scope| pending.position(&scope).is_some()) {
        warnings.push("Captured prompts wait for a flush: `tenter memory flush`.".into());
    }
    if awaits_trust(world) {
        warnings.push("This project's memory settings wait for `tenter trust`.".into());
    }
    let detail = format!(
        "PowerContext {} has {holds} of this project",
        server.version
    );
    Ok(Finding {
        warnings,
        ..Finding::new(state, detail)
    })
}

pub struct Server {
    pub version: String,
    has_model: bool,
    may_flush_itself: bool,
}

impl Server {
    /// Fails unless it is a server that Tenter can work with, and takes the token.
    pub fn check(client: &Client) -> Result<Self, Fault> {
        let read = |path| Ok::<Value, Fault>(client.get(path)?.json().unwrap_or_default());
        let info = read("/v1/server-info").map_err(|fault| match fault {
            Fault::WrongVersion(_) => Fault::WrongVersion("it needs PowerContext 1.3.0 or later"),
            other => other,
        })?;
        if info["product"] != "powercontext" {
            return Err(Fault::WrongVersion("it is not PowerContext"));
        }
        if info["api_contract_version"]["major"] != API_MAJOR {
            return Err(Fault::WrongVersion("its API is not version 1"));
        }
        let abilities = read("/v1/capabilities")?;
        let schemas = abilities["context_versions"].as_array();
        if !schemas.is_some_and(|schemas| schemas.contains(&CONTEXT_SCHEMA.into())) {
            return Err(Fault::WrongVersion("its context has an unknown schema"));
        }
        let background = &abilities["extraction"]["background"];
        let version = info["package_version"].as_str().unwrap_or_default();
        Ok(Self {
            version: printable(&shorten(version, 32)),
            has_model: abilities["memory_extraction"] == true,
            // The server does not know the schedule of a worker in another process.
            may_flush_itself: background.is_object()
                && background["automatic_processing_enabled"] != false,
        })
    }

    /// Why captured prompts would never be recalled.
    pub fn caveat(&self, config: &Config) -> Option<&'static str> {
        if !config.capture {
            None
        } else if !self.has_model {
            Some(
                "The server has no model, so it makes no memories of captured prompts; only `tenter memory remember` does.",
            )
        } else if !config.flush && !self.may_flush_itself {
            Some(
                "Captured prompts become memories only at `tenter memory flush`, or with `flush = true` under [memory].",
            )
        } else {
            None
        }
    }
}

pub fn awaits_trust(world: &World) -> bool {
    let lines = &world.load_settings().awaiting_trust;
    lines.iter().any(|line| line.starts_with("memory."))
}

pub fn switched_off(world: &World) -> &'static str {
    if awaits_trust(world) {
        "this project's memory settings wait for `tenter trust`"
    } else if is_switched_off(world) {
        "memory is switched off, by TENTER_MEMORY or by `enabled = false` under [memory]"
    } else {
        "this needs a memory server, and none is set; `tenter memory connect` sets one"
    }
}

pub fn advice(fault: &Fault, server: &Address) -> Option<String> {
    Some(match fault {
        Fault::Unreachable(_) if server.is_loopback() && !server.secure => format!(
            "This starts one:\n  uvx --from \"powercontext[cli,server]=={SERVER_RELEASE}\" powercontext server run --no-env-file --host {} --port {}",
            server.bare_host(),
            server.port
        ),
        Fault::Forbidden => "The token needs `server.observe`, and `scope.read` and `scope.contribute` on the scope. Making a project's scope needs `server.admin`; without that, set `scope` under [memory].".into(),
        Fault::Unauthorised => format!(
            "Set {}, or pipe the token to `tenter memory connect --token-stdin`.",
            token::VARIABLE
        ),
        Fault::WrongVersion(_) => {
            format!("Check the URL. Tenter is tested with PowerContext {SERVER_RELEASE}.")
        }
        Fault::Redirect => "Connect to the URL that it redirects to, if you trust it.".into(),
        Fault::NoSuchScope => {
            "Check `scope` under [memory], and the POWERCONTEXT_*_SCOPE_ID variables.".into()
        }
        _ => return None,
    })
}
