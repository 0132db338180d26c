//! The line after a call that destroyed unsaved work, and the silence after any other.

use serde_json::json;
use tenter_tests::session::Session;

use crate::with_unsaved_work;

#[test]
fn lost_work_is_named_to_the_model_and_the_user() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    for (command, loss) in [
        (
            "rm notes.txt b.js",
            "deleted uncommitted work in notes.txt.",
        ),
        (
            "git stash -q; git clean -qf",
            "deleted uncommitted work in notes.txt.",
        ),
        ("git checkout -- a.js", "reverted uncommitted work in a.js."),
        (
            "sed -i '/MINE/d' a.js",
            "reverted uncommitted work in a.js.",
        ),
        (
            "git show HEAD:a.js > a.js",
            "reverted uncommitted work in a.js.",
        ),
        (
            "echo new > notes.txt",
            "overwrote uncommitted work in notes.txt.",
        ),
        (
            "git reset -q --hard; git clean -qf",
            "destroyed uncommitted work in a.js, notes.txt.",
        ),
    ] {
        session.prompt("Tidy up.");
        let after = session.shell(command);
        let (id, notice) = (session.last_id(), after.notice());
        let expected = format!(
            "Tenter: This call {loss} If that was not meant, `tenter undo {id}` brings it back."
        );
        assert_eq!(notice, expected, "{command}");
        assert_eq!(after.context(), notice);
        session.undo(&["--yes"]).succeeded();
    }
}

#[test]
fn ordinary_work_says_nothing() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.by_hand("mkdir dist; echo built | tee dist/x.js run.log");
    session.prompt("Go on.");
    for command in [
        "echo more >> notes.txt",
        "sed -i s/let/const/ a.js",
        "chmod +x notes.txt",
        "mv notes.txt moved.txt",
        "rm b.js dist/x.js run.log",
        "echo scratch > try.js",
        "rm try.js",
        "echo mine >> src/app.js",
        "git checkout -- src/app.js",
        "git stash -qu",
        "git stash pop -q",
        "git checkout -qb side && git add -A && git commit -qm all && git checkout -q main",
    ] {
        let after = session.shell(command);
        assert!(after.is_silent(), "{command}: {after}");
    }
    sandbox.write("notes.txt", "mine\n");
    let path = sandbox.spelled(&sandbox.path("notes.txt"));
    let edit = session.tool_call(
        "Edit",
        json!({ "file_path": path, "old_string": "mine", "new_string": "ours" }),
    );
    assert!(session.call(&edit, "echo ours > notes.txt").is_silent());
    assert!(
        session
            .unknown_program("echo formatted > notes.txt")
            .is_silent()
    );
}

#[test]
fn work_counts_once_its_turn_is_over_or_if_it_was_the_users() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.prompt("Write it.");
    session.write("new.js", "work");
    session.shell("echo more >> a.js");
    assert!(
        session
            .shell("git checkout -- a.js")
            .notice()
            .contains("a.js")
    );
    session.prompt("Tidy up.");
    assert!(session.shell("rm new.js").notice().contains("new.js"));
}
