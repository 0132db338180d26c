//! Lists the points for the command line, each with only its own changes.

use std::io;

use super::call::OpenCall;
use super::point::{Call, Point, in_order, stored_since};
use super::recorder::Recorder;
use super::store::{OPEN, Store};
use super::{overlap, record};
use crate::changes::Scope;
use crate::world::World;

/// The points of every project, the oldest first.
pub fn recorded_points(store: &Store) -> Vec<Point> {
    overlap::attribute_changes(stored_since(store, 0))
}

/// The points, including those of calls that are still open, as far as they have come. `is_wanted`
/// picks the open calls that are worth a scan.
pub fn all_points(
    world: &World,
    is_wanted: impl Fn(&Call, &Scope) -> bool,
) -> io::Result<Vec<Point>> {
    let store = Store::of(world)?;
    let open = store
        .list(OPEN)
        .filter_map(|file| record::read(&file.path()));
    let is_wanted = |it: &OpenCall| it.keeps_copies && is_wanted(&it.call, &it.scope);
    let open: Vec<_> = open.filter(is_wanted).collect();
    let mut points = stored_since(&store, 0);
    if !open.is_empty() {
        let mut recorder = Recorder::new(world);
        points.extend(open.iter().map(|call| recorder.end(call, true).point));
        // A full disk must not stand in the way of a restore.
        let _ = recorder.close();
    }
    Ok(overlap::attribute_changes(in_order(points)))
}
