//! The state of a session's work, as a checkpoint stores it.

use serde::{Deserialize, Serialize};

use super::clean;
use super::requests::Requests;
use super::step::{Command, Error, File, Task, Turn};
use crate::redact::Redactor;

/// Every list has its oldest entry first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    #[serde(flatten)]
    pub requests: Requests,
    /// The user's rules, which outlast the request that they came with.
    pub(crate) instructions: Vec<String>,
    /// The last plan that the agent wrote to a file.
    pub(crate) plan_file: Option<String>,
    pub tasks: Vec<Task>,
    /// The tasks came with a handoff, so this session has no way to complete them.
    pub(crate) tasks_inherited: bool,
    pub files: Vec<File>,
    /// Paths that shell commands may have written. Those that git shows as changed join `files`.
    #[serde(skip)]
    pub(crate) written_by_commands: Vec<String>,
    /// Git was asked about every one of the files.
    pub(crate) files_checked: bool,
    /// How far back the commands go.
    pub since: Since,
    pub commands: Vec<Command>,
    /// The last failure that still stands.
    pub error: Option<Error>,
    /// What the agent said before its last words: the first thing after the prompt, and the newest.
    pub progress: Vec<String>,
    /// The agent's last words since the last prompt.
    pub reply: String,
    pub turn: Turn,
    pub dropped: Dropped,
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

impl Work {
    pub fn is_empty(&self) -> bool {
        self.requests.0.is_empty()
            && self.tasks.is_empty()
            && self.files.is_empty()
            && self.commands.is_empty()
    }

    pub(crate) fn has_open_task(&self) -> bool {
        !self.tasks_inherited && self.tasks.iter().any(Task::is_open)
    }

    pub fn is_unfinished(&self) -> bool {
        !self.is_empty() && (self.turn != Turn::Ended || self.has_open_task())
    }

    pub(crate) fn has_same_prompts(&self, other: &Self) -> bool {
        self.requests.texts().next_back() == other.requests.texts().next_back()
            && self.requests.0.len() + self.dropped.prompts
                == other.requests.0.len() + other.dropped.prompts
    }

    /// The newest request that says something by itself.
    pub fn subject(&self) -> Option<&str> {
        let telling = self.requests.0.iter().rfind(|request| !request.is_bare());
        telling
            .or(self.requests.0.last())
            .map(|request| request.text.as_str())
    }

    /// Prepares it for storing. Redacting only now skips all that the fold has dropped.
    pub(crate) fn clean(&mut self, redactor: &Redactor) {
        self.requests.clean(redactor);
        let subjects = self.tasks.iter_mut().map(|task| &mut task.subject);
        let paths = self.files.iter_mut().map(|file| &mut file.path);
        let commands = self.commands.iter_mut().map(|command| &mut command.text);
        for line in subjects
            .chain(paths)
            .chain(commands)
            .chain(&mut self.plan_file)
        {
            clean::line(line, redactor);
        }
        for words in self
            .progress
            .iter_mut()
            .chain([&mut self.reply])
            .chain(&mut self.instructions)
        {
            clean::reply(words, redactor);
        }
        self.error
            .iter_mut()
            .for_each(|error| error.clean(redactor));
        self.turn.clean(redactor);
        // So that it equals its stored copy.
        self.tasks.iter_mut().for_each(|task| task.began = 0);
        self.files
            .iter_mut()
            .for_each(|file| file.seems_settled = false);
        self.commands.iter_mut().for_each(|command| command.at = 0);
    }

    /// The work as another session inherits it: without task ids, since its host assigns its own.
    pub(crate) fn handed_over(mut self) -> Self {
        self.tasks.iter_mut().for_each(|task| task.id.clear());
        self.tasks_inherited = true;
        self
    }
}
