//! Which step answers which request.

use std::collections::VecDeque;

use serde_json::Value;

use super::{Lane, Request};
use crate::rig::hosts::Driver;
use crate::rig::{Step, say};

/// Says nothing of the conversation, so whatever outlives a compaction came from a hook or the host.
/// `OpenCode` 2 takes none without this heading.
const SUMMARY: &str = "## Objective\nSome work was done.";

pub struct Script {
    main: VecDeque<Step>,
    marked: Vec<(String, VecDeque<Step>)>,
}

impl Script {
    pub fn new(steps: impl IntoIterator<Item = Step>) -> Self {
        Self {
            main: steps.into_iter().collect(),
            marked: Vec::new(),
        }
    }

    pub fn add_lane(&mut self, marker: &str, steps: impl IntoIterator<Item = Step>) {
        self.marked
            .push((marker.into(), steps.into_iter().collect()));
    }

    pub(super) fn unused(&self) -> usize {
        let marked = self.marked.iter().flat_map(|(_, steps)| steps);
        self.main
            .iter()
            .chain(marked)
            .filter(|step| !step.repeats)
            .count()
    }

    pub(super) fn next(&mut self, body: Value, driver: &Driver) -> (Request, Step) {
        let mut request = Request {
            lane: Lane::Main,
            body,
        };
        let said = request.user_text();
        let (lane, step) = if request.text().contains(driver.asks_for_summary) {
            (Lane::Compaction, say(SUMMARY))
        } else if !request.offers_tools() {
            (Lane::Housekeeping, say(SUMMARY))
        } else if let Some((marker, steps)) = self
            .marked
            .iter_mut()
            .find(|(marker, _)| said.contains(marker))
        {
            (Lane::Marked(marker.clone()), take(steps))
        } else {
            (Lane::Main, take(&mut self.main))
        };
        request.lane = lane;
        (request, step)
    }
}

fn take(steps: &mut VecDeque<Step>) -> Step {
    match steps.front() {
        Some(step) if step.repeats => step.clone(),
        _ => steps.pop_front().unwrap_or_else(|| say("Done.")),
    }
}
