//! `cargo xtask`: everything that builds, measures or releases Tenter.
#![allow(clippy::print_stdout, clippy::print_stderr)]

mod bench;
mod build;
mod ci;
mod dist;
#[cfg(unix)]
mod e2e;
mod install;
mod process;
mod stress;
mod suite;
mod target;
mod tools;
mod trial;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

/// Builds, tests, measures and releases Tenter.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build, install, wire the hosts on this machine and smoke-test them
    Install(install::Args),
    /// Make and inspect the release archives and packages, in target/dist
    Dist(dist::Args),
    /// Install what `dist` made in each way that a user can, in scratch homes
    TryDist(trial::Args),
    /// Release the six archives in target/dist
    Publish(dist::publish::Args),
    /// Run the tests: natively, under Wine or under qemu
    Test(suite::Args),
    /// Run the crowd, kill, fault and fuzz tests at full size
    Stress(stress::Args),
    /// Run every check that a change must pass
    Ci(ci::Args),
    /// Time every hook against the empty executable
    Bench(bench::Args),
    /// Count the instructions of the benchmark's rows
    Profile,
    /// Run scenarios in real hosts, against a scripted model
    #[cfg(unix)]
    E2e(e2e::Args),
    /// Make release executables for one target, and print their folder
    Build(build::Args),
    /// Download the tools that cross-builds and checks need
    Setup(tools::Args),
}

impl Task {
    fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Install(args) => install::run(&args),
            Self::Dist(args) => dist::run(&args),
            Self::TryDist(args) => trial::run(&args),
            Self::Publish(args) => dist::publish::run(&args),
            Self::Test(args) => suite::run(&args),
            Self::Stress(args) => stress::run(&args),
            Self::Ci(args) => ci::run(&args),
            Self::Bench(args) => bench::run(&args),
            Self::Profile => bench::profile::run(),
            #[cfg(unix)]
            Self::E2e(args) => e2e::run(&args),
            Self::Build(args) => build::run(&args),
            Self::Setup(args) => tools::run(&args),
        }
    }
}

fn main() -> ExitCode {
    match Task::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
