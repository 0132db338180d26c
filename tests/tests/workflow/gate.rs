//! Source needs a plan that a person approved.

use std::time::Duration;

use serde_json::json;
use tenter_tests::captured_names;

use crate::project::*;

#[test]
fn a_project_without_a_workflow_sees_no_output_and_no_new_file() {
    let project = Project::empty();
    // Folders of the same names that other tools keep.
    project.write(".claude/plans/quiet-otter.md", "- [ ] a host's own plan\n");
    project.write(".vibe/config.toml", "");
    let files = || {
        project.git(&[
            "status",
            "--porcelain",
            "--ignored",
            "--untracked-files=all",
        ])
    };
    let before = files();
    for ran in [
        project.start(),
        project.prompt("Implement the plan, then 验收"),
        project.event("pre-tool-use", "PreToolUse-Write", json!({})),
        project.event("post-tool-use", "PostToolUse-Write", json!({})),
        project.event(
            "subagent-start",
            "SubagentStart",
            json!({"session_id": "other"}),
        ),
        project.event("notification", "Notification-permission_prompt", json!({})),
        project.stop(),
        project.event("session-end", "SessionEnd-other", json!({})),
    ] {
        assert!(ran.is_silent(), "{ran}");
    }
    assert_eq!(files(), before);
    assert!(!project.path("~/.tenter/state/workflow").exists());
}

#[test]
fn source_is_refused_until_the_user_sends_the_code() {
    let project = Project::initialised(&[]);
    has(
        &refused(&project.try_write("src/app.js", "1")),
        &["no plan is active", "tenter plan new"],
    );
    let told = project.edit(PLAN, PLAN_TEXT).context();
    let command = format!(
        "tenter plan approve login {}",
        project.status()["plan"]["code"].as_str().unwrap()
    );
    has(&told, &[&command]);
    has(
        &refused(&project.try_write("src/app.js", "1")),
        &["not approved", &command],
    );

    project.prompt(&format!("<task-notification>{command}</task-notification>"));
    project.prompt(&format!("Should I send {command}"));
    project.event(
        "prompt-submit",
        "UserPromptSubmit",
        json!({"prompt": command, "agent_id": "a1"}),
    );
    has(
        &project.prompt("tenter plan approve login").notice(),
        &["approved nothing", &command],
    );
    has(
        &project
            .prompt("tenter plan approve login 00000000")
            .notice(),
        &["approved nothing"],
    );
    refused(&project.try_write("src/app.js", "1"));

    has(&project.prompt(&command).notice(), &["login: approved"]);
    assert!(project.try_write("src/app.js", "1").is_silent());
}

#[test]
fn documents_and_exempt_paths_are_free() {
    let project = Project::initialised(&[]);
    project.set("exempt = ['scratch', '*.snap']");
    for path in [
        "README.md",
        "docs/a.png",
        "scratch/a.js",
        "src/a.snap",
        "dist/a.js",
        "~/notes.js",
        ".add/reports/a.json",
    ] {
        assert!(project.try_write(path, "1").is_silent(), "{path}");
    }
    for path in [
        "docs/conf.py",
        "CMakeLists.txt",
        "requirements/base.txt",
        ".gitignore",
        "docs/../src/a.js",
        "scratchy.js",
    ] {
        refused(&project.try_write(path, "1"));
    }
    assert!(project.stop().is_silent());
}

#[test]
fn shell_writes_are_gated_and_other_commands_are_no_development() {
    let project = Project::initialised(&[]);
    for command in [
        "echo 1 > src/app.js",
        "cd src && sed -i s/a/b/ app.js",
        "cat <<EOF | tee src/b.js\n1\nEOF",
    ] {
        has(
            &refused(&project.before_shell("claude", command)),
            &["workflow.plan"],
        );
    }
    for command in [
        "ls",
        "echo hi 2>/dev/null",
        "echo 1 > NOTES.md",
        "mkdir -p .add/plans/2026-01/05",
    ] {
        let (before, after) = project.call(
            json!({"tool_name": "Bash", "tool_input": {"command": command}}),
            || {},
        );
        assert!(
            before.is_silent() && after.unwrap().is_silent(),
            "{command}"
        );
    }
    assert!(project.stop().is_silent());
}

#[test]
fn a_patch_is_gated_by_each_of_its_files() {
    let project = Project::initialised(&[]);
    let mut payload = project.payload("codex", "PreToolUse-apply_patch");
    payload["tool_input"]["command"] =
        json!("*** Begin Patch\n*** Add File: a.md\n+a\n*** Add File: src/b.js\n+b\n*** End Patch");
    has(
        &refused(&project.hook("pre-tool-use", "codex", &payload)),
        &["src/b.js is source"],
    );
    // A second config entry gets the same answer.
    refused(&project.hook("pre-tool-use", "codex", &payload));
}

#[test]
fn the_gate_can_warn_be_off_or_be_paused() {
    let warning = Project::initialised(&[]);
    warning.set("gate = 'Warn'");
    has(
        &passed(&warning.try_write("src/app.js", "1")),
        &["needs an approved plan"],
    );
    has(&passed(&warning.stop()), &["no plan", "src/app.js"]);

    let off = Project::initialised(&[]);
    off.set("gate = 'off'");
    assert!(off.try_write("src/app.js", "1").is_silent() && off.stop().is_silent());

    let paused = Project::initialised(&[]);
    paused.tenter(&["pause", "5m"]).succeeded();
    assert!(paused.try_write("src/app.js", "1").is_silent());
    paused.tenter(&["pause", "off"]).succeeded();
    assert!(paused.stop().is_silent());
}

#[test]
fn a_project_cannot_loosen_the_users_gate_without_trust() {
    for loosening in [
        "layout = 'add'\ngate = 'off'",
        "layout = 'add'\nexempt = ['src']",
    ] {
        let project = Project::empty();
        project.write("~/.tenter/config.toml", "[workflow]\ngate = 'block'\n");
        project.write(SETTINGS, format!("[workflow]\n{loosening}\n"));
        refused(&project.try_write("src/app.js", "1"));
        project.tenter(&["trust"]).succeeded();
        passed(&project.try_write("src/app.js", "1"));
    }
}

#[test]
fn ticks_and_evidence_keep_the_approval_and_any_other_change_ends_it() {
    let checklist =
        "# Checklist\n- [ ] [T] tests pass — evidence: {{result}}\n- [ ] [E] no secrets\n";
    let project = Project::approved(&[(CHECKLIST, checklist)]);
    project.tick(PLAN);
    project.edit(
        PLAN,
        &project
            .read(PLAN)
            .replace("## Handoff\n", "## Handoff\nHalf done.\n"),
    );
    project.edit(CHECKLIST, "# Checklist\n* [X] [T] tests pass — evidence: 4 pass\n- [x] [E] no secrets\n  - 证据：grep\n");
    assert!(project.try_write("src/app.js", "1").is_silent());

    for (path, text) in [
        (PLAN, PLAN_TEXT.replace("sixth", "tenth")),
        (CHECKLIST, checklist.replace("[T]", "[R]")),
        (CHECKLIST, checklist.replace("- [ ] [E] no secrets\n", "")),
    ] {
        let approved = project.read(path);
        project.write(path, text);
        has(
            &refused(&project.try_write("src/app.js", "2")),
            &["lapsed", path],
        );
        project.write(path, approved);
        passed(&project.try_write("src/app.js", "2"));
    }
}

#[test]
fn what_was_resolved_is_never_used_after_a_change_by_hand() {
    let project = Project::approved(&[]);
    let warm = || {
        std::thread::sleep(Duration::from_millis(40));
        project.prompt("hello");
        assert_eq!(
            project
                .path("~/.tenter/state/workflow")
                .read_dir()
                .unwrap()
                .count(),
            1
        );
    };
    warm();
    project.write(PLAN, PLAN_TEXT.replace("sixth", "tenth"));
    refused(&project.try_write("src/app.js", "1"));
    project.write(PLAN, PLAN_TEXT);
    warm();
    project.write(".add/specs/login/spec.md", "# More\n");
    refused(&project.try_write("src/app.js", "1"));
    project.approve("login");
    warm();
    std::fs::remove_file(project.path(&format!("{DAY}/login.approval.json"))).unwrap();
    refused(&project.try_write("src/app.js", "1"));
    warm();
    project.write(".add/plans/2999-01/01/cart-plan-v1.md", PLAN_TEXT);
    has(&project.prompt("hello").context(), &["Active plan cart"]);
}

#[test]
fn a_write_outside_the_plans_files_is_flagged_and_goes_through() {
    let project = Project::approved(&[]);
    let ran = project.try_write("src/other.js", "1");
    has(
        &passed(&ran),
        &["Outside the files of plan login: src/other.js"],
    );
    has(&ran.context(), &["src/other.js"]);
}

#[test]
fn an_existing_layout_only_advises_and_yields_to_its_own_hooks() {
    for folder in [".claude", ".qoder", ".vscode", ".trae", ".codex", ".add"] {
        let project = Project::empty();
        project.write(&PLAN.replace(".add", folder), PLAN_TEXT);
        has(&project.start().context(), &["Active plan login"]);
        has(
            &passed(&project.try_write("src/app.js", "1")),
            &["not approved"],
        );
        has(&passed(&project.stop()), &["count attempts"]);
        assert_eq!(
            project
                .path(&DAY.replace(".add", folder))
                .read_dir()
                .unwrap()
                .count(),
            1
        );

        let entry = json!({"hooks": {"Stop": [{"hooks": [{"command": "bash .claude/hooks/stop-check.sh"}]}]}});
        project.write(".claude/settings.json", entry.to_string());
        has(&project.prompt("implement it").context(), &["login"]);
        project.write(".claude/hooks/doc-format-guard.sh", "");
        assert!(project.prompt("implement it").is_silent());
    }
}

#[test]
fn every_captured_event_gets_one_json_reply_at_most_and_nothing_on_stderr() {
    let project = Project::approved(&[]);
    for (event, hook) in [
        ("SessionStart-", "session-start"),
        ("SessionEnd-", "session-end"),
        ("UserPromptSubmit", "prompt-submit"),
        ("PreToolUse-", "pre-tool-use"),
        ("PostToolUse-", "post-tool-use"),
        ("PostToolUseFailure-", "post-tool-use-failure"),
        ("SubagentStart", "subagent-start"),
        ("SubagentStop", "subagent-stop"),
        ("PermissionRequest-", "permission-request"),
    ] {
        for name in captured_names("claude")
            .iter()
            .filter(|name| name.starts_with(event))
        {
            let ran = project.event(hook, name, json!({}));
            ran.succeeded().json();
            assert_eq!(ran.stderr, "", "{name}");
        }
    }
    assert!(
        project
            .journal()
            .iter()
            .all(|line| line["status"] != "failed"),
        "{:#?}",
        project.journal()
    );
}

#[test]
fn a_criterion_is_approved_and_the_width_of_a_table_is_not() {
    let tasks = ".add/specs/login/tasks.md";
    let text = "| a | b |\n|---|---|\n\n- [ ] one — verify: npm test\n- [ ] two — 验证：lint\n- [ ] three\n  - verify: build\n";
    let project = Project::approved(&[(tasks, text)]);
    for (from, to, state) in [
        ("|---|---|", "| :---- | ------ |", "approved"),
        ("npm test", "npm test — evidence: 4 pass", "approved"),
        ("build", "build; evidence: 0 errors", "approved"),
        ("npm test", "looked at it", "lapsed"),
        (" — verify: npm test", "", "lapsed"),
        ("lint", "看过了", "lapsed"),
        ("build", "nothing", "lapsed"),
        ("| b |", "| c |", "lapsed"),
    ] {
        project.write(tasks, text.replace(from, to));
        assert_eq!(
            project.status()["plan"]["approval"]["state"],
            state,
            "{from} to {to}"
        );
    }
}

#[test]
fn drafting_a_second_plan_does_not_halt_the_approved_one() {
    let project = Project::approved(&[]);
    let told = project.edit(".add/plans/2999-01/01/later-plan-v1.md", PLAN_TEXT);
    has(&told.context(), &["tenter plan approve later"]);
    project.edit("src/app.js", "1");
    project.tick(PLAN);
    has(&passed(&project.stop()), &["login is accepted"]);
    has(
        &refused(&project.try_write("src/app.js", "2")),
        &["plan later: not approved"],
    );
}

#[test]
fn a_name_with_a_space_is_approved_by_the_command_that_is_given() {
    for name in ["'user login'", "\"user login\"", "user login"] {
        let project = Project::initialised(&[]);
        project.write(&format!("{DAY}/user login-plan-v1.md"), PLAN_TEXT);
        let status = project.status();
        let code = status["plan"]["code"].as_str().unwrap();
        has(
            &refused(&project.try_write("src/app.js", "1")),
            &[&format!("tenter plan approve 'user login' {code}")],
        );
        project.prompt(&format!("tenter plan approve {name} {code} or not?"));
        refused(&project.try_write("src/app.js", "1"));
        project.prompt(&format!("tenter plan approve {name} {code}"));
        passed(&project.try_write("src/app.js", "1"));
    }
}

#[test]
fn ignored_paths_are_read_as_git_reads_them() {
    let project = Project::initialised(&[]);
    project.set("exempt = ['[Gg]en/', 'app/[id]/']");
    project.write(".gitignore", "[Bb]in/\n*.py[cod]\nbuild/\n");
    for path in [
        "app/Bin/a.dll",
        "a.pyc",
        "x/build/build",
        "gen/a.js",
        "app/[id]/a.js",
    ] {
        assert!(project.try_write(path, "1").is_silent(), "{path}");
    }
    for path in ["a.py", "scripts/build", "bin", "scripts/gen"] {
        refused(&project.try_write(path, "1"));
    }
    project.write("scripts/build", "1");
    refused(&project.before_shell("claude", "echo 2 > scripts/build"));
    for command in ["mkdir build", "rm -r x/build", "rm -rf build"] {
        passed(&project.before_shell("claude", command));
    }
}

#[test]
fn evidence_may_say_how_to_verify_it() {
    let tasks = ".add/specs/login/tasks.md";
    let done =
        "- [x] one — evidence: ok (verify: by hand)\n- [x] two — evidence: ok — verify: lint\n";
    for earlier in ["", done] {
        let text = format!("{earlier}- [ ] last — verify: npm test\n");
        let project = Project::approved(&[(tasks, &text)]);
        let state = |text: String| {
            project.write(tasks, text);
            project.status()["plan"]["approval"]["state"].take()
        };
        let ticked = text.replace("[ ]", "[x]");
        for evidence in [
            " — evidence: npm test, 14 passed (verify: see CI log)",
            " — 证据：通过，验证：见日志 | audit: op-1",
            "\n  - evidence: 14 passed; verify: the log\n    which is long",
        ] {
            let proven = format!("{}{evidence}\n", ticked.trim_end());
            assert_eq!(state(proven.clone()), "approved", "{proven}");
            assert_eq!(
                state(proven.replace("verify: npm test", "verify: no")),
                "lapsed"
            );
        }
        if earlier == done {
            assert_eq!(state(text.replace("lint", "nothing")), "lapsed");
        }
    }
}
