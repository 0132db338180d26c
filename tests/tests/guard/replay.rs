//! Judges recorded commands in checkouts of their repositories, and prints each stop and the share
//! that is proved read-only. Nothing is run.
//!
//! `REPLAY` names a file of JSON lines with `command`, `shell`, `cwd`, `project` and `home`.

use std::time::Duration;

use serde_json::{Value, json};
use tenter_lib::environment::Environment;
use tenter_lib::guard::CallContext;
use tenter_lib::tool::{Action, Dialect};

use crate::place::judge;

#[test]
#[ignore = "needs recorded sessions"]
#[expect(clippy::print_stdout, reason = "the stops are read and labelled")]
fn recorded_commands() {
    let lines = std::fs::read_to_string(std::env::var("REPLAY").unwrap()).unwrap();
    let (mut stops, mut bash, mut read_only) = (0, 0, 0);
    for line in lines.lines() {
        let call: Value = serde_json::from_str(line).unwrap();
        let text = |key: &str| call[key].as_str().unwrap();
        let env = &Environment::fixed(&[("HOME", text("home"))], Duration::ZERO);
        let context = CallContext {
            cwd: text("cwd"),
            project_root: text("project"),
            linked_worktree: false,
            env,
            hook_files: &|| tenter_lib::host::all_hook_files(env),
            is_made_by_session: &|_| false,
        };
        let dialect = if text("shell") == "bash" {
            Dialect::Bash
        } else {
            Dialect::PowerShell
        };
        let judgement = judge(
            &context,
            Action::Shell {
                command: text("command").into(),
                dialect,
            },
        );
        bash += usize::from(dialect == Dialect::Bash);
        read_only += usize::from(dialect == Dialect::Bash && judgement.analysis.is_read_only());
        stops += usize::from(judgement.finding.is_some());
        let gaps: Vec<_> = judgement
            .analysis
            .gaps
            .iter()
            .map(|it| format!("{:?}", it.gap))
            .collect();
        let stop = judgement
            .finding
            .map(|finding| [finding.rule, finding.reason]);
        println!("{}", json!({"call": call, "stop": stop, "gaps": gaps}));
    }
    println!(
        "{} commands, {stops} stops; {read_only} of {bash} in bash only read",
        lines.lines().count()
    );
    assert!(read_only * 100 >= bash * 35);
}
