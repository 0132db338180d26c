//! Counts each row's instructions with callgrind.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::case::{Case, EMPTY, Yardstick};
use super::cases;
use super::timing::Subject;
use crate::build::{self, Profile, Route};
use crate::tools::{self, Tool};

#[derive(clap::Args)]
pub struct Args {
    /// Profile the executables in this folder instead of building any
    #[arg(long, value_name = "DIR")]
    bin_dir: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    tools::install(&[Tool::Valgrind])?;
    let bin = if let Some(folder) = &args.bin_dir {
        std::path::absolute(folder)?
    } else {
        let route = Route::choose(build::this_machine()?, None)?;
        build::executables(&route, Profile::Named, &[])?
    };
    println!("| Row | Instructions |\n|---|--:|");
    for case in cases::all().iter().filter(|case| is_about_start_up(case)) {
        let trace = trace(case, &bin).with_context(|| case.name.clone())?;
        let total = trace.lines().find_map(|line| line.strip_prefix("totals: "));
        println!("| {} | {} |", case.name, total.unwrap_or("unknown"));
    }
    Ok(())
}

pub fn is_about_start_up(case: &Case) -> bool {
    matches!(case.yardstick, Yardstick::Program(EMPTY, _))
        && case.budget.ratio.is_some()
        && !["as written", "long history", "committed", "plugin"]
            .iter()
            .any(|group| case.name.starts_with(group))
}

/// Callgrind's record of the row's second event: the first one also makes folders.
pub fn trace(case: &Case, bin: &Path) -> Result<String> {
    let subject = Subject::new(case, bin);
    // What a hook keeps about files holds only once they are no longer fresh.
    std::thread::sleep(std::time::Duration::from_millis(50));
    subject.time_hook()?;
    let hook = (case.command)(&subject.sandbox);
    let file = subject.sandbox.path("~/callgrind.out");
    let mut traced = Command::new(crate::process::find("valgrind").context("valgrind is missing")?);
    traced
        .args([
            "--tool=callgrind",
            "--demangle=no",
            "--compress-strings=no",
            "--show-below-main=yes",
        ])
        .arg(format!("--callgrind-out-file={}", file.display()))
        .arg(hook.get_program())
        .args(hook.get_args())
        .env_clear()
        .envs(
            hook.get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
    let output = subject.feed(traced)?.output()?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(fs::read_to_string(file)?)
}
