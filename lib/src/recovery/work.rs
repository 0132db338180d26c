//! The state of a session's work: steps folded into a bounded summary.

use serde::{Deserialize, Serialize};

use super::clean;
use super::step::{Command, Error, File, Step, Task, Turn};
use crate::tool::TaskState;

const MOST_PROMPTS: usize = 16;
const MOST_TASKS: usize = 200;
const MOST_FILES: usize = 100;
const MOST_COMMANDS: usize = 20;
/// A prompt shorter than this, in bytes, is a greeting or a "go on" more often than not.
pub const BRIEF_PROMPT: usize = 24;

/// Every list has its oldest entry first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    /// The first is the goal.
    pub prompts: Vec<String>,
    pub tasks: Vec<Task>,
    /// This and the next two go back to the last completed task.
    pub files: Vec<File>,
    pub commands: Vec<Command>,
    pub error: Option<Error>,
    /// The agent's last words since the last prompt.
    pub reply: String,
    pub turn: Turn,
    pub dropped: Dropped,
}

/// How many entries each list has lost to its limit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Dropped {
    pub prompts: usize,
    pub tasks: usize,
    pub files: usize,
    pub commands: usize,
}

impl Task {
    pub fn is_open(&self) -> bool {
        matches!(self.state, TaskState::Pending | TaskState::InProgress)
    }
}

impl Work {
    /// Gives whether the step completed a task.
    pub fn apply(&mut self, step: Step) -> bool {
        let mut completes = false;
        match step {
            Step::Prompt(text) => self.add_prompt(text),
            Step::Reply(text) => self.reply = text,
            Step::Ran(command) => self.add_command(command),
            Step::Changed(file) => self.add_file(file),
            Step::Failed(error) => self.error = Some(error),
            Step::Task { id, subject, state } => completes = self.change_task(id, subject, state),
            Step::Tasks(tasks) => completes = self.replace_tasks(tasks),
            Step::Turn(turn) => self.turn = turn,
        }
        if completes {
            self.files.clear();
            self.commands.clear();
            self.error = None;
            self.reply.clear();
            (self.dropped.files, self.dropped.commands) = (0, 0);
        }
        completes
    }

    pub fn is_empty(&self) -> bool {
        self.prompts.is_empty()
            && self.tasks.is_empty()
            && self.files.is_empty()
            && self.commands.is_empty()
    }

    pub fn is_unfinished(&self) -> bool {
        !self.is_empty() && (self.turn != Turn::Ended || self.tasks.iter().any(Task::is_open))
    }

    /// Makes it fit to be stored. Only what outlived the fold is worth redacting.
    pub fn clean(&mut self) {
        self.prompts.iter_mut().for_each(clean::prompt);
        let subjects = self.tasks.iter_mut().map(|task| &mut task.subject);
        let paths = self.files.iter_mut().map(|file| &mut file.path);
        let commands = self.commands.iter_mut().map(|command| &mut command.text);
        subjects.chain(paths).chain(commands).for_each(clean::line);
        self.error.iter_mut().for_each(Error::clean);
        clean::output(&mut self.reply);
        self.turn.clean();
    }

    /// As the start of another session, whose host gives out task ids of its own.
    pub fn handed_over(mut self) -> Self {
        self.tasks.iter_mut().for_each(|task| task.id.clear());
        self
    }

    fn add_prompt(&mut self, text: String) {
        self.turn = Turn::Open;
        if text.trim().is_empty() || is_for_tenter(&text) {
            return;
        }
        self.reply.clear();
        if let Some(earlier) = self.prompts.iter().skip(1).position(|known| *known == text) {
            self.prompts.remove(earlier + 1);
        }
        if self.prompts != [text.as_str()] {
            self.prompts.push(text);
        }
        if self.prompts.len() > MOST_PROMPTS {
            // The first two and the last two always stay.
            let brief =
                (2..MOST_PROMPTS - 1).find(|&place| self.prompts[place].len() < BRIEF_PROMPT);
            self.prompts.remove(brief.unwrap_or(2));
            self.dropped.prompts += 1;
        }
    }

    fn add_command(&mut self, command: Command) {
        if command.failed == Some(false) {
            self.error.take_if(|error| error.source == command.text);
        }
        self.commands.retain(|known| known.text != command.text);
        self.commands.push(command);
        if self.commands.len() > MOST_COMMANDS {
            let last_failed = self
                .commands
                .iter()
                .rposition(|known| known.failed == Some(true));
            self.commands.remove(usize::from(last_failed == Some(0)));
            self.dropped.commands += 1;
        }
    }

    fn add_file(&mut self, file: File) {
        self.files.retain(|known| known.path != file.path);
        self.files.push(file);
        if self.files.len() > MOST_FILES {
            self.files.remove(0);
            self.dropped.files += 1;
        }
    }

    fn change_task(
        &mut self,
        id: String,
        subject: Option<String>,
        state: Option<TaskState>,
    ) -> bool {
        // A task that was handed over has no id, and is known again by its subject.
        let is_it = |task: &Task| match task.id.as_str() {
            "" => Some(&task.subject) == subject.as_ref(),
            known => known == id,
        };
        let place = self.tasks.iter().rposition(is_it).unwrap_or_else(|| {
            self.tasks.push(Task {
                id: String::new(),
                subject: String::new(),
                state: TaskState::Pending,
            });
            self.tasks.len() - 1
        });
        let task = &mut self.tasks[place];
        let completes = task.is_open() && state == Some(TaskState::Completed);
        task.id = id;
        task.state = state.unwrap_or(task.state);
        if let Some(subject) = subject {
            task.subject = subject;
        }
        if task.state == TaskState::Deleted {
            self.tasks.remove(place);
        }
        self.limit_tasks();
        completes
    }

    fn replace_tasks(&mut self, mut tasks: Vec<Task>) -> bool {
        tasks.retain(|task| task.state != TaskState::Deleted);
        let was_open = |task: &Task| {
            self.tasks
                .iter()
                .any(|old| old.is_open() && old.subject == task.subject)
        };
        let done = |tasks: &[Task]| tasks.iter().filter(|task| !task.is_open()).count();
        // Counting also tells a task that was reworded as it was completed.
        let completes = tasks.iter().any(|task| !task.is_open() && was_open(task))
            || done(&tasks) > done(&self.tasks);
        self.tasks = tasks;
        self.dropped.tasks = 0;
        self.limit_tasks();
        completes
    }

    fn limit_tasks(&mut self) {
        while self.tasks.len() > MOST_TASKS {
            let completed = self.tasks.iter().position(|task| !task.is_open());
            self.tasks.remove(completed.unwrap_or(MOST_TASKS));
            self.dropped.tasks += 1;
        }
    }
}

/// An approval is good once; told again after a compaction it would read as a new one.
fn is_for_tenter(prompt: &str) -> bool {
    let prompt = prompt.trim().trim_matches('`');
    !prompt.contains('\n')
        && ["tenter allow ", "tenter plan approve "]
            .iter()
            .any(|start| prompt.starts_with(start))
}
