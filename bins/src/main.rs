//! The `tenter` command line.

mod cli;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    cli::Cli::parse().run().unwrap_or_else(|error| {
        cli::output::error(&error);
        ExitCode::FAILURE
    })
}
