//! Reads bash, PowerShell and cmd.

pub mod syntax;
