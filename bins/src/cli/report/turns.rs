//! The files that each turn changed, from undo's points.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;
use tenter_lib::changes::{ChangeKind, FilePath};
use tenter_lib::journal::Record;
use tenter_lib::time::stamp;
use tenter_lib::undo::{Point, Store, recorded_points};
use tenter_lib::world::World;

#[derive(Serialize)]
pub struct Turn {
    /// When the turn's first change was made.
    pub time: String,
    pub host: String,
    pub session: String,
    pub project: String,
    /// For `tenter undo ID --turn`.
    pub id: String,
    pub calls: usize,
    pub files: Vec<File>,
}

#[derive(Serialize)]
pub struct File {
    pub path: String,
    pub change: ChangeKind,
}

/// The newest first. Prompts are left out, because the page is meant to be shared.
pub fn gather(world: &World, matches: impl Fn(&Record) -> bool) -> Vec<Turn> {
    let points = Store::of(world)
        .map(|store| recorded_points(&store))
        .unwrap_or_default();
    let mut turns: BTreeMap<_, Vec<&Point>> = BTreeMap::new();
    for point in points.iter().filter(|point| !point.is_undo()) {
        let record = Record {
            ts: time(point).into(),
            host: point.call.host.as_str().into(),
            session: point.call.session.as_str().into(),
            project: point
                .call
                .project
                .to_path()
                .to_string_lossy()
                .into_owned()
                .into(),
            ..Record::default()
        };
        if matches(&record) {
            turns
                .entry((&point.call.session, point.turn.started))
                .or_default()
                .push(point);
        }
    }
    let mut turns: Vec<_> = turns.values().filter_map(|points| turn(points)).collect();
    turns.sort_by(|one, other| other.time.cmp(&one.time));
    turns
}

fn turn(points: &[&Point]) -> Option<Turn> {
    // Whether each file was there before the turn, and after it.
    let mut sides: BTreeMap<&FilePath, (bool, bool)> = BTreeMap::new();
    for change in points.iter().flat_map(|point| &point.changes) {
        sides
            .entry(&change.path)
            .or_insert((change.before.is_some(), false))
            .1 = change.after.is_some();
    }
    let first = points.first()?;
    let file = |(path, sides): (&FilePath, _)| {
        let change = match sides {
            (false, false) => return None,
            (false, true) => ChangeKind::Created,
            (true, false) => ChangeKind::Deleted,
            (true, true) => ChangeKind::Modified,
        };
        Some(File {
            path: path.shown_from(&first.call.project),
            change,
        })
    };
    let files: Vec<_> = sides.into_iter().filter_map(file).collect();
    (!files.is_empty()).then(|| Turn {
        time: time(first),
        host: first.call.host.clone(),
        session: first.call.session.clone(),
        project: first.call.project.to_string(),
        id: first.call.id.clone(),
        calls: points.len(),
        files,
    })
}

fn time(point: &Point) -> String {
    stamp(Duration::from_micros(point.call.started))
}
