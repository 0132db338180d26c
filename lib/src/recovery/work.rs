//! The state of a session's work: steps folded into a bounded summary.

use serde::{Deserialize, Serialize};

use super::clean;
use super::step::{Command, Error, File, Moment, Step, Task, Turn};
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
    /// The tasks came with a handoff, so this session has no way to complete them.
    pub tasks_inherited: bool,
    /// How far back the next three go.
    pub since: Since,
    pub files: Vec<File>,
    pub commands: Vec<Command>,
    pub error: Option<Error>,
    /// The agent's last words since the last prompt.
    pub reply: String,
    pub turn: Turn,
    pub dropped: Dropped,
    #[serde(skip)]
    now: Moment,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Since {
    #[default]
    Start,
    CompletedTask,
    /// The start of a task that was in progress while another was completed.
    TaskInProgress,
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
        self.now += 1;
        match step {
            Step::Prompt(text) => self.add_prompt(text),
            Step::Reply(text) => self.reply = text,
            Step::Ran(command) => self.add_command(command),
            Step::Changed(file) => self.add_file(file),
            Step::Failed(error) => self.add_error(error),
            Step::Task { id, subject, state } => completes = self.change_task(id, subject, state),
            Step::Tasks(tasks) => completes = self.replace_tasks(tasks),
            Step::Turn(turn) => self.turn = turn,
        }
        if completes {
            self.forget_completed_work();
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
        let has_open_task = !self.tasks_inherited && self.tasks.iter().any(Task::is_open);
        !self.is_empty() && (self.turn != Turn::Ended || has_open_task)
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
        // So that it equals its stored copy.
        self.now = 0;
        self.tasks.iter_mut().for_each(|task| task.began = 0);
        self.files.iter_mut().for_each(|file| file.at = 0);
        self.commands.iter_mut().for_each(|command| command.at = 0);
        self.error.iter_mut().for_each(|error| error.at = 0);
    }

    /// As the start of another session, whose host gives out task ids of its own.
    pub fn handed_over(mut self) -> Self {
        self.tasks.iter_mut().for_each(|task| task.id.clear());
        self.tasks_inherited = true;
        self
    }

    /// Keeps only what may belong to a task that is still in progress.
    fn forget_completed_work(&mut self) {
        let running = self
            .tasks
            .iter()
            .filter(|task| task.state == TaskState::InProgress);
        let from = running.map(|task| task.began).min().unwrap_or(self.now);
        // What a list lost to its limit is older than its first entry.
        if self.files.first().is_none_or(|file| file.at < from) {
            self.dropped.files = 0;
        }
        if self
            .commands
            .first()
            .is_none_or(|command| command.at < from)
        {
            self.dropped.commands = 0;
        }
        self.files.retain(|file| file.at > from);
        self.commands.retain(|command| command.at > from);
        self.error.take_if(|error| error.at < from);
        self.reply.clear();
        self.since = if self.files.is_empty() && self.commands.is_empty() {
            Since::CompletedTask
        } else {
            Since::TaskInProgress
        };
    }

    fn add_error(&mut self, mut error: Error) {
        if self.error.as_ref().is_none_or(|last| error.displaces(last)) {
            error.at = self.now;
            self.error = Some(error);
        }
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

    fn add_command(&mut self, mut command: Command) {
        command.at = self.now;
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

    fn add_file(&mut self, mut file: File) {
        file.at = self.now;
        self.error.take_if(|error| error.is_about_file(&file.path));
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
        self.drop_inherited_tasks();
        // A task whose host gave no id is known again by its subject.
        let is_it = |task: &Task| match task.id.as_str() {
            "" => Some(&task.subject) == subject.as_ref(),
            known => known == id,
        };
        let known = self.tasks.iter().rposition(is_it);
        let place = known.unwrap_or_else(|| {
            self.tasks.push(Task {
                id: String::new(),
                subject: String::new(),
                state: TaskState::Pending,
                began: 0,
            });
            self.tasks.len() - 1
        });
        let task = &mut self.tasks[place];
        let completes = known.is_some() && task.is_open() && state == Some(TaskState::Completed);
        if task.state != TaskState::InProgress {
            task.began = self.now;
        }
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
        self.drop_inherited_tasks();
        let mut completes = false;
        for place in 0..tasks.len() {
            let earlier = earlier_self(&self.tasks, &tasks, place);
            let task = &mut tasks[place];
            completes |= !task.is_open() && earlier.is_some_and(Task::is_open);
            task.began = earlier
                .filter(|old| old.state == TaskState::InProgress)
                .map_or(self.now, |old| old.began);
        }
        self.tasks = tasks;
        self.dropped.tasks = 0;
        self.limit_tasks();
        completes
    }

    fn drop_inherited_tasks(&mut self) {
        if std::mem::take(&mut self.tasks_inherited) {
            self.tasks.clear();
            self.dropped.tasks = 0;
        }
    }

    fn limit_tasks(&mut self) {
        while self.tasks.len() > MOST_TASKS {
            let completed = self.tasks.iter().position(|task| !task.is_open());
            self.tasks.remove(completed.unwrap_or(MOST_TASKS));
            self.dropped.tasks += 1;
        }
    }
}

/// What a task of the new list was in the old: the one with its subject, or else, if it was
/// reworded, the one in its place.
fn earlier_self<'a>(old: &'a [Task], new: &[Task], place: usize) -> Option<&'a Task> {
    let is_same = |task: &&Task| task.subject == new[place].subject;
    let is_gone = |task: &&Task| new.iter().all(|other| other.subject != task.subject);
    let in_place = old.get(place);
    in_place
        .filter(is_same)
        .or_else(|| old.iter().find(is_same))
        .or_else(|| in_place.filter(is_gone))
}

/// An approval is good once; told again after a compaction it would read as a new one.
fn is_for_tenter(prompt: &str) -> bool {
    let prompt = prompt.trim().trim_matches('`');
    !prompt.contains('\n')
        && ["tenter allow ", "tenter plan approve "]
            .iter()
            .any(|start| prompt.starts_with(start))
}
