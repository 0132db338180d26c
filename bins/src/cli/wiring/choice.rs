//! Which hosts a command is about: those that were named, or those that are found.

use std::path::PathBuf;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tenter_lib::host::WIRINGS;
use tenter_lib::host::wiring::Wiring;
use tenter_lib::world::World;

use super::{Target, ledger, path_link};

#[derive(clap::Args)]
pub struct HostChoice {
    /// Work on this host only, even if it was not found. Repeat it to name several
    #[arg(long = "host", value_name = "NAME", value_delimiter = ',', value_parser = host_parser(), ignore_case = true)]
    pub named: Vec<&'static Wiring>,
}

// The options of the commands that change wiring.
#[derive(clap::Args)]
pub struct ChangeArgs {
    #[command(flatten)]
    pub hosts: HostChoice,
    /// Say what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Print the results as JSON
    #[arg(long)]
    pub json: bool,
}

fn host_parser() -> impl TypedValueParser<Value = &'static Wiring> {
    PossibleValuesParser::new(WIRINGS.map(|wiring| wiring.host.name))
        .try_map(|name| named(&name).context("no such host"))
}

pub fn named(name: &str) -> Option<&'static Wiring> {
    WIRINGS
        .into_iter()
        .find(|wiring| wiring.host.name.eq_ignore_ascii_case(name))
}

impl HostChoice {
    pub fn includes(&self, wiring: &Wiring) -> bool {
        self.named.is_empty()
            || self
                .named
                .iter()
                .any(|named| named.host.name == wiring.host.name)
    }

    /// The hosts that were named, or else those found on this machine.
    pub fn hosts(&self, world: &World) -> Vec<&'static Wiring> {
        let ledger = ledger::load(world);
        // A folder that we made for one host, such as `~/.copilot`, does not show that another is installed.
        let is_trace = |path: &PathBuf| {
            path.exists()
                && !ledger.contains_key(path)
                && ledger::made_folder(&ledger, path).is_none()
        };
        let is_present = |wiring: &Wiring| {
            (wiring.traces)(&world.env).iter().any(is_trace)
                || wiring
                    .programs
                    .iter()
                    .any(|program| path_link::find_on_path(&world.env, program).is_some())
                || Target::wired(wiring, world).any(|target| !target.is_committed)
        };
        WIRINGS
            .into_iter()
            .filter(|wiring| {
                self.includes(wiring) && (!self.named.is_empty() || is_present(wiring))
            })
            .collect()
    }
}
