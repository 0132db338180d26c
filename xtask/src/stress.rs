//! `cargo xtask stress`: the tests of `tests/tests/stress` at full size.

use std::path::PathBuf;

use anyhow::Result;

use crate::build;
use crate::process::{Run, cargo};

#[derive(clap::Args)]
pub struct Args {
    /// Test the executables in this folder instead of the static build
    #[arg(long, value_name = "DIR")]
    bin_dir: Option<PathBuf>,
    /// Only the tests whose name holds this
    filter: Option<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let bin = args
        .bin_dir
        .clone()
        .map_or_else(|| build::static_executables(&[]), Ok)?;
    cargo()
        .args([
            "test",
            "--workspace",
            "--test=stress",
            "--",
            "--include-ignored",
        ])
        .args(&args.filter)
        .env("TENTER_STRESS", "full")
        .env("TENTER_TEST_BIN", std::path::absolute(bin)?)
        .run()
}
