//! The plans of spec-kit, OpenSpec, Kiro and superpowers.

use crate::project::*;

pub const FEATURE: &str = "specs/002-login/tasks.md";
pub const FEATURE_TASKS: &str = "# Tasks\n## Phase 1: Setup\n- [X] T001 Add the store in src/store.js\n\
    ## Phase 2: Limit (OPTIONAL)\n- [ ] T002 [P] [US1] Count in `/home/ann/project/src/app.js`\n\
    - [ ] T003 [US1] Lock in src/lock.js.\n## Phase 3\n- [ ] T004 [US2] Report in src/report.js\n";
pub const CHANGE: &str = "openspec/changes/add-login/tasks.md";
pub const CHANGE_TASKS: &str = "## 1. Limit\n- [ ] 1.1 Count attempts\n* [ ] 1.2 Lock out\n## 2. Docs\n- [ ] 2.1 Describe it\n";
pub const SPEC: &str = ".kiro/specs/login/tasks.md";
pub const SPEC_TASKS: &str = "- [ ] 1. Limit\n\n\n- [ ] 1.1 Count attempts\n  - _Requirements: 1.1_\n\
    - [ ] 1.2 Lock out\n- [ ]* 1.3 Write property tests\n- [ ] 2. Report\n";
pub const STEPS: &str = "docs/superpowers/plans/2026-01-05-login.md";
pub const STEPS_TEXT: &str = "# Login\n### Task 1: Count attempts\n**Files:**\n- Modify: `src/app.js:1-9`\n\
    - [ ] **Step 1: Write the test**\n````md\n```\n- [ ] an example\n```\n````\n- [ ] **Step 2: Commit**\n\
    ### Task 2: Lock out\n- Create: `src/lock.js`\n- [ ] **Step 1: Write the test**\n";

#[test]
fn init_finds_each_layout_and_writes_only_its_settings() {
    let old_plan = "# Login\n## Task 1: Count\n**Step 1: Test**\n## Task 2: Lock\n";
    for (layout, files, count) in [
        (
            "spec-kit",
            &[
                (FEATURE, FEATURE_TASKS),
                (".specify/memory/constitution.md", ""),
                ("specs/002-login/checklists/ux.md", "- [ ] no task"),
                ("specs/002-login/plan.md", "- [ ] nor this"),
            ][..],
            [4, 3, 0],
        ),
        (
            "openspec",
            &[(
                "openspec/changes/login/tasks.md",
                "- [x] 1\n  - [ ] 2\n```\n- [ ] 3\n```\n",
            )],
            [3, 2, 0],
        ),
        ("kiro", &[(SPEC, SPEC_TASKS)], [5, 5, 1]),
        ("superpowers", &[(STEPS, STEPS_TEXT)], [3, 3, 0]),
        (
            "superpowers",
            &[("docs/plans/2026-01-05-login.md", old_plan)],
            [2, 2, 0],
        ),
    ] {
        let project = Project::empty();
        for (path, text) in files {
            project.write(path, text);
        }
        assert!(project.start().is_silent() && project.try_write("src/app.js", "1").is_silent());
        assert_eq!(project.task_count("login"), count, "{layout}");
        project.git(&["add", "-A"]);

        let said = project.tenter(&["init"]).succeeded().stdout.clone();
        has(
            &said,
            &[
                &format!("Found the layout {layout}, with 1 plan"),
                "tenter plan approve",
            ],
        );
        lacks(&said, &["plan new", "emplates"]);
        assert_eq!(
            project
                .git(&["ls-files", "--others", "--exclude-standard"])
                .trim(),
            SETTINGS
        );
        has(
            &project.tenter(&["plan", "new", "cart"]).stderr,
            &["no templates"],
        );
    }
}

#[test]
fn a_tools_own_files_are_never_gated() {
    let project = Project::with(&[(".specify/memory/constitution.md", "")]);
    for path in [
        "specs/003-cart/contracts/api.yaml",
        ".specify/feature.json",
        ".gemini/commands/speckit.plan.toml",
        "openspec/changes/cart/.openspec.yaml",
        ".kiro/specs/cart/spec.json",
        ".superpowers/brainstorm/screen.html",
    ] {
        assert!(project.try_write(path, "1").is_silent(), "{path}");
    }
    for path in ["specs/cart_spec.rb", "src/openspec.js"] {
        refused(&project.try_write(path, "1"));
    }
}

#[test]
fn a_project_may_use_several_tools() {
    let project = Project::with(&[(CHANGE, CHANGE_TASKS), (STEPS, STEPS_TEXT)]);
    assert_eq!(project.task_count("add-login"), [3, 3, 0]);
    project.approve(STEPS);
    has(
        &project.start().context(),
        &["Active plan 2026-01-05-login"],
    );
}

#[test]
fn a_tools_plan_is_accepted_with_no_evidence_score_or_devlog() {
    let project = Project::with(&[(SPEC, &SPEC_TASKS.replace("Report", "[T] Report"))]);
    project.approve("login");
    assert!(project.edit("src/app.js", "1").is_silent());
    project.edit(SPEC, &project.read(SPEC).replace("[ ] ", "[x] "));
    let notice = passed(&project.stop());
    has(
        &notice,
        &["login is accepted", "open: 1.3 Write property tests"],
    );
    lacks(&notice, &["RAHS", "Devlog"]);
    lacks(
        &project.tenter(&["plan", "check"]).succeeded().stdout,
        &["RAHS", "DPS"],
    );
    assert_eq!(
        project
            .path(".kiro/specs/login")
            .read_dir()
            .unwrap()
            .count(),
        1
    );

    has(
        &refused(&project.try_write("src/app.js", "2")),
        &["login has ended", "tenter plan approve login"],
    );
    project.edit(SPEC, &(project.read(SPEC) + "- [ ] 3. Unlock\n"));
    has(
        &refused(&project.try_write("src/app.js", "2")),
        &["plan login: approval lapsed"],
    );
}

#[test]
fn notes_on_a_task_list_keep_the_approval_and_other_tasks_end_it() {
    let project = Project::with(&[
        (SPEC, SPEC_TASKS),
        (".kiro/specs/login/design.md", "**Status**: Draft\n"),
    ]);
    project.approve("login");
    project.write(".kiro/specs/login/design.md", "**Status**: Done\n");
    for (from, to, state) in [
        (
            "[ ] 1.1 Count attempts",
            "[x] 1.1 Count attempts (done in app.js) ✅\n\n  - 4 tests",
            "approved",
        ),
        ("[ ] 1.2", "[-] 1.2", "approved"),
        ("[ ]* 1.3", "[x]\\* 1.3", "approved"),
        ("Lock out", "Lock out, or not", "lapsed"),
        ("[ ] 1.2 Lock out", "[x] 1.2 Log it", "lapsed"),
        ("[ ] 2.", "[ ]* 2.", "lapsed"),
        ("- [ ] 1.2 Lock out\n", "", "lapsed"),
    ] {
        project.write(SPEC, SPEC_TASKS.replace(from, to));
        assert_eq!(project.status()["plan"]["approval"]["state"], state, "{to}");
    }
}

#[cfg(unix)]
#[test]
fn archiving_passes_and_escapes_no_check() {
    let project = Project::with(&[(CHANGE, CHANGE_TASKS)]);
    project.set("check = ['grep -q ok src/app.js']");
    project.approve("add-login");
    project.edit("src/app.js", "1");
    project.tick(CHANGE);
    let (from, to) = (
        "openspec/changes/add-login",
        "openspec/changes/archive/2026-01-06-add-login",
    );
    project.run_shell(
        &format!("mkdir -p openspec/changes/archive && mv {from} {to}"),
        || {
            std::fs::create_dir_all(project.path("openspec/changes/archive")).unwrap();
            std::fs::rename(project.path(from), project.path(to)).unwrap();
        },
    );
    let reason = refused(&project.stop());
    has(&reason, &["failed with exit code 1"]);
    lacks(&reason, &["Lock out"]);
    project.edit("src/app.js", "ok");
    has(&passed(&project.stop()), &["add-login is accepted"]);
    refused(&project.try_write("src/app.js", "2"));
    assert_eq!(project.task_count("add-login"), [3, 2, 0]);
    project.tenter(&["plan", "check", "add-login"]).succeeded();

    project.write(CHANGE, "- [ ] 1.1 Another change of that name\n");
    has(
        &refused(&project.try_write("src/app.js", "2")),
        &["plan add-login"],
    );
}

#[test]
fn an_openspec_schema_may_track_another_file() {
    let project = Project::with(&[
        ("openspec/config.yaml", "schema: spec-driven\n"),
        (
            "openspec/schemas/lean/schema.yaml",
            "apply:\n  tracks: \"steps.md\" # boxes\n",
        ),
        ("openspec/changes/login/.openspec.yaml", "schema: lean\n"),
        ("openspec/changes/login/steps.md", CHANGE_TASKS),
    ]);
    assert_eq!(project.task_count("login"), [3, 3, 0]);
}

#[test]
fn spec_kit_points_to_its_feature_by_file_or_branch() {
    let features =
        ["001-cart", "002-login", "002-tax"].map(|name| format!("specs/{name}/tasks.md"));
    let project = Project::with(&[
        (".specify/x", ""),
        (&features[0], FEATURE_TASKS),
        (&features[1], FEATURE_TASKS),
        (&features[2], FEATURE_TASKS),
    ]);
    let active = || project.status()["plan"]["name"].take();
    assert_eq!(active(), "002-tax");
    project.approve("001");
    assert_eq!(active(), "001-cart");
    std::thread::sleep(std::time::Duration::from_millis(20));
    project.git(&["switch", "-c", "002-login"]);
    has(
        &refused(&project.try_write("src/app.js", "1")),
        &["plan 002-login"],
    );
    project.write(
        ".specify/feature.json",
        r#"{"feature_directory": "specs/002-tax/"}"#,
    );
    assert_eq!(active(), "002-tax");
    assert_eq!(
        project.status()["plan"]["files"],
        serde_json::json!(["src/store.js", "src/app.js", "src/lock.js", "src/report.js"])
    );
}

#[test]
fn superpowers_progress_comes_from_the_task_list_and_the_ledger() {
    let project = Project::with(&[(STEPS, STEPS_TEXT)]);
    project.approve("login");
    project.list_tasks(&[
        ("Task 1: Count attempts", "in_progress"),
        ("Lock out", "pending"),
    ]);
    project.edit("src/app.js", "1");
    has(&refused(&project.stop()), &["Step 2: Commit", "task list"]);
    project.list_tasks(&[
        ("Task 1: Count attempts", "completed"),
        ("Review Task 2", "completed"),
    ]);
    assert!(project.stop().is_silent());
    assert_eq!(project.task_count("login"), [3, 1, 0]);

    let ledger = ".superpowers/sdd/progress.md";
    project.edit(ledger, "# Ledger, plan: docs/other.md\nTask 2: complete\n");
    assert_eq!(project.task_count("login"), [3, 1, 0]);
    project.edit(
        ledger,
        &format!("# Ledger, plan: {STEPS}\nTask 2: complete (commits a..b)\n"),
    );
    std::fs::remove_file(project.path(ledger)).unwrap();
    has(&passed(&project.stop()), &["login is accepted"]);
    std::fs::remove_dir_all(project.path("~/.tenter")).unwrap();
    project.tenter(&["plan", "check"]).succeeded();
}
