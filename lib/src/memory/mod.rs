//! Project memory, kept on this machine ([`local`]) or by a `PowerContext` server.
//! `docs/memory.md` and `docs/memory-server.md` are the manual.
//!
//! A prompt waits for recall alone. Whatever writes to the server runs in a detached `tenter`
//! child, so the hooks that only start that child link no HTTP client.

pub mod address;
pub mod circuit_breaker;
pub mod client;
pub mod config;
pub mod delivery;
pub mod fault;
pub mod flush;
mod job;
pub mod local;
pub mod pending;
pub mod plugins;
mod prompt;
mod recall;
pub mod scope;
mod tls;
pub mod token;

pub(crate) use self::pending::retry_flush;
pub(crate) use self::prompt::on_prompt;
pub use self::recall::SCHEMA as CONTEXT_SCHEMA;
