//! What the workflow does at each moment of a session.

mod acceptance;
mod briefing;
mod gate;
mod prompt;
mod recording;
mod subagents;
mod task_gate;

use crate::context::{Rank, Section};
use crate::event::Event;
use crate::outcome::Outcome;
use crate::text::stable_hash;
use crate::tool::{Action, ToolCall};

/// Whether a call that is about to run could matter to a workflow, told without a look at the disk.
pub fn concerns(call: &ToolCall, shell_writes: &[String]) -> bool {
    match &call.action {
        Action::Write { .. } | Action::Tasks(_) | Action::Delegate { .. } => true,
        Action::Shell { .. } => !shell_writes.is_empty(),
        Action::Read { paths } => paths.iter().any(|path| path.contains("template")),
        Action::Search { .. } | Action::Skill { .. } | Action::Other { .. } => false,
    }
}

/// The same, for a call that has run.
pub fn follows_up(call: &ToolCall) -> bool {
    matches!(
        call.action,
        Action::Write { .. } | Action::Shell { .. } | Action::Tasks(_)
    )
}

fn tell(outcome: &mut Outcome, topic: &str, text: impl Into<String>) {
    outcome.tell_model(Section::new(topic, Rank::Important, text));
}

/// The same before and after a call runs. Where the host gives no id, what the call does stands in.
fn call_key(event: &Event, call: &ToolCall) -> u64 {
    let subject = match &call.action {
        Action::Shell { command, .. } => command,
        other => other.first_path().unwrap_or_default(),
    };
    stable_hash(&[&call.name, event.call_id.as_deref().unwrap_or(subject)])
}

/// Empty for the main agent.
fn agent_of(event: &Event) -> String {
    event
        .agent
        .as_ref()
        .map(|agent| agent.id.clone())
        .unwrap_or_default()
}
