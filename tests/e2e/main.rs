//! Sessions in real hosts, one module per capability. `cargo xtask e2e` runs them.
#![cfg(unix)]

mod context;
mod guard;
mod hosts;
mod memory;
mod recovery;
mod shims;
mod unwired;
mod workflow;
