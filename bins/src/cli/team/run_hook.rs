//! `tenter run-hook`: how a committed entry reaches a hook when only `tenter` is on PATH.

use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use tenter_lib::event::EventKind;
use tenter_lib::version::Version;
use tenter_lib::world::World;

use crate::cli::output::say;
use crate::cli::wiring::executables::{self, VERSION};

#[derive(clap::Args)]
pub struct Args {
    /// Fail if this Tenter is older. It applies only when no hook is named
    #[arg(long, value_name = "VERSION", value_parser = |text: &str| Version::try_from(text.to_owned()))]
    at_least: Option<Version>,
    /// Name the hook and its arguments. Without one, the version is printed if all hooks are there
    #[arg(trailing_var_arg = true, value_name = "HOOK")]
    words: Vec<String>,
}

pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    let Some((name, arguments)) = args.words.split_first() else {
        let is_too_old = args
            .at_least
            .as_ref()
            .is_some_and(Version::is_newer_than_tenter);
        if is_too_old || !executables::can_install(world) {
            return Ok(ExitCode::FAILURE);
        }
        say!("{VERSION}");
        return Ok(ExitCode::SUCCESS);
    };
    // A newer release may have committed the entry, and some hosts deny the tool on a failure.
    if EventKind::ALL.iter().all(|kind| kind.name() != name) {
        return Ok(ExitCode::SUCCESS);
    }
    let hook = executables::file_in(&executables::own_dir(world)?, name);
    let status = Command::new(&hook).args(arguments).status();
    let status = status.with_context(|| format!("cannot start {}", hook.display()))?;
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
}
