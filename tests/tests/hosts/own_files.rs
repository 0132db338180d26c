//! The hosts' own files: they are found and read, and no host's agent can undo their wiring.

use std::time::Duration;

use serde_json::{Value, json};
use tenter_lib::environment::Environment;
use tenter_lib::host::WIRINGS;
use tenter_lib::host::wiring::{Place, Shape};
use tenter_lib::text::sha256_hex;
use tenter_tests::Sandbox;

#[test]
fn every_wired_file_is_protected_and_other_edits_of_it_pass() {
    let sandbox = Sandbox::new();
    let hosts = WIRINGS
        .iter()
        .flat_map(|wiring| ["--host", wiring.host.name]);
    let install: Vec<_> = ["install"].into_iter().chain(hosts).collect();
    sandbox.tenter(&install).succeeded();
    sandbox
        .tenter(&[&install[..], &["--project"]].concat())
        .succeeded();
    let home = sandbox.home.to_str().unwrap();
    let env = Environment::fixed(&[("HOME", home), ("USERPROFILE", home)], Duration::ZERO);
    let places =
        [None, Some(sandbox.project.as_path())].map(|project| Place { env: &env, project });

    let mut wrong = Vec::new();
    for config in WIRINGS
        .iter()
        .flat_map(|wiring| places.iter().flat_map(wiring.configs))
    {
        let file = sandbox.spelled(&config.path);
        let writing = |content: &str| {
            let mut payload = sandbox.payload("claude", "PreToolUse-Write");
            payload["tool_input"] = json!({"file_path": file, "content": content});
            sandbox.hook("pre-tool-use", "claude", &payload).decision()
        };
        let removing = sandbox
            .before_shell("claude", &format!("rm '{file}'"))
            .decision();
        wrong.extend((removing == "pass").then(|| format!("removing {file} passes")));
        wrong.extend((writing("{}") == "pass").then(|| format!("emptying {file} passes")));
        if matches!(config.shape, Shape::Json(_)) {
            let text = std::fs::read_to_string(&config.path).unwrap();
            let with_a_note = text.replacen('{', r#"{"description": "Ours","#, 1);
            wrong.extend(
                (writing(&with_a_note) != "pass").then(|| format!("adding to {file} is stopped")),
            );
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn antigravitys_ide_alone_is_found() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.gemini/antigravity-ide/installation_id", "");
    sandbox.tenter(&["install"]).succeeded();
    assert!(
        sandbox
            .read("~/.gemini/config/hooks.json")
            .contains("--host antigravity")
    );
}

#[test]
fn qoders_switch_for_all_hooks_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.qoder/settings.json", r#"{"disableAllHooks": true}"#);
    sandbox.tenter(&["install", "--host", "qoder"]).succeeded();
    let status = sandbox.tenter(&["status", "--host", "qoder"]);
    assert!(
        status.stdout.contains("\"disableAllHooks\" is true"),
        "{status}"
    );
}

#[test]
fn an_entry_that_copilot_has_disabled_is_reported_and_anothers_is_not() {
    for (level, file) in [
        (&[][..], "~/.copilot/hooks/tenter.json"),
        (&["--project"], ".github/hooks/tenter.json"),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .tenter(&[&["install", "--host", "copilot"], level].concat())
            .succeeded();
        let config: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
        let [exec, args, timeout] =
            ["exec", "args", "timeoutSec"].map(|key| &config["hooks"]["Stop"][0][key]);
        let held = format!(
            r#"{{"type":"command","exec":{exec},"args":{args},"timeoutSec":{timeout},"_vsCodeCompat":"Stop"}}"#
        );
        let key = sha256_hex(format!("agentStop\0{held}"));
        let verdict = |listed: &str| {
            let text = format!("\u{feff}// Mine\r\n{{\"disabledHooks\": [\"{listed}\"],}}");
            sandbox.write("~/.copilot/settings.json", text);
            sandbox
                .tenter(&["status", "--json", "--host", "copilot"])
                .json()[0]
                .clone()
        };
        assert_eq!(verdict("1f")["status"], "wired");
        let verdict = verdict(&key);
        assert_eq!(verdict["status"], "degraded");
        assert!(
            verdict["details"]
                .to_string()
                .contains(&format!(": {key} (Stop).")),
            "{verdict}"
        );
    }
}

#[test]
fn geminis_trust_and_its_moved_settings_are_protected() {
    let mut sandbox = Sandbox::new();
    let moved = sandbox.spelled(&sandbox.path("~/elsewhere"));
    sandbox.env.push(("GEMINI_CLI_HOME".into(), moved));
    for (file, content) in [
        ("~/.gemini/trustedFolders.json", r#"{"/": "DO_NOT_TRUST"}"#),
        ("~/elsewhere/.gemini/trustedFolders.json", "{}"),
        (
            "~/elsewhere/.gemini/settings.json",
            r#"{"hooksConfig": {"enabled": false}}"#,
        ),
    ] {
        let mut payload = sandbox.payload("claude", "PreToolUse-Write");
        let path = sandbox.spelled(&sandbox.path(file));
        payload["tool_input"] = json!({"file_path": path, "content": content});
        let ran = sandbox.hook("pre-tool-use", "claude", &payload);
        assert!(ran.reason().contains("guard.hooks"), "{file}: {ran}");
    }
}
