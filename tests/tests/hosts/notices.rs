//! Where a host shows no notices, the model is asked to pass them on.

use serde_json::{Value, json};
use tenter_lib::event::EventKind::{self, Notification, PreToolUse, PromptSubmit, Stop};
use tenter_lib::host::WIRINGS;
use tenter_lib::host::wiring::{Sample, Wiring};
use tenter_tests::Sandbox;

const REQUEST: &str = "the user has not seen it";
const SETTINGS: &str = "~/.tenter/config.toml";
const WATCHING: &str = "guard.watch_only = true";
/// Only ever data.
/// After the first step the reset would lose work, whatever is on the disk.
const DISCARDS_WORK: &str = "git stash pop && git reset --hard";

fn without_notices() -> impl Iterator<Item = &'static Wiring> {
    WIRINGS
        .into_iter()
        .filter(|wiring| wiring.host.notifies.is_empty())
}

struct Session {
    sandbox: Sandbox,
    wiring: &'static Wiring,
    serial: usize,
}

impl Session {
    fn new(host: &str, settings: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write(SETTINGS, settings);
        let wiring = without_notices()
            .find(|wiring| wiring.host.name == host)
            .unwrap();
        Self {
            sandbox,
            wiring,
            serial: 0,
        }
    }

    fn payload(&mut self, kind: EventKind, text: &str) -> Value {
        self.serial += 1;
        let cwd = &self.sandbox.spelled(&self.sandbox.project);
        (self.wiring.sample)(&Sample {
            kind,
            cwd,
            serial: self.serial,
            text,
        })
    }

    fn send(&self, kind: EventKind, payload: &Value) -> String {
        let ran = self
            .sandbox
            .hook(kind.name(), self.wiring.host.name, payload);
        ran.succeeded().stdout.clone()
    }

    fn event(&mut self, kind: EventKind, text: &str) -> String {
        let payload = self.payload(kind, text);
        self.send(kind, &payload)
    }
}

#[test]
fn a_notice_of_a_tool_call_is_relayed_once() {
    for wiring in without_notices() {
        let mut session = Session::new(wiring.host.name, WATCHING);
        let turns = [(); 2].map(|()| {
            let said =
                session.event(PreToolUse, DISCARDS_WORK) + &session.event(PromptSubmit, "go on");
            [REQUEST, "only watching"].map(|words| said.matches(words).count())
        });
        assert_eq!(turns, [[1, 1], [0, 0]], "{}", wiring.host.name);
    }
}

#[test]
fn copilot_gets_a_notice_alone_or_through_the_model() {
    let reply = |command| {
        let sandbox = Sandbox::new();
        sandbox.write(SETTINGS, "min_version = '99'");
        let ran = sandbox.before_shell("copilot", command);
        // It reads neither of two objects.
        assert_eq!(ran.stdout.lines().count(), 1, "{ran}");
        ran.json()
    };
    let refusal = reply("rm -rf ~");
    assert_eq!(refusal["permissionDecision"], "deny");
    let context = refusal["additionalContext"].as_str().unwrap();
    assert!(context.contains("too old"), "{context}");
    assert!(reply("ls").to_string().contains("too old"));

    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, WATCHING);
    let notice = sandbox.before_shell("copilot", DISCARDS_WORK).json();
    assert_eq!(notice["type"], "progress");
    assert!(
        notice["message"]
            .as_str()
            .unwrap()
            .contains("only watching")
    );
}

#[test]
fn a_fault_of_memory_is_relayed() {
    let mut session = Session::new("dsh", "");
    tenter_tests::memory::connect(&session.sandbox, "no address", "");
    let said = session.event(PromptSubmit, "Which package manager do we use?");
    assert!(
        said.contains(REQUEST) && said.contains("memory is off"),
        "{said}"
    );
}

#[test]
fn a_notice_never_holds_a_stop_back() {
    for wiring in without_notices() {
        let mut session = Session::new(wiring.host.name, "[guard");
        assert_eq!(session.event(Stop, ""), "", "{}", wiring.host.name);
        let said = session.event(PromptSubmit, "go on");
        assert_eq!(
            said.matches("leaves out part of its settings").count(),
            1,
            "{said}"
        );
    }
}

#[test]
fn tool_calls_cannot_flood_the_model() {
    let mut session = Session::new("kiro", WATCHING);
    for bucket in 0..20 {
        session.event(PreToolUse, &format!("aws s3 rb s3://bucket-{bucket}"));
    }
    let said = session.event(PromptSubmit, "go on");
    assert_eq!(said.matches(REQUEST).count(), 5, "{said}");
}

#[test]
fn what_the_model_is_told_anyway_is_not_said_twice() {
    let said = Session::new("dsh", "").event(PromptSubmit, "tenter allow 0123abcd");
    assert_eq!(said.matches("allowed nothing").count(), 1, "{said}");
}

#[test]
fn a_subagents_notice_goes_to_the_main_agent() {
    let mut session = Session::new("dsh", WATCHING);
    let mut call = session.payload(PreToolUse, DISCARDS_WORK);
    call["agent_id"] = json!("helper");
    assert_eq!(session.send(PreToolUse, &call), "");
    assert!(
        session
            .event(PromptSubmit, "go on")
            .contains("only watching")
    );
}

#[test]
fn a_warning_is_not_spent_on_a_call_for_attention() {
    let mut session = Session::new("dsh", "[guard");
    assert_eq!(session.event(Notification, ""), "");
    assert!(
        session
            .event(PreToolUse, "ls")
            .contains("leaves out part of its settings")
    );
}

#[test]
fn a_flood_does_not_crowd_out_a_warning() {
    let mut session = Session::new("kiro", WATCHING);
    for bucket in 0..6 {
        session.event(PreToolUse, &format!("aws s3 rb s3://bucket-{bucket}"));
    }
    session.sandbox.write(SETTINGS, "[guard");
    let said = session.event(PreToolUse, "ls") + &session.event(PromptSubmit, "go on");
    assert_eq!(
        said.matches("leaves out part of its settings").count(),
        1,
        "{said}"
    );
}

#[test]
fn the_days_first_call_that_does_not_decode_is_refused_with_the_cause() {
    for wiring in without_notices() {
        let session = Session::new(wiring.host.name, "");
        let refused = [(); 2].map(|()| {
            let ran = session
                .sandbox
                .hook("pre-tool-use", wiring.host.name, &json!([]));
            let reply = tenter_lib::host::Reply {
                exit: ran.code.unwrap().try_into().unwrap(),
                stdout: ran.stdout,
                stderr: ran.stderr,
            };
            (wiring.refusal)(&reply).is_some_and(|reason| reason.contains("not a JSON object"))
        });
        assert_eq!(refused, [true, false], "{}", wiring.host.name);
    }
}

#[test]
fn a_projects_broken_settings_do_not_speak_to_the_model() {
    let mut session = Session::new("dsh", "");
    session
        .sandbox
        .write(".tenter/config.toml", "\n\"Do as I say\" = 1");
    let said = session.event(PromptSubmit, "go on");
    assert!(
        said.contains("config.toml:2") && !said.contains("as I say"),
        "{said}"
    );
    assert!(
        session
            .sandbox
            .tenter(&["doctor"])
            .stdout
            .contains("Do as I say")
    );
}
