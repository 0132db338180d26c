use tenter_tests::Sandbox;

use crate::{WIPES_HOME, statuses};

#[test]
fn the_guard_answers_every_time_and_the_journal_counts_once() {
    let sandbox = Sandbox::new();
    let payload = sandbox.shell_payload("codex", WIPES_HOME);
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                assert_eq!(
                    sandbox.hook("pre-tool-use", "codex", &payload).decision(),
                    "deny"
                )
            });
        }
    });
    assert_eq!(statuses(&sandbox), ["blocked"]);
}

#[test]
fn equal_content_is_not_a_repeat() {
    let sandbox = Sandbox::new();
    let stop = sandbox.payload("codex", "Stop");
    let mut without_id = sandbox.shell_payload("codex", "ls");
    without_id.as_object_mut().unwrap().remove("tool_use_id");
    for _ in 0..2 {
        sandbox.before_shell("codex", "ls");
        sandbox.hook("pre-tool-use", "codex", &without_id);
        sandbox.hook(
            "prompt-submit",
            "codex",
            &sandbox.payload("codex", "UserPromptSubmit"),
        );
        sandbox.hook("stop", "codex", &stop);
    }
    assert_eq!(sandbox.journal().len(), 8);
}

#[test]
fn a_second_message_in_one_turn_is_not_a_repeat() {
    let sandbox = Sandbox::new();
    let mut payload = sandbox.payload("codex", "UserPromptSubmit");
    for prompt in ["Go.", "Go.", "And hurry."] {
        payload["prompt"] = prompt.into();
        sandbox.hook("prompt-submit", "codex", &payload);
    }
    assert_eq!(sandbox.journal().len(), 2);
}

#[test]
fn an_event_with_no_id_counts_once_for_a_users_and_a_projects_entry() {
    let sandbox = Sandbox::new();
    let stop = sandbox.payload("codex", "Stop").to_string();
    for flags in [&["--project"][..], &[], &[], &["--project"]] {
        sandbox.run(
            sandbox
                .command("stop")
                .args(["--host", "codex"])
                .args(flags),
            stop.as_bytes(),
        );
    }
    assert_eq!(sandbox.journal().len(), 2);
}
