//! A subagent begins. It is only journalled.

use crate::event::Event;
use crate::outcome::Outcome;
use crate::world::World;

pub fn handle(_: &Event, _: &World, _: &mut Outcome) {}
