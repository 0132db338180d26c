//! `[[guard.custom]]`, `[workflow.format]` and `workflow.check`, in a project with no layout.

use crate::session::{Session, USER, assert_has, assert_silent};

#[test]
fn a_file_gets_one_formatter_and_the_projects_key_replaces_the_users() {
    let session =
        Session::with("[workflow.format]\n'ts, .TSX' = 'ours'\n'zz,ts' = 'later \"{file}\" -w'");
    let session = session.with_tools(&["ours", "later", "mine"]);
    session.write(USER, "[workflow.format]\n'ts, .TSX' = 'mine'");
    session.runs("make-api", &[("a.tsx", "a"), ("b.ts", "b"), ("c.zz", "c")]);
    let root = session.spelled(&session.project).replace('\\', "/");
    let calls: Vec<_> = session
        .calls()
        .iter()
        .map(|call| call.replace(&root, ""))
        .collect();
    assert_eq!(calls, ["ours /a.tsx", "ours /b.ts", "later /c.zz -w"]);
}

#[test]
fn checks_run_after_a_turn_that_changed_a_file() {
    let session = Session::with("[workflow]\ncheck = ['tests']\nmax_blocks = 1");
    session.tool("~/bin/tests", "red", 1);
    session.prompt("Explain.");
    assert_silent(&session.stop());
    session.prompt("Change it.");
    session.writes("a.txt", "a");
    assert_has(
        &session.stop().reason(),
        "`tests` failed with exit code 1.\nred",
    );
    assert_eq!(session.stop().decision(), "pass");
}

#[test]
fn each_is_listed_with_its_last_match() {
    let session =
        Session::untrusted("[workflow]\ncheck = ['tests']\n[[guard.custom]]\nprogram = 'helm'");
    assert_eq!(session.shell("helm list").decision(), "ask");
    let rows = session.listed();
    assert_eq!(
        (&rows[0]["name"], &rows[0]["last_match"]["result"]),
        (&"custom.helm".into(), &"ask".into())
    );
    assert_eq!(
        (&rows[1]["name"], &rows[1]["trust"]),
        (&"run.tests".into(), &"waiting".into())
    );
}
