//! What the model is scripted to do, in no host's terms.

use std::sync::Arc;

use serde_json::Value;

use super::Request;

/// One reply of the model.
#[derive(Clone)]
pub struct Step {
    pub(super) action: Action,
    pub(super) usage: Usage,
    pub(super) repeats: bool,
}

#[derive(Clone)]
pub(super) enum Action {
    Say(String),
    Call(Vec<Intent>),
    Fail(u16),
    Compute(Arc<dyn Fn(&Request) -> Step + Send + Sync>),
}

/// The prompt size that a reply reports.
#[derive(Clone, Copy)]
pub(super) enum Usage {
    Tokens(u64),
    FullContext,
}

/// A tool call before a driver has put it in its host's words.
#[derive(Clone)]
pub(super) enum Intent {
    Shell(String),
    Read(String),
    Write {
        path: String,
        content: String,
    },
    Edit {
        path: String,
        old: String,
        new: String,
    },
    Subagent(String),
    Native {
        name: String,
        input: Value,
    },
}

impl Step {
    fn new(action: Action) -> Self {
        Self {
            action,
            usage: Usage::Tokens(100),
            repeats: false,
        }
    }

    /// Reports this prompt size.
    pub fn tokens(self, tokens: u64) -> Self {
        Self {
            usage: Usage::Tokens(tokens),
            ..self
        }
    }

    /// Reports a prompt so large that the host compacts before its next request.
    pub fn filling_the_context(self) -> Self {
        Self {
            usage: Usage::FullContext,
            ..self
        }
    }

    /// Answers every later request of its lane too.
    pub fn forever(self) -> Self {
        Self {
            repeats: true,
            ..self
        }
    }
}

fn call(intent: Intent) -> Step {
    Step::new(Action::Call(vec![intent]))
}

/// Ends the turn. A script that has run out says `Done.`
pub fn say(text: &str) -> Step {
    Step::new(Action::Say(text.into()))
}

pub fn shell(command: &str) -> Step {
    call(Intent::Shell(command.into()))
}

/// Paths are spelled as for [`crate::Sandbox::path`].
pub fn read(path: &str) -> Step {
    call(Intent::Read(path.into()))
}

pub fn write(path: &str, content: &str) -> Step {
    call(Intent::Write {
        path: path.into(),
        content: content.into(),
    })
}

/// Replaces whole lines. Most hosts want the file to have been [`read`] first.
pub fn edit(path: &str, old: &str, new: &str) -> Step {
    call(Intent::Edit {
        path: path.into(),
        old: old.into(),
        new: new.into(),
    })
}

/// Starts a subagent. Put a lane's marker in its task: see [`super::Prompt::lane`].
pub fn subagent(task: &str) -> Step {
    call(Intent::Subagent(task.into()))
}

/// A tool by the host's own name. For Codex, a string is free-form input and
/// `namespace.name` is a tool in a namespace.
pub fn tool(name: &str, input: Value) -> Step {
    call(Intent::Native {
        name: name.into(),
        input,
    })
}

/// Several tool calls in one reply.
pub fn parallel(steps: impl IntoIterator<Item = Step>) -> Step {
    let intents = steps.into_iter().flat_map(|step| match step.action {
        Action::Call(intents) => intents,
        _ => panic!("only tool calls can run in parallel"),
    });
    Step::new(Action::Call(intents.collect()))
}

/// Fails this request and every later one, since hosts retry.
pub fn http_error(status: u16) -> Step {
    Step::new(Action::Fail(status)).forever()
}

/// Chooses the reply once the request is there. It may also act as the user would meanwhile.
pub fn computed(choose: impl Fn(&Request) -> Step + Send + Sync + 'static) -> Step {
    Step::new(Action::Compute(Arc::new(choose)))
}
