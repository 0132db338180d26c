//! The `tenter` command line.

mod cli;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::Cli::from_args().run().unwrap_or_else(|error| {
        cli::output::error(&error);
        ExitCode::FAILURE
    })
}
