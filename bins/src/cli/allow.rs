//! `tenter allow`.

use std::process::ExitCode;

use anyhow::Result;
use tenter_lib::consent::allow;
use tenter_lib::world::World;

use super::output::{STRONG, painted, say};

#[derive(clap::Args)]
pub struct Args {
    /// Give the code from the message that stopped the call
    code: String,
}

pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    let subject = allow::grant(world, &args.code, None)?;
    say!(
        "Allowed once, in the next five minutes: {}",
        painted(STRONG, &subject)
    );
    say!("Tell the agent to try it again.");
    Ok(ExitCode::SUCCESS)
}
