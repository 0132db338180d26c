//! The hooks of every prompt and tool call, in a project with an active plan.

use serde_json::{Value, json};
use tenter_tests::{Ran, Sandbox};

use super::Case;

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    // A write has the budget of any call that undo takes a copy for.
    for (name, row, budget) in [
        ("prompt", prompt as fn(&str, usize) -> Case, 2.0),
        ("write", write, 3.0),
    ] {
        cases.push(row(&format!("workflow/{name}, active plan"), 10).within_ratio(budget));
        let many = row(&format!("workflow/{name}, 1,000 finished plans"), 1000);
        cases.push(many.against_case(row("10 plans", 10)).within_ratio(1.2));
    }
    let chosen = Case::new(
        "workflow/write, one of 20 OpenSpec changes",
        "pre-tool-use",
        |sandbox| writing(sandbox, "PreToolUse-Write"),
    );
    let chosen = chosen
        .needing(&["tenter", "prompt-submit"])
        .setup(apply_a_change);
    cases.push(chosen.expecting(Ran::is_silent).within_ratio(3.0));
    let recorded = Case::new("workflow/audit record", "post-tool-use", |sandbox| {
        writing(sandbox, "PostToolUse-Write")
    });
    let recorded = recorded.expecting(|ran| ran.context().contains("Audit id"));
    cases.push(with_plans(recorded, 10).within_ratio(2.0));
    cases
}

fn prompt(name: &str, finished: usize) -> Case {
    let case = Case::new(name, "prompt-submit", |sandbox| {
        let mut payload = sandbox.payload("claude", "UserPromptSubmit");
        payload["prompt"] = json!("Implement the next task of the plan, and keep the tests green.");
        payload
    });
    with_plans(case, finished).expecting(|ran| ran.context().contains("Active plan login"))
}

fn write(name: &str, finished: usize) -> Case {
    let case = Case::new(name, "pre-tool-use", |sandbox| {
        writing(sandbox, "PreToolUse-Write")
    });
    with_plans(case, finished).expecting(Ran::is_silent)
}

fn writing(sandbox: &Sandbox, captured: &str) -> Value {
    let mut payload = sandbox.payload("claude", captured);
    payload["tool_input"]["file_path"] = json!(sandbox.path("src/app.js"));
    payload
}

fn with_plans(case: Case, finished: usize) -> Case {
    case.needing(&["tenter"])
        .setup(move |sandbox| approve_a_plan(sandbox, finished))
}

fn apply_a_change(sandbox: &Sandbox) {
    for number in 0..20 {
        let tasks = "- [ ] 1.1 Count attempts in `src/app.js`\n".repeat(20);
        sandbox.write(&format!("openspec/changes/add-{number}/tasks.md"), tasks);
    }
    sandbox.tenter(&["init"]).succeeded();
    let mut payload = sandbox.payload("claude", "UserPromptSubmit");
    payload["session_id"] = writing(sandbox, "PreToolUse-Write")["session_id"].take();
    payload["prompt"] = json!("/opsx:apply add-7");
    sandbox.hook("prompt-submit", "claude", &payload);
}

/// Finished plans, one a day, and then the five documents of `tenter plan new`, approved.
fn approve_a_plan(sandbox: &Sandbox, finished: usize) {
    sandbox.tenter(&["init"]).succeeded();
    for number in 0..finished {
        let (month, day) = (number / 28, number % 28 + 1);
        let stem = format!(
            ".add/plans/{}-{:02}/{day:02}/old-{number}",
            2020 + month / 12,
            month % 12 + 1
        );
        sandbox.write(
            &format!("{stem}-plan-v1.md"),
            "# Plan\n- [x] Task 1: done\n",
        );
        sandbox.write(
            &format!("{stem}-add-route-v1.md"),
            "## Step 8\n- [x] accepted\n",
        );
    }
    sandbox.tenter(&["plan", "new", "login"]).succeeded();
    let spec = ".add/specs/login/spec.md";
    sandbox.write(
        spec,
        sandbox.read(spec) + "\n## Files\n- `src/app.js`\n- `src/limit.js`\n",
    );
    sandbox.tenter(&["plan", "approve", "login"]).succeeded();
}
