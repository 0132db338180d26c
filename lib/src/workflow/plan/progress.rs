//! How far a plan has come: its boxes, and the step and round that they belong to.

use serde::{Deserialize, Serialize};

use super::{Document, Plan, Role, Task};
use crate::text::shorten;
use crate::workflow::checkbox::Checkbox;
use crate::workflow::layout::Style;
use crate::workflow::markdown::Line;
use crate::workflow::words::{fold, leading_number, numbered};

/// ADD's step in which source is written.
const IMPLEMENTATION: u16 = 30;
/// ADD's optional step, for what only running the product shows.
const RUNTIME: u16 = 90;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// In tenths: Step 3.5 is 35.
    pub step: Option<u16>,
    pub round: Option<u32>,
}

/// A box, or a task that has none.
pub struct Entry {
    pub role: Role,
    pub file: String,
    /// `None` for a task without a box.
    pub line: Option<usize>,
    pub done: bool,
    pub position: Position,
    pub(in crate::workflow) checkbox: Checkbox,
}

impl Entry {
    pub fn may_stay_open(&self) -> bool {
        self.checkbox.tag == Some('r') || self.position.step == Some(RUNTIME)
    }

    pub fn text(&self) -> &str {
        &self.checkbox.text
    }
}

pub struct Progress {
    pub entries: Vec<Entry>,
    /// The first step and the first round with an open box.
    pub position: Position,
    /// The heading of the current step, or the current task.
    pub step_title: Option<String>,
    pub rounds: u32,
}

impl Progress {
    /// `completed` numbers the tasks that were completed with the host's task tool.
    pub fn of(plan: &Plan, completed: &[String]) -> Self {
        let documents = plan
            .documents
            .iter()
            .filter(|document| document.role != Role::Design);
        let entries = documents
            .flat_map(|document| entries_of(document, plan.style))
            .collect();
        let mut progress = Self {
            entries,
            position: Position::default(),
            step_title: None,
            rounds: 1,
        };
        match plan.style {
            Style::Add => progress.find_position(plan),
            Style::Vibe => progress.add_tasks(plan, completed),
        }
        progress
    }

    fn find_position(&mut self, plan: &Plan) {
        let step = self.open().find_map(|entry| entry.position.step);
        let round = self.open().filter_map(|entry| entry.position.round).min();
        self.position = Position { step, round };
        let headings = plan
            .documents
            .iter()
            .flat_map(|document| document.markdown.headings());
        self.rounds = headings.filter_map(round_of).max().unwrap_or(1);
        self.step_title = plan
            .document(Role::Route)
            .zip(step)
            .and_then(|(route, step)| {
                let heading = route
                    .markdown
                    .headings()
                    .find(|line| step_of(line) == Some(step))?;
                Some(heading.text.clone())
            });
    }

    fn add_tasks(&mut self, plan: &Plan, completed: &[String]) {
        for task in plan.tasks() {
            let is_completed = completed.contains(&task.number);
            if task.boxes.is_empty() {
                self.entries.push(boxless(plan, &task));
            }
            let is_own = |entry: &&mut Entry| match entry.line {
                Some(line) => task.boxes.contains(&line),
                None => entry.checkbox.text == task.title,
            };
            for entry in self.entries.iter_mut().filter(is_own) {
                entry.done |= is_completed;
            }
            if !(is_completed || task.ticked) {
                self.step_title.get_or_insert(task.title);
            }
        }
    }

    /// The boxes that must be ticked before the plan is accepted.
    pub fn open(&self) -> impl Iterator<Item = &Entry> {
        self.entries
            .iter()
            .filter(|entry| !entry.done && !entry.may_stay_open())
    }

    fn has_begun(&self, same: impl Fn(&Position) -> bool) -> bool {
        self.entries
            .iter()
            .any(|entry| entry.done && same(&entry.position))
    }

    /// Whether work that began at `worked` leaves rounds for another time.
    pub fn has_later_rounds(&self, worked: Position) -> bool {
        let reached = self.reached_round(worked);
        self.open().any(|entry| entry.position.round > reached)
    }

    fn reached_round(&self, worked: Position) -> Option<u32> {
        let current = self.position.round;
        let is_reached = worked.round.is_none()
            || current <= worked.round
            || self.has_begun(|position| position.round == current);
        if is_reached { current } else { worked.round }
    }

    /// The open boxes that work begun at `worked` has to finish. The next step or round is not
    /// due until it is begun, or no stop before the plan's end could pass.
    pub fn due(&self, worked: Position) -> Vec<&Entry> {
        let (round, is_interim) = (self.reached_round(worked), self.has_later_rounds(worked));
        let step = self.position.step.filter(|&step| {
            step <= worked.step.unwrap_or(step).max(IMPLEMENTATION)
                || self.has_begun(|position| position.step == Some(step))
        });
        let is_due = |entry: &&Entry| match entry.position {
            Position {
                round: own @ Some(_),
                ..
            } => own <= round,
            _ if is_interim => false,
            Position { step: own, .. } => own.is_none() || own == step,
        };
        self.open().filter(is_due).collect()
    }

    /// Such as `Step 3: Implement, round 1/2, 4 of 9 done`.
    pub fn summary(&self) -> String {
        let mut parts = Vec::from_iter(
            self.step_title
                .as_ref()
                .map(|title| shorten(title, 80).into()),
        );
        parts.push(format!(
            "round {}/{}",
            self.position.round.unwrap_or(self.rounds),
            self.rounds
        ));
        let done = self.entries.iter().filter(|entry| entry.done).count();
        parts.push(format!("{done} of {} done", self.entries.len()));
        parts.join(", ")
    }
}

fn entries_of(document: &Document, style: Style) -> impl Iterator<Item = Entry> {
    let markdown = &document.markdown;
    markdown
        .lines
        .iter()
        .enumerate()
        .filter_map(move |(index, line)| {
            let done = line.tick?;
            let headings = || markdown.headings_over(line).filter(|_| style == Style::Add);
            Some(Entry {
                role: document.role,
                file: document.path.clone(),
                line: Some(line.number),
                done,
                position: Position {
                    step: headings()
                        .filter(|_| document.role == Role::Route)
                        .filter_map(step_of)
                        .last(),
                    round: headings().find_map(round_of),
                },
                checkbox: Checkbox::read(markdown.block(index)),
            })
        })
}

fn boxless(plan: &Plan, task: &Task) -> Entry {
    Entry {
        role: Role::Plan,
        file: plan.files.path(Role::Plan).unwrap_or_default().into(),
        line: None,
        done: false,
        position: Position::default(),
        checkbox: Checkbox {
            text: task.title.clone(),
            ..Checkbox::default()
        },
    }
}

fn step_of(heading: &Line) -> Option<u16> {
    let number = numbered(&heading.text, "step|步骤")?;
    let (whole, fraction) = number.split_once('.').unwrap_or((&number, "0"));
    [whole, fraction.get(..1)?].concat().parse().ok()
}

/// `<第2轮>`, `第二轮` or `Round 2`.
fn round_of(heading: &Line) -> Option<u32> {
    let chinese = || {
        let title = fold(&heading.text);
        let title = title.trim_start_matches(|c: char| !c.is_alphanumeric());
        let (number, rest) = leading_number(title.strip_prefix('第')?)?;
        rest.trim_start().starts_with('轮').then_some(number)
    };
    numbered(&heading.text, "round|轮次")
        .or_else(chinese)?
        .parse()
        .ok()
}
