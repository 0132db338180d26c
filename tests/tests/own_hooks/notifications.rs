//! What the recipes leave out of `[notify]`.

use serde_json::json;
use tenter_tests::{Ran, on_windows};

use crate::session::{Session, assert_has, assert_silent};

const BELL: &str = "[notify]\nvia = 'bell'\n";

fn rings(ran: &Ran) -> bool {
    ran.json()["terminalSequence"] == "\u{7}"
}

#[test]
fn only_a_question_or_the_real_end_of_a_turn_rings() {
    let session = Session::with(&format!("{BELL}[[run]]\non = 'stop'\nrun = 'tests'"));
    let notifying = |kind| {
        session.send(
            "notification",
            "Notification-permission_prompt",
            json!({ "notification_type": kind }),
        )
    };
    session.prompt("Go.");
    assert!(rings(&notifying("permission_prompt")));
    assert!(!rings(&notifying("auth_success")));
    assert!(!rings(&session.asks_permission("make")));
    assert!(!rings(&session.send(
        "subagent-stop",
        "SubagentStop",
        json!({})
    )));
    assert!(!rings(&session.send(
        "stop",
        "Stop-background-task",
        json!({})
    )));
    session.tool("~/bin/tests", "red", 1);
    assert!(!rings(&session.stop()));
    session.tool("~/bin/tests", "green", 0);
    assert!(rings(&session.stop()));
    assert!(!rings(&notifying("idle_prompt")));
}

#[test]
fn codex_waits_for_the_user_at_a_permission_request() {
    let session =
        Session::with("[notify]\non = 'needs-input'\nrun = 'pager'").with_tools(&["pager"]);
    let payload = session.payload("codex", "PermissionRequest-Bash");
    assert_silent(&session.hook("permission-request", "codex", &payload));
    session.finished("notify.run");
    assert_eq!(session.calls(), ["pager"]);
}

#[test]
fn a_repositorys_pager_waits_for_trust() {
    let session = Session::untrusted("[notify]\nrun = 'pager'").with_tools(&["pager"]);
    assert_has(
        &session.stop().notice(),
        "its `run` waits for `tenter trust`",
    );
    assert_eq!(session.tenter(&["hooks", "notify"]).code, Some(1));
    assert!(session.calls().is_empty());
}

#[test]
fn a_notification_that_failed_is_told_the_next_time() {
    let session = Session::with("[notify]\nrun = 'pager'");
    session.tool("~/bin/pager", "offline", 3);
    assert_silent(&session.stop());
    session.finished("notify.run");
    assert_has(
        &session.stop().notice(),
        "could not notify you: `run` failed with exit code 3",
    );
    assert_eq!(
        session.tenter(&["hooks", "notify"]).stdout,
        "failed  run failed with exit code 3 offline\n"
    );
}

#[test]
fn wsl_hands_the_text_to_powershell_as_variables() {
    if on_windows() || !cfg!(target_os = "linux") {
        return;
    }
    let mut session = Session::with("[notify]");
    session
        .0
        .env
        .push(("WSL_DISTRO_NAME".into(), "Ubuntu".into()));
    session.script(
        "~/bin/powershell.exe",
        "echo $3 $WSLENV $TENTER_TITLE >> ~/calls.log",
    );
    session.tenter(&["hooks", "notify"]).succeeded();
    assert_eq!(
        session.calls(),
        ["-EncodedCommand TENTER_TITLE:TENTER_MESSAGE Tenter: project"]
    );
}

#[test]
fn a_repository_cannot_silence_the_users_notifications() {
    let session = Session::untrusted("[notify]\non = 'needs-input'");
    session.write("~/.tenter/config.toml", BELL);
    assert!(rings(&session.stop()));
    session.tenter(&["trust"]).succeeded();
    assert!(!rings(&session.stop()));
}
