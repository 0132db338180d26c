//! Writes the fixtures. Only a build of 039fb0f may do so:
//! `TENTER_TEST_BIN=ITS_FOLDER cargo test -p tenter-tests --test upgrade -- --ignored`

use serde_json::json;
use tenter_tests::Sandbox;
use tenter_tests::session::Session;

use crate::{HOSTS, PLAN, PLAN_TEXT, USERS_OWN, commands, home, with_transcript, write_transcript};

const USER_SETTINGS: &str = r#"[guard]
protected_paths = ["data"]

[guard.rules]
"git.force-push" = "deny"

[[guard.custom]]
name = "production"
program = "kubectl"
args = ["--context", "prod*"]
"#;

const PROJECT_SETTINGS: &str = r#"check = ["touch checked.log"]
exempt = ["*.log"]

[workflow.format]
js = "echo '// formatted' >> {file}"

[guard.rules]
publish = "off"

[[skills.stages]]
name = "design"

[[skills.stages]]
name = "deploy"
"#;

#[test]
#[ignore = "it overwrites the fixtures"]
fn record() {
    let sandbox = Sandbox::new();
    let is_first_release = sandbox.tenter(&["undo", "--help"]).code == Some(2);
    assert!(
        is_first_release,
        "TENTER_TEST_BIN is not a build of 039fb0f"
    );
    let tenter = |args: &[&str]| drop(sandbox.tenter(args).succeeded().clone());
    sandbox.write("~/.claude/settings.json", USERS_OWN);
    sandbox.write("~/.tenter/config.toml", USER_SETTINGS);
    sandbox.write("data/users.csv", "ann\n");
    tenter(&["install", "--host", HOSTS]);
    tenter(&["install", "--host", HOSTS, "--project"]);
    tenter(&["init"]);
    let settings = sandbox.read(".tenter/config.toml") + PROJECT_SETTINGS;
    sandbox.write(".tenter/config.toml", settings);
    tenter(&["trust"]);
    sandbox.write(PLAN, PLAN_TEXT);
    tenter(&["plan", "approve", "login"]);

    let session = Session::new(&sandbox);
    session.send("session-start", &session.event("SessionStart-startup"));
    session.prompt("Limit the logins.");
    session.before(&session.tool_call("Skill", json!({ "skill": "design" })));
    tenter(&["skill", "end", "design"]);
    session.write("src/app.js", "// counts attempts\n");
    session.shell("git status");
    session.before(&session.shell_call("git push --force"));
    write_transcript(&sandbox, "Limit the logins.");
    with_transcript(&sandbox, "pre-compact", "PreCompact-auto");
    sandbox.run(&mut sandbox.command("stop"), b"not a payload");
    home::pack(&sandbox);
    commands::record();
}
