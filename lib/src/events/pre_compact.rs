//! The conversation is about to be compacted. It is only journalled.

use crate::event::Event;
use crate::outcome::Outcome;
use crate::world::World;

pub fn handle(_: &Event, _: &World, _: &mut Outcome) {}
