//! What `stop` checks, and when it lets go.

use std::fmt::Write;

use serde_json::json;
use tenter_lib::event::EventKind;
use tenter_lib::host::WIRINGS;
use tenter_lib::host::wiring::{Sample, Wiring};

use crate::project::*;

fn after_a_source_write(files: &[(&str, &str)]) -> Project {
    let project = Project::approved(files);
    project.edit("src/app.js", "1");
    project
}

#[test]
fn twenty_eight_open_boxes_block_and_each_is_listed() {
    let mut checklist = String::from("- [ ] [R] works when deployed\n");
    (1..=27).for_each(|number| writeln!(checklist, "- [ ] [T] item {number}.").unwrap());
    let project = after_a_source_write(&[(CHECKLIST, &checklist)]);
    let reason = refused(&project.stop());
    assert_eq!(reason.matches(": open: ").count(), 28, "{reason}");
    has(
        &reason,
        &[
            &format!("{PLAN}:10: open: Task 1: count attempts"),
            "checklist.md:28: open: [T] item 27",
        ],
    );
    lacks(&reason, &["deployed"]);
    assert!(!project.path(DEVLOG).exists());
}

#[test]
fn a_plan_is_accepted_once_and_is_then_no_longer_active() {
    let project = after_a_source_write(&[(DEVLOG, "# Notes\r\n")]);
    project.tick(PLAN);
    has(
        &passed(&project.stop()),
        &[
            "login is accepted",
            "types not measured",
            "symmetry not measured",
        ],
    );
    let devlog = project.read(DEVLOG);
    has(
        &devlog,
        &[
            "# Notes\r\n",
            "`src/app.js` (op-",
            "Accepted.\r\n",
            "No check command was run.",
        ],
    );
    assert!(project.stop().is_silent());
    has(
        &project.prompt("请验收").context(),
        &["already accepted", "Do not accept it again"],
    );
    project.write(PLAN, PLAN_TEXT);
    has(
        &project.prompt("Accept login").context(),
        &["already accepted", "open: Task 1"],
    );
    assert!(project.stop().is_silent());
    assert_eq!(project.read(DEVLOG), devlog);
    has(
        &refused(&project.try_write("src/app.js", "2")),
        &["no plan is active"],
    );
    project.approve("login");
    passed(&project.try_write("src/app.js", "2"));
}

#[test]
fn only_the_session_that_changed_source_is_held() {
    let project = Project::approved(&[]);
    project.edit("README.md", "1");
    assert!(project.stop().is_silent());
    project.edit("src/app.js", "1");
    assert!(
        project
            .stop_with(json!({"session_id": "another"}))
            .is_silent()
    );
    refused(&project.stop());
}

#[test]
fn source_that_was_changed_with_no_plan_blocks() {
    let project = Project::initialised(&[]);
    project.event(
        "post-tool-use",
        "PostToolUse-Write",
        project.writing("src/app.js", "1"),
    );
    has(
        &refused(&project.stop()),
        &["no plan", "src/app.js", "revert"],
    );
}

#[test]
fn a_shell_write_counts_even_if_its_end_is_never_reported() {
    let project = Project::approved(&[]);
    passed(&project.before_shell("claude", "echo 1 > src/app.js"));
    assert!(project.stop().is_silent(), "the user refused the command");
    passed(&project.before_shell("claude", "echo 1 > src/app.js"));
    project.write("src/app.js", "1\n");
    refused(&project.stop());
    assert_eq!(project.records(&["--file", "src/app.js"]).len(), 1);
}

#[test]
fn a_tick_needs_evidence_and_a_cited_id_must_exist() {
    let project = Project::approved(&[(CHECKLIST, "- [ ] builds\n")]);
    let told = project.edit("src/app.js", "1").context();
    let id = told.rsplit(' ').next().unwrap();
    project.tick(PLAN);
    for (notes, complaint) in [
        ("", "without evidence"),
        (" — 证据: {evidence}|审计: {audit-id}", "without evidence"),
        (" — 证据: tsc 0 errors|审计: 待填写", "placeholder"),
        (" — evidence: ok | audit: op-0123456789", "no audit record"),
    ] {
        project.prompt("go on");
        project.edit(CHECKLIST, &format!("- [x] builds{notes}\n"));
        has(&refused(&project.stop()), &["checklist.md:1", complaint]);
    }
    project.edit(
        CHECKLIST,
        &format!("- [x] builds — evidence: 0 errors | audit: {id}\n"),
    );
    has(&passed(&project.stop()), &["is accepted"]);
}

#[test]
fn only_the_current_step_is_due_and_a_later_turn_can_end_the_plan() {
    let route = "## Step 0\n- [x] plan\n## Step 3\n- [ ] write it\n## Step 8\n- [ ] sum up\n## Step 9\n- [ ] watch it\n";
    let project = after_a_source_write(&[(ROUTE, route)]);
    let reason = refused(&project.stop());
    has(&reason, &["write it"]);
    lacks(&reason, &["sum up"]);
    project.tick(PLAN);
    project.tick(ROUTE);
    has(
        &passed(&project.stop()),
        &["so far (Step 8", "open: sum up"],
    );
    project.tick(ROUTE);
    has(&passed(&project.stop()), &["is accepted", "open: watch it"]);
    assert_eq!(project.read(DEVLOG).matches("Accepted.").count(), 1);
}

#[test]
fn only_the_current_round_is_due() {
    let handoff = format!("{DAY}/login-handoff-v1.md");
    let rounds = "## <第1轮> 计数\n- [ ] first\n## 第二轮\n- [ ] second\n## 每轮收敛判定补充规则\n验收 闭环 devlog\n";
    let project = after_a_source_write(&[(&handoff, rounds)]);
    let reason = refused(&project.stop());
    has(&reason, &["first"]);
    lacks(&reason, &["second", "count attempts"]);
    project.tick(&handoff);
    has(&passed(&project.stop()), &["round 2/2"]);
    has(&project.read(DEVLOG), &["Round: 1/2"]);
    project.edit("src/app.js", "2");
    has(&refused(&project.stop()), &["second", "count attempts"]);
}

#[test]
fn the_hooks_own_count_ends_the_blocking() {
    let project = after_a_source_write(&[]);
    let stops: Vec<_> = (0..5).map(|_| project.stop()).collect();
    let decisions: Vec<_> = stops.iter().map(tenter_tests::Ran::decision).collect();
    assert_eq!(decisions, ["block", "block", "block", "pass", "pass"]);
    has(&stops[3].notice(), &["count attempts"]);

    project.prompt("What does it do?");
    assert!(
        project.stop().is_silent(),
        "nothing changed since the user was told"
    );
    let decisions = [2, 3, 4, 5].map(|text| {
        project.edit("src/app.js", &text.to_string());
        project
            .stop_with(json!({"stop_hook_active": true}))
            .decision()
    });
    assert_eq!(decisions[3], "pass", "tool calls do not reset the count");
    project.prompt("Go on.");
    project.edit("src/app.js", "6");
    refused(&project.stop());
}

#[test]
fn a_block_that_changed_nothing_is_not_repeated() {
    let project = after_a_source_write(&[]);
    refused(&project.stop());
    has(
        &passed(&project.stop_with(json!({"stop_hook_active": true}))),
        &["count attempts"],
    );
    let unseen = after_a_source_write(&[]);
    passed(&unseen.stop_with(json!({"stop_hook_active": true})));
}

#[test]
fn the_agent_may_stop_to_ask_or_to_wait() {
    let project = after_a_source_write(&[]);
    for message in [
        "Five attempts or ten?",
        "用哪种方案？\n\n1. 内存\n2. Redis",
        "**Shall I keep it?**",
    ] {
        has(
            &passed(&project.stop_with(json!({"last_assistant_message": message}))),
            &["count attempts"],
        );
    }
    passed(&project.event("stop", "Stop-background-task", json!({})));
    refused(&project.stop_with(json!({"last_assistant_message": "Is it done? Yes.\n- all fine"})));
}

#[cfg(unix)]
#[test]
fn checks_wait_for_trust_block_with_their_output_and_run_afresh_each_time() {
    let project = after_a_source_write(&[]);
    let check =
        "check = ['echo run >> runs.log; grep ok src/app.js || { echo error: not ok; exit 2; }']";
    project.write(SETTINGS, format!("{}{check}\n", project.read(SETTINGS)));
    refused(&project.stop());
    assert!(!project.path("runs.log").exists());

    project.tenter(&["trust"]).succeeded();
    project.tick(PLAN);
    has(
        &refused(&project.stop()),
        &["failed with exit code 2", "printed:\nerror: not ok"],
    );
    refused(&project.stop());
    // No hook sees this change.
    project.write("src/app.js", "ok");
    has(&passed(&project.stop()), &["is accepted", "types 100"]);
    assert_eq!(project.read("runs.log"), "run\nrun\nrun\n");
}

#[cfg(target_os = "linux")]
#[test]
fn the_deadline_ends_every_process_that_a_check_started() {
    let project = after_a_source_write(&[]);
    project.set("check_timeout = '1s'\ncheck = ['sleep 60 & echo $! > a.pid; (setsid sleep 60 & echo $! > b.pid); sleep 60']");
    has(&refused(&project.stop()), &["did not finish in"]);
    for file in ["a.pid", "b.pid"] {
        let state = std::fs::read_to_string(format!("/proc/{}/stat", project.read(file).trim()));
        assert!(
            !state.is_ok_and(|state| state.contains("(sleep) S")),
            "{file}"
        );
    }
}

#[test]
fn rahs_blocks_only_at_a_threshold_and_unplanned_changes_cost() {
    let project = after_a_source_write(&[]);
    project.set("min_rahs = 90");
    project.edit("src/other.js", "auditPhaseStart('a');");
    project.tick(PLAN);
    let expected = "RAHS 78, warn (scope 50, types not measured, audit 100, spec 100, symmetry 80)";
    has(&refused(&project.stop()), &[expected]);
    project.write(
        SETTINGS,
        project.read(SETTINGS).replace("min_rahs = 90", ""),
    );
    has(
        &passed(&project.stop()),
        &[
            "is accepted",
            expected,
            "src/other.js: changed, and not among",
        ],
    );
}

#[test]
fn the_end_of_a_session_records_the_verdict_only_if_stop_never_ran() {
    let project = after_a_source_write(&[]);
    let verdicts = || {
        project.event("session-end", "SessionEnd-other", json!({}));
        project.records(&["--keyword", "ended unchecked"])
    };
    has(
        verdicts()[0]["detail"].as_str().unwrap(),
        &["count attempts"],
    );
    project.edit("src/app.js", "2");
    refused(&project.stop());
    assert_eq!(verdicts().len(), 1);
}

#[test]
fn evidence_may_take_several_lines() {
    let tasks = ".add/specs/login/tasks.md";
    for evidence in [
        "\n  - evidence: npm test\n    14 passed, 0 failed",
        "\n  - Evidence:\n    - 14 passed",
        "\n  evidence:\n  ```\n  14 passed\n  ```",
        " — evidence:\n  - 14 passed",
    ] {
        let project = after_a_source_write(&[(tasks, "- [ ] [T] tests pass\n\nNo more.\n")]);
        project.tick(PLAN);
        let ticked = format!("- [x] [T] tests pass{evidence}\n\nNo more.\n");
        project.write(tasks, ticked.replace("No more", "More"));
        has(&refused(&project.stop()), &["lapsed"]);
        project.write(tasks, ticked);
        has(&passed(&project.stop()), &["is accepted"]);
    }
}

#[cfg(unix)]
#[test]
fn a_plan_is_not_accepted_while_its_checks_wait_for_trust() {
    let project = after_a_source_write(&[]);
    let check = "check = ['grep -q ok src/app.js']";
    project.write(SETTINGS, format!("{}{check}\n", project.read(SETTINGS)));
    project.tick(PLAN);
    has(
        &passed(&project.stop()),
        &["not accepted", "waits for `tenter trust`"],
    );
    assert!(!project.path(DEVLOG).exists());
    project.tenter(&["trust"]).succeeded();
    has(&refused(&project.stop()), &["failed with exit code 1"]);
    project.edit("src/app.js", "ok");
    has(&passed(&project.stop()), &["is accepted"]);
}

#[test]
fn a_last_box_that_is_ticked_by_hand_ends_the_plan_once() {
    let route = "## Step 3\n- [ ] write it\n## Step 8\n- [ ] sum up\n";
    let project = after_a_source_write(&[(ROUTE, route)]);
    project.tick(PLAN);
    project.tick(ROUTE);
    has(&passed(&project.stop()), &["so far"]);
    project.write(ROUTE, route.replace("[ ]", "[x]"));
    has(&passed(&project.stop()), &["is accepted"]);
    project.approve("login");
    assert!(project.stop().is_silent());
    passed(&project.try_write("src/app.js", "2"));
}

/// Stops, and gives the reply to that and to the next prompt.
fn stop_and_prompt(project: &Project, wiring: &Wiring, serial: usize) -> [String; 2] {
    [
        ("stop", EventKind::Stop),
        ("prompt-submit", EventKind::PromptSubmit),
    ]
    .map(|(hook, kind)| {
        let cwd = &project.spelled(&project.project);
        let payload = (wiring.sample)(&Sample {
            kind,
            cwd,
            serial,
            text: "go on",
        });
        project.hook(hook, wiring.host.name, &payload).to_string()
    })
}

#[test]
fn what_a_stop_leaves_open_reaches_the_user_on_every_host() {
    for wiring in WIRINGS {
        let project = Project::approved(&[(CHECKLIST, "- [x] builds\n")]);
        project.edit("src/app.js", "1");
        project.write(PLAN, PLAN_TEXT.replace("[ ]", "[x]"));
        // Any `plan` command makes the hooks read the documents again.
        project.status();
        let [stop, prompt] = stop_and_prompt(&project, wiring, 0);
        let (told, silent) = if wiring.host.notifies.contains(&EventKind::Stop) {
            (stop, prompt)
        } else {
            (prompt, stop)
        };
        assert!(
            told.contains("Plan login is not done") && told.contains("without evidence"),
            "{}: {told}",
            wiring.host.name
        );
        lacks(&silent, &["is not done"]);
    }
}

#[test]
fn a_host_with_no_notices_has_the_model_tell_of_open_work_and_of_acceptance_once() {
    let project = after_a_source_write(&[]);
    let stop = || {
        let mut payload = project.payload("documented/trae", "Stop");
        payload["session_id"] = project.payload("claude", "Stop")["session_id"].take();
        project.hook("stop", "trae", &payload).to_string()
    };
    has(&stop(), &["open: Task 1", "tell the user what"]);
    project.tick(PLAN);
    lacks(&stop(), &["accepted"]);
    has(
        &project.prompt("next").context(),
        &["the user has not seen it", "login is accepted"],
    );
    lacks(&project.prompt("next").context(), &["has not seen"]);
}

#[test]
fn a_box_may_cite_the_oldest_record_of_a_long_audit() {
    let project = after_a_source_write(&[]);
    project.set("check = [\"git --version\"]");
    let path = PLAN.replace("login-plan-v1.md", "login.audit.jsonl");
    let audit = project.read(&path);
    let oldest: serde_json::Value = serde_json::from_str(audit.lines().next().unwrap()).unwrap();
    let later = format!("{}\n", audit.lines().last().unwrap()).repeat(5000);
    project.write(&path, audit + &later);
    let id = oldest["id"].as_str().unwrap();
    let ticked = format!("[x] Task 1: count attempts — evidence: ran | audit: {id}");
    project.edit(
        PLAN,
        &PLAN_TEXT.replace("[ ] Task 1: count attempts", &ticked),
    );
    has(&project.stop().notice(), &["login is accepted"]);
}

#[test]
fn a_low_score_names_the_files_that_lower_it_and_no_box() {
    let plan = PLAN_TEXT.replace("- `src/app.js`", "| app/[id]/page.tsx | create |");
    let project = Project::approved(&[(PLAN, &plan)]);
    project.set("min_rahs = 90");
    project.edit("app/other.tsx", "1");
    project.tick(PLAN);
    let reason = refused(&project.stop());
    has(
        &reason,
        &[
            "scope 0",
            "min_rahs",
            "app/other.tsx: changed, and not among",
            "app/[id]/page.tsx: planned, and no change",
        ],
    );
    lacks(&reason, &["tick its box"]);
}
