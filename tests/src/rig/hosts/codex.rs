//! Codex, and its own view of which hooks the user trusts.

use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use super::{Call, DUMMY_KEY, Driver, Launch, Package, Source, call};
use crate::rig::{Agent, Group};

pub const CONFIG: &str = "~/.codex/config.toml";

pub(super) const DRIVER: Driver = Driver {
    package: Package {
        label: "codex",
        version: "0.177.3",
        source: Source::Npm("@openai/codex"),
    },
    program: "node_modules/.bin/codex",
    launch,
    full_context: 900_000,
    asks_for_summary: "CONTEXT CHECKPOINT COMPACTION",
    shell,
    read: |path| shell(&format!("cat '{path}'")),
    write: |path, content| patch(&format!("*** Add File: {path}\n{}", marked('+', content))),
    edit: |path, old, new| {
        patch(&format!(
            "*** Update File: {path}\n@@\n{}{}",
            marked('-', old),
            marked('+', new)
        ))
    },
    // The script must follow it with `tool("collaboration.wait_agent", json!({}))`.
    subagent: Some(|task| {
        call(
            "collaboration.spawn_agent",
            json!({"task_name": "help", "message": task, "fork_turns": "none"}),
        )
    }),
};

/// Current models reach their tools through JavaScript.
fn script(tool: &str, argument: &Value) -> Call {
    call(
        "exec",
        json!(format!("text(await tools.{tool}({argument}))")),
    )
}

fn shell(command: &str) -> Call {
    script("exec_command", &json!({"cmd": command}))
}

fn patch(body: &str) -> Call {
    script(
        "apply_patch",
        &json!(format!("*** Begin Patch\n{body}*** End Patch")),
    )
}

fn marked(sign: char, text: &str) -> String {
    text.lines()
        .fold(String::new(), |all, line| format!("{all}{sign}{line}\n"))
}

fn launch(launch: &Launch, command: &mut Command) {
    std::fs::create_dir_all(launch.sandbox.path("~/.codex")).unwrap();
    let provider = format!(
        r#"model_providers.mock={{name="mock",base_url="{}/v1",env_key="MOCK_KEY",request_max_retries=0,stream_max_retries=0}}"#,
        launch.url
    );
    for setting in [
        r#"model_provider="mock""#,
        &provider,
        "check_for_update_on_startup=false",
        "analytics.enabled=false",
        "features.daemon_auto_start=false",
        // Its own sandbox would stop what a scenario wants to see the guard stop.
        r#"sandbox_mode="danger-full-access""#,
    ] {
        command.args(["-c", setting]);
    }
    command.args(launch.options).arg("exec");
    if launch.resumes {
        command.args(["resume", "--last"]);
    }
    command.arg(launch.prompt).env("MOCK_KEY", DUMMY_KEY);
}

/// The hooks that Codex finds, each with its `key`, `currentHash` and `trustStatus`.
pub fn hooks(agent: &Agent) -> Vec<Value> {
    let mut command = agent.command();
    command
        .arg("app-server")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut server = Group::spawn(&mut command);
    let mut input = server.0.stdin.take().unwrap();
    let output = BufReader::new(server.0.stdout.take().unwrap());
    for message in [
        json!({"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "tenter-tests", "version": "1"}}}),
        json!({"method": "initialized"}),
        json!({"id": 2, "method": "hooks/list", "params": {"cwds": [agent.sandbox.project]}}),
    ] {
        writeln!(input, "{message}").unwrap();
    }
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let mut messages = output
            .lines()
            .map_while(|line| serde_json::from_str::<Value>(&line.ok()?).ok());
        sender.send(messages.find(|message| message["id"] == 2))
    });
    let reply = receiver
        .recv_timeout(Duration::from_mins(1))
        .ok()
        .flatten()
        .expect("Codex lists its hooks");
    let listing = &reply["result"]["data"][0];
    assert!(
        listing["warnings"] == json!([]) && listing["errors"] == json!([]),
        "{reply}"
    );
    listing["hooks"].as_array().cloned().unwrap_or_default()
}

/// Records in `config.toml` what approving every hook in Codex's review screen records.
pub fn approve_hooks(agent: &Agent) {
    let earlier = std::fs::read_to_string(agent.sandbox.path(CONFIG)).unwrap_or_default();
    let mut config = earlier
        .split("[hooks.state.")
        .next()
        .unwrap_or_default()
        .to_owned();
    for hook in hooks(agent) {
        writeln!(config, "[hooks.state.{}]", hook["key"]).unwrap();
        // A plugin's hook has a second digest, of all the plugin's files.
        let digests = hook["currentHash"].as_str().unwrap().split('/');
        for (key, digest) in ["trusted_hash", "trusted_content_hash"].iter().zip(digests) {
            writeln!(config, "{key} = '{digest}'").unwrap();
        }
    }
    agent.sandbox.write(CONFIG, config);
}
