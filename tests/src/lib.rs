//! Drives the real executables as hosts and users do.

mod committed;
mod executables;
pub mod journal;
pub mod memory;
mod payload;
mod ran;
#[cfg(unix)]
pub mod rig;
pub mod runner;
mod sandbox;
pub mod session;
#[cfg(unix)]
pub mod terminal;

pub use committed::committed_lines;
pub use executables::{HOOKS, bin_dir, workspace_root};
pub use payload::{EVENTS, captured, captured_names};
pub use ran::Ran;
pub use runner::{executable_name, on_windows};
pub use sandbox::Sandbox;
