//! GitHub Copilot CLI.

use std::process::Command;

use serde_json::json;

use super::{DUMMY_KEY, Driver, Launch, Package, Source, call};

pub(super) const DRIVER: Driver = Driver {
    package: Package {
        label: "copilot",
        version: "1.0.102",
        source: Source::Npm("@github/copilot"),
    },
    program: "node_modules/@github/copilot-{platform}/copilot",
    launch,
    full_context: 900_000,
    asks_for_summary: "create a detailed summary",
    shell: |command| call("bash", json!({"command": command, "description": "Run it"})),
    read: |path| call("view", json!({"path": path})),
    write: |path, content| call("create", json!({"path": path, "file_text": content})),
    edit: |path, old, new| {
        call(
            "edit",
            json!({"path": path, "old_str": old, "new_str": new}),
        )
    },
    subagent: Some(|task| {
        call(
            "task",
            json!({"description": "Help", "prompt": task, "agent_type": "general-purpose", "name": "help"}),
        )
    }),
};

fn launch(launch: &Launch, command: &mut Command) {
    command
        .args(["--prompt", launch.prompt, "--allow-all-tools"])
        .args(launch.resumes.then_some("--continue"))
        .args(launch.options)
        // It takes seconds to unpack itself into an empty cache.
        .env("XDG_CACHE_HOME", DRIVER.package.dir().join("cache"))
        .env("COPILOT_PROVIDER_BASE_URL", format!("{}/v1", launch.url))
        .envs([
            ("COPILOT_PROVIDER_API_KEY", DUMMY_KEY),
            ("COPILOT_MODEL", "claude-sonnet-4.5"),
            ("COPILOT_OFFLINE", "true"),
            ("COPILOT_AUTO_UPDATE", "false"),
        ]);
}
