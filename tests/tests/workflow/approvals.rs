//! What an approval outlives: formatters, marks of progress, and a new release.

use crate::project::*;

const APPROVAL: &str = ".add/plans/2026-01/05/login.approval.json";

fn state_with(project: &Project, path: &str, text: &str) -> serde_json::Value {
    project.write(path, text);
    project.status()["plan"]["approval"]["state"].take()
}

#[test]
fn marks_of_progress_and_a_formatters_changes_keep_it() {
    let text = "Keep *x* and __y__ in `a/*`,\nas snake_case.\n\n| Task | Status |\n|-|-|\n| count | ⬜ todo |\n\n- [ ] one\n- ⬜ two\n";
    for path in [PLAN, ROUTE] {
        let project = Project::approved(&[(path, text)]);
        for (from, to) in [
            ("⬜ todo", "✅"),
            ("⬜ todo", "✔️ done"),
            ("⬜ two", "✅ two"),
            ("*x* and __y__", "_x_ and **y**"),
            (",\nas snake_case", ", as snake\\_case"),
        ] {
            assert_eq!(
                state_with(&project, path, &text.replace(from, to)),
                "approved",
                "{path}: {to}"
            );
        }
        assert_eq!(
            state_with(&project, path, &text.replace("count", "skip")),
            "lapsed"
        );
    }
    let project = Project::approved(&[(PLAN, text)]);
    for (from, to) in [("`a/*`", "`a/`"), ("snake_case", "snakecase")] {
        assert_eq!(
            state_with(&project, PLAN, &text.replace(from, to)),
            "lapsed",
            "{to}"
        );
    }
}

#[test]
fn one_of_format_1_holds_as_it_did() {
    let text = include_str!("../../fixtures/v1-approval/login-plan-v1.md");
    let stored = include_str!("../../fixtures/v1-approval/login.approval.json");
    let project = Project::with(&[
        (PLAN, text),
        (APPROVAL, stored),
        (".add/specs/limits/tasks.md", "- [ ] linked\n"),
    ]);
    for (from, to, state) in [
        ("Not begun", "Half done", "approved"),
        ("[ ] Task 3", "[x] Task 3", "approved"),
        (
            "[ ] Task 4: tell — verify: npm test",
            "[x] Task 4: tell — verify: npm test — evidence: 4 (verify: log)",
            "approved",
        ),
        ("npm test", "nothing", "lapsed"),
        ("*failed*", "all", "lapsed"),
        ("", "", "approved"),
    ] {
        assert_eq!(
            state_with(&project, PLAN, &text.replace(from, to)),
            state,
            "{to}"
        );
    }
    assert_eq!(project.read(APPROVAL), stored);

    project.tenter(&["plan", "close"]).succeeded();
    let migrated = project.read(APPROVAL);
    has(&migrated, &["\"v\": 2", "\"via\": \"terminal\""]);
    lacks(&migrated, &["lenient"]);
    assert_eq!(
        project
            .tenter(&["plan", "status", "login", "--json"])
            .json()["plan"]["approval"]["state"],
        "approved"
    );
}
