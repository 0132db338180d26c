//! `tenter log`, `report`, `errors`, `doctor`, `repair` and `skill`, and the skill gates.

mod doctor;
mod drain;
mod errors;
mod gates;
mod log;
mod report;
mod skills;

use serde_json::{Value, json};
use tenter_tests::{Ran, Sandbox, journal};

/// Markup, a terminal's title and colour codes, and a change of writing direction.
const HOSTILE: &str =
    "echo '</code><img src=x onerror=alert(1)>' `x` \u{1b}]0;title\u{7}\u{9b}31m\u{202e}";

fn with_lines(lines: &[Value]) -> Sandbox {
    let sandbox = Sandbox::new();
    journal::append(
        &sandbox,
        &lines.iter().map(journal::line).collect::<String>(),
    );
    sandbox
}

/// One field of each JSON line.
#[track_caller]
fn field(ran: &Ran, key: &str) -> Vec<Value> {
    let lines = ran.succeeded().stdout.lines();
    lines
        .map(|line| serde_json::from_str::<Value>(line).unwrap()[key].clone())
        .collect()
}

#[track_caller]
fn assert_says(ran: &Ran, code: i32, text: &str) {
    assert!(
        ran.code == Some(code) && ran.to_string().contains(text),
        "wanted exit {code} and `{text}`, got {ran}"
    );
}

#[track_caller]
fn assert_inert(text: &str) {
    assert!(
        !text.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']),
        "{text:?}"
    );
}

fn skill_payload(sandbox: &Sandbox, name: &str) -> Value {
    let mut payload = sandbox.shell_payload("claude", "");
    payload["tool_name"] = json!("Skill");
    payload["tool_input"] = json!({ "skill": name });
    payload
}

fn call_skill(sandbox: &Sandbox, name: &str) -> Ran {
    sandbox.hook("pre-tool-use", "claude", &skill_payload(sandbox, name))
}

/// Each run as `skill state`.
fn runs(sandbox: &Sandbox) -> Vec<String> {
    let listed = sandbox
        .tenter(&["skill", "list", "--json"])
        .succeeded()
        .json();
    let words = |run: &Value| format!("{} {}", run["skill"], run["state"]).replace('"', "");
    listed.as_array().unwrap().iter().map(words).collect()
}
