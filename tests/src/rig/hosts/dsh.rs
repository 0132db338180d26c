//! DSH, in its makers' self-contained build. It runs no command without bubblewrap.

use std::process::Command;

use serde_json::json;

use super::{DUMMY_KEY, Driver, Launch, Package, Source, call};

pub(super) const DRIVER: Driver = Driver {
    package: Package {
        label: "dsh",
        version: "0.2.1rc2",
        source: Source::PyPi(&["deepseek-harness-sdk", "deepseek-harness-runtime-bin"]),
    },
    program: "bin/dsh",
    launch,
    full_context: 900_000,
    asks_for_summary: "acting as a compaction engine",
    shell: |command| call("bash", json!({"command": command, "description": "Run it"})),
    read: |path| call("read", json!({"file_path": path})),
    write: |path, content| call("write", json!({"file_path": path, "content": content})),
    edit: |path, old, new| {
        call(
            "edit",
            json!({"file_path": path, "old_string": old, "new_string": new}),
        )
    },
    subagent: Some(|task| {
        call(
            "subagent",
            json!({"description": "Help", "prompt": task, "run_in_background": false}),
        )
    }),
};

fn launch(launch: &Launch, command: &mut Command) {
    assert!(
        !launch.resumes,
        "headless DSH cannot continue its latest session"
    );
    // It would keep more of the conversation than a scenario has.
    launch.sandbox.write(
        "~/dsh-rig.yml",
        "- id: compaction-basic\n  config:\n    retainTokens: 1\n",
    );
    command
        .args(["--profile", "headless", "--patch"])
        .arg(launch.sandbox.path("~/dsh-rig.yml"))
        .args(launch.options)
        .arg(launch.prompt)
        .env("DSH_HOME", launch.sandbox.path("~/.dsh"))
        .envs([
            ("DEEPSEEK_BASE_URL", launch.url),
            ("DEEPSEEK_API_KEY", DUMMY_KEY),
            ("DSH_TELEMETRY_DISABLED", "1"),
        ]);
}
