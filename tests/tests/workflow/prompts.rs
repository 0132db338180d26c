//! What the model is told at the start and with each prompt.

use serde_json::json;

use crate::project::*;

#[test]
fn a_session_starts_with_the_plan_its_step_and_round_and_the_template_index() {
    let route = "## Step 0\n- [x] plan\n## Step 3: Implement\n- [ ] write it\n";
    let other = format!("{DAY}/a-login-add-route-v1.md");
    let project = Project::approved(&[
        (ROUTE, route),
        (&other, "## Step 1\n- [ ] another plan's\n"),
    ]);
    let context = project.start().context();
    has(
        &context,
        &["Active plan login: Step 3: Implement, round 1/1, 1 of 3 done; approved."],
    );
    lacks(&context, &["another plan's"]);
    let index = &context[context.find("Templates in").unwrap()..];
    assert_eq!(index.matches(".md: ").count(), 13);
    assert!(index.len() < 2000);
}

#[test]
fn a_checkpoint_names_the_plan() {
    let project = Project::approved(&[]);
    project.write(
        "~/transcript.jsonl",
        include_str!("../../payloads/claude/transcript.jsonl"),
    );
    let transcript = project.spelled(&project.path("~/transcript.jsonl"));
    project.event(
        "stop-failure",
        "StopFailure-rate_limit",
        json!({"transcript_path": transcript}),
    );
    has(&project.tenter(&["resume"]).stdout, &["Active plan login"]);
}

#[test]
fn a_finished_plan_is_not_active() {
    let project = Project::empty();
    let handoff = format!("{DAY}/login-handoff.md");
    project.write(&handoff, "✅ 验收通过\n");
    project.write(ROUTE, "## Step 3\n- [ ] write it\n## Step 8\n- [ ] 收尾\n");
    has(&project.start().context(), &["Active plan login"]);
    for route in [
        "## Step 3\n- [x] write it\n## Step 8\n- [x] 收尾\n",
        "## Step 3\n- [ ] forgotten\n## Step 8\n- [x] 验证并更新项目状态\n",
    ] {
        project.write(ROUTE, route);
        has(&project.start().context(), &["No plan is active"]);
        has(&project.prompt("验收").context(), &["already accepted"]);
    }
}

#[test]
fn development_without_a_plan_is_advised_and_never_rejected() {
    let project = Project::initialised(&[]);
    let ran = project.prompt("Say \"hi\", look at the spec, and 帮我实现登录");
    passed(&ran);
    has(
        &ran.context(),
        &[
            "No plan is active",
            "tenter plan new",
            ".add/specs/NAME/spec.md",
        ],
    );
    assert!(
        project
            .prompt("Give a specific explanation. 其实现在我是开发者")
            .is_silent()
    );
}

#[test]
fn the_active_plan_is_on_every_path() {
    let project = Project::approved(&[]);
    for prompt in [
        "hello",
        "where is the handoff",
        "refactor it",
        "<task-notification>done</task-notification>",
    ] {
        has(&project.prompt(prompt).context(), &["Active plan login"]);
    }
}

#[test]
fn templates_come_once_a_session_and_again_after_compaction() {
    let project = Project::approved(&[]);
    let given = |fields| {
        project
            .event("prompt-submit", "UserPromptSubmit", fields)
            .context()
            .matches("Template .add/")
            .count()
    };
    let again = || given(json!({"prompt": "implement it"}));
    let read = || {
        let path = project.spelled(&project.path(".add/templates/spec-template.md"));
        project.event(
            "pre-tool-use",
            "PreToolUse-Read",
            json!({"tool_input": {"file_path": path}}),
        )
    };
    assert!(read().is_silent());
    assert_eq!([again(), again()], [5, 0]);
    has(&read().context(), &["already injected"]);
    assert_eq!(
        given(json!({"prompt": "implement it", "session_id": "another"})),
        5
    );
    project.event("pre-compact", "PreCompact-auto", json!({}));
    assert!(read().is_silent());
    assert_eq!([again(), again()], [5, 0]);
}

#[test]
fn a_projects_own_long_templates_arrive_whole() {
    let project = Project::approved(&[]);
    for name in ["simple-plan", "spec", "tasks"] {
        project.write(
            &format!(".add/templates/{name}-template.md"),
            format!("{}END-{name}", "文字\n".repeat(700)),
        );
    }
    let contexts = ["implement it", "and?", "and?"].map(|prompt| project.prompt(prompt).context());
    assert!(contexts.iter().all(|context| context.len() < 10_000));
    has(
        &contexts.concat(),
        &["END-simple-plan", "END-spec", "END-tasks"],
    );
}

#[test]
fn a_projects_own_vocabulary_is_used() {
    let project = Project::approved(&[]);
    let rows = "\u{feff}# 词汇\r\n\r\n| 级别 | 词 | 动作 |\r\n|---|---|---|\r\n| P0 | ship / 发.?版 | Read RELEASE.md |\r\n";
    project.write(".add/vocabulary/add-governance-vocabulary.md", rows);
    has(
        &project.prompt("发个版").context(),
        &["Read RELEASE.md", "Active plan login"],
    );
    lacks(&project.prompt("a relationship").context(), &["RELEASE"]);
}

#[test]
fn a_notification_reminds_the_user_of_what_is_open() {
    let project = Project::approved(&[]);
    let notify = || project.event("notification", "Notification-permission_prompt", json!({}));
    has(&notify().notice(), &["1 box is open", "count attempts"]);
    assert!(notify().is_silent());
}
