//! The facts that a checkpoint is made of, whether a transcript or a hook's event told them.

use serde::{Deserialize, Serialize};

use super::clean;
use super::job::jobs_in;
use super::output::{ends_in_error, reports_failure};
use crate::event::ToolResult;
use crate::redact::Redactor;
use crate::tool::{Action, Edit, TaskChange, TaskState, ToolCall};
use crate::transcript::{Item, may_hide_failure};

/// A logical clock: how many steps had been folded when something happened. It is never stored.
pub type Moment = usize;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Prompt(String),
    ApprovedPlan(String),
    Reply(String),
    /// A tool of this name, which is no shell, has worked. Never recorded.
    Used(String),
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
    /// A later command committed or removed it, as far as the record shows.
    #[serde(skip)]
    pub seems_settled: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Error {
    /// The command, or the tool and its file.
    pub source: String,
    pub output: String,
    pub of_file_tool: bool,
    /// Of a tool that is neither a file tool nor a shell.
    pub of_other_tool: bool,
    pub calls_since: usize,
    pub edited_since: bool,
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
            Item::ApprovedPlan(text) => take(Self::ApprovedPlan(text)),
            Item::Call {
                call,
                result,
                output,
                ..
            } => {
                take(Self::Turn(Turn::Open));
                Self::of_call(&call, result.as_ref(), output.as_deref(), take);
                if result == Some(ToolResult::Finished)
                    && !matches!(call.action, Action::Shell { .. } | Action::Write { .. })
                {
                    take(Self::Used(call.name));
                }
            }
            Item::Rewound { .. } => {}
            Item::TurnEnded => take(Self::Turn(Turn::Ended)),
            Item::TurnInterrupted => take(Self::Turn(Turn::Interrupted)),
            Item::TurnFailed(error) => take(Self::Turn(Turn::Failed(error))),
        }
    }

    /// `output` is what a command that exited with 0 printed, where that is known.
    pub fn of_call(
        call: &ToolCall,
        result: Option<&ToolResult>,
        output: Option<&str>,
        take: &mut dyn FnMut(Self),
    ) {
        let (mut error, refused) = match result {
            Some(ToolResult::Failed { error, .. }) => (Some(error.as_str()), false),
            Some(ToolResult::Refused { .. }) => (None, true),
            _ => (None, false),
        };
        match (&call.action, error) {
            (Action::Shell { command, .. }, _) => {
                let mut failed = result.filter(|_| !refused).map(|_| error.is_some());
                if failed == Some(false) && may_hide_failure(command) {
                    failed = has_hidden_failure(command, output);
                    error = output.filter(|_| failed == Some(true));
                }
                take(Self::Ran(Command {
                    text: command.clone(),
                    failed,
                    refused,
                    at: 0,
                }));
            }
            _ if refused => {}
            (Action::Write { changes }, None) => {
                for change in changes {
                    take(Self::Changed(File {
                        path: change.path.clone(),
                        deleted: change.edit == Edit::Delete,
                        seems_settled: false,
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
            let of_file_tool = matches!(
                call.action,
                Action::Read { .. } | Action::Write { .. } | Action::Search { .. }
            );
            take(Self::Failed(Error {
                source,
                output: clean::without_colours(output).into(),
                of_file_tool,
                of_other_tool: !of_file_tool && !matches!(call.action, Action::Shell { .. }),
                ..Error::default()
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

    /// Prepares it for storing: shortens it and removes secrets.
    pub fn clean(&mut self, redactor: &Redactor) {
        let line = |text: &mut String| clean::line(text, redactor);
        match self {
            Self::Prompt(text) | Self::ApprovedPlan(text) => clean::prompt(text, redactor),
            Self::Reply(text) => clean::reply(text, redactor),
            Self::Used(name) => line(name),
            Self::Ran(command) => line(&mut command.text),
            Self::Changed(file) => line(&mut file.path),
            Self::Failed(error) => error.clean(redactor),
            Self::Task { subject, .. } => subject.iter_mut().for_each(line),
            Self::Tasks(tasks) => tasks.iter_mut().for_each(|task| line(&mut task.subject)),
            Self::Turn(turn) => turn.clean(redactor),
        }
    }
}

/// Whether a line such as `npm test | tail`, which always exits with 0, really failed. `None` if
/// unknown.
fn has_hidden_failure(command: &str, output: Option<&str>) -> Option<bool> {
    let masked: Vec<_> = jobs_in(command)
        .into_iter()
        .filter(|job| job.is_masked)
        .collect();
    let Some(output) = output.map(clean::without_colours) else {
        return masked
            .iter()
            .all(|job| job.check.is_none())
            .then_some(false);
    };
    // What `git` and `gh` print is mostly other people's text.
    Some(
        if masked
            .iter()
            .all(|job| matches!(job.program.as_str(), "git" | "gh"))
        {
            !masked.is_empty() && ends_in_error(&output)
        } else {
            reports_failure(&output)
        },
    )
}

impl Error {
    pub(crate) fn is_of_tool(&self) -> bool {
        self.of_file_tool || self.of_other_tool
    }

    pub(crate) fn is_about_file(&self, path: &str) -> bool {
        let tool = self.source.strip_suffix(path);
        self.of_file_tool && tool.is_some_and(|tool| tool.ends_with(' '))
    }

    pub(crate) fn clean(&mut self, redactor: &Redactor) {
        clean::line(&mut self.source, redactor);
        clean::failure(&mut self.output, redactor);
        self.at = 0;
    }
}

impl Turn {
    pub(crate) fn clean(&mut self, redactor: &Redactor) {
        if let Self::Failed(error) = self {
            clean::line(error, redactor);
        }
    }
}
