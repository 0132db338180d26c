//! Stops by rule.

use std::collections::BTreeMap;

use serde::Serialize;
use tenter_lib::event::EventKind;
use tenter_lib::journal::Record;
use tenter_lib::outcome::Status;

use super::figures::percent;
use super::is_stop;

#[derive(Default)]
pub struct Rules(BTreeMap<String, Row>);

#[derive(Default, Serialize)]
pub struct Row {
    pub rule: String,
    pub blocked: u64,
    pub asked: u64,
    /// The rule applied, but the user had allowed the call, paused Tenter or set it to watch.
    pub waived: u64,
    pub latest: String,
}

impl Rules {
    pub fn add(&mut self, record: &Record) {
        let is_waived = !record.rule.is_empty() && record.event == EventKind::PreToolUse.name();
        if !is_stop(record.status) && !is_waived {
            return;
        }
        let row = self.0.entry(record.rule.to_string()).or_default();
        match record.status {
            Status::Blocked => row.blocked += 1,
            Status::Asked => row.asked += 1,
            _ => row.waived += 1,
        }
        let about = if record.subject().is_empty() {
            &record.detail
        } else {
            record.subject()
        };
        about.clone_into(&mut row.latest);
    }

    /// The most frequent first.
    pub fn rows(self) -> Vec<Row> {
        let mut rows: Vec<Row> = self
            .0
            .into_iter()
            .map(|(rule, row)| Row { rule, ..row })
            .collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.total()));
        rows
    }
}

impl Row {
    fn total(&self) -> u64 {
        self.blocked + self.asked + self.waived
    }

    /// Each part's class and width, against the longest bar.
    pub fn parts(&self, longest: &Self) -> impl Iterator<Item = (&'static str, f64)> {
        let parts = [
            ("blocked", self.blocked),
            ("asked", self.asked),
            ("waived", self.waived),
        ];
        let whole = longest.total();
        parts
            .into_iter()
            .filter(|&(_, part)| part > 0)
            .map(move |(class, part)| (class, percent(part, whole)))
    }
}
