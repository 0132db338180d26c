//! Sessions in real hosts, one module per capability. `cargo xtask e2e` runs them.
#![cfg(unix)]

mod chromium;
mod context;
mod doctor;
mod guard;
mod hosts;
mod memory;
mod own_hooks;
mod recovery;
mod settings;
mod shim_apis;
mod shims;
mod skills;
mod team;
mod undo;
mod unwired;
mod workflow;
