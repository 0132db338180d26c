//! Command lines with subcommands, one file for each field. Within a table, the rows for what
//! destroys come before those for what only reads.

pub mod agents;
pub mod cloud;
pub mod containers;
pub mod credentials;
pub mod databases;
pub mod forges;
pub mod machine;
pub mod migrations;
pub mod nouns;
pub mod packages;
