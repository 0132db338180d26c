//! Hosts that run entries written for another: each gets its own dialect, and counts once.

use serde_json::Value;
use tenter_lib::host::{self, DEFAULT};
use tenter_tests::{Ran, Sandbox, captured, captured_names};

use crate::{folder, no_variables, payload, shell_payload};

const IMPORTERS: [&str; 4] = ["copilot", "vscode", "cursor", "trae"];

fn through(sandbox: &Sandbox, hook: &str, args: &[&str], payload: &Value) -> Ran {
    sandbox.run(
        sandbox.command(hook).args(args),
        payload.to_string().as_bytes(),
    )
}

#[test]
fn every_payload_is_known_as_its_hosts_behind_claude_codes_entry() {
    let documented = IMPORTERS
        .into_iter()
        .chain(["gemini", "qoder", "antigravity"])
        .map(|host| (host, folder(host)));
    for (host, folder) in documented.chain(["claude", "codex"].map(|host| (host, host.into()))) {
        for name in captured_names(&folder) {
            let payload = captured(&folder, &name);
            for wired_for in [DEFAULT, host::named(host).unwrap()] {
                assert_eq!(
                    host::sender(wired_for, &payload, &no_variables()).name,
                    host,
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn an_imported_entry_counts_alone_and_yields_to_the_hosts_own() {
    for host in IMPORTERS {
        for level in [&[][..], &["--project"]] {
            let sandbox = Sandbox::new();
            let call = || shell_payload(&sandbox, host, "rm -rf ~");
            // Some hosts drop an entry's arguments.
            let imported = through(&sandbox, "pre-tool-use", &[], &call());
            assert_eq!(sandbox.journal().len(), 1, "{host}");

            sandbox
                .tenter(&[&["install", "--host", host], level].concat())
                .succeeded();
            let call = call();
            let replies = [
                &["--host", "claude"][..],
                &[&["--host", host], level].concat(),
            ]
            .map(|args| through(&sandbox, "pre-tool-use", args, &call));
            assert!(
                replies
                    .iter()
                    .chain([&imported])
                    .all(|reply| reply.stdout.contains("\"deny\"")
                        && reply.stdout.contains("files.delete-home")),
                "{host}: {replies:?}"
            );
            assert_eq!(sandbox.journal().len(), 2, "{host} {level:?}");
        }
    }
}

#[test]
fn equal_events_without_ids_each_count() {
    let sandbox = Sandbox::new();
    sandbox
        .tenter(&["install", "--host", "copilot"])
        .succeeded();
    let call = shell_payload(&sandbox, "copilot", "git status");
    for args in [
        ["--host", "copilot"],
        ["--host", "copilot"],
        ["--host", "claude"],
        ["--host", "claude"],
    ] {
        through(&sandbox, "pre-tool-use", &args, &call);
    }
    assert_eq!(sandbox.journal().len(), 2);
}

#[test]
fn kiros_agent_entry_counts_only_under_the_older_engine() {
    let sandbox = Sandbox::new();
    sandbox.tenter(&["install", "--host", "kiro"]).succeeded();
    for (name, lines) in [("Stop", 0), ("stop-v2", 1)] {
        through(
            &sandbox,
            "stop",
            &["--host", "kiro", "--imported"],
            &payload(&sandbox, "kiro", name),
        );
        assert_eq!(sandbox.journal().len(), lines, "{name}");
    }
}

#[test]
fn one_allow_passes_both_of_kiros_entries_once() {
    let sandbox = Sandbox::new();
    sandbox.tenter(&["install", "--host", "kiro"]).succeeded();
    let call = shell_payload(&sandbox, "kiro", "git push --force");
    let both = || {
        [&["--host", "kiro", "--imported"][..], &["--host", "kiro"]]
            .map(|args| through(&sandbox, "pre-tool-use", args, &call))
    };
    let reason = both()[1].stderr.clone();
    let code = reason
        .split("tenter allow ")
        .nth(1)
        .unwrap()
        .split('`')
        .next()
        .unwrap();
    sandbox.tenter(&["allow", code]).succeeded();
    assert_eq!(both().map(|ran| ran.code), [Some(0); 2]);
    assert_eq!(both()[1].code, Some(2));
}

#[test]
fn vs_code_is_known_behind_copilots_entry() {
    let copilot = host::named("copilot").unwrap();
    for name in captured_names(&folder("vscode")) {
        let payload = captured(&folder("vscode"), &name);
        assert_eq!(
            host::sender(copilot, &payload, &no_variables()).name,
            "vscode",
            "{name}"
        );
    }
}
