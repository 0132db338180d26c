//! The entries that `tenter install` writes, started as their host starts them.

use std::cell::Cell;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;
use tenter_lib::environment::Environment;
use tenter_lib::event::EventKind;
use tenter_lib::host::wiring::{Json, Launch, Place, Sample, Shape, Wiring};
use tenter_lib::host::{WIRINGS, claude, codex};
use tenter_tests::Sandbox;

use super::Case;
use super::hooks::{self, captured};

/// Every entry of the two hosts with captured payloads for all of them, and the guard's entry of the others.
/// A shell is the host's cost, so rows that include one have no budget.
pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (wiring, is_direct) in [(&claude::WIRING, true), (&codex::WIRING, false)] {
        let is_wired = |hook: &str| wiring.hooks.iter().any(|wired| wired.kind.name() == hook);
        for (hook, payload) in tenter_tests::EVENTS
            .into_iter()
            .filter(|(hook, _)| is_wired(hook))
        {
            let budget = hooks::budget(hook);
            let case = captured(&name(wiring, hook), hook, wiring.host.name, payload);
            cases.push(as_written(case, wiring).within_ratio(is_direct.then_some(budget)));
        }
    }
    let others = WIRINGS
        .into_iter()
        .filter(|wiring| !["claude", "codex"].contains(&wiring.host.name));
    // A shim starts the executable directly, as the rows of the hooks themselves do.
    for wiring in others.filter(|wiring| config_of(wiring, "~").is_some()) {
        let call = guard_call(&name(wiring, "pre-tool-use"), wiring);
        cases.push(as_written(call, wiring).within_ratio(None));
    }
    cases
}

fn name(wiring: &Wiring, hook: &str) -> String {
    format!("as written/{}/{hook}", wiring.host.name)
}

pub fn guard_call(name: &str, wiring: &'static Wiring) -> Case {
    let (kind, serial) = (EventKind::PreToolUse, Cell::new(0));
    Case::new(name, kind.name(), move |sandbox| {
        let (cwd, serial) = (
            &sandbox.spelled(&sandbox.project),
            serial.replace(serial.get() + 1),
        );
        (wiring.sample)(&Sample {
            kind,
            cwd,
            serial,
            text: "touch marker && echo hi",
        })
    })
}

fn as_written(case: Case, wiring: &'static Wiring) -> Case {
    let hook = case.hook;
    case.installed(wiring.host.name)
        .started_by(move |sandbox| command(sandbox, wiring, hook))
        .runs(400)
}

fn config_of(wiring: &Wiring, home: &str) -> Option<(String, &'static Json)> {
    let env = Environment::fixed(&[("HOME", home), ("USERPROFILE", home)], Duration::ZERO);
    let config = (wiring.configs)(&Place {
        env: &env,
        project: None,
    })
    .into_iter()
    .next()?;
    let Shape::Json(json) = config.shape else {
        return None;
    };
    Some((config.path.display().to_string(), json))
}

fn command(sandbox: &Sandbox, wiring: &Wiring, hook: &str) -> Command {
    let (file, json) =
        config_of(wiring, &sandbox.spelled(&sandbox.home)).expect("the host has entries");
    let config = serde_json::from_str(&sandbox.read(&file)).expect("the config is JSON");
    started(
        sandbox,
        launch_of(hook, &config, json).expect("the hook is wired"),
    )
}

pub fn started(sandbox: &Sandbox, launch: Launch) -> Command {
    let (program, args) = match launch {
        Launch::Direct { program, args } => (program, args),
        Launch::Posix { shell, line } => (
            format!("/bin/{}", shell.unwrap_or("bash")),
            vec!["-c".into(), line],
        ),
        other => panic!("{other:?} is not timed on this system"),
    };
    let mut command = sandbox.command(&program);
    command.args(args);
    command
}

/// The first entry anywhere in `value` that starts `hook`.
fn launch_of(hook: &str, value: &Value, json: &Json) -> Option<Launch> {
    let starts_it = |launch: &Launch| {
        format!("{launch:?}")
            .split(['/', '\'', '"'])
            .any(|word| word == hook)
    };
    (json.launch)(value)
        .filter(starts_it)
        .or_else(|| match value {
            Value::Array(items) => items.iter().find_map(|item| launch_of(hook, item, json)),
            Value::Object(fields) => fields
                .values()
                .find_map(|field| launch_of(hook, field, json)),
            _ => None,
        })
}
