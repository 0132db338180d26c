//! Which plan a session works on, and which of its tasks a stop holds it to.

use serde_json::json;

use crate::layouts::*;
use crate::project::*;

const OTHER: &str = "openspec/changes/add-cart/tasks.md";

fn two_changes() -> Project {
    Project::with(&[(CHANGE, CHANGE_TASKS), (OTHER, CHANGE_TASKS)])
}

/// The commands in a message's code spans.
fn commands_in(message: &str) -> Vec<&str> {
    message
        .split('`')
        .skip(1)
        .step_by(2)
        .filter(|code| code.starts_with("tenter "))
        .collect()
}

/// The numbers of the tasks that a stop blocks for.
fn held_to(project: &Project) -> String {
    let reason = project.stop().reason();
    let tasks = reason.split(": open: ").skip(1);
    tasks
        .filter_map(|task| task.split(' ').next())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn each_way_on_that_a_refusal_names_works_as_a_message_and_in_a_terminal() {
    let reason = refused(&two_changes().try_write("src/app.js", "1"));
    let mut commands = commands_in(&reason);
    commands.retain(|command| *command != "tenter plan status");
    assert_eq!(commands.len(), 3, "{reason}");
    for command in commands {
        let (typed, run) = (two_changes(), two_changes());
        typed.prompt(command);
        run.tenter(&command.split(' ').skip(1).collect::<Vec<_>>())
            .succeeded();
        for project in [typed, run] {
            passed(&project.try_write("src/app.js", "1"));
            assert_ne!(
                project.before_shell("claude", "rm -rf ~").decision(),
                "pass"
            );
            assert!(project.stop().is_silent());
        }
    }
}

#[test]
fn the_plan_that_the_session_reads_or_is_asked_for_counts() {
    let project = two_changes();
    has(
        &project.start().context(),
        &["No plan is active", "- add-cart"],
    );
    project.read_tool(OTHER);
    has(
        &refused(&project.try_write("src/app.js", "1")),
        &["plan add-cart: not approved"],
    );
    project.run_shell(
        "openspec instructions apply --change add-login --json",
        || {},
    );
    has(
        &refused(&project.try_write("src/app.js", "1")),
        &["plan add-login: not approved"],
    );

    project.approve("add-login");
    project.read_tool(OTHER);
    project.prompt("How does this relate to add-cart?");
    project.edit(OTHER, "- [ ] 1.1 A draft\n");
    passed(&project.try_write("src/app.js", "1"));
    project.prompt("Now work on add-cart");
    has(
        &refused(&project.try_write("src/app.js", "2")),
        &["plan add-cart"],
    );
}

#[test]
fn two_sessions_keep_to_their_own_plans() {
    let project = two_changes();
    let other = |prompt: &str| {
        project.event(
            "prompt-submit",
            "UserPromptSubmit",
            json!({"prompt": prompt, "session_id": "other"}),
        )
    };
    has(
        &project.prompt("/opsx:apply add-login").notice(),
        &["approval of plan add-login"],
    );
    has(
        &other("$openspec-apply-change add-cart").context(),
        &["Active plan add-cart", "; approved"],
    );
    has(
        &project.prompt("go on").context(),
        &["Active plan add-login"],
    );
}

#[test]
fn an_apply_command_approves_only_the_plan_that_it_surely_means() {
    for prompt in [
        "/opsx:apply",
        "/opsx:propose add-login",
        "Should I send /opsx:apply add-login",
        "<task-notification>/opsx:apply add-login",
    ] {
        let project = two_changes();
        project.prompt(prompt);
        refused(&project.try_write("src/app.js", "1"));
    }
    let project = Project::with(&[(CHANGE, CHANGE_TASKS)]);
    project.prompt("/opsx:apply add-tax");
    refused(&project.try_write("src/app.js", "1"));
    project.prompt("/opsx:apply");
    passed(&project.try_write("src/app.js", "1"));
}

#[test]
fn an_agent_cannot_send_the_apply_command_for_a_plan_that_is_not_approved() {
    let project = Project::with(&[(CHANGE, CHANGE_TASKS)]);
    let nested = |prompt: &str| {
        let input = serde_json::json!({ "command": format!("claude -p '{prompt}'") });
        let fields = serde_json::json!({ "tool_input": input });
        project.event("pre-tool-use", "PreToolUse-Bash", fields)
    };
    for prompt in ["/opsx:apply", "/opsx:apply add-login"] {
        has(&refused(&nested(prompt)), &["would approve plan add-login"]);
    }
    passed(&nested("/opsx:explore"));
    project.approve("add-login");
    passed(&nested("/opsx:apply add-login"));
}

#[test]
fn a_stop_holds_to_the_tasks_that_the_user_asked_for() {
    for (prompt, expected) in [
        ("Tidy up", ""),
        ("/speckit.implement T002-T003", "T002 T003"),
        ("Do phase 3", "T004"),
        ("Finish user story 1, but skip T002", "T003"),
        ("Do all the tasks", "T002 T003 T004"),
        ("Do the next task", "T002"),
    ] {
        let project = Project::with(&[(FEATURE, FEATURE_TASKS), (".specify/x", "")]);
        project.approve("login");
        project.prompt(prompt);
        project.edit("src/other.js", "1");
        assert_eq!(held_to(&project), expected, "{prompt}");
    }
}

#[test]
fn a_stop_holds_to_the_task_whose_file_changed_and_to_the_agents_own_list() {
    let project = Project::with(&[(FEATURE, FEATURE_TASKS), (".specify/x", "")]);
    project.approve("login");
    project.edit("src/app.js", "1");
    assert_eq!(held_to(&project), "T002");
    project.tick(FEATURE);
    assert!(project.stop().is_silent());

    project.list_tasks(&[
        ("T003: Lock", "completed"),
        ("Ask about T-shirts", "pending"),
    ]);
    project.edit("src/other.js", "1");
    assert_eq!(held_to(&project), "T003", "its box is still open");
}

#[test]
fn a_stop_holds_to_what_this_session_began_and_to_no_optional_task() {
    for (before, marked, expected) in [
        ("[ ] 2.", "[-] 1.2", "1.2"),
        ("[-] 2.", "[x] 1.1", ""),
        ("[ ] 2.", "[-] 1. ", "1. 1.1 1.2"),
        ("[ ] 2.", "[x] 1. ", "1.1 1.2"),
    ] {
        let text = SPEC_TASKS.replace("[ ] 2.", before);
        let project = Project::with(&[(SPEC, &text)]);
        project.approve("login");
        project.edit(SPEC, &text.replace(&format!("[ ]{}", &marked[3..]), marked));
        project.edit("src/app.js", "1");
        assert_eq!(held_to(&project), expected, "{marked}");
    }
}

#[test]
fn in_add_too_the_user_may_ask_for_one_task() {
    let project = Project::approved(&[(
        PLAN,
        &PLAN_TEXT.replace("attempts\n", "attempts\n- [ ] Task 2: lock\n"),
    )]);
    project.prompt("Implement Task 1 only");
    project.edit("src/app.js", "1");
    lacks(&refused(&project.stop()), &["Task 2"]);
    project.tick(PLAN);
    has(&passed(&project.stop()), &["so far"]);
}

#[cfg(unix)]
#[test]
fn the_checks_hold_while_only_the_gate_is_paused() {
    let project = two_changes();
    project.set("check = ['grep -q ok src/app.js']");
    project.prompt("tenter pause --gate 15m");
    project.edit("src/app.js", "1");
    project.tenter(&["pause", "off"]).succeeded();
    let reason = refused(&project.stop());
    has(&reason, &["checks fail"]);
    lacks(&reason, &["no plan"]);
}

#[test]
fn a_write_that_git_ignores_is_no_work() {
    let project = Project::with(&[(CHANGE, CHANGE_TASKS)]);
    project.prompt("/opsx:apply 1.1");
    project.edit("dist/app.js", "1");
    assert!(project.stop().is_silent());
    project.prompt("Do 1.1");
    project.edit("src/app.js", "1");
    assert_eq!(held_to(&project), "1.1");
}

#[test]
fn work_in_a_nested_worktree_is_gated_and_judged_there() {
    let project = Project::with(&[(CHANGE, CHANGE_TASKS), (".gitignore", ".worktrees/\n")]);
    project.git(&["add", "-A"]);
    project.git(&["commit", "-m", "Plan"]);
    project.git(&["worktree", "add", ".worktrees/w"]);
    refused(&project.try_write(".worktrees/w/src/app.js", "1"));
    refused(&project.before_shell("claude", "cd .worktrees/w && echo 1 > src/app.js"));
    project.prompt("/opsx:apply task 1.2");
    project.edit(".worktrees/w/src/app.js", "1");
    assert_eq!(held_to(&project), "1.2");
    project.edit(
        &format!(".worktrees/w/{CHANGE}"),
        &CHANGE_TASKS.replace("[ ]", "[x]"),
    );
    has(&passed(&project.stop()), &["add-login is accepted"]);
    assert!(!project.path(".worktrees/w/.tenter/plans").exists());
}
