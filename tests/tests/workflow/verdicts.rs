//! ADD's plans as people write them, and the one verdict that each gets.

use crate::project::*;

/// Whether `stop` accepts the plan after its first box is ticked. `plan check` must agree.
fn is_accepted(project: &Project) -> bool {
    project.edit("src/app.js", "1");
    project.tick(PLAN);
    let is_accepted = project.stop().notice().contains("is accepted");
    let check = project.tenter(&["plan", "check", "login"]);
    assert_eq!(check.code == Some(0), is_accepted, "{check}");
    assert_eq!(check.stdout.contains("fail"), !is_accepted, "{check}");
    is_accepted
}

#[test]
fn stop_and_check_give_one_verdict() {
    let handoff = format!("{DAY}/login-handoff-v1.md");
    let plan = |from, to| (PLAN, PLAN_TEXT.replace(from, to));
    for ((path, text), expected) in [
        (plan("## Related\n", ""), true),
        (
            plan(
                "Limit logins.",
                "Render {{stackName}} and ${{ secrets.KEY }}.",
            ),
            true,
        ),
        (plan("Limit logins.", "{{what is wrong today}}"), false),
        (plan("## Handoff", "- **[ ] Task 2**"), false),
        (
            (
                &handoff,
                "- [ ] 迁移成功（原因：需要真实数据库）\n- [ ] It deploys (reason: no staging)\n"
                    .into(),
            ),
            true,
        ),
        (
            (&handoff, "- [ ] 迁移成功（原因：{为什么}）\n".into()),
            false,
        ),
        ((&handoff, "- [ ] It deploys\n".into()), false),
    ] {
        assert_eq!(
            is_accepted(&Project::approved(&[(path, &text)])),
            expected,
            "{text}"
        );
    }
    let project = Project::approved(&[]);
    project.set("min_dps = 85");
    assert!(!is_accepted(&project));
}

#[test]
fn a_link_to_a_spec_is_followed_unless_that_is_another_plans() {
    let plan = PLAN_TEXT.replace("None.", "[Tasks](../../../specs/limits/tasks.md)");
    let files = [
        (PLAN, &*plan),
        (".add/specs/limits/tasks.md", "- [ ] lock out\n"),
    ];
    assert!(!is_accepted(&Project::approved(&files)));
    let other = (".add/plans/2025-01/01/limits-plan-v1.md", PLAN_TEXT);
    assert!(is_accepted(&Project::approved(&[
        files[0], files[1], other
    ])));
}

#[test]
fn rounds_without_boxes_start_at_the_first() {
    let project = Project::approved(&[(
        PLAN,
        &format!("{PLAN_TEXT}### Round 1\n### Round 2\n### Round 3\n"),
    )]);
    has(&project.start().context(), &["round 1/3"]);
    assert_eq!(project.status()["plan"]["round"], 1);
}

#[test]
fn the_folder_with_most_plans_is_used_and_the_others_are_named() {
    let project = Project::empty();
    for path in [
        ".claude/plans/2026-01/05/a-plan-v1.md",
        ".trae/plans/b-plan-v1.md",
        ".trae/plans/c-plan-v1.md",
    ] {
        project.write(path, PLAN_TEXT);
    }
    for command in [&["plan", "status"][..], &["init"]] {
        has(
            &project.tenter(command).stdout,
            &["read from .trae/plans", ".claude/plans has 1 more"],
        );
    }
    assert_eq!(project.task_count("b"), [1, 1, 0]);
}
