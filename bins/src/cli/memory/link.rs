//! Connects a command to the project's scope on the server. Also `flush` and `scope`.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde_json::json;
use tenter_lib::memory::circuit_breaker::{CircuitBreaker, Step};
use tenter_lib::memory::client::Client;
use tenter_lib::memory::config::Config;
use tenter_lib::memory::fault::Fault;
use tenter_lib::memory::flush;
use tenter_lib::memory::pending::Pending;
use tenter_lib::memory::scope::{Caller, Scopes};
use tenter_lib::text::printable;
use tenter_lib::world::World;

use super::health;
use super::store::check_is_on;
use crate::cli::output::{self, say};

const TIMEOUT: Duration = Duration::from_secs(20);
/// A flush waits for the server's model, once for each batch of prompts.
const FLUSH_TIMEOUT: Duration = Duration::from_mins(10);
const FLUSH_CALLS: usize = 32;

/// The options of every command that may talk to the server.
#[derive(clap::Args, Default)]
pub struct Target {
    /// Use the same server and scope as this host, if hosts are set up differently
    #[arg(long, value_name = "NAME", value_parser = host_name)]
    pub host: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

fn host_name(name: &str) -> Result<String, &'static str> {
    let host = tenter_lib::host::named(name).ok_or("Tenter knows no such host")?;
    Ok(host.name.into())
}

impl Target {
    pub fn caller(&self, world: &World) -> Caller {
        Caller {
            label: self.host.clone(),
            session: String::new(),
            cwd: world.cwd().map(String::from),
        }
    }

    pub fn print(&self, report: &impl Serialize, in_words: impl FnOnce()) -> Result<()> {
        if self.json {
            return output::json(report);
        }
        in_words();
        Ok(())
    }
}

pub struct Link<'a> {
    pub world: &'a World,
    pub config: Config,
    caller: Caller,
    timeout: Duration,
}

impl<'a> Link<'a> {
    pub fn open(target: &Target, world: &'a World) -> Result<Self> {
        check_is_on(world)?;
        let Some(config) = Config::of(world, target.host.as_deref())? else {
            bail!("{}", health::switched_off(world));
        };
        if health::awaits_trust(world) {
            bail!("this project's memory settings wait for `tenter trust`");
        }
        Ok(Self {
            world,
            config,
            caller: target.caller(world),
            timeout: TIMEOUT,
        })
    }

    /// `None` if the project has no scope yet. Reading makes none.
    pub fn read<T>(&self, work: impl FnOnce(&Client, &str) -> Result<T>) -> Result<Option<T>> {
        self.with_scopes(|scopes| {
            let scope = scopes.find()?;
            if let Some(doubt) = disagreement(scopes, &self.caller, scope.as_deref())? {
                output::warn(doubt);
            }
            scope.map(|scope| work(scopes.client, &scope)).transpose()
        })
    }

    /// Refuses to guess: a host that reads another scope would never recall what is stored.
    pub fn write<T>(&self, work: impl FnOnce(&Client, &str) -> Result<T>) -> Result<T> {
        self.with_scopes(|scopes| {
            let found = scopes.find()?;
            if let Some(doubt) = disagreement(scopes, &self.caller, found.as_deref())? {
                bail!("nothing was stored: {doubt}");
            }
            let scope = scopes.or_create(found)?;
            if scope.unbound {
                scopes.bind(&scope.id)?;
            }
            work(scopes.client, &scope.id)
        })
    }

    fn with_scopes<T>(&self, work: impl FnOnce(&Scopes) -> Result<T>) -> Result<T> {
        let client = Client::new(&self.config, self.timeout)?;
        let done = work(&Scopes::new(&client, self.world, &self.caller)?);
        if done.is_ok() {
            // If this fails, the wait after earlier failures still runs out by itself.
            let _ = CircuitBreaker::of(self.world, &self.config.server).reset();
        }
        done.map_err(|error| {
            let advice = error
                .downcast_ref()
                .and_then(|fault| health::advice(fault, &self.config.server));
            match advice {
                Some(advice) => anyhow::anyhow!("{error:#}\n{advice}"),
                None => error,
            }
        })
    }
}

/// A warning, if hosts use different scopes and `--host` names none of them.
pub fn disagreement(
    scopes: &Scopes,
    caller: &Caller,
    scope: Option<&str>,
) -> Result<Option<String>, Fault> {
    if caller.label.is_some() {
        return Ok(None);
    }
    let hosts = scopes.hosts_elsewhere(scope)?;
    Ok((!hosts.is_empty()).then(|| {
        format!(
            "this project's memory is in another scope or server for {}; `--host NAME` says which host's you mean",
            hosts.join(", ")
        )
    }))
}

/// For a write that is not safe to repeat: says whether the server may have made it all the same.
pub fn unconfirmed(fault: Fault, check: &str) -> anyhow::Error {
    let context = match fault {
        Fault::Timeout
        | Fault::Dropped
        | Fault::Malformed
        | Fault::TooLarge
        | Fault::Refused { status: 500.., .. } => {
            format!(
                "it may or may not be stored, so check `tenter memory {check}` before trying again"
            )
        }
        _ => "nothing was stored".into(),
    };
    anyhow::Error::new(fault).context(context)
}

pub fn flush(target: &Target, world: &World) -> Result<()> {
    let link = Link {
        timeout: FLUSH_TIMEOUT,
        ..Link::open(target, world)?
    };
    let pending = Pending::of(world, &link.config.server)?;
    let processed = link
        .read(|client, scope| Ok(flush::flush(client, &pending, scope, FLUSH_CALLS)?))
        .context("the flush did not finish")?
        .unwrap_or_default();
    CircuitBreaker::of(world, &link.config.server).record(Step::Flush, None)?;
    target.print(&json!({ "processed": processed }), || match processed {
        0 => say!("Nothing was waiting."),
        _ => say!("The server worked through all that was waiting ({processed}). `tenter memory list` shows what it kept."),
    })
}

pub fn print_scope(target: &Target, world: &World) -> Result<()> {
    let scope = Link::open(target, world)?
        .read(|_, scope| Ok(scope.to_owned()))?
        .context("this project has no scope yet; its first prompt or memory makes one")?;
    target.print(&json!({ "scope": scope }), || say!("{}", printable(&scope)))
}
