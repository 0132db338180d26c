//! The hosts' dialects: one file per host, and this table. Knows no feature.

pub mod claude;
pub mod codex;
mod hook_protocol;
mod patch;
mod payload;
pub mod wiring;

use serde_json::Value;

use self::wiring::Wiring;
use crate::environment::Environment;
use crate::event::{Event, EventKind};
use crate::outcome::Decision;

/// What a hook needs of a host. Its config file is a [`Wiring`], which hooks do not link.
pub struct Host {
    pub name: &'static str,
    /// Whether a payload plainly comes from this host, whatever entry it came through.
    pub recognises: fn(&Value) -> bool,
    pub decode: fn(EventKind, Value, &Environment) -> Result<Event, String>,
    pub encode: fn(&Event, &Answer) -> Reply,
    /// The events whose reply can carry text to the model.
    pub injects: &'static [EventKind],
    /// The events whose reply can carry text to the user.
    pub notifies: &'static [EventKind],
    /// Bytes of injected text that pass whole.
    pub context_limit: usize,
    /// The files that hold its hook entries or switch them off, for the guard to protect.
    pub hook_files: fn(&Environment) -> Vec<String>,
}

/// An outcome cut to what the host can carry on this event.
pub struct Answer<'a> {
    pub decision: &'a Decision,
    pub context: &'a str,
    /// `context[lasting..]` is for this turn alone, where a host can keep text out of its history.
    pub lasting: usize,
    pub notice: &'a str,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub stdout: String,
    pub exit: u8,
}

pub static HOSTS: [&Host; 2] = [&claude::HOST, &codex::HOST];
pub static WIRINGS: [&Wiring; 2] = [&claude::WIRING, &codex::WIRING];

/// The dialect of an entry that names no host.
pub static DEFAULT: &Host = &claude::HOST;

pub fn named(name: &str) -> Option<&'static Host> {
    HOSTS.iter().copied().find(|host| host.name == name)
}

/// The host that really sent a payload: some hosts run another's entries.
pub fn sender(wired_for: &'static Host, payload: &Value) -> &'static Host {
    let mut candidates = std::iter::once(wired_for).chain(HOSTS.iter().copied());
    candidates
        .find(|host| (host.recognises)(payload))
        .unwrap_or(wired_for)
}

pub fn all_hook_files(env: &Environment) -> Vec<String> {
    HOSTS
        .iter()
        .flat_map(|host| (host.hook_files)(env))
        .collect()
}
