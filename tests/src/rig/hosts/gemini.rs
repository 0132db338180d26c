//! Gemini CLI.

use std::process::Command;

use serde_json::json;

use super::{DUMMY_KEY, Driver, Launch, Package, Source, call};

pub(super) const DRIVER: Driver = Driver {
    package: Package {
        label: "gemini",
        version: "0.72.0",
        source: Source::Npm("@google/gemini-cli"),
    },
    program: "node_modules/.bin/gemini",
    launch,
    full_context: 900_000,
    asks_for_summary: "distilling chat history",
    shell: |command| call("run_shell_command", json!({"command": command})),
    read: |path| call("read_file", json!({"file_path": path})),
    write: |path, content| call("write_file", json!({"file_path": path, "content": content})),
    edit: |path, old, new| {
        call(
            "replace",
            json!({"file_path": path, "old_string": old, "new_string": new, "instruction": "Edit"}),
        )
    },
    subagent: Some(|task| {
        call(
            "invoke_agent",
            json!({"agent_name": "generalist", "prompt": task}),
        )
    }),
};

fn launch(launch: &Launch, command: &mut Command) {
    // In a file of their own, so that the user's settings hold only what `tenter install` wrote.
    let settings = json!({
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
        "privacy": {"usageStatisticsEnabled": false},
    });
    launch
        .sandbox
        .write("~/gemini-system.json", settings.to_string());
    command
        .args([
            "--model",
            "gemini-2.5-flash",
            "--yolo",
            "--prompt",
            launch.prompt,
        ])
        .args(launch.resumes.then_some("--resume=latest"))
        .args(launch.options)
        .env(
            "GEMINI_CLI_SYSTEM_SETTINGS_PATH",
            launch.sandbox.path("~/gemini-system.json"),
        )
        .envs([
            ("GOOGLE_GEMINI_BASE_URL", launch.url),
            ("GEMINI_API_KEY", DUMMY_KEY),
            ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
            ("GEMINI_CLI_NO_RELAUNCH", "true"),
        ]);
}
