//! Claude Code.

use std::process::Command;

use serde_json::json;

use super::{DUMMY_KEY, Driver, Launch, Package, Source, call};

pub(super) const DRIVER: Driver = Driver {
    package: Package {
        label: "claude",
        version: "2.1.358",
        source: Source::Npm("@anthropic-ai/claude-code"),
    },
    program: "node_modules/@anthropic-ai/claude-code-{platform}/claude",
    launch,
    full_context: 990_000,
    asks_for_summary: "Your task is to create a detailed summary",
    shell: |command| call("Bash", json!({"command": command})),
    read: |path| call("Read", json!({"file_path": path})),
    write: |path, content| call("Write", json!({"file_path": path, "content": content})),
    edit: |path, old, new| {
        call(
            "Edit",
            json!({"file_path": path, "old_string": old, "new_string": new}),
        )
    },
    subagent: Some(|task| {
        let input = json!({
            "description": "Help", "prompt": task, "subagent_type": "general-purpose", "run_in_background": false,
        });
        call("Agent", input)
    }),
};

fn launch(launch: &Launch, command: &mut Command) {
    let names_tools = launch
        .options
        .iter()
        .any(|it| it.starts_with("--allowedTools"));
    command
        .args(["--print", launch.prompt])
        .args((!names_tools).then_some("--allowedTools=Bash,Read,Write,Edit"))
        .args(launch.resumes.then_some("--continue"))
        .args(launch.options)
        .envs([
            ("ANTHROPIC_BASE_URL", launch.url),
            ("ANTHROPIC_API_KEY", DUMMY_KEY),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("CLAUDE_CODE_MAX_RETRIES", "1"),
            ("DISABLE_AUTOUPDATER", "1"),
        ]);
}
