//! The facts that a checkpoint is made of, whether a transcript or a hook's event told them.

use serde::{Deserialize, Serialize};

use super::clean;
use crate::event::ToolResult;
use crate::tool::{Action, Edit, TaskChange, TaskState, ToolCall};
use crate::transcript::Item;

/// How many steps had been folded when something happened. It is never stored.
pub type Moment = usize;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Prompt(String),
    Reply(String),
    Ran(Command),
    Changed(File),
    Failed(Error),
    /// A task is new, or changes in what is given.
    Task {
        id: String,
        subject: Option<String>,
        state: Option<TaskState>,
    },
    /// The whole list at once.
    Tasks(Vec<Task>),
    Turn(Turn),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    /// Empty where the host gives none.
    pub id: String,
    pub subject: String,
    pub state: TaskState,
    /// When it went into progress.
    #[serde(skip)]
    pub began: Moment,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    pub text: String,
    /// `None` if no result was recorded.
    pub failed: Option<bool>,
    /// It was not allowed to run.
    #[serde(default)]
    pub refused: bool,
    #[serde(skip)]
    pub at: Moment,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub path: String,
    pub deleted: bool,
    #[serde(skip)]
    pub at: Moment,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    /// The command, or the tool and its file.
    pub source: String,
    pub output: String,
    #[serde(default)]
    pub of_file_tool: bool,
    #[serde(skip)]
    pub at: Moment,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Turn {
    #[default]
    Ended,
    Open,
    Interrupted,
    /// Ended by this API error.
    Failed(String),
}

impl Step {
    pub fn of_item(item: Item, take: &mut dyn FnMut(Self)) {
        match item {
            Item::Prompt(text) => take(Self::Prompt(text)),
            Item::Reply(text) => take(Self::Reply(text)),
            Item::Call { call, result, .. } => {
                take(Self::Turn(Turn::Open));
                Self::of_call(&call, result.as_ref(), take);
            }
            Item::TurnEnded => take(Self::Turn(Turn::Ended)),
            Item::TurnInterrupted => take(Self::Turn(Turn::Interrupted)),
            Item::TurnFailed(error) => take(Self::Turn(Turn::Failed(error))),
        }
    }

    pub fn of_call(call: &ToolCall, result: Option<&ToolResult>, take: &mut dyn FnMut(Self)) {
        let (error, refused) = match result {
            Some(ToolResult::Failed { error, .. }) => (Some(error), false),
            Some(ToolResult::Refused { .. }) => (None, true),
            _ => (None, false),
        };
        match (&call.action, error) {
            (Action::Shell { command, .. }, _) => take(Self::Ran(Command {
                text: command.clone(),
                failed: result.filter(|_| !refused).map(|_| error.is_some()),
                refused,
                at: 0,
            })),
            _ if refused => {}
            (Action::Write { changes }, None) => {
                for change in changes {
                    take(Self::Changed(File {
                        path: change.path.clone(),
                        deleted: change.edit == Edit::Delete,
                        at: 0,
                    }));
                }
            }
            (Action::Tasks(change), None) => take(Self::of_task_change(change)),
            _ => {}
        }
        if let Some(output) = error {
            let source = match (&call.action, call.action.first_path()) {
                (Action::Shell { command, .. }, _) => command.clone(),
                (_, Some(path)) => format!("{} {path}", call.name),
                (_, None) => call.name.clone(),
            };
            take(Self::Failed(Error {
                source,
                output: output.clone(),
                of_file_tool: matches!(
                    call.action,
                    Action::Read { .. } | Action::Write { .. } | Action::Search { .. }
                ),
                at: 0,
            }));
        }
    }

    fn of_task_change(change: &TaskChange) -> Self {
        match change.clone() {
            TaskChange::Create { id, subject } => Self::Task {
                id: id.unwrap_or_default(),
                subject: Some(subject),
                state: Some(TaskState::Pending),
            },
            TaskChange::Update { id, subject, state } => Self::Task { id, subject, state },
            TaskChange::Replace(list) => {
                let task = |(subject, state)| Task {
                    id: String::new(),
                    subject,
                    state,
                    began: 0,
                };
                Self::Tasks(list.into_iter().map(task).collect())
            }
        }
    }

    /// Makes it fit to be stored: short, and without secrets.
    pub fn clean(&mut self) {
        match self {
            Self::Prompt(text) => clean::prompt(text),
            Self::Reply(text) => clean::output(text),
            Self::Ran(command) => clean::line(&mut command.text),
            Self::Changed(file) => clean::line(&mut file.path),
            Self::Failed(error) => error.clean(),
            Self::Task { subject, .. } => subject.iter_mut().for_each(clean::line),
            Self::Tasks(tasks) => tasks
                .iter_mut()
                .for_each(|task| clean::line(&mut task.subject)),
            Self::Turn(turn) => turn.clean(),
        }
    }
}

impl Error {
    /// A search that finds nothing, or an edit that misses, says less than a failing build.
    pub fn displaces(&self, earlier: &Self) -> bool {
        self.source == earlier.source || self.weight() >= earlier.weight()
    }

    fn weight(&self) -> u8 {
        let output = self.output.trim();
        let rest = output.strip_prefix("Exit code ").unwrap_or(output);
        if rest.bytes().all(|byte| byte.is_ascii_digit()) {
            0
        } else if self.of_file_tool {
            1
        } else {
            2
        }
    }

    pub fn is_about_file(&self, path: &str) -> bool {
        let tool = self.source.strip_suffix(path);
        self.of_file_tool && tool.is_some_and(|tool| tool.ends_with(' '))
    }

    pub fn clean(&mut self) {
        clean::line(&mut self.source);
        clean::output(&mut self.output);
    }
}

impl Turn {
    pub fn clean(&mut self) {
        if let Self::Failed(error) = self {
            clean::line(error);
        }
    }
}
