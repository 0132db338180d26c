//! The user's approval of a plan, in `NAME.approval.json`. It is bound to what the documents say:
//! ticking a box keeps it, and any other change ends it.

mod decisions;
mod digest;
mod first_format;
mod request;

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};

pub use self::decisions::{approve, close};
pub(crate) use self::request::command;
pub use self::request::quoted_name;
pub(crate) use self::request::request_in;
use super::Workflow;
use super::plan::{Document, Files, Plan, Role};
use super::workspace::Workspace;
use crate::settings::workflow::LayoutName;
use crate::text::sha256_hex;

const FORMAT_VERSION: u32 = 2;
const CODE_LENGTH: usize = 8;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Approvals {
    v: u32,
    /// Oldest first; the last one counts.
    #[serde(default, rename = "approvals")]
    given: Vec<Approval>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub closed: Option<Closing>,
    #[serde(skip)]
    pub(crate) is_on_disk: bool,
    /// This worktree has no file of its own.
    #[serde(skip)]
    is_in_main_checkout: bool,
    /// Why the file could not be read.
    #[serde(skip)]
    fault: Option<String>,
    /// The text of a file of format 1, until it is migrated.
    #[serde(skip)]
    first_format: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Approval {
    pub at: String,
    /// `terminal`, `prompt`, `command` or `init`.
    via: String,
    code: String,
    documents: BTreeMap<Role, String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    task_lengths: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<ApprovedTask>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ApprovedTask {
    pub number: String,
    pub title: String,
    pub done: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Closing {
    pub at: String,
    /// It passed every check, rather than being closed by hand.
    pub(crate) accepted: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "state", content = "why")]
pub enum ApprovalStatus {
    Draft,
    /// Vibe's design is approved, and its plan is not yet.
    DesignApproved,
    Approved,
    Lapsed(String),
}

impl std::fmt::Display for ApprovalStatus {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Draft => out.write_str("not approved"),
            Self::DesignApproved => out.write_str("design approved, plan not approved"),
            Self::Approved => out.write_str("approved"),
            Self::Lapsed(why) => write!(out, "approval lapsed ({why})"),
        }
    }
}

impl Approvals {
    /// Reads only the approval file, which gives the times and the closing without loading any
    /// document.
    pub fn read(workflow: &Workflow, files: &Files) -> Self {
        let parse = |text: String| match serde_json::from_str::<Self>(&text) {
            Ok(stored) if stored.v > FORMAT_VERSION => {
                Err("it was written by a newer Tenter".into())
            }
            Ok(stored) => Ok(Self {
                first_format: (stored.v < FORMAT_VERSION).then_some(text),
                ..stored
            }),
            Err(error) => Err(error.to_string()),
        };
        let path = files.approval();
        // A new worktree lacks an approval that was not committed yet.
        let main = workflow
            .main_worktree()
            .filter(|_| !files.layout().conventions().is_native);
        let own = workflow.workspace.read(&path).transpose();
        let is_in_main_checkout = own.is_none();
        let Some(text) = own.or_else(|| main?.read(&path).transpose()) else {
            return Self::default();
        };
        let stored = text.map_err(|error| error.to_string()).and_then(parse);
        let stored = stored.unwrap_or_else(|cause| Self {
            fault: Some(format!("{path} cannot be read: {cause}")),
            ..Self::default()
        });
        Self {
            is_on_disk: true,
            is_in_main_checkout,
            ..stored
        }
    }

    /// Reads the approvals and migrates an old format, ready to compare with the plan's documents.
    pub(super) fn of(workflow: &Workflow, plan: &Plan) -> Self {
        let mut approvals = Self::read(workflow, &plan.files);
        if let (Some(text), Some(latest)) =
            (approvals.first_format.take(), approvals.given.last_mut())
        {
            first_format::migrate(latest, &text, plan);
        }
        approvals
    }

    pub(crate) fn latest(&self) -> Option<&Approval> {
        self.given.last()
    }

    pub(super) fn status(&self, plan: &Plan) -> ApprovalStatus {
        // The user accepted exactly the text of which the session keeps a copy.
        if plan.files.is_host_plan() {
            return ApprovalStatus::Approved;
        }
        let Some(approval) = self.latest() else {
            return self
                .fault
                .clone()
                .map_or(ApprovalStatus::Draft, ApprovalStatus::Lapsed);
        };
        if let Some(fault) = unreadable(plan) {
            return ApprovalStatus::Lapsed(fault);
        }
        let (then, now) = (
            &approval.documents,
            digest::digests(plan, &approval.task_lengths),
        );
        let changed = now
            .keys()
            .chain(then.keys())
            .find(|role| now.get(role) != then.get(role));
        let awaits_plan = plan.files.layout == LayoutName::Vibe && !then.contains_key(&Role::Plan);
        match changed {
            None | Some(Role::Plan) if awaits_plan => ApprovalStatus::DesignApproved,
            None => ApprovalStatus::Approved,
            Some(role) => {
                let documents = plan.documents.iter().filter(|it| it.role == *role);
                let paths: Vec<_> = documents.map(|it| it.path.as_str()).collect();
                ApprovalStatus::Lapsed(match paths[..] {
                    [] => "one of its documents was removed".into(),
                    _ => paths.join(" or ") + " changed",
                })
            }
        }
    }

    /// Whether the plan passed its checks as it reads now.
    pub(super) fn is_accepted(&self, plan: &Plan) -> bool {
        self.closed.as_ref().is_some_and(|closing| closing.accepted)
            && !matches!(self.status(plan), ApprovalStatus::Lapsed(_))
    }

    pub(super) fn covers_design(&self, plan: &Plan) -> bool {
        let approved = self.latest().and_then(|it| it.documents.get(&Role::Design));
        approved.is_some() && approved == digest::digests(plan, "").get(&Role::Design)
    }

    /// Saves the file. One that could not be read is never replaced: it may hold both sides of a
    /// merge.
    fn save(&mut self, workspace: Workspace, files: &Files) -> io::Result<()> {
        if let Some(fault) = &self.fault {
            return Err(io::Error::other(format!("{fault}; mend or remove it")));
        }
        self.v = FORMAT_VERSION;
        workspace.write(
            &files.approval(),
            &(serde_json::to_string_pretty(self)? + "\n"),
        )
    }
}

/// Why an approval would be refused whatever its code, to be said instead of the command.
pub(crate) fn obstacle(plan: &Plan) -> Option<String> {
    let fault = plan.approvals.fault.clone().or_else(|| unreadable(plan))?;
    Some(fault + "; mend that before an approval")
}

fn unreadable(plan: &Plan) -> Option<String> {
    let fault = |document: &Document| {
        Some(format!(
            "{} cannot be read: {}",
            document.path,
            document.fault.as_ref()?
        ))
    };
    plan.documents.iter().find_map(fault)
}

/// The approval code: a short hash of the content that would be approved.
pub fn code(plan: &Plan) -> String {
    let mut code = sha256_hex(digest::digests(plan, "").into_values().collect::<String>());
    code.truncate(CODE_LENGTH);
    code
}
