//! The lines that a checkpoint could show, each with its priority.

use std::path::Path;

use super::budget::Budget;
use super::instructions::{is_emphatic, is_only_a_rule};
use super::lines::ends;
use super::output::failure_excerpt;
use super::plan::{has_structure, outline};
use super::quote::{
    command_line, file_line, first_line, path_below, recorded, task_line, users_words,
};
use super::requests::{Request, RequestState};
use super::session::Checkpoint;
use super::step::Turn;
use super::texts;
use crate::text::{inline, shorten};
use crate::tool::TaskState;

/// After this many later messages a finished plan gets little room.
const PLAN_LIFE: usize = 4;
const SHOWN_COMMANDS: usize = 10;

/// In the order shown. From `PlanState` on, nothing is the user's words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Request,
    Instructions,
    Earlier,
    Plan,
    PlanState,
    Tasks,
    Files,
    Error,
    Commands,
    Reply,
}

pub struct Line {
    pub part: Part,
    /// Its place within the part.
    pub place: usize,
    /// Lower ranks get the room first, and within a rank the lower `turn`.
    pub rank: u8,
    pub turn: usize,
    pub text: String,
}

impl Line {
    fn new(part: Part, place: usize, (rank, turn): (u8, usize), text: String) -> Self {
        Self {
            part,
            place,
            rank,
            turn,
            text,
        }
    }
}

pub struct Parts<'a> {
    pub checkpoint: &'a Checkpoint,
    pub budget: Budget,
    pub root: Option<&'a Path>,
    pub texts: Option<&'a Path>,
}

impl Parts<'_> {
    pub fn all(&self) -> Vec<Line> {
        let mut lines = self.request();
        let instructions = self.instructions(&lines);
        for more in [
            instructions,
            self.earlier(),
            self.plan(),
            self.tasks(),
            self.files(),
            self.commands(),
            self.replies(),
        ] {
            lines.extend(more);
        }
        lines
    }

    /// The lines for a subagent: the rules that it must follow, and what the work is about.
    pub fn for_subagent(&self) -> Vec<Line> {
        let mut lines = self.all();
        lines.retain(|line| match line.part {
            Part::Instructions => true,
            Part::Earlier => line.rank == 1,
            Part::Request | Part::Plan | Part::Tasks => line.rank <= 1,
            _ => false,
        });
        lines
    }

    fn requests(&self) -> &[Request] {
        &self.checkpoint.work.requests.0
    }

    /// An interrupted request is still the current one if all that followed it is "go on".
    fn current_start(&self) -> usize {
        let requests = self.requests();
        let first = self.checkpoint.work.requests.current_start();
        let is_replaced = |&place: &usize| {
            requests[place].state == RequestState::Interrupted
                && !requests[place + 1..].iter().all(Request::is_bare)
        };
        let start = (first..requests.len())
            .rfind(is_replaced)
            .map_or(first, |place| place + 1);
        start.min(requests.len().saturating_sub(1))
    }

    fn plan_place(&self) -> Option<usize> {
        self.requests().iter().rposition(Request::is_plan)
    }

    /// Every message since the agent last ended a turn.
    fn request(&self) -> Vec<Line> {
        let start = self.current_start();
        let line = |(place, request): (usize, &Request)| {
            let age = self.requests().len() - 1 - place;
            let (rank, percent) = match age {
                0 => (0, 24),
                _ if place == start => (0, 16),
                1 | 2 => (1, 10),
                _ => (3, 6),
            };
            let question_share = match (place == start, request.is_bare()) {
                (true, true) => 16,
                (true, false) => 10,
                (false, true) => 6,
                (false, false) => 0,
            };
            let text = self.message(place, "", percent) + &self.question(request, question_share);
            Line::new(Part::Request, place, (rank, age), text)
        };
        self.requests()
            .iter()
            .enumerate()
            .skip(start)
            .map(line)
            .collect()
    }

    fn instructions(&self, request: &[Line]) -> Vec<Line> {
        let rules = &self.checkpoint.work.instructions;
        let is_finished = self.checkpoint.work.turn == Turn::Ended;
        let line = |(place, rule): (usize, &String)| {
            let age = rules.len() - 1 - place;
            let text = users_words(rule);
            let is_shown = !is_finished
                && request
                    .iter()
                    .any(|line| line.rank == 0 && line.text.contains(&format!(" {rule}")));
            let rank = match age {
                ..16 if is_emphatic(rule) => 1,
                _ if age < 6 || is_emphatic(rule) => 2,
                _ => 4,
            };
            (!is_shown).then(|| Line::new(Part::Instructions, place, (rank, age), text))
        };
        rules.iter().enumerate().filter_map(line).collect()
    }

    fn earlier(&self) -> Vec<Line> {
        let (current, earlier) = (
            &self.requests()[self.current_start()..],
            &self.requests()[..self.current_start()],
        );
        // After a mere "go on", the message before it is what the work is about.
        let needs_subject = current.iter().all(Request::is_bare);
        let mut telling = 0;
        let line = |(age, (place, request)): (usize, (usize, &Request))| {
            telling += usize::from(!request.is_bare());
            let (rank, percent) = match telling {
                _ if request.is_plan() => (0, 4),
                1 if needs_subject && !request.is_bare() => (1, 12),
                ..=2 if age < 4 => (2, 7),
                _ if place == 0 && !request.is_bare() => (3, 5),
                _ if age < 8 => (3, 4),
                _ => (4, 4),
            };
            let label = if request.state == RequestState::Finished {
                "[finished] "
            } else {
                ""
            };
            let question = self.question(request, if request.is_bare() { 3 } else { 0 });
            Line::new(
                Part::Earlier,
                age,
                (rank, 4 + 2 * age),
                self.message(place, label, percent) + &question,
            )
        };
        let is_own_line = |&(place, _): &(usize, &Request)| {
            let text = &earlier[place].text;
            !(self.checkpoint.work.instructions.contains(text) && is_only_a_rule(text))
        };
        earlier
            .iter()
            .enumerate()
            .filter(is_own_line)
            .rev()
            .enumerate()
            .map(line)
            .collect()
    }

    /// One of the user's messages within a share of the budget, or the title of a plan.
    fn message(&self, place: usize, label: &str, percent: usize) -> String {
        let request = &self.requests()[place];
        let label = if request.state == RequestState::Interrupted {
            "[interrupted] "
        } else {
            label
        };
        let text = &request.text;
        if request.is_plan() && (self.budget.is_limited() || self.plan_place() == Some(place)) {
            let approving = if request.is_approved_plan {
                "(approving the agent's plan) "
            } else {
                ""
            };
            let mut lines = text.lines().filter(|line| !line.trim().is_empty());
            let first = lines.next().unwrap_or_default();
            let title = lines
                .next()
                .filter(|line| line.starts_with('#') && !first.starts_with('#'));
            let opening = format!(
                "{label}{approving}{} {}",
                shorten(first, 400),
                shorten(title.unwrap_or_default(), 200)
            );
            let rest = if self.plan_place() == Some(place) {
                "See \"The plan\" below.".into()
            } else {
                self.whole(text)
            };
            return format!("{}\n  {rest}", users_words(opening.trim_end()));
        }
        let shown = self.shortened(text, percent);
        let mut block = users_words(&format!("{label}{shown}"));
        if shown.len() < text.len() && shown.contains("[…]") && texts::is_kept(text) {
            block.extend(["\n  ", &self.whole(text)]);
        }
        block
    }

    fn shortened(&self, text: &str, percent: usize) -> String {
        let limit = self.budget.share(text, percent);
        if text.len() > limit && percent >= 10 && has_structure(text) {
            // The mark before each line takes room too.
            outline(text, limit - limit / 12)
        } else {
            ends(text, limit)
        }
    }

    fn whole(&self, text: &str) -> String {
        match self.texts.filter(|_| texts::is_kept(text)) {
            Some(folder) => {
                let file = folder.join(texts::file_name(text));
                format!("The whole text is in {}", inline(&file.to_string_lossy()))
            }
            None => format!(
                "`{}` shows the whole text.",
                self.checkpoint.command_to_show()
            ),
        }
    }

    /// A question comes last, so the start of a long message gets less of the room.
    fn question(&self, request: &Request, percent: usize) -> String {
        let text = request.question.as_str();
        if text.is_empty() || percent == 0 {
            return String::new();
        }
        let limit = self.budget.share(text, percent);
        let tail = &text[text.ceil_char_boundary(text.len().saturating_sub(limit - limit / 4))..];
        let head = &text[..text.len() - tail.len()];
        let shown = if head.len() <= limit / 4 {
            text.into()
        } else {
            format!("{} {tail}", shorten(head, limit / 4))
        };
        format!(
            "\n  That was said after this message of the agent's:\n{}",
            recorded(&shown)
        )
    }

    fn plan(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        let mut add =
            |part, place, rank, text| lines.push(Line::new(part, place, (rank, place), text));
        if let Some(place) = self.plan_place() {
            let text = &self.requests()[place].text;
            let is_current = place >= self.checkpoint.work.requests.current_start();
            let is_old = self.budget.is_limited()
                && !is_current
                && self.requests().len() - place > PLAN_LIFE;
            let fits = !is_old && users_words(text).len() <= self.budget.share(text, 45);
            let shown = self.shortened(
                text,
                if fits {
                    100
                } else if is_old {
                    10
                } else if is_current {
                    34
                } else {
                    22
                },
            );
            let age = if is_current {
                ""
            } else {
                "It came with an earlier message, so some or all of it may be done. "
            };
            let source = if fits {
                "It is whole.".into()
            } else {
                format!("This is its outline. {}", self.whole(text))
            };
            add(Part::Plan, 0, 0, format!("{age}{source}"));
            add(Part::Plan, 20, 1, users_words(&shown));
        }
        if let Some(active) = &self.checkpoint.plan {
            add(Part::PlanState, 0, 1, inline(active));
        } else if let Some(file) = &self.checkpoint.work.plan_file {
            add(
                Part::PlanState,
                0,
                1,
                format!(
                    "The agent last wrote a plan to {}",
                    path_below(self.root, file)
                ),
            );
        }
        lines
    }

    fn tasks(&self) -> Vec<Line> {
        let tasks = &self.checkpoint.work.tasks;
        let has_open = tasks.iter().any(super::step::Task::is_open);
        let line = |(place, task): (usize, &super::step::Task)| {
            let open_before = tasks[..place].iter().filter(|task| task.is_open()).count();
            let done_after = tasks[place..].iter().filter(|task| !task.is_open()).count();
            let order = match task.state {
                TaskState::InProgress => (1, 0),
                TaskState::Pending => (if open_before < 6 { 2 } else { 3 }, 1 + open_before),
                _ => (if has_open { 3 } else { 4 }, 2 * done_after),
            };
            Line::new(Part::Tasks, place, order, task_line(task))
        };
        tasks.iter().enumerate().map(line).collect()
    }

    fn files(&self) -> Vec<Line> {
        let files = &self.checkpoint.work.files;
        let line = |(place, file)| {
            let age = files.len() - 1 - place;
            let rank = match age {
                0 => 1,
                1..10 => 2,
                _ => 3,
            };
            Line::new(Part::Files, place, (rank, age), file_line(file, self.root))
        };
        files.iter().enumerate().map(line).collect()
    }

    fn commands(&self) -> Vec<Line> {
        let work = &self.checkpoint.work;
        let mut lines = Vec::new();
        for (place, command) in work.commands.iter().enumerate() {
            let age = work.commands.len() - 1 - place;
            let is_last_error = work
                .error
                .as_ref()
                .is_some_and(|error| error.source == command.text);
            let order = match age {
                _ if is_last_error || command.refused => (2, 0),
                ..5 => (3, 2 * age),
                // They would only fill the context that was just freed.
                SHOWN_COMMANDS.. if self.budget.is_limited() => continue,
                _ => (4, 2 * age),
            };
            lines.push(Line::new(
                Part::Commands,
                place,
                order,
                command_line(command),
            ));
        }
        if let Some(error) = &work.error {
            let output = failure_excerpt(&error.output, self.budget.share(&error.output, 15));
            let text = recorded(&format!("{}\n{output}", first_line(&error.source)));
            lines.push(Line::new(Part::Error, 0, (1, 5), text));
        }
        lines
    }

    fn replies(&self) -> Vec<Line> {
        let work = &self.checkpoint.work;
        let said = work
            .progress
            .iter()
            .chain([&work.reply])
            .filter(|text| !text.is_empty());
        let line = |(place, text): (usize, &String)| {
            let (order, percent) = match work.progress.len() - place {
                0 => ((1, 6), if work.turn == Turn::Ended { 16 } else { 9 }),
                age => ((if age == 1 || place == 0 { 2 } else { 3 }, 3 * age), 4),
            };
            let shown = ends(text, self.budget.share(text, percent));
            Line::new(Part::Reply, place, order, recorded(&shown))
        };
        said.enumerate().map(line).collect()
    }
}
