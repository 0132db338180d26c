//! What a host's transcript tells, in a form that is the same for every host.

use crate::event::ToolResult;
use crate::tool::ToolCall;

#[derive(Debug, Clone, PartialEq)]
pub enum Item {
    /// The user's own words: never a hook's, a subagent's or the host's.
    Prompt(String),
    /// What the agent said.
    Reply(String),
    /// A plan that the agent wrote and the user approved.
    ApprovedPlan(String),
    /// `result` is `None` if the transcript holds none.
    Call {
        call: ToolCall,
        result: Option<ToolResult>,
        /// What a shell command printed, where its exit code may hide a failure.
        output: Option<String>,
        /// Known only when reading for [`Purpose::History`].
        cwd: Option<String>,
    },
    TurnEnded,
    TurnInterrupted,
    /// The turn ended on this API error.
    TurnFailed(String),
    /// The user undid every item from this offset on.
    Rewound {
        from: u64,
    },
}

/// Whether a command line has more than one command, as `npm test | tail` has, so that it can
/// exit with 0 after a failure.
pub(crate) fn may_hide_failure(command: &str) -> bool {
    command.bytes().any(|byte| b"|;\n".contains(&byte))
}

/// What a transcript is read for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The main agent's work alone.
    Session,
    /// The calls in a subagent's own file.
    Subagent,
    /// Every agent's calls, with the folder of each.
    History,
}

/// How full the model's context was at its last request.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    pub tokens: u64,
    pub window: Option<u64>,
}
