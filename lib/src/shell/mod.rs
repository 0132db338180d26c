//! Reads bash, PowerShell and cmd, and works out what a command would do.

pub mod eval;
pub mod syntax;
