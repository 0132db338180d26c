//! `OpenCode` 2, which loads the same plugin file through another interface.

use serde_json::json;

use super::{Driver, Package, Source, call, opencode};

pub(super) const DRIVER: Driver = Driver {
    package: Package {
        label: "opencode2",
        version: "2.2.5",
        source: Source::Npm("@opencode/cli"),
    },
    program: "node_modules/@opencode/cli-{platform}/bin/opencode",
    // Else it starts a service that outlives the test.
    launch: |launch, command| opencode::run(launch, command.args(["run", "--standalone"])),
    full_context: 99_000,
    asks_for_summary: "You MUST summarize the conversation",
    shell: |command| call("shell", json!({"command": command})),
    read: |path| call("read", json!({"path": path})),
    write: |path, content| call("write", json!({"path": path, "content": content})),
    edit: |path, old, new| {
        call(
            "edit",
            json!({"path": path, "oldString": old, "newString": new}),
        )
    },
    subagent: Some(|task| {
        call(
            "subagent",
            json!({"description": "Help", "prompt": task, "agent": "general"}),
        )
    }),
};
