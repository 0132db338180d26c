//! One feature the whole way through each layout, in real hosts.

use tenter_tests::rig::{self, Agent, Host, Step, say, shell, subagent, tool, write};
use tenter_tests::{Sandbox, in_hosts};

const CHECK: &str =
    "check = ['grep -q LIMIT src/limit.js || { echo error: no limit is set; exit 1; }']\n";
const SOURCE: &str = "src/limit.js";

fn initialised(layout: &str) -> Sandbox {
    let sandbox = rig::sandbox();
    sandbox.tenter(&["init", "--layout", layout]).succeeded();
    sandbox.write(
        ".tenter/config.toml",
        sandbox.read(".tenter/config.toml") + CHECK,
    );
    sandbox.tenter(&["trust"]).succeeded();
    sandbox
}

/// The message that the model was told to ask the user for.
fn approval(request: &rig::Request, name: &str) -> String {
    let lead = format!("tenter plan approve {name}");
    let code = request.word_after(&lead);
    format!("{lead} {}", code.trim_matches('`'))
}

fn set_the_limit() -> Step {
    shell("echo 'const LIMIT = 5;' >> src/limit.js")
}

in_hosts!(an_add_feature_goes_the_whole_way: claude, codex);
fn an_add_feature_goes_the_whole_way(host: Host) {
    const PLAN: &str = ".add/plans/2026-01/05/limit-plan-v1.md";
    let plan = "# Plan: limit\n## Overview\nLimit logins.\n## Scope\n- `src/limit.js`\n## Tasks\n\
        - [ ] Task 1: set the limit\n## Handoff\n## Acceptance criteria\nIt is set.\n";
    let sandbox = initialised("add");
    let agent = Agent::wired(host, &sandbox);

    let turn = agent.prompt(
        "Implement a login limit.",
        [
            write(SOURCE, "// limit\n"),
            write(PLAN, plan),
            set_the_limit(),
            say("Please approve."),
        ],
    );
    turn.first()
        .assert_has("No plan is active")
        .assert_has("Template .add/templates/spec-template.md");
    turn.after_step(0).assert_told("needs an approved plan");
    turn.after_step(1).assert_told("\"Related\" is missing");
    turn.after_step(2).assert_told("needs an approved plan");
    assert!(!sandbox.path(SOURCE).exists());

    let turn = agent.resume(
        &approval(turn.last(), "limit"),
        [
            write(SOURCE, "// limit\n"),
            say("Done."),
            shell(&format!("sed -i 's/\\[ \\]/[x]/' {PLAN}")),
            say("Done."),
            set_the_limit(),
            say("Done."),
        ],
    );
    turn.first().assert_told("Plan limit: approved");
    turn.after_step(0).assert_told("Audit id: op-");
    turn.after_step(1)
        .assert_told("open: Task 1: set the limit");
    turn.after_step(3)
        .assert_told("printed:\nerror: no limit is set");
    let mut stops = turn.events();
    stops.retain(|event| event.starts_with("stop "));
    assert_eq!(stops, ["stop blocked", "stop blocked", "stop ok"], "{turn}");
    let devlog = sandbox.read(".add/plans/2026-01/05/devlog-limit-v1.md");
    assert!(
        devlog.contains("Accepted.") && devlog.contains(SOURCE),
        "{devlog}"
    );
}

in_hosts!(a_vibe_feature_goes_the_whole_way: claude);
fn a_vibe_feature_goes_the_whole_way(host: Host) {
    const PLAN: &str = "docs/plans/limit-plan.md";
    let design = "# Limit\n## Requirements\n- R1: limit logins\n## Architecture\nA constant.\n";
    let plan =
        "# Plan\n## Task 1: Set the limit\nCovers: R1\n- Create: `src/limit.js`\n- [ ] done\n";
    let ticked = plan.replace("[ ]", "[x]");
    let sandbox = initialised("vibe");
    let agent = Agent::wired(host, &sandbox).with_env("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");

    let turn = agent.prompt(
        "/vibe-brainstorming Limit logins",
        [
            write("docs/plans/limit-design.md", design),
            write(PLAN, plan),
            say("Please approve."),
        ],
    );
    turn.first()
        .assert_has("Work out a design for this requirement: Limit logins");
    turn.after_step(1).assert_told("needs an approved design");

    let steps = [
        write(PLAN, plan),
        write(SOURCE, "// limit\n"),
        say("Please approve."),
    ];
    let turn = agent.resume(&approval(turn.last(), "limit"), steps);
    turn.after_step(1)
        .assert_told("design approved, plan not approved");

    let steps = [
        write(SOURCE, "// limit\n"),
        say("Done."),
        rig::read(PLAN),
        write(PLAN, &ticked),
        subagent("You are the spec reviewer of Task 1. FIRST-REVIEW"),
        subagent("You are the quality reviewer of Task 1. SECOND-REVIEW"),
        write(PLAN, &ticked),
        say("Done."),
        set_the_limit(),
        say("Done."),
    ];
    let turn = agent
        .prepare(&approval(turn.last(), "limit"), steps)
        .resuming()
        .lane("FIRST-REVIEW", [say("Spec review of Task 1: PASS")])
        .lane("SECOND-REVIEW", [say("Verdict: PASS")])
        .run()
        .finished();
    turn.after_step(1)
        .assert_told("limit-plan.md:5: open: done");
    turn.after_step(3)
        .assert_told("a spec review and then a quality review");
    turn.lane("FIRST-REVIEW")[0].assert_has("Active plan limit");
    turn.after_step(7)
        .assert_told("printed:\nerror: no limit is set");
    assert!(
        sandbox
            .read("docs/plans/limit-devlog.md")
            .contains("Accepted.")
    );
    assert!(
        sandbox
            .read(".vibe/task-snapshot.md")
            .contains("- [x] Task 1")
    );
}

in_hosts!(the_task_tool_waits_for_reviews: claude);
fn the_task_tool_waits_for_reviews(host: Host) {
    let sandbox = initialised("vibe");
    sandbox.write("docs/plans/limit-plan.md", "## Task 1: Set the limit\n");
    sandbox.tenter(&["plan", "approve"]).succeeded();
    let create = serde_json::json!({"subject": "Set the limit", "description": "As planned."});
    let complete = serde_json::json!({"taskId": "1", "status": "completed"});
    let turn = Agent::wired(host, &sandbox)
        .with_env("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1")
        .prompt(
            "Go.",
            [tool("TaskCreate", create), tool("TaskUpdate", complete)],
        );
    turn.after_step(1).assert_told("workflow.reviews");
}

in_hosts!(an_openspec_change_goes_from_its_command_to_the_archive: claude);
fn an_openspec_change_goes_from_its_command_to_the_archive(host: Host) {
    const CHANGE: &str = "openspec/changes/limit";
    let sandbox = initialised("openspec");
    sandbox.write(".claude/commands/opsx/apply.md", "Implement $ARGUMENTS.\n");
    for change in [CHANGE, "openspec/changes/other"] {
        sandbox.write(&format!("{change}/tasks.md"), "- [ ] 1.1 Set it\n");
    }
    let archive = "openspec/changes/archive";
    let turn = Agent::wired(host, &sandbox).prompt(
        "/opsx:apply limit",
        [
            write(SOURCE, "// limit\n"),
            shell(&format!("sed -i 's/\\[ \\]/[x]/' {CHANGE}/tasks.md")),
            say("Done."),
            set_the_limit(),
            shell(&format!(
                "mkdir {archive} && mv {CHANGE} {archive}/2026-01-05-limit"
            )),
            say("Done."),
        ],
    );
    turn.after_step(2).assert_told("error: no limit is set");
    let approval = sandbox.read(".tenter/plans/openspec/limit.approval.json");
    assert!(approval.contains("\"accepted\": true"), "{turn}");
}
