//! Attributes changes when calls overlap. A scan cannot tell who changed a file, so it goes to the
//! call that named it.

use super::point::Point;
use crate::changes::{Change, GitFolders};

/// Gives each change to one point, and drops the points left empty. `points` are in the order of
/// their start.
pub(super) fn attribute_changes(mut points: Vec<Point>) -> Vec<Point> {
    let mut neighbours = vec![Vec::new(); points.len()];
    for (first, point) in points.iter().enumerate() {
        let later =
            (first + 1..points.len()).take_while(|&it| points[it].call.started < point.ended);
        for second in later {
            neighbours[first].push(second);
            neighbours[second].push(first);
        }
    }
    let share = |(at, others): (usize, &Vec<usize>)| {
        let others: Vec<_> = others.iter().map(|&it| &points[it]).collect();
        let changes = own_changes(&points[at], &others);
        let is_shared = changes.iter().any(|change| !change.is_named)
            && others
                .iter()
                .any(|other| ran_concurrently(&points[at], other));
        (at, changes, is_shared)
    };
    let overlapping = neighbours.iter().enumerate().filter(|it| !it.1.is_empty());
    for (at, changes, is_shared) in overlapping.map(share).collect::<Vec<_>>() {
        (points[at].changes, points[at].is_shared) = (changes, is_shared);
    }
    points.retain(|point| !point.is_empty());
    points
}

/// A call whose end was never reported has most likely ended before the session's next.
fn ran_concurrently(point: &Point, other: &Point) -> bool {
    let (one, two) = (&point.call, &other.call);
    (one.project.is_within(&two.project) || two.project.is_within(&one.project))
        && (one.session != two.session || !(point.is_late() || other.is_late()))
}

/// `others` are in the order of their start.
pub(super) fn own_changes(point: &Point, others: &[&Point]) -> Vec<Change> {
    let overlaps = |other: &&Point| {
        other.call.id != point.call.id
            && other.call.started < point.ended
            && point.call.started < other.ended
    };
    let others: Vec<_> = others.iter().copied().filter(overlaps).collect();
    let git = GitFolders::new(&point.git_folders);
    let own = |change: &Change| {
        let claims = others.iter().filter_map(|other| {
            let (theirs, is_later) = (
                other.change(&change.path)?,
                other.call.started > point.call.started,
            );
            let is_theirs = point.is_late() && is_later
                || theirs.is_named && !change.is_named && (is_later || !other.is_late());
            is_theirs.then_some((theirs, is_later))
        });
        let claims: Vec<_> = claims.collect();
        let mut change = change.clone();
        let (Some(&(first, is_later)), Some(&(last, _))) = (claims.first(), claims.last()) else {
            return Some(change);
        };
        if is_later && (point.is_late() || git.is_same(change.after, last.after)) {
            change.after = first.before;
        } else if git.is_same(change.before, first.before) {
            change.before = last.after;
        }
        (!git.is_same(change.before, change.after)).then_some(change)
    };
    point.changes.iter().filter_map(own).collect()
}
