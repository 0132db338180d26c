//! The user's own hooks: entries that do not match, and a formatter beside a script that starts it.

use std::cell::Cell;
use std::fmt::Write;
use std::process::Command;

use serde_json::{Value, json};
use tenter_tests::{Ran, Sandbox};

use super::Case;
use super::hooks::captured;

const FILE: &str = "src/app.js";
/// A formatter that does next to nothing, so that the rest shows.
const FORMATTER: &str = "/usr/bin/touch";
const SCRIPT: &str = r#"file=$(jq -r '.tool_input.file_path // empty')
case "$file" in *.js) /usr/bin/touch "$file" ;; esac"#;

pub fn cases() -> Vec<Case> {
    let unmatched = [
        ("prompt-submit", "UserPromptSubmit"),
        ("pre-tool-use", "PreToolUse-Read"),
        ("post-tool-use", "PostToolUse-Read"),
        ("stop", "Stop"),
    ]
    .map(|(hook, payload)| captured(&format!("60 entries/{hook}"), hook, "claude", payload));
    let command = Case::new("60 entries/read-only command", "pre-tool-use", |sandbox| {
        sandbox.shell_payload(
            "claude",
            "git status --short | head -n 20 && cat src/app.js",
        )
    });
    let with_entries = |case: Case| {
        case.needing(&["tenter"])
            .setup(|sandbox| trusted(sandbox, &entries()))
            .expecting(Ran::is_silent)
            .within_ratio(2.0)
    };
    let mut cases: Vec<_> = unmatched
        .into_iter()
        .chain([command])
        .map(with_entries)
        .collect();
    if cfg!(unix) {
        let alone =
            format_run("format run/formatter alone").against_program("formatter", |sandbox| {
                let mut formatter = sandbox.prepared(Command::new(FORMATTER));
                formatter.arg(FILE);
                formatter
            });
        let script =
            format_run("format run/bash and jq").against_program("bash and jq", |sandbox| {
                let mut script = sandbox.prepared(Command::new("/bin/bash"));
                script.args(["-c", SCRIPT]);
                script
            });
        cases.extend([
            alone.within_ratio(1.0).plus_milliseconds(1.5),
            script.within_ratio(1.0),
        ]);
    }
    cases
}

fn trusted(sandbox: &Sandbox, settings: &str) {
    sandbox.write(".tenter/config.toml", settings);
    sandbox.tenter(&["trust"]).succeeded();
}

fn format_run(name: &str) -> Case {
    let serial = Cell::new(0);
    Case::new(name, "post-tool-use", move |sandbox| {
        edit(sandbox, serial.replace(serial.get() + 1))
    })
    .needing(&["tenter", "pre-tool-use"])
    .setup(|sandbox| {
        trusted(
            sandbox,
            &format!("[[run]]\non = 'edited'\nfiles = '*.js'\nrun = '{FORMATTER} {{files}}'"),
        );
        sandbox.hook("post-tool-use", "claude", &edit(sandbox, -1));
        let listed = sandbox.tenter(&["hooks", "--json"]).json();
        assert_eq!(listed["entries"][0]["last_match"]["result"], "passed");
    })
    .expecting(Ran::is_silent)
    .runs(300)
}

/// Makes an edit, with the hook before it, and gives the event after it.
fn edit(sandbox: &Sandbox, serial: i32) -> Value {
    let content = format!("// edit {serial}\n");
    let mut event = sandbox.payload("claude", "PreToolUse-Edit");
    event["tool_input"] =
        json!({ "file_path": sandbox.path(FILE), "old_string": "edit", "new_string": content });
    sandbox.hook("pre-tool-use", "claude", &event);
    sandbox.write(FILE, content);
    event["hook_event_name"] = "PostToolUse".into();
    event
}

/// 50 rules and 10 runs.
fn entries() -> String {
    let mut settings = String::new();
    for number in 0..50 {
        let conditions = match number % 10 {
            0 => {
                format!("on = 'prompt'\ntext = '(?i)topic-{number}|subject {number}'\ndo = 'tell'")
            }
            1 => format!("on = 'write'\nfiles = 'generated-{number}/**'\ndo = 'steer'"),
            2 => format!(
                "on = 'write'\nfiles = '*.ts'\ntext = 'forbidden_{number}\\('\ndo = 'steer'"
            ),
            3 => format!("command = 'git deploy-{number} *'\nbranch = 'main'\ndo = 'ask'"),
            _ => format!("command = ['tool-{number} *', 'npx tool-{number} *']\ndo = 'steer'"),
        };
        let _ = writeln!(
            settings,
            "[[rule]]\n{conditions}\nsay = 'The team does this another way.'"
        );
    }
    for number in 0..10 {
        let (conditions, files) = match number % 3 {
            0 => (
                format!("on = 'edited'\nfiles = '*.kind{number}'"),
                " {files}",
            ),
            1 => (format!("on = 'stop'\nfiles = 'package-{number}/**'"), ""),
            _ => (format!("command = 'git publish-{number} *'"), ""),
        };
        let _ = writeln!(
            settings,
            "[[run]]\n{conditions}\nrun = 'check-{number} --strict{files}'"
        );
    }
    settings
}
