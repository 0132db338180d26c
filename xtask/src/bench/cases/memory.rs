//! `prompt-submit` with memory on, against the real server and against a dead one.

use std::cell::LazyCell;
use std::rc::Rc;
use std::time::Duration;

use serde_json::{Value, json};
use tenter_tests::Sandbox;
use tenter_tests::memory::{ClosedPort, PREPARE, PowerContext, connect};

use super::Case;

const PROMPT: &str = "Which package manager do we use for installs?";
const FACT: &str = "We use pnpm as the package manager for installs.";
const OTHER_FACTS: usize = 50;
/// The capture of one run must not slow the next, of either side.
const SETTLING: Duration = Duration::from_millis(150);

pub fn cases() -> Vec<Case> {
    vec![real_server(), dead_server()]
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
