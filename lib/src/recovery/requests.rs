//! What the user asked for, and which of it is finished.

use serde::{Deserialize, Serialize};

use super::clean;
use super::plan::is_plan;
use crate::redact::Redactor;

const MOST_REQUESTS: usize = 40;
/// The newest ones are never dropped, however short.
const RECENT: usize = 10;
const MOST_PLANS: usize = 4;
/// A message shorter than this, in bytes, says little without what the agent said before it.
const SHORT: usize = 400;
/// A message shorter than this is usually just "yes", "A" or "go on".
const BARE: usize = 24;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(skip)]
    pub text: String,
    /// What the agent had last said, if the text is short.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub question: String,
    pub state: RequestState,
    /// The text is the agent's plan, which the user approved.
    pub is_approved_plan: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RequestState {
    #[default]
    Open,
    Interrupted,
    /// The agent ended its turn.
    Finished,
    /// An earlier one, in a checkpoint that was stored without states.
    Unknown,
}

impl Request {
    pub(crate) fn is_plan(&self) -> bool {
        self.is_approved_plan || is_plan(&self.text)
    }

    pub(crate) fn is_bare(&self) -> bool {
        let first_word = self
            .text
            .split(|c: char| !c.is_alphanumeric())
            .next()
            .unwrap_or_default();
        let is_answer = ["yes", "yeah", "yep", "no", "option", "both"]
            .iter()
            .any(|word| first_word.eq_ignore_ascii_case(word));
        self.text.len() < if is_answer { 3 * BARE } else { BARE }
    }
}

/// Oldest first.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Requests(pub Vec<Request>);

/// Scripts read `prompts` as a list of strings, so the rest stands beside it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    prompts: Vec<String>,
    requests: Vec<Request>,
}

impl From<Requests> for Stored {
    fn from(Requests(mut requests): Requests) -> Self {
        let prompts = requests
            .iter_mut()
            .map(|request| std::mem::take(&mut request.text));
        Self {
            prompts: prompts.collect(),
            requests,
        }
    }
}

impl From<Stored> for Requests {
    fn from(Stored { prompts, requests }: Stored) -> Self {
        let (count, mut known) = (prompts.len(), requests.into_iter());
        let request = |(place, text)| {
            let state = if place + 1 == count {
                RequestState::Open
            } else {
                RequestState::Unknown
            };
            let known = known.next().unwrap_or(Request {
                state,
                ..Request::default()
            });
            Request { text, ..known }
        };
        Self(prompts.into_iter().enumerate().map(request).collect())
    }
}

impl Requests {
    /// Gives whether an older one was dropped to make room.
    pub fn add(&mut self, mut request: Request) -> bool {
        if request.text.len() >= SHORT {
            request.question.clear();
        }
        // A host may record a message twice, and a user send it again.
        let is_repeat = |known: &Request| {
            known.text == request.text
                && (request.question.is_empty()
                    || !known.is_bare()
                    || known.question == request.question)
        };
        self.0.retain(|known| !is_repeat(known));
        self.0.push(request);
        if self.0.len() <= MOST_REQUESTS {
            return false;
        }
        // The first stays, since it often says what the session is about.
        let old = || 1..self.0.len() - RECENT;
        let bare = old().find(|&place| self.0[place].text.len() < BARE);
        let no_plan = || {
            old()
                .take(MOST_PLANS + 1)
                .find(|&place| !self.0[place].is_plan())
        };
        self.0.remove(bare.or_else(no_plan).unwrap_or(1));
        true
    }

    /// Gives this state to those that are open.
    pub fn close(&mut self, state: RequestState) {
        let start = self.current_start();
        for request in &mut self.0[start..] {
            if request.state == RequestState::Open {
                request.state = state;
            }
        }
    }

    /// Where the messages begin that came since the agent last ended a turn.
    pub(crate) fn current_start(&self) -> usize {
        let is_past = |request: &Request| {
            matches!(
                request.state,
                RequestState::Finished | RequestState::Unknown
            )
        };
        self.0.iter().rposition(is_past).map_or(0, |last| last + 1)
    }

    pub(crate) fn texts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().map(|request| request.text.as_str())
    }

    pub(crate) fn clean(&mut self, redactor: &Redactor) {
        for request in &mut self.0 {
            clean::prompt(&mut request.text, redactor);
            clean::reply(&mut request.question, redactor);
        }
    }
}
