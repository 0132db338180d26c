//! Vibe's promises, enforced.

use serde_json::{Value, json};

use crate::project::*;

const DESIGN: &str = "docs/plans/2026-01-05-login-design.md";
const TASKS: &str = "docs/plans/2026-01-05-login-plan.md";
const DESIGN_TEXT: &str =
    "# Login\n## Requirements\n- R1: count attempts\n- R2: lock out\n## Architecture\nA counter.\n";
const TASKS_TEXT: &str = "# Plan\n## Task 1: Count attempts\nCovers: R1\n- Modify: `src/app.js`\n- [ ] done\n\
    ## Task 2: Lock out\nCovers: R2\n- Create: `src/lock.js`\n- [ ] done\n";

fn executing(tasks: &str) -> Project {
    let project = Project::initialised(&["--layout", "vibe"]);
    project.write(DESIGN, DESIGN_TEXT);
    project.write(TASKS, tasks);
    project.approve("login");
    project
}

fn subagent(project: &Project, prompt: &str, result: &str) -> Value {
    let (before, _) = project.call(
        json!({"tool_name": "Agent", "tool_input": {"prompt": prompt}}),
        || {},
    );
    passed(&before);
    let id = project.payload("claude", "PreToolUse-Agent")["tool_use_id"].take();
    project.event("subagent-start", "SubagentStart", json!({"agent_id": id}));
    project.event(
        "subagent-stop",
        "SubagentStop",
        json!({"agent_id": id, "last_assistant_message": result}),
    );
    id
}

fn review(project: &Project, task: u8) {
    subagent(
        project,
        &format!("You are the spec reviewer of Task {task}."),
        "Verdict: PASS",
    );
    subagent(
        project,
        "Have a look.",
        &format!("Quality review of Task {task}: PASS"),
    );
}

fn try_tick(project: &Project) -> tenter_tests::Ran {
    project.try_write(TASKS, &project.read(TASKS).replacen("[ ]", "[x]", 1))
}

fn task_tool(project: &Project, name: &str, input: &Value) -> tenter_tests::Ran {
    let response = json!({"task": {"id": "7"}});
    project
        .call(
            json!({"tool_name": name, "tool_input": input, "tool_response": response}),
            || {},
        )
        .0
}

#[test]
fn the_design_is_approved_before_the_plan_and_the_plan_before_execution() {
    let project = Project::initialised(&["--layout", "vibe"]);
    has(
        &refused(&project.try_write(TASKS, TASKS_TEXT)),
        &["needs an approved design"],
    );
    project.edit(DESIGN, DESIGN_TEXT);
    has(
        &refused(&project.try_write(TASKS, TASKS_TEXT)),
        &["design.md is not approved"],
    );
    assert_eq!(project.tenter(&["plan", "new", "login"]).code, Some(1));
    project.approve("login");
    project.tenter(&["plan", "new", "login"]).succeeded();
    project.edit(TASKS, TASKS_TEXT);
    has(
        &refused(&project.try_write("src/app.js", "1")),
        &["design approved, plan not approved"],
    );
    refused(&task_tool(
        &project,
        "Agent",
        &json!({"prompt": "You are the implementer of Task 1."}),
    ));
    project.approve("login");
    passed(&project.try_write("src/app.js", "1"));
    project.edit(DESIGN, &DESIGN_TEXT.replace("- R2: lock out\n", ""));
    has(
        &refused(&project.try_write("src/app.js", "1")),
        &["design.md changed"],
    );
}

#[test]
fn a_box_is_ticked_only_after_both_reviews_passed_in_order() {
    let project = executing(TASKS_TEXT);
    project.edit("src/app.js", "1");
    subagent(
        &project,
        "You are the implementer of Task 1.",
        "Spec review of Task 1: PASS",
    );
    review(&project, 2);
    has(
        &refused(&try_tick(&project)),
        &[
            "Task 1: Count attempts",
            "a spec review and then a quality review",
        ],
    );
    subagent(
        &project,
        "You are the quality reviewer of Task 1.",
        "✅ Fine.",
    );
    subagent(
        &project,
        "You are the spec reviewer of Task 1.",
        "Spec review of Task 1: FAIL",
    );
    has(
        &refused(&try_tick(&project)),
        &["a spec review that passes"],
    );
    subagent(
        &project,
        "You are the spec reviewer of Task 1.",
        "Spec review of Task 1: PASS",
    );
    has(&refused(&try_tick(&project)), &["after its spec review"]);
    review(&project, 1);
    project.edit("src/app.js", "2");
    has(&refused(&try_tick(&project)), &["its files changed"]);
    review(&project, 1);
    passed(&try_tick(&project));
    has(&project.prompt("hello").context(), &["Task 2: Lock out"]);
}

#[test]
fn the_shipped_prompts_are_recognised_in_both_languages() {
    for language in ["en", "zh"] {
        let project = Project::initialised(&["--layout", "vibe", "--lang", language]);
        project.write(DESIGN, DESIGN_TEXT);
        project.write(TASKS, TASKS_TEXT);
        project.approve("login");
        for part in ["implementer", "spec-reviewer", "code-quality-reviewer"] {
            refused(&try_tick(&project));
            let prompt = project
                .read(&format!(
                    ".claude/skills/subagent-driven-development/{part}-prompt.md"
                ))
                .replace("{{N}}", "1");
            let mut verdicts = prompt.lines().rev();
            subagent(&project, &prompt, verdicts.next().unwrap());
            refused(&try_tick(&project));
            subagent(&project, &prompt, verdicts.next().unwrap());
        }
        passed(&try_tick(&project));
    }
}

#[test]
fn the_hosts_task_tool_is_held_to_the_same_rule_and_completes_tasks_without_boxes() {
    let project = executing(&TASKS_TEXT.replace("- [ ] done\n", ""));
    project.edit("src/app.js", "1");
    project.edit("src/lock.js", "1");
    task_tool(
        &project,
        "TaskCreate",
        &json!({"subject": "Count attempts"}),
    );
    let complete = json!({"taskId": "7", "status": "completed"});
    has(
        &refused(&task_tool(&project, "TaskUpdate", &complete)),
        &["Task 1"],
    );
    has(
        &passed(&task_tool(
            &project,
            "TaskUpdate",
            &json!({"taskId": "7", "status": "deleted"}),
        )),
        &["Dropping"],
    );
    review(&project, 1);
    passed(&task_tool(&project, "TaskUpdate", &complete));
    let reason = refused(&project.stop());
    has(&reason, &["open: Task 2: Lock out"]);
    lacks(&reason, &["Task 1"]);

    let list = json!({"todos": [{"content": "Task 2: lock", "status": "completed"}, {"content": "Tidy", "status": "completed"}]});
    refused(&task_tool(&project, "TodoWrite", &list));
    review(&project, 2);
    passed(&task_tool(&project, "TodoWrite", &list));
    has(
        &passed(&project.stop()),
        &["is accepted", "login-devlog.md"],
    );
    has(
        &project.read(".vibe/task-snapshot.md"),
        &["- [x] Task 1: Count attempts\n- [x] Task 2: Lock out\n"],
    );
}

#[test]
fn each_kind_of_degradation_is_found() {
    let project = executing(&format!("{TASKS_TEXT}## Task 3: Report\n- [ ] done\n"));
    project.write("src/app.js", "// TODO: an old note\n");
    project.edit(
        "src/app.js",
        "// TODO: an old note\nconst todo = 1;\nthrow new Error('not implemented');\n",
    );
    project.write(
        TASKS,
        TASKS_TEXT
            .replace("[ ]", "[x]")
            .replace("Lock out\nCovers: R2", "Log a warning"),
    );
    let reason = refused(&project.stop());
    has(
        &reason,
        &[
            "design.md:4: requirement with no task: R2: lock out",
            "task dropped: \"Task 3: Report\"",
            "task reworded: \"Task 2: Lock out\" is now \"Task 2: Log a warning\"",
            "src/lock.js: planned, and missing",
            "src/app.js:3: stub added",
            "\"Task 1: Count attempts\" needs a spec review",
            "approval lapsed",
        ],
    );
    lacks(&reason, &["R1", "old note", "const todo"]);
    project.write("src/app.js", "// TODO: an old note\n");
    lacks(&refused(&project.stop()), &["stub"]);
}

#[test]
fn an_existing_project_is_read_as_it_is() {
    let project = Project::empty();
    project.write(
        "docs/plans/20260101-0900-design.md",
        "## 需求\n- 登录失败五次后锁定\n- 导出报表\n",
    );
    project.write(
        "docs/plans/20260101-1000-plan.md",
        "### Task 1: 登录失败后锁定\n**Step 1: 写测试**\n",
    );
    project.write("docs/plans/20260202-0900-design.md", "# Later\n");
    project.write(
        ".vibe/session.yml",
        "design_doc: \"docs/plans/20260101-0900-design.md\"\n",
    );
    project.write(
        ".vibe/task-snapshot.md",
        "- [x] Task 1: 登录失败后锁定\n- [ ] Task 2: 导出\n",
    );
    has(
        &project.start().context(),
        &["Active plan 20260101-0900: Task 1", "20260101-1000-plan.md"],
    );
    let report = project.tenter(&["plan", "check"]).stdout;
    has(
        &report,
        &[
            "requirement with no task: 导出报表",
            "task dropped: \"Task 2: 导出\"",
        ],
    );
    lacks(&report, &["no task: 登录"]);

    project.write(
        ".claude/settings.local.json",
        r#"{"command": "cat .vibe/session-start-prompt.txt"}"#,
    );
    assert!(project.prompt("implement it").is_silent());
}

#[test]
fn only_a_review_that_says_so_passes() {
    let project = executing(TASKS_TEXT);
    let prompt = "You are the spec reviewer of Task 1.";
    let outcomes = || -> Vec<bool> {
        let records = project.records(&[]).into_iter();
        records
            .filter(|record| record["action"] == "spec_review")
            .map(|record| record["failed"] != true)
            .collect()
    };
    let mut expected = Vec::new();
    for (said, passes) in [
        ("FAIL (src/a.ts:12 has no lockout)", false),
        ("FAIL - tests: passed", false),
        ("does not pass", false),
        ("NON-COMPLIANT", false),
        ("NEEDS CHANGES", false),
        ("❌ Issues found", false),
        ("**PASS** (14 passed, 0 failed)", true),
    ] {
        subagent(&project, prompt, &format!("Spec review of Task 1: {said}"));
        expected.push(passes);
        assert_eq!(outcomes(), expected, "{said}");
    }
    for (first, second, passes) in [
        (
            "API Error: 529 overloaded",
            "API Error: 529 overloaded",
            false,
        ),
        ("Issues found: no lockout.", "Tests pass, though.", false),
        ("All there.", "Spec review of Task 1: PASS", true),
    ] {
        let id = subagent(&project, prompt, first);
        assert_eq!(outcomes(), expected, "it is sent back: {first}");
        passed(&project.event(
            "subagent-stop",
            "SubagentStop",
            json!({"agent_id": id, "last_assistant_message": second, "stop_hook_active": true}),
        ));
        expected.push(passes);
        assert_eq!(outcomes(), expected, "{second}");
    }
}

#[test]
fn a_design_named_with_spaces_gets_its_plan_and_every_hint_can_be_typed() {
    let project = Project::initialised(&["--layout", "vibe"]);
    assert_eq!(project.tenter(&["plan", "new", "log in"]).code, Some(2));
    project.write("docs/plans/2026-01-05-log in-design.md", DESIGN_TEXT);
    project.approve("log in");
    let made = project.tenter(&["plan", "new", "log in"]);
    has(
        &made.succeeded().stdout,
        &["log in-plan.md", "`tenter plan approve 'log in'`"],
    );
    let status = project.tenter(&["plan", "status"]).stdout;
    let (_, hint) = status.split_once("To approve it: ").unwrap();
    has(hint, &["log in' "]);
    has(&project.prompt(hint).notice(), &["recorded the approval"]);
}

#[test]
fn the_design_written_last_is_active_and_no_new_one_is_finished() {
    for [first, last] in [["search", "cart"], ["cart", "search"]] {
        let project = Project::initialised(&["--layout", "vibe"]);
        project.write(DESIGN.replace("2026", "2020").as_str(), DESIGN_TEXT);
        project.write("docs/plans/2020-02-02-tax-design.md", "# Tax\n\n{{goal}}\n");
        for name in [first, last] {
            std::thread::sleep(std::time::Duration::from_millis(20));
            let ran = project.tenter(&["plan", "new", name]);
            let path = ran.succeeded().stdout.split_whitespace().nth(1).unwrap();
            project.write(path, DESIGN_TEXT);
        }
        for (name, state) in [
            (last, "(active)"),
            (first, "(open)"),
            ("tax", "(open)"),
            ("login", "(finished)"),
        ] {
            has(&project.tenter(&["plan", "status", name]).stdout, &[state]);
        }
    }
}

#[test]
fn a_name_may_start_with_digits() {
    let project = Project::initialised(&["--layout", "vibe"]);
    for name in ["2fa", "404-page", "page", "2048-game", "42"] {
        project.tenter(&["plan", "new", name]).succeeded();
        project.approve(name);
        has(
            &project.tenter(&["plan", "new", name]).stdout,
            &[&format!("-{name}-plan.md")],
        );
    }
    has(
        &project.tenter(&["plan", "status", "fa"]).stderr,
        &["no plan named fa"],
    );
    project.tenter(&["plan", "new", "001-login"]).succeeded();
    has(
        &project.tenter(&["plan", "status", "login"]).stdout,
        &["001-login"],
    );
}

#[test]
fn reviewers_may_answer_as_superpowers_asks_them_to() {
    let both = |spec: &str, quality: &str| {
        format!(
            "### Spec Compliance\n- {spec}\n### Assessment\n**Task quality:** {quality}\n\n**Reasoning:** So."
        )
    };
    let project = executing(TASKS_TEXT);
    let prompt = "You are reviewing one task's implementation: first whether it matches its\nrequirements. Task 1";
    for result in [
        both("❌ Issues found: no count", "Approved"),
        both("✅ Spec compliant", "Needs fixes"),
    ] {
        subagent(&project, prompt, &result);
        refused(&try_tick(&project));
    }
    subagent(&project, prompt, &both("✅ Spec compliant", "Approved"));
    passed(&try_tick(&project));

    subagent(
        &project,
        "You are the spec reviewer of Task 2.",
        "✅ Spec compliant",
    );
    subagent(
        &project,
        "You are a Senior Code Reviewer. Task 2",
        "**Ready to merge?** Yes\n\n**Reasoning:** So.",
    );
    passed(&try_tick(&project));
    assert_eq!(
        project.path(".claude/skills").read_dir().unwrap().count(),
        4
    );
}
