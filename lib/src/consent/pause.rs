//! `tenter pause`: the guard and the gates stop nothing until a set time.

use std::io;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::files::Durability;
use crate::world::World;

const FILE: &str = "pause.json";
const GATE_FILE: &str = "pause-gate.json";
/// A pause that is forgotten must not switch the guard off for good.
pub const LONGEST: Duration = Duration::from_hours(24);

#[derive(Serialize, Deserialize)]
struct Pause {
    /// Milliseconds since the epoch.
    until: u128,
}

pub fn start(world: &World, length: Duration) -> io::Result<()> {
    save(world, FILE, length)
}

/// Pauses only the plan gate.
pub fn start_for_gate(world: &World, length: Duration) -> io::Result<()> {
    save(world, GATE_FILE, length)
}

/// Ends both the general pause and the plan gate's.
pub fn end(world: &World) -> io::Result<()> {
    world
        .state()?
        .remove(FILE)
        .and_then(|()| end_for_gate(world))
}

pub fn end_for_gate(world: &World) -> io::Result<()> {
    world.state()?.remove(GATE_FILE)
}

/// The time left, while paused. It costs a look at the disk, so ask only before stopping something.
pub fn remaining(world: &World) -> Option<Duration> {
    time_left(world, FILE)
}

pub fn remaining_for_gate(world: &World) -> Option<Duration> {
    time_left(world, GATE_FILE)
}

fn save(world: &World, file: &str, length: Duration) -> io::Result<()> {
    let until = (world.env.now() + length).as_millis();
    world
        .state()?
        .save(file, &Pause { until }, Durability::Cached)
}

fn time_left(world: &World, file: &str) -> Option<Duration> {
    let pause: Pause = world.state().ok()?.load(file).ok()??;
    let left = Duration::from_millis(pause.until.try_into().ok()?).checked_sub(world.env.now())?;
    (left <= LONGEST).then_some(left)
}
