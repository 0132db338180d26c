//! `OpenCode`.

use std::process::Command;

use serde_json::json;

use super::{DUMMY_KEY, Driver, Launch, Package, Source, call};

pub(super) const DRIVER: Driver = Driver {
    package: Package {
        label: "opencode",
        version: "1.19.5",
        source: Source::Npm("opencode-ai"),
    },
    program: "node_modules/opencode-{platform}/bin/opencode",
    launch: |launch, command| run(launch, command.arg("run")),
    full_context: 99_000,
    asks_for_summary: "context summarization",
    shell: |command| call("bash", json!({"command": command, "description": "Run it"})),
    read: |path| call("read", json!({"filePath": path})),
    write: |path, content| call("write", json!({"filePath": path, "content": content})),
    edit: |path, old, new| {
        call(
            "edit",
            json!({"filePath": path, "oldString": old, "newString": new}),
        )
    },
    subagent: Some(|task| {
        call(
            "task",
            json!({"description": "Help", "prompt": task, "subagent_type": "general"}),
        )
    }),
};

pub(super) fn run(launch: &Launch, command: &mut Command) {
    let provider = json!({
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": format!("{}/v1", launch.url), "apiKey": DUMMY_KEY},
        "models": {"m": {"tool_call": true, "limit": {"context": 100_000, "output": 4000}}},
    });
    let config = json!({
        "autoupdate": false, "share": "disabled", "model": "mock/m",
        "permission": {"bash": {"*": "allow"}}, "provider": {"mock": provider},
    });
    command
        .args(launch.resumes.then_some("--continue"))
        .args(launch.options)
        // One argument with a space in it would reach the model in quotes.
        .args(launch.prompt.split(' '))
        .env("OPENCODE_CONFIG_CONTENT", config.to_string())
        .envs([
            // Else it waits for its plugin SDK to download.
            ("npm_config_offline", "true"),
            ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
            ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
            ("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"),
            ("OPENCODE_DISABLE_LSP_DOWNLOAD", "1"),
        ]);
}
