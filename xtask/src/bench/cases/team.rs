//! The guard's committed entry and its plugin's, to set beside the direct one of `entries`.

use serde_json::Value;
use tenter_lib::event::EventKind;
use tenter_lib::host::WIRINGS;
use tenter_lib::host::wiring::{Portable, Wiring};

use super::Case;
use super::entries::{guard_call, started};
use crate::dist::plugins;

pub fn cases() -> Vec<Case> {
    let has_plugin =
        |it: &&Wiring| ["claude", "codex", "copilot", "gemini"].contains(&it.host.name);
    let mut cases = Vec::new();
    for wiring in WIRINGS.into_iter().filter(has_plugin) {
        let json = wiring.json().expect("the host takes entries");
        let committed =
            json.document(|hook| (json.portable)(&Portable::committed(wiring.host, hook)));
        cases.push(case("committed", wiring, &committed).within_ratio(None));
        // All others need a shell, which is most of their time.
        let budget = (wiring.host.name == "claude").then_some(3.0);
        cases.push(case("plugin", wiring, &plugins::hooks(wiring.host.name)).within_ratio(budget));
    }
    cases
}

fn case(kind: &str, wiring: &'static Wiring, document: &Value) -> Case {
    let json = wiring.json().expect("the host takes entries");
    let guard = json
        .hooks
        .iter()
        .find(|it| it.kind == EventKind::PreToolUse);
    let element = &document["hooks"][guard.expect("the guard is wired").event][0];
    let entry = element.pointer("/hooks/0").unwrap_or(element).to_string();
    guard_call(&format!("{kind}/{}/pre-tool-use", wiring.host.name), wiring)
        .needing(&tenter_tests::HOOKS)
        .needing(&["tenter"])
        .setup(|sandbox| {
            sandbox.tenter(&["install", "--no-hosts"]).succeeded();
            #[cfg(unix)]
            std::os::unix::fs::symlink(sandbox.path("~/.tenter/bin"), sandbox.path("~/bin"))
                .unwrap();
        })
        .started_by(move |sandbox| {
            let entry = entry.replace("${CLAUDE_PLUGIN_DATA}", &sandbox.spelled(&sandbox.home));
            let entry = serde_json::from_str(&entry).expect("the entry is JSON");
            started(
                sandbox,
                (json.launch)(&entry).expect("the entry has a command"),
            )
        })
        .runs(400)
}
