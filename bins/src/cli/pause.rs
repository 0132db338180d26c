//! `tenter pause`.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use tenter_lib::consent::pause;
use tenter_lib::time::{parse_duration, stamp};
use tenter_lib::world::World;

use super::output::say;

#[derive(clap::Args)]
pub struct Args {
    /// Say how long, such as 15m or 2h, up to 24h. `off` ends a pause
    #[arg(value_parser = length)]
    duration: Duration,
    /// Pause only the need for an approved plan. The guard and the project's checks stay on
    #[arg(long)]
    gate: bool,
}

fn length(text: &str) -> Result<Duration, String> {
    if text == "0" || text.eq_ignore_ascii_case("off") {
        return Ok(Duration::ZERO);
    }
    let length = parse_duration(text)?;
    if length > pause::LONGEST {
        return Err("a pause lasts 24h at most; for longer, set `watch_only` under [guard]".into());
    }
    Ok(length)
}

pub fn run(args: &Args, world: &World) -> Result<ExitCode> {
    let until = stamp(world.env.now() + args.duration);
    if args.gate && args.duration.is_zero() {
        pause::end_for_gate(world).context("cannot end the pause")?;
        say!("The plan gate is on again.");
    } else if args.gate {
        pause::start_for_gate(world, args.duration).context("cannot record the pause")?;
        say!(
            "The plan gate is paused until {until}; the guard stays on. `tenter pause off` ends it early."
        );
    } else if args.duration.is_zero() {
        pause::end(world).context("cannot end the pause")?;
        say!("The guard and the gates are on.");
    } else {
        pause::start(world, args.duration).context("cannot record the pause")?;
        say!("The guard and the gates are paused until {until}. `tenter pause off` ends it early.");
    }
    Ok(ExitCode::SUCCESS)
}
