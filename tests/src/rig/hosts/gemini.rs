//! Gemini CLI.

use std::process::Command;

use serde_json::{Value, json};

use super::{DUMMY_KEY, Driver, Launch, Package, Source, call};

const SETTINGS: &str = "~/.gemini/settings.json";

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
    // Beside the hooks: Gemini ignores a system settings file under a folder that others can write.
    let saved = std::fs::read(launch.sandbox.path(SETTINGS)).unwrap_or(b"{}".into());
    let mut settings: Value = serde_json::from_slice(&saved).expect("the settings are JSON");
    settings["security"] = json!({"auth": {"selectedType": "gemini-api-key"}});
    settings["general"] = json!({"enableAutoUpdate": false, "enableAutoUpdateNotification": false});
    settings["privacy"] = json!({"usageStatisticsEnabled": false});
    launch.sandbox.write(SETTINGS, settings.to_string());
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
        .envs([
            ("GOOGLE_GEMINI_BASE_URL", launch.url),
            ("GEMINI_API_KEY", DUMMY_KEY),
            ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
            ("GEMINI_CLI_NO_RELAUNCH", "true"),
        ]);
}
