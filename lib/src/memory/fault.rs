//! What can go wrong with memory. Nothing here holds a prompt, scope, token or reply,
//! so a fault may be shown and journalled as it is.

use std::{fmt, io};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fault {
    Misconfigured(String),
    /// No connection was made.
    Unreachable(&'static str),
    Timeout,
    Dropped,
    Tls(String),
    Unauthorised,
    Forbidden,
    WrongVersion(&'static str),
    Redirect,
    TooLarge,
    Malformed,
    NoSuchScope,
    Refused {
        status: u16,
        reason: &'static str,
    },
    /// The server has not yet processed the last captured prompt.
    Lagging,
    /// The server's write gate rejected captured prompts, and will not retry them.
    Held,
    /// Tenter's own state could not be read or written.
    State(String),
}

/// The server's error codes. Any other text of a reply may quote the request, and is dropped.
const REASONS: &[(&str, &str)] = &[
    ("inference_unavailable", "it has no working model"),
    ("inference_timeout", "its model did not answer in time"),
    ("runtime_not_ready", "it is still starting"),
    ("server_overloaded", "it is overloaded"),
    ("request_too_large", "the request is over its size limit"),
    (
        "scope_binding_target_missing",
        "this project is bound to a scope that is gone, which its operator must repair",
    ),
    ("memory_write_rejected", "its write gate rejects the text"),
    ("atomic_memory_changed", "the memory was changed meanwhile"),
    ("invalid_memory_state", "the memory is no longer active"),
    ("capability_not_supported", "it is not set up for that"),
    ("artifact_not_found", "this project has no such memory"),
    ("revision_conflict", "the memory was changed meanwhile"),
    ("source_conflict", "it holds other text under that id"),
    ("invalid_request", "it finds the request invalid"),
    ("operation_not_supported", "it does not support that"),
    ("internal_error", "it had an internal error"),
];

impl Fault {
    /// For a reply outside 2xx, with the `error.code` of its body.
    pub(super) fn of_status(status: u16, code: Option<&str>) -> Self {
        match (status, code) {
            (300..=399, _) => Self::Redirect,
            (401, _) => Self::Unauthorised,
            (403, _) => Self::Forbidden,
            (404, Some("scope_not_found")) => Self::NoSuchScope,
            (404 | 405, None) => Self::WrongVersion("it does not know the request"),
            _ => {
                let known = REASONS.iter().find(|(name, _)| Some(*name) == code);
                Self::Refused {
                    status,
                    reason: known.map_or("", |(_, reason)| reason),
                }
            }
        }
    }

    /// A word for scripts and the journal.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Misconfigured(_) => "misconfigured",
            Self::Unreachable(_) | Self::Dropped => "unreachable",
            Self::Timeout => "timeout",
            Self::Tls(_) => "tls",
            Self::Unauthorised => "unauthorised",
            Self::Forbidden => "forbidden",
            Self::WrongVersion(_) => "wrong_version",
            Self::Redirect => "redirect",
            Self::TooLarge => "too_large",
            Self::Malformed => "malformed",
            Self::NoSuchScope => "no_such_scope",
            Self::Refused { .. } => "refused",
            Self::Lagging => "lagging",
            Self::Held => "held",
            Self::State(_) => "state",
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let predicate = match self {
            Self::Misconfigured(what) => return out.write_str(what),
            Self::State(error) => return write!(out, "Tenter's state is unusable: {error}"),
            Self::Unreachable(why) => &format!("is unreachable ({why})"),
            Self::Timeout => "did not answer in time",
            Self::Dropped => "dropped the connection",
            Self::Tls(why) => &format!("could not be reached securely ({why})"),
            Self::Unauthorised => "wants a valid token (HTTP 401)",
            Self::Forbidden => "does not allow this token to do that (HTTP 403)",
            Self::WrongVersion(why) => &format!("is not a version that Tenter knows ({why})"),
            Self::Redirect => "answered with a redirect, which Tenter never follows",
            Self::TooLarge => "sent a reply over the size limit",
            Self::Malformed => "sent a reply that Tenter cannot read",
            Self::NoSuchScope => "has no such scope",
            Self::Refused { status, reason: "" } => &format!("refused (HTTP {status})"),
            Self::Refused { status, reason } => &format!("refused, as {reason} (HTTP {status})"),
            Self::Lagging => "has not yet worked through the captured prompts",
            Self::Held => "held captured prompts back, and will not make memories of them",
        };
        write!(out, "the memory server {predicate}")
    }
}

impl std::error::Error for Fault {}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::State(error.to_string())
    }
}
