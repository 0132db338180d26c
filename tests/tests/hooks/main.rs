//! The run path that all fourteen executables share.

mod bad_input;
mod bad_machine;
mod consent;
mod dialects;
mod journal;
mod leaks;
mod mistakes;
mod packages;
mod repeats;
mod settings;

use serde_json::Value;
use tenter_tests::{EVENTS, Sandbox};

/// Only ever data in a payload. The guard asks about the first and denies the second.
/// After the first step the reset would lose work, whatever is on the disk.
const DISCARDS_WORK: &str = "git stash pop && git reset --hard";
const WIPES_HOME: &str = "rm -rf ~";

/// A captured payload with another shell command in it.
fn about_command(sandbox: &Sandbox, host: &str, name: &str, command: &str) -> Value {
    let mut payload = sandbox.payload(host, name);
    payload["tool_input"]["command"] = command.into();
    payload
}

fn statuses(sandbox: &Sandbox) -> Vec<String> {
    sandbox
        .journal()
        .iter()
        .map(|line| line["status"].as_str().unwrap().to_owned())
        .collect()
}
