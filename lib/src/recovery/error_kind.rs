//! Tells what kind of error a tool call met, and slows the agent down after a rate limit.

use super::once::Told;
use super::{clean, with_session};
use crate::context::{Rank, Section};
use crate::event::{Event, ToolResult};
use crate::outcome::Outcome;
use crate::tool::Action;
use crate::world::World;

const RATE_LIMIT: &str = "rate limit";
const ADVICE: &str = "Tenter: that call hit a rate limit. Go serial: make one call at a time, with no parallel calls or subagents. \
    Back off before you retry: wait as long as the error says, or else 30 seconds, and double the wait each time. \
    If it still fails after three tries, tell the user.";

/// Each kind with the phrases that show it, as lower-case words. The first that fits wins.
const KINDS: [(&str, &[&str]); 6] = [
    (
        RATE_LIMIT,
        &[
            "too many requests",
            "toomanyrequests",
            "rate limit exceeded",
            "rate limit reached",
            "rate limit hit",
            "rate limit error",
            "rate limited",
            "ratelimited",
            "ratelimiterror",
            "ratelimitexceeded",
            "secondary rate limit",
            "hit rate limit",
            "hit a rate limit",
            "hit the rate limit",
            "exceeded rate limit",
            "exceeded the rate limit",
            "exceeded your rate limit",
            "throttlingexception",
            "request was throttled",
            "resource exhausted",
            "http 429",
            "status 429",
            "code 429",
            "statuscode 429",
            "error 429",
            "httperror 429",
            "returned 429",
            "rejected 429",
            "response 429",
            "429 client error",
            "429 rate limit",
            "e429",
            "1 1 429",
            "http 2 429",
        ],
    ),
    (
        "timeout",
        &[
            "timed out",
            "etimedout",
            "deadline exceeded",
            "timeouterror",
        ],
    ),
    (
        "network",
        &[
            "connection refused",
            "connection reset",
            "could not resolve host",
            "network is unreachable",
            "name resolution",
            "econnrefused",
            "econnreset",
            "enotfound",
        ],
    ),
    (
        "permission",
        &[
            "permission denied",
            "operation not permitted",
            "access is denied",
            "eacces",
            "eperm",
            "401 unauthorized",
            "403 forbidden",
        ],
    ),
    ("disk full", &["no space left", "enospc"]),
    (
        "not found",
        &[
            "no such file",
            "not found",
            "does not exist",
            "is not recognized",
            "enoent",
        ],
    ),
];

/// How test runners begin a line that names a test.
const TEST_LINES: [&str; 16] = [
    "FAIL ",
    "FAILED ",
    "PASS ",
    "--- FAIL",
    "--- PASS",
    "ok ",
    "not ok ",
    "# Subtest",
    "✓",
    "✔",
    "✕",
    "✖",
    "✗",
    "×",
    "●",
    "(fail)",
];
/// How a test's title begins within a line, also in quoted source.
const TEST_TITLES: [&str; 4] = ["should", "it(", "test(", "describe("];

pub fn classify_failure(event: &Event, world: &World, outcome: &mut Outcome) {
    let (Some(call), Some(ToolResult::Failed { error, interrupted })) =
        (event.tool(), event.tool_result())
    else {
        return;
    };
    let kind = match (interrupted, &call.action) {
        (true, _) => "interrupted",
        // A file tool's error quotes the file, and no file has a rate limit.
        (_, Action::Read { .. } | Action::Write { .. }) => {
            kind_among(&KINDS[1..], error).unwrap_or("tool error")
        }
        (_, Action::Shell { .. }) => kind_among(&KINDS, error).unwrap_or("command failed"),
        _ => kind_among(&KINDS, error).unwrap_or("tool error"),
    };
    outcome.note(kind);
    if kind == RATE_LIMIT {
        with_session(
            event,
            world,
            outcome,
            "advising on the rate limit",
            |session, outcome| {
                let agent = event.agent.as_ref().map(|agent| &*agent.id);
                if Told::RateLimit.mark_first_time(&session.of_agent(agent))? {
                    outcome.tell_model(Section::new(RATE_LIMIT, Rank::Important, ADVICE));
                }
                Ok(())
            },
        );
    }
}

fn kind_among(kinds: &[(&'static str, &[&str])], error: &str) -> Option<&'static str> {
    let words = words_of(&clean::without_colours(&super::lines::ends(error, 4 << 10)));
    let has = |phrase: &&str| words.contains(&[" ", phrase, " "].concat());
    let is_bare =
        |kind: &str| kind == RATE_LIMIT && [" 429 ", " rate limit "].contains(&words.as_str());
    let (kind, _) = kinds
        .iter()
        .find(|(kind, phrases)| is_bare(kind) || phrases.iter().any(has))?;
    Some(kind)
}

/// The words in lower case, each between spaces. Names of tests and files are left out:
/// `test_rate_limit_exceeded` failing is no rate limit.
fn words_of(text: &str) -> String {
    let is_name = |token: &&str| {
        token.contains("::")
            || token.starts_with("test_")
            || (token.contains('/')
                && !token.to_ascii_lowercase().starts_with("http/")
                && !token.contains('"'))
    };
    let mut words = String::from(" ");
    for token in text
        .lines()
        .flat_map(before_test_title)
        .filter(|token| !is_name(token))
    {
        for word in token
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
        {
            words.extend([word, " "]);
        }
    }
    words.make_ascii_lowercase();
    words
}

fn before_test_title(line: &str) -> impl Iterator<Item = &str> {
    let line = line.trim_start();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let names_test =
        after_number.starts_with(") ") || TEST_LINES.iter().any(|start| line.starts_with(start));
    line.split_ascii_whitespace().take_while(move |token| {
        !names_test && !TEST_TITLES.iter().any(|start| token.starts_with(start))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_limit_is_told_from_its_look_alikes() {
        for error in [
            "429",
            "HTTP/1.1 429",
            "curl: (22) The requested URL returned error: 429",
            "API rate limit exceeded for user ID 1.",
            r#"{"type":"rate_limit_error"}"#,
            "Request failed with status code 429",
            "npm ERR! code E429",
            "openai.RateLimitError: slow down",
        ] {
            assert_eq!(kind_among(&KINDS, error), Some(RATE_LIMIT), "{error}");
        }
        for error in [
            "src/main.rs:429:5: mismatched types",
            "SyntaxError at line 429",
            "429 passed, 1 failed",
            "FAILED tests/test_api.py::test_rate_limit_exceeded",
            "error in src/rate_limit/error.rs",
            "status 4290",
        ] {
            assert_eq!(kind_among(&KINDS, error), None, "{error}");
        }
    }
}
