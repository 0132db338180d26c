//! `cargo xtask`: everything that builds, measures or releases Tenter.
#![allow(clippy::print_stdout, clippy::print_stderr)]

mod bench;
mod build;
#[cfg(unix)]
mod e2e;
mod process;
mod target;
mod tools;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

/// Builds, tests, measures and releases Tenter.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Time every hook against the empty executable
    Bench(bench::Args),
    /// Count the instructions of the benchmark's rows, and list their functions for the linker
    Profile(bench::profile::Args),
    /// Run scenarios in real hosts, against a scripted model
    #[cfg(unix)]
    E2e(e2e::Args),
    /// Make release executables for one target, and print their folder
    Build(build::Args),
    /// Download the tools that cross-builds and checks need
    Setup(tools::Args),
}

fn main() -> ExitCode {
    let done = match Task::parse() {
        Task::Bench(args) => bench::run(&args),
        Task::Profile(args) => bench::profile::run(&args),
        #[cfg(unix)]
        Task::E2e(args) => e2e::run(&args),
        Task::Build(args) => build::run(&args),
        Task::Setup(args) => tools::run(&args),
    };
    match done {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
