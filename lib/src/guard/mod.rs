//! Judges a tool call by what it would do. Knows no host, prints nothing and keeps no state.

mod args;
mod eval;
mod families;
mod glob;
mod literals;
mod path;
mod places;
mod programs;
mod repo;
mod rules;
pub(crate) mod text;
mod tools;
mod walk;

pub use rules::{Rule, RuleInfo};
use walk::Walk;

use crate::effects::Analysis;
use crate::environment::Environment;
use crate::settings::guard::GuardSettings;
use crate::tool::{Action, ToolCall};

/// The longest command that is judged, in bytes.
pub const MAX_COMMAND: usize = 1 << 20;

/// Where a call would run.
pub struct CallContext<'a> {
    /// As the payload spelled it: POSIX or Windows style, whatever the build's platform.
    pub cwd: &'a str,
    /// In the same style. It may be the home folder, or a folder with no git.
    pub project_root: &'a str,
    pub linked_worktree: bool,
    pub env: &'a Environment,
    /// Where hosts keep hook entries and their switches, `/`-separated: absolute, or relative to
    /// both the home and the project. Called only when something is written or deleted.
    pub hook_files: &'a dyn Fn() -> Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Ask,
    Deny,
}

impl Strength {
    pub fn word(self) -> &'static str {
        match self {
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

/// Why a call should not run unasked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub rule: String,
    pub strength: Strength,
    /// A sentence: what would be lost.
    pub reason: String,
    /// A sentence: a safer way.
    pub alternative: String,
}

impl Finding {
    fn new(rule: Rule, strength: Strength, subject: &str) -> Self {
        let info = rule.info();
        Self {
            rule: info.id.into(),
            strength,
            reason: info.loss.replacen("{}", subject, 1),
            alternative: info.safer.into(),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Judgement {
    /// The strongest stop, after the settings.
    pub finding: Option<Finding>,
    pub analysis: Analysis,
}

pub fn judge(call: &ToolCall, scene: &CallContext, settings: &GuardSettings) -> Judgement {
    let mut walk = Walk::new(scene, settings);
    match &call.action {
        Action::Shell { command, .. } if command.len() > MAX_COMMAND => {
            walk.flag(Rule::Unjudged, "the command is over 1 MB")
        }
        Action::Shell { command, dialect } => {
            let shown = walk.run_shell(*dialect, command, "");
            walk.show(&shown);
        }
        _ => tools::judge(&mut walk, call),
    }
    walk.finish()
}

/// What the call would do.
pub fn analyze(call: &ToolCall, context: &CallContext) -> Analysis {
    judge(call, context, &GuardSettings::default()).analysis
}

/// Whether the file's name, or its place in a home, says that it holds secrets.
pub fn is_secret_file(path: &str) -> bool {
    families::secrets::is_secret(&places::Places::remote(), path)
}

/// The stop for a call that could not be judged.
pub fn unjudged(why: &str) -> Finding {
    Finding::new(Rule::Unjudged, Strength::Ask, why)
}

/// Whether the call only reads or searches inside the project, and touches no secret.
pub fn is_plain_project_read(
    call: &ToolCall,
    scene: &CallContext,
    settings: &GuardSettings,
) -> bool {
    tools::is_plain_project_read(&mut Walk::new(scene, settings), &call.action)
}
