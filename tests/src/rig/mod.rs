//! Real hosts, run against a scripted model with no account and no network.
//!
//! ```ignore
//! let sandbox = rig::sandbox();
//! let agent = Agent::wired(Host::Claude, &sandbox);
//! let turn = agent.prompt("Tidy up.", [shell("git status"), say("Clean.")]);
//! turn.after_step(0).assert_has("On branch main");
//! ```
//!
//! Scripted commands really run, so they must be harmless in a scratch home.

mod agent;
pub mod formatters;
mod hosts;
mod install;
mod model;
mod network;
mod process;
mod step;
mod turn;

pub use agent::{Agent, Prompt};
pub use hosts::{Host, codex};
pub use install::{Package, Source, hosts_dir, install};
pub use model::Request;
pub use network::isolate;
pub use process::Group;
pub use step::{
    Step, computed, edit, http_error, parallel, read, say, shell, subagent, tool, write,
};
pub use turn::Turn;

use crate::{Sandbox, bin_dir};

/// A sandbox whose home has a space in its path, as many real ones do.
pub fn sandbox() -> Sandbox {
    Sandbox::with("a user", bin_dir())
}

/// Makes one test per host of `fn scenario(host: Host)`, named `scenario::claude` and so on.
///
/// `cargo xtask e2e` reads from a test's name which hosts it needs.
#[macro_export]
macro_rules! in_hosts {
    ($scenario:ident: all) => {
        $crate::in_hosts!($scenario: claude, codex, copilot, gemini, opencode, opencode2, pi, dsh);
    };
    ($scenario:ident: $($host:ident),+) => {
        mod $scenario {
            $(
                #[test]
                fn $host() {
                    super::$scenario($crate::rig::Host::named(stringify!($host)).unwrap());
                }
            )+
        }
    };
}
