//! Formatting, audit records and subagents.

use serde_json::json;

use crate::project::*;

#[test]
fn each_write_gets_a_record_whose_id_the_model_is_told() {
    let project = Project::approved(&[]);
    let told = project.edit("src/new.js", "secret content").context();
    project.edit("src/app.js", "1");
    let removal = json!({"tool_name": "Bash", "tool_input": {"command": "rm src/app.js"}});
    project.call(removal, || {
        std::fs::remove_file(project.path("src/app.js")).unwrap()
    });

    let created = &project.records(&["--plan", "login", "--file", "src/new.js"])[0];
    assert_eq!(
        told,
        format!("Audit id: {}", created["id"].as_str().unwrap())
    );
    assert_eq!(
        (&created["action"], &created["after"]),
        (&json!("create"), &json!(14))
    );
    let actions: Vec<_> = project
        .records(&["--file", "app.js"])
        .iter()
        .map(|record| record["action"].clone())
        .collect();
    assert_eq!(actions, ["modify", "delete"]);
    lacks(
        &project.read(&format!("{DAY}/login.audit.jsonl")),
        &["secret content"],
    );
    assert_eq!(project.tenter(&["log", "--plan", "nope"]).code, Some(1));
    for journal_filter in ["--since=1h", "--status=failed"] {
        let ran = project.tenter(&["log", "--audit", journal_filter]);
        assert_eq!(ran.code, Some(2), "{ran}");
    }
}

#[test]
fn a_failure_is_recorded_as_fully_as_a_success_and_is_no_change() {
    let project = Project::approved(&[]);
    let mut write = project.writing("src/app.js", "1");
    write["error"] = json!("EACCES: permission denied");
    has(
        &project
            .event("post-tool-use-failure", "PostToolUseFailure-Bash", write)
            .context(),
        &["Audit id"],
    );
    assert!(project.stop().is_silent());
    project.edit("src/app.js", "1");
    let [failure, success] = &project.records(&["--file", "src/app.js"])[..] else {
        panic!()
    };
    assert!(
        success
            .as_object()
            .unwrap()
            .keys()
            .all(|key| failure.get(key).is_some()),
        "{failure}"
    );
    assert_eq!(project.records(&["--keyword", "eacces"])[0]["failed"], true);

    let test = json!({"tool_name": "Bash", "tool_input": {"command": "API_TOKEN=hunter2hunter2 npm test"}});
    project.event(
        "post-tool-use-failure",
        "PostToolUseFailure-Bash",
        test.clone(),
    );
    project.call(test, || {});
    project.call(
        json!({"tool_name": "Bash", "tool_input": {"command": "cat tests/a.js | grep test"}}),
        || {},
    );
    let runs = project.records(&["--keyword", "test"]);
    assert_eq!(
        runs.iter()
            .map(|run| run["failed"] == true)
            .collect::<Vec<_>>(),
        [true, false]
    );
    lacks(&format!("{runs:?}"), &["hunter2"]);
}

#[cfg(unix)]
#[test]
fn a_link_in_place_of_the_audit_file_is_not_followed() {
    let project = Project::approved(&[]);
    let audit = project.path(&format!("{DAY}/login.audit.jsonl"));
    std::fs::remove_file(&audit).unwrap();
    project.write("~/other.txt", "");
    std::os::unix::fs::symlink(project.path("~/other.txt"), audit).unwrap();
    project.edit("src/app.js", "1");
    assert_eq!(project.read("~/other.txt"), "");
}

#[test]
fn a_subagent_gets_the_plan_and_answers_for_its_own_files() {
    let project = Project::approved(&[]);
    let start = project.event("subagent-start", "SubagentStart", json!({"agent_id": "a1"}));
    has(
        &start.context(),
        &["Active plan login", "count attempts", "- src/app.js"],
    );
    project.edit("src/parent.js", "1");
    for path in ["src/app.js", "src/stray.js"] {
        let mut write = project.writing(path, "1");
        (write["agent_id"], write["agent_type"]) = (json!("a1"), json!("general-purpose"));
        project.call(write, || project.write(path, "1"));
    }
    let stop = || project.event("subagent-stop", "SubagentStop", json!({"agent_id": "a1"}));
    let reason = refused(&stop());
    has(&reason, &["src/stray.js"]);
    lacks(&reason, &["src/app.js", "src/parent.js"]);
    has(&passed(&stop()), &["src/stray.js"]);
    has(
        &project.prompt("And?").context(),
        &["A subagent changed", "src/stray.js"],
    );
    assert_eq!(project.records(&["--keyword", "  a1"]).len(), 4);
    assert!(
        project
            .event("subagent-stop", "SubagentStop-internal", json!({}))
            .is_silent()
    );
}

#[test]
fn no_tool_call_changes_a_tracked_file_and_no_output_reaches_one() {
    let project = Project::approved(&[]);
    let audit = format!("{DAY}/login.audit.jsonl");
    project.git(&["add", "-A"]);
    project.git(&["commit", "-m", "Plan"]);
    project.edit("src/app.js", "1");
    let failed = json!({"tool_input": {"command": "cat db.yml missing.yml"}, "error": "Exit code 1\nhost: db.internal"});
    project.event("post-tool-use-failure", "PostToolUseFailure-Bash", failed);
    assert_eq!(
        project.git(&["status", "--porcelain"]).trim(),
        "M src/app.js"
    );

    let ask = || project.stop_with(json!({"last_assistant_message": "Five or ten?"}));
    project.run_shell("git stash", || drop(project.git(&["stash"])));
    ask();
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    project.run_shell("git stash pop", || drop(project.git(&["stash", "pop"])));
    ask();
    has(&project.read(&audit), &["src/app.js", "\"exit code 1\""]);
    lacks(&project.read(&audit), &["db.internal"]);
    assert_eq!(
        project.records(&[]).len(),
        project.read(&audit).lines().count()
    );
}

#[test]
fn source_that_a_command_does_not_name_is_seen_on_disk() {
    let project = Project::initialised(&[]);
    let committed = project.read("src/app.js");
    let told = project.run_shell("git apply fix.diff", || project.write("src/app.js", "1"));
    has(&told.context(), &["without an approved plan", "src/app.js"]);
    has(&refused(&project.stop()), &["no plan", "src/app.js"]);
    let reverted = project.run_shell("./undo-it", || project.write("src/app.js", &committed));
    assert!(reverted.is_silent() && project.stop().is_silent());

    let installed = project.run_shell("./install", || {
        project.write("package-lock.json", "{}");
        project.write("lib/__pycache__/a.pyc", "");
    });
    assert!(installed.is_silent() && project.stop().is_silent());

    project.write(PLAN, PLAN_TEXT);
    project.approve("login");
    project.write("src/by_the_user.js", "1");
    project.run_shell("./generate", || project.write("src/app.js", "22"));
    has(&refused(&project.stop()), &["count attempts"]);
    assert_eq!(project.records(&["--file", "src/"]).len(), 1);
}
