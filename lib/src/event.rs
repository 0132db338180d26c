//! What a host told a hook, in a form that is the same for every host.

use std::path::PathBuf;

use crate::tool::ToolCall;

/// The kinds of event. Each has its own executable.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EventKind {
    SessionStart,
    SessionEnd,
    PromptSubmit,
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    Stop,
    StopFailure,
    PreCompact,
    SubagentStart,
    SubagentStop,
    Notification,
    PermissionRequest,
    PermissionDenied,
}

impl EventKind {
    pub const ALL: [Self; 14] = [
        Self::SessionStart,
        Self::SessionEnd,
        Self::PromptSubmit,
        Self::PreToolUse,
        Self::PostToolUse,
        Self::PostToolUseFailure,
        Self::Stop,
        Self::StopFailure,
        Self::PreCompact,
        Self::SubagentStart,
        Self::SubagentStop,
        Self::Notification,
        Self::PermissionRequest,
        Self::PermissionDenied,
    ];

    /// The executable's name, and the journal's `event`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::SessionStart => "session-start",
            Self::SessionEnd => "session-end",
            Self::PromptSubmit => "prompt-submit",
            Self::PreToolUse => "pre-tool-use",
            Self::PostToolUse => "post-tool-use",
            Self::PostToolUseFailure => "post-tool-use-failure",
            Self::Stop => "stop",
            Self::StopFailure => "stop-failure",
            Self::PreCompact => "pre-compact",
            Self::SubagentStart => "subagent-start",
            Self::SubagentStop => "subagent-stop",
            Self::Notification => "notification",
            Self::PermissionRequest => "permission-request",
            Self::PermissionDenied => "permission-denied",
        }
    }

    /// Whether the reply decides if a tool runs.
    pub(crate) const fn gates_a_tool(self) -> bool {
        matches!(self, Self::PreToolUse | Self::PermissionRequest)
    }
}

#[derive(Debug, Clone, PartialEq)]
#[expect(
    clippy::struct_excessive_bools,
    reason = "independent facts about the host"
)]
pub struct Event {
    pub kind: EventKind,
    /// Empty when the host gave none. A subagent's events carry its parent's session.
    pub session: String,
    pub cwd: Option<String>,
    /// The folder that the host says the session was started in.
    pub start_dir: Option<String>,
    pub transcript: Option<PathBuf>,
    /// The size of the model's context in tokens, where the payload gives it.
    pub context_window: Option<u64>,
    /// The subagent that the event is about, or happens inside.
    pub agent: Option<Agent>,
    /// Host ids that no other event of this kind in this session has.
    pub id: Option<String>,
    /// Shared by all the events of one tool call.
    pub call_id: Option<String>,
    /// The call goes on after the host has reported its end.
    pub in_background: bool,
    /// Whether an `ask` would be put to the user.
    pub can_ask: bool,
    /// Whether an approval would leave the user's own deny rules and sandbox in force.
    pub can_approve: bool,
    /// This release of the host shows no notices, though others do.
    pub hides_notices: bool,
    /// The host calls skills by a tool of their own, so a read of a `SKILL.md` is only a read.
    pub has_skill_tool: bool,
    /// Another config entry already delivered this event: answer it, but count nothing.
    pub repeat: bool,
    /// The call's output reads like an error, on a host that reports no failures.
    pub looks_failed: bool,
    /// Whether the host sends a `session-start` once it has compacted.
    pub starts_after_compaction: bool,
    /// The user has just accepted this plan in the host's plan mode.
    pub accepted_plan: Option<AcceptedPlan>,
    pub detail: Detail,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct AcceptedPlan {
    /// Empty where the host does not hand it over.
    pub text: String,
    /// Where the host keeps it.
    pub file: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Agent {
    pub id: String,
    /// Empty for an agent of the host's own, such as the one that compacts.
    pub kind: String,
    pub transcript: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Detail {
    None,
    SessionStart(StartSource),
    SessionEnd {
        reason: String,
    },
    /// `typed` is false for text that the host, a subagent or a hook made.
    Prompt {
        text: String,
        typed: bool,
    },
    /// `result` is `None` before the call has run.
    Tool {
        call: ToolCall,
        result: Option<ToolResult>,
    },
    Stop(Stopping),
    /// The turn ended on an API error.
    Failure {
        error: String,
        message: String,
    },
    Compaction {
        manual: bool,
    },
    Notification {
        kind: String,
    },
    ConfigChange {
        path: Option<String>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StartSource {
    New,
    Clear,
    Resume,
    Compact,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ToolResult {
    /// The host reports no failure; some hosts say this of a failed command too.
    Finished,
    Failed {
        error: String,
        interrupted: bool,
    },
    Refused {
        reason: String,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Stopping {
    /// The host says that a hook already blocked this stop. Not every host reports this correctly.
    pub(crate) blocked_before: bool,
    pub(crate) last_message: String,
    /// Subagents or other background work are still running.
    pub waiting: bool,
}

impl Event {
    /// An event of which nothing but the kind is known.
    pub fn bare(kind: EventKind) -> Self {
        Self {
            kind,
            session: String::new(),
            cwd: None,
            start_dir: None,
            transcript: None,
            context_window: None,
            agent: None,
            id: None,
            call_id: None,
            in_background: false,
            can_ask: false,
            can_approve: false,
            hides_notices: false,
            has_skill_tool: false,
            repeat: false,
            looks_failed: false,
            starts_after_compaction: true,
            accepted_plan: None,
            detail: Detail::None,
        }
    }

    /// A call that is only tried, as by `tenter check`.
    pub fn before_call(call: ToolCall) -> Self {
        Self {
            detail: Detail::Tool { call, result: None },
            ..Self::bare(EventKind::PreToolUse)
        }
    }

    pub(crate) fn without_start_after_compaction(self) -> Self {
        Self {
            starts_after_compaction: false,
            ..self
        }
    }

    pub fn tool(&self) -> Option<&ToolCall> {
        match &self.detail {
            Detail::Tool { call, .. } => Some(call),
            _ => None,
        }
    }

    pub(crate) fn tool_result(&self) -> Option<&ToolResult> {
        match &self.detail {
            Detail::Tool { result, .. } => result.as_ref(),
            _ => None,
        }
    }

    /// The prompt, if the user typed it. Only such text may approve anything.
    pub fn typed_prompt(&self) -> Option<&str> {
        match &self.detail {
            Detail::Prompt { text, typed: true } if self.agent.is_none() => Some(text),
            _ => None,
        }
    }
}
