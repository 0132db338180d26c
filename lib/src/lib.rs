//! Everything that Tenter's executables share. `docs/architecture.md` is the map.

pub mod environment;
pub mod settings;
pub mod tool;
