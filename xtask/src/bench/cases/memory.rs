//! `prompt-submit` with local memories, against the real server, and against a dead one.

use std::cell::{Cell, LazyCell};
use std::rc::Rc;
use std::time::Duration;

use serde_json::{Value, json};
use tenter_tests::Sandbox;
use tenter_tests::memory::{ClosedPort, PREPARE, PowerContext, connect};

use super::Case;

const PROMPT: &str = "Which package manager do we use for installs?";
const TASK: &str = "The checkout page shows the wrong total when a coupon is removed after the address has changed. \
    Find out why, add a test for it, and fix it. You will need a library for decimals, so install one with pnpm \
    or whichever package manager we use.";
const FACT: &str = "We use pnpm as the package manager for installs.";
const OTHER_FACTS: usize = 50;
/// The capture of one run must not slow the next, of either side.
const SETTLING: Duration = Duration::from_millis(150);

pub fn cases() -> Vec<Case> {
    vec![local(1_000), local(10_000), real_server(), dead_server()]
}

/// Every run is a new session's first prompt, so that it recalls a memory and notes that.
fn local(memories: usize) -> Case {
    let session = Cell::new(0);
    Case::new(
        &format!("memory/{memories} local memories"),
        "prompt-submit",
        move |sandbox| {
            let mut payload = prompt(sandbox);
            payload["session_id"] =
                format!("session-{}", session.replace(session.get() + 1)).into();
            payload["prompt"] = TASK.into();
            payload
        },
    )
    .needing(&["tenter"])
    .setup(move |sandbox| {
        let words: Vec<_> = TASK.split(' ').take(30).collect();
        let other = |number: usize| {
            let word = words[number % words.len()];
            format!(
                "- Service s{number} of team t{} has a {word} step, and deploys on day {}.\n",
                number % 97,
                number % 28
            )
        };
        let others: String = (1..memories).map(other).collect();
        sandbox.write("~/facts.md", format!("{others}- {FACT}"));
        let file = sandbox.path("~/facts.md");
        sandbox
            .tenter(&["memory", "import", &sandbox.spelled(&file)])
            .succeeded();
    })
    .expecting(|ran| ran.context().contains(FACT))
    .within_ratio(4.0)
}

fn real_server() -> Case {
    let server = Rc::new(LazyCell::<PowerContext>::new(|| {
        PowerContext::install();
        PowerContext::start(&[])
    }));
    let filled = server.clone();
    Case::new("memory/recall and capture", "prompt-submit", |sandbox| {
        std::thread::sleep(SETTLING);
        prompt(sandbox)
    })
    .needing(&["tenter"])
    .setup(move |sandbox| fill(sandbox, &filled))
    .expecting(|ran| ran.context().contains(FACT) && ran.notice().is_empty())
    .against_call("a bare request", move |sandbox| {
        let scope = sandbox.read("~/scope");
        let request = json!({ "scope_id": scope.trim(), "query": PROMPT, "max_bytes": 6000 });
        assert_eq!(server.post(PREPARE, None, &request)["status"], "ready");
    })
    .runs(100)
    .within_ratio(1.15)
    .plus_milliseconds(2.0)
}

fn fill(sandbox: &Sandbox, server: &PowerContext) {
    connect(sandbox, &server.url(), "");
    let others =
        (0..OTHER_FACTS).map(|number| format!("Service {number} deploys on day {number}."));
    for fact in others.chain([FACT.into()]) {
        sandbox.tenter(&["memory", "remember", &fact]).succeeded();
    }
    sandbox.write(
        "~/scope",
        &sandbox.tenter(&["memory", "scope"]).succeeded().stdout,
    );
}

fn dead_server() -> Case {
    let closed = LazyCell::<ClosedPort>::default();
    Case::new("memory/server down", "prompt-submit", prompt)
        .setup(move |sandbox| connect(sandbox, &closed.url(), ""))
        .expecting(|ran| ran.context().is_empty())
}

fn prompt(sandbox: &Sandbox) -> Value {
    let mut payload = sandbox.payload("claude", "UserPromptSubmit");
    payload["prompt"] = PROMPT.into();
    payload
}
