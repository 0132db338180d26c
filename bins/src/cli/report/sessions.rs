//! A timeline for each of the latest sessions.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};

use jiff::Timestamp;
use serde::Serialize;
use tenter_lib::journal::Record;
use tenter_lib::outcome::Status;
use tenter_lib::text::stable_hash;

use super::figures::percent;
use super::is_stop;

/// A timeline lists this many of the latest routine events, and as many of the others.
const ROWS: usize = 60;
/// A timeline's bar has room for this many marks.
const SLOTS: u64 = 160;
/// Sessions are followed until this many newer ones have been heard from.
const FOLLOWED: usize = 256;

pub struct Sessions {
    wanted: usize,
    seen: HashSet<u64>,
    followed: HashMap<u64, Timeline>,
}

#[derive(Default, Serialize)]
pub struct Timeline {
    pub id: String,
    pub host: String,
    pub project: String,
    pub started: String,
    pub length_us: u64,
    pub events: u64,
    pub stops: u64,
    pub failures: u64,
    /// The session was silent for long, and its earlier part is left out.
    pub partial: bool,
    pub rows: VecDeque<Row>,
    #[serde(skip)]
    routine: VecDeque<Row>,
    /// Milliseconds since the epoch.
    #[serde(skip)]
    times: Vec<(i64, Status)>,
}

#[derive(Default, Serialize)]
pub struct Row {
    /// Events before this one that are not listed.
    pub skipped: u64,
    pub time: String,
    pub event: String,
    pub status: Status,
    pub us: Option<u64>,
    pub rule: String,
    pub subject: String,
    pub detail: String,
    #[serde(skip)]
    serial: u64,
}

impl Sessions {
    pub fn new(wanted: usize) -> Self {
        Self {
            wanted,
            seen: HashSet::new(),
            followed: HashMap::new(),
        }
    }

    pub fn add(&mut self, time: Timestamp, record: &Record) {
        if record.session.is_empty() {
            return;
        }
        if self.followed.len() >= 2 * FOLLOWED {
            self.followed = self.take_latest(FOLLOWED).collect();
        }
        let key = stable_hash(&[&record.host, &record.session]);
        let timeline = self.followed.entry(key).or_insert_with(|| Timeline {
            id: record.session.to_string(),
            host: record.host.to_string(),
            project: record.project.to_string(),
            started: record.ts.to_string(),
            partial: !self.seen.insert(key),
            ..Timeline::default()
        });
        timeline.add(time, record);
    }

    fn take_latest(&mut self, count: usize) -> impl Iterator<Item = (u64, Timeline)> + use<> {
        let mut all: Vec<_> = self.followed.drain().collect();
        all.sort_by_key(|(key, timeline)| (Reverse(timeline.times.last().copied()), *key));
        all.into_iter().take(count)
    }

    pub fn count(&self) -> u64 {
        self.seen.len() as u64
    }

    /// The latest first.
    pub fn timelines(mut self) -> Vec<Timeline> {
        self.take_latest(self.wanted)
            .map(|(_, timeline)| timeline.finished())
            .collect()
    }
}

impl Timeline {
    fn add(&mut self, time: Timestamp, record: &Record) {
        let is_routine = record.status == Status::Ok && record.is_hook() && record.rule.is_empty();
        let rows = if is_routine {
            &mut self.routine
        } else {
            &mut self.rows
        };
        // Reuses the oldest row's strings, since allocating would be most of an event's cost.
        let mut row = if rows.len() == ROWS {
            rows.pop_front().unwrap_or_default()
        } else {
            Row::default()
        };
        record.ts.as_ref().clone_into(&mut row.time);
        record.event.as_ref().clone_into(&mut row.event);
        record.rule.as_ref().clone_into(&mut row.rule);
        record.subject().clone_into(&mut row.subject);
        record.detail.as_ref().clone_into(&mut row.detail);
        (row.serial, row.status, row.us) = (
            self.events,
            record.status,
            record.is_hook().then_some(record.us),
        );
        rows.push_back(row);
        self.times.push((time.as_millisecond(), record.status));
        self.events += 1;
        self.stops += u64::from(is_stop(record.status));
        self.failures += u64::from(record.status == Status::Failed);
    }

    fn finished(mut self) -> Self {
        self.rows.append(&mut self.routine);
        self.rows.make_contiguous().sort_by_key(|row| row.serial);
        let mut next = 0;
        for row in &mut self.rows {
            row.skipped = row.serial - next;
            next = row.serial + 1;
        }
        self.times.sort_unstable();
        let ends = self.times.first().zip(self.times.last());
        self.length_us = ends.map_or(0, |(first, last)| first.0.abs_diff(last.0) * 1000);
        self
    }

    /// Each mark's place in percent, and the gravest status there.
    pub fn marks(&self) -> Vec<(f64, &'static str)> {
        let start = self.times.first().map_or(0, |first| first.0);
        let slot = |time: i64| time.abs_diff(start) * SLOTS / (self.length_us / 1000).max(1);
        let slots = self.times.chunk_by(|a, b| slot(a.0) == slot(b.0));
        let mark = |events: &[(i64, Status)]| {
            let gravest = events
                .iter()
                .map(|&(_, status)| status)
                .max()
                .unwrap_or_default();
            (percent(slot(events[0].0), SLOTS), gravest.name())
        };
        slots.map(mark).collect()
    }

    pub fn project_name(&self) -> &str {
        self.project.rsplit(['/', '\\']).next().unwrap_or_default()
    }
}

impl Row {
    pub fn clock(&self) -> &str {
        self.time.get(11..19).unwrap_or(&self.time)
    }
}
