//! The stage gate and the version gate.

use serde_json::json;
use tenter_tests::{Ran, Sandbox};

use crate::{assert_says, call_skill, runs, skill_payload};

const STAGES: &str = "
[[skills.stages]]
name = 'plan'
paths = ['src/plans']

[[skills.stages]]
name = 'build'
skills = ['implement-*']
paths = ['src']

[[skills.stages]]
name = 'ship'
skills = ['deploy']
";

const VERSIONS: &str = "
[[skills.requires]]
skills = ['*']
except = ['update-kit']
needs = 'kit'
at_least = '1.10'
version_file = '~/kit/plugin.json'
update = 'kit update'
";

fn with_settings(settings: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".tenter/config.toml", settings);
    sandbox
}

#[track_caller]
fn assert_refused(ran: &Ran, cause: &str) {
    assert!(
        ran.decision() == "deny" && ran.reason().contains(cause),
        "{ran}"
    );
}

#[test]
fn a_skill_waits_for_each_earlier_stage() {
    let sandbox = with_settings(STAGES);
    insta::assert_snapshot!(call_skill(&sandbox, "deploy").reason(), @"Tenter stopped this (rule skill.stage): the skill `deploy` belongs to the stage `ship`, and the stage `plan` is not done. Complete `plan` first, or ask the user. `tenter skill stages` shows the order.");
    assert!(call_skill(&sandbox, "unrelated").is_silent());
    assert!(
        call_skill(&sandbox, "plan")
            .context()
            .contains("`tenter skill end plan`")
    );
    sandbox
        .tenter(&["skill", "end", "plan", "--failed"])
        .succeeded();
    assert_refused(
        &call_skill(&sandbox, "implement-cart"),
        "`plan` is not done",
    );

    call_skill(&sandbox, "plan");
    assert_says(
        &sandbox.tenter(&["skill", "end", "plan"]),
        0,
        "The stage `plan` is done",
    );
    assert_refused(&call_skill(&sandbox, "ops:deploy"), "`build` is not done");
    insta::assert_snapshot!(sandbox.tenter(&["skill", "stages"]), @r"
    exit 0
    done    plan  src/plans
    open    build  implement-*, src
    waiting ship  deploy
    ");
    sandbox.tenter(&["skill", "end", "build"]).succeeded();
    assert!(call_skill(&sandbox, "deploy").is_silent());
    assert_eq!(
        runs(&sandbox),
        [
            "unrelated running",
            "plan failed",
            "plan done",
            "deploy running"
        ]
    );

    assert_says(
        &sandbox.tenter(&["skill", "reset", "build"]),
        0,
        "Open again: build, ship.",
    );
    assert_refused(&call_skill(&sandbox, "deploy"), "`build` is not done");
}

#[test]
fn a_write_waits_too_but_not_one_that_the_open_stage_needs() {
    let sandbox = with_settings(STAGES);
    let write = |path: &str| {
        let mut payload = sandbox.payload("claude", "PreToolUse-Write");
        payload["tool_input"]["file_path"] = json!(sandbox.spelled(&sandbox.path(path)));
        sandbox.hook("pre-tool-use", "claude", &payload)
    };
    assert_refused(&write("src/app.js"), "`plan` is not done");
    assert_refused(
        &sandbox.before_shell("codex", "echo x > src/new.js"),
        "`plan` is not done",
    );
    assert!(write("src/plans/cart.md").is_silent() && write("README.md").is_silent());
    assert!(
        sandbox
            .before_shell("codex", "tenter skill end plan")
            .is_silent()
    );
    assert!(write("src/app.js").is_silent());
}

#[test]
fn a_gate_answers_every_delivery_in_each_hosts_form() {
    let sandbox = with_settings(STAGES);
    let payload = skill_payload(&sandbox, "deploy");
    for _ in 0..2 {
        assert_refused(
            &sandbox.hook("pre-tool-use", "claude", &payload),
            "skill.stage",
        );
    }
    assert_eq!(sandbox.journal().len(), 1);
    assert_refused(
        &sandbox.before_shell("codex", "cat .agents/skills/deploy/SKILL.md"),
        "skill.stage",
    );
}

#[test]
fn gates_stand_aside_in_a_pause_and_for_the_users_own_call() {
    let sandbox = with_settings(STAGES);
    let mut prompt = sandbox.payload("claude", "UserPromptSubmit");
    prompt["prompt"] = json!("/deploy now");
    let ran = sandbox.hook("prompt-submit", "claude", &prompt);
    assert!(
        ran.decision() == "pass" && ran.notice().contains("`plan` is not done"),
        "{ran}"
    );
    sandbox.tenter(&["pause", "5m"]).succeeded();
    assert!(call_skill(&sandbox, "deploy").is_silent());
    assert_says(
        &sandbox.tenter(&["log", "-n", "1"]),
        0,
        "skill.stage  deploy  paused",
    );
}

#[test]
fn a_skill_waits_for_the_version_that_it_needs() {
    let sandbox = with_settings(VERSIONS);
    sandbox.write("~/kit/plugin.json", "\u{feff}{\"version\": \"1.9.3\"}\r\n");
    insta::assert_snapshot!(call_skill(&sandbox, "deploy").reason(), @"Tenter stopped this (rule skill.version): the skill `deploy` needs kit 1.10 or later, and 1.9.3 is installed. Ask the user to update it with `kit update`.");
    assert!(call_skill(&sandbox, "update-kit").is_silent());
    assert!(sandbox.before_shell("claude", "kit update").is_silent());
    sandbox.write("~/kit/plugin.json", r#"{"version": "1.10.0"}"#);
    assert!(call_skill(&sandbox, "deploy").is_silent());

    let sandbox =
        with_settings("[[skills.requires]]\nskills = ['a']\nneeds = 'tenter'\nat_least = '999'");
    assert_refused(&call_skill(&sandbox, "a"), "needs tenter 999");
}

#[test]
fn a_gate_that_cannot_tell_lets_the_skill_run_and_says_so() {
    let sandbox = with_settings(&[STAGES, VERSIONS].concat());
    sandbox.tenter(&["skill", "reset"]).succeeded();
    for file in sandbox.path("~/.tenter/state/skills").read_dir().unwrap() {
        std::fs::write(file.unwrap().path(), "{").unwrap();
    }
    for (name, why) in [
        ("deploy", "which stages are done"),
        ("other", "plugin.json does not exist"),
        ("", "which skill"),
    ] {
        assert!(call_skill(&sandbox, name).is_silent());
        let line = sandbox.journal().pop().unwrap();
        assert!(
            line["status"] == "degraded" && line["detail"].as_str().unwrap().contains(why),
            "{line}"
        );
    }
}

#[test]
fn a_project_replaces_the_users_stages_only_with_trust() {
    let sandbox = with_settings("[[skills.stages]]\nname = 'deploy'");
    sandbox.write("~/.tenter/config.toml", STAGES);
    assert_refused(&call_skill(&sandbox, "deploy"), "`plan` is not done");
    assert_says(&sandbox.tenter(&["trust"]), 0, "skills.stages[0]");
    assert!(call_skill(&sandbox, "deploy").is_silent());
}

#[test]
fn mistakes_in_the_settings_are_named_with_their_line() {
    for (settings, cause) in [
        (
            VERSIONS.replace("1.10", "latest"),
            "config.toml:6: `latest` is not a version",
        ),
        (
            STAGES.replace("'ship'", "'Plan'"),
            "two stages are named `Plan`",
        ),
        (STAGES.replace("'ship'", "'ship it'"), "must be one word"),
    ] {
        assert_says(
            &with_settings(&settings).tenter(&["skill", "stages"]),
            0,
            cause,
        );
    }
}
