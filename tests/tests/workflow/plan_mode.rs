//! A plan that the user accepts in the host's plan mode.

use serde_json::{Value, json};
use tenter_tests::Ran;

use crate::layouts::{CHANGE, CHANGE_TASKS};
use crate::project::*;

const TEXT: &str = "# Add a greeting\n## Steps\n1. Write it\n2. Call it\n## Files to modify\n- `src/app.js`\n## Verification\n1. Run it\n";

fn accept(project: &Project, mut response: Value) -> Ran {
    response["plan"] = json!(TEXT);
    project.event(
        "post-tool-use",
        "PreToolUse-Write",
        json!({"tool_name": "ExitPlanMode", "tool_input": {}, "tool_response": response}),
    )
}

#[test]
fn it_is_an_approved_plan_in_every_layout_and_only_for_its_session() {
    for layout in [
        "add",
        "vibe",
        "spec-kit",
        "openspec",
        "kiro",
        "superpowers",
        "host",
    ] {
        let project = Project::initialised(&["--layout", layout]);
        project.write(CHANGE, CHANGE_TASKS);
        project.write(PLAN, PLAN_TEXT);
        project.git(&["add", "-A"]);
        has(
            &refused(&project.try_write("src/app.js", "1")),
            &["plan mode"],
        );
        accept(&project, json!({}));
        assert!(project.edit("src/app.js", "1").is_silent(), "{layout}");
        has(
            &passed(&project.try_write("src/other.js", "1")),
            &["Outside the files of plan add-a-greeting"],
        );
        assert!(project.stop().is_silent(), "{layout}");
        passed(&project.try_write("src/app.js", "2"));
        assert_eq!(
            project.git(&["ls-files", "--others"]).trim(),
            "src/other.js"
        );

        let mut elsewhere = project.writing("src/app.js", "3");
        elsewhere["session_id"] = json!("another");
        refused(&project.call(elsewhere, || {}).0);
    }
}

#[test]
fn a_plan_that_the_user_did_not_accept_counts_for_nothing() {
    let project = Project::initialised(&["--layout", "host"]);
    let asking = json!({"tool_name": "ExitPlanMode", "tool_input": {"plan": TEXT}});
    project.event("pre-tool-use", "PreToolUse-Write", asking.clone());
    project.event("post-tool-use-failure", "PostToolUseFailure-Bash", asking);
    accept(&project, json!({"isAgent": true}));
    accept(&project, json!({"awaitingLeaderApproval": true}));
    project.prompt("Implement the plan.");
    let scheduled = json!({"prompt": format!("Implement the following plan:\n\n{TEXT}"), "source": "schedule_wakeup"});
    project.event("prompt-submit", "UserPromptSubmit", scheduled);
    refused(&project.try_write("src/app.js", "1"));
}

#[test]
fn its_progress_is_the_hosts_task_list() {
    let project = Project::initialised(&["--layout", "host"]);
    project.list_tasks(&[("Explore", "completed")]);
    accept(
        &project,
        json!({"filePath": "/nowhere/greet-quiet-otter.md"}),
    );
    assert_eq!(project.task_count("greet-quiet-otter"), [2, 2, 0]);
    project.list_tasks(&[
        ("Write it", "completed"),
        ("Call it", "in_progress"),
        ("Test it", "pending"),
    ]);
    assert_eq!(project.task_count("greet-quiet-otter"), [3, 2, 0]);
    project.edit("src/app.js", "1");
    has(
        &refused(&project.stop()),
        &["- open: Call it\n- open: Test it"],
    );
    project.list_tasks(&[("Write it", "completed"), ("Call it", "completed")]);
    assert!(project.stop().is_silent());
    project.tenter(&["plan", "close"]).succeeded();
    refused(&project.try_write("src/app.js", "2"));
}

#[test]
fn a_session_that_claude_code_opens_with_a_plan_has_it() {
    let project = Project::initialised(&[]);
    let write_after = |rows: &[Value]| {
        project.write(
            "~/transcript.jsonl",
            rows.iter()
                .map(|row| row.to_string() + "\n")
                .collect::<String>(),
        );
        let mut write = project.writing("src/app.js", "1");
        write["transcript_path"] = json!(project.spelled(&project.path("~/transcript.jsonl")));
        project.call(write, || {}).0
    };
    let (opening, other) = (
        json!({"type": "user", "planContent": TEXT}),
        json!({"type": "user"}),
    );
    refused(&write_after(&[other.clone(), opening.clone()]));
    passed(&write_after(&[json!({"type": "mode"}), opening, other]));
}

#[test]
fn other_hosts_show_an_acceptance_in_their_own_ways() {
    let proposed =
        json!({"type": "event_msg", "payload": {"item": {"type": "Plan", "text": TEXT}}});
    let copilot = |said: &str| json!({"tool_name": "exit_plan_mode", "tool_input": {"summary": TEXT}, "tool_result": {"text_result_for_llm": said}});
    let gemini = |said: &str| json!({"tool_name": "exit_plan_mode", "tool_response": {"returnDisplay": said}});
    let cursor = "Greet\n\nImplement the plan as specified, it is attached for your reference. Do NOT edit the plan file itself.";
    for (host, captured, fields, is_accepted) in [
        (
            "codex",
            "UserPromptSubmit",
            json!({"prompt": "Implement the plan."}),
            true,
        ),
        (
            "codex",
            "UserPromptSubmit",
            json!({"prompt": "Implement the plan. No, wait"}),
            false,
        ),
        (
            "copilot",
            "PostToolUse-Bash",
            copilot("Plan approved! Exited plan mode."),
            true,
        ),
        (
            "copilot",
            "PostToolUse-Bash",
            copilot("Plan not approved."),
            false,
        ),
        (
            "gemini",
            "AfterTool",
            gemini("Plan approved: /nowhere/greet.md"),
            true,
        ),
        (
            "gemini",
            "AfterTool",
            gemini("Feedback: Plan approved later"),
            false,
        ),
        (
            "cursor",
            "beforeSubmitPrompt",
            json!({"prompt": cursor}),
            true,
        ),
    ] {
        let project = Project::initialised(&["--layout", "host"]);
        project.write("~/rollout.jsonl", format!("{proposed}\n"));
        let folder = if host == "cursor" {
            "documented/cursor"
        } else {
            host
        };
        let mut payload = project.payload(folder, captured);
        payload["transcript_path"] = json!(project.spelled(&project.path("~/rollout.jsonl")));
        let hook = if fields["prompt"].is_null() {
            "post-tool-use"
        } else {
            "prompt-submit"
        };
        payload
            .as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        project.hook(hook, host, &payload);
        assert_eq!(
            project.status()["plan"]["approval"]["state"] == "approved",
            is_accepted,
            "{host}: {fields}"
        );
    }
}
