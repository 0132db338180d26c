//! Pi.

use std::process::Command;

use serde_json::json;

use super::{DUMMY_KEY, Driver, Launch, Package, Source, call};

pub(super) const DRIVER: Driver = Driver {
    package: Package {
        label: "pi",
        version: "1.10.0",
        source: Source::Npm("@earendil-works/pi-coding-agent"),
    },
    program: "node_modules/.bin/pi",
    launch,
    full_context: 125_000,
    asks_for_summary: "context summarization assistant",
    shell: |command| call("bash", json!({"command": command})),
    read: |path| call("read", json!({"path": path})),
    write: |path, content| call("write", json!({"path": path, "content": content})),
    edit: |path, old, new| {
        call(
            "edit",
            json!({"path": path, "edits": [{"oldText": old, "newText": new}]}),
        )
    },
    subagent: None,
};

fn launch(launch: &Launch, command: &mut Command) {
    let provider = json!({
        "baseUrl": format!("{}/v1", launch.url), "api": "openai-completions",
        "apiKey": DUMMY_KEY, "models": [{"id": "m"}],
    });
    let settings = json!({"compaction": {"keepRecentTokens": 1}, "retry": {"enabled": false}});
    launch.sandbox.write(
        "~/.pi/agent/models.json",
        json!({"providers": {"mock": provider}}).to_string(),
    );
    launch
        .sandbox
        .write("~/.pi/agent/settings.json", settings.to_string());
    command
        .args(["--provider", "mock", "--model", "m", "--approve"])
        .args(launch.resumes.then_some("--continue"))
        .args(launch.options)
        .args(["--print", launch.prompt])
        .envs([("PI_OFFLINE", "1"), ("PI_TELEMETRY", "0")]);
}
