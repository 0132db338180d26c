//! The command line: list, preview, diff, turns and single files.

use insta::assert_snapshot;
use tenter_tests::Ran;
use tenter_tests::session::Session;

use crate::{changed_files, with_unsaved_work};

/// With `ID` for each point's id, and no times.
fn shown(ran: &Ran, session: &Session) -> String {
    let hide =
        |text: String, point: &serde_json::Value| text.replace(point["id"].as_str().unwrap(), "ID");
    let text = session.points().iter().fold(ran.to_string(), hide);
    (0..60).rev().fold(text, |text, seconds| {
        text.replace(&format!("{seconds} s ago"), "just now")
    })
}

#[test]
fn a_session_is_listed_shown_and_taken_back() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.prompt("Tidy up, with the token ghp_0123456789abcdefghijklmnopqrstuvwxyz\nand more.");
    session.write("b.js", "let c\n");
    session
        .unknown_program("git checkout -q a.js; rm .env; echo made > new.js; chmod +x notes.txt");
    assert_snapshot!(shown(&session.undo(&["--list"]), &session), @r#"
    exit 0
    ID  just now, claude  "Tidy up, with the token [redacted]"
              unknown-program
              deleted .env
              modified a.js, notes.txt
              created new.js
    ID  just now, claude  "Tidy up, with the token [redacted]"
              Write b.js
              modified b.js
    "#);
    assert_snapshot!(shown(&session.undo(&["--diff"]), &session), @r"
    exit 0
    To take back:
      ID  unknown-program  (just now, claude)

    --- /dev/null
    +++ b/.env
    It may hold secrets, so its content is left out.
    --- a/a.js
    +++ b/a.js
    @@ -1 +1,2 @@
     let a
    +// MINE
    --- a/new.js
    +++ /dev/null
    @@ -1 +0,0 @@
    -made
    --- a/notes.txt
    +++ b/notes.txt
    From mode 755 to mode 644.
    ");
    let before = session.tree();
    assert_snapshot!(shown(&session.undo(&[]), &session), @r"
    exit 1
    To take back:
      ID  unknown-program  (just now, claude)

      recreate  .env
      restore   a.js
      remove    new.js
      restore   notes.txt

    Change 4 files? What is there now is kept. [y/N] 
    --- stderr
    error: no answer was given, so no file was changed; --yes restores without asking
    ");
    assert_eq!(session.tree(), before);

    let agreed = sandbox.run(sandbox.command("tenter").arg("undo"), b"y\n");
    assert_snapshot!(shown(&agreed, &session), @r"
    exit 0
    To take back:
      ID  unknown-program  (just now, claude)

      recreate  .env
      restore   a.js
      remove    new.js
      restore   notes.txt

    Change 4 files? What is there now is kept. [y/N] 

    Took back 4 files. To reverse this: tenter undo ID
    ");
    session.undo(&["--yes"]).succeeded();
    assert_eq!(session.tree(), before, "an undo can be undone");
}

#[test]
fn a_file_that_changed_since_must_be_named() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.unknown_program("echo agent | tee a.js b.js new.js");
    let id = session.last_id();
    session.by_hand("echo later | tee a.js new.js other.js");
    assert_snapshot!(shown(&session.undo(&["--yes"]), &session), @r"
    exit 1
    To take back:
      ID  unknown-program  (just now, claude)

      leave     a.js: it was changed again since
      restore   b.js
      leave     new.js: it was changed again since

    Took back 1 file. To reverse this: tenter undo ID
    To take back the rest all the same: tenter undo ID -- a.js new.js
    ");
    session.undo(&[&id[..5], "--yes", "--", "a.js"]).succeeded();
    assert_eq!(
        session.by_hand("cat a.js b.js new.js other.js"),
        "let a\n// MINE\nlet b\nlater\nlater\n"
    );
    session.undo(&["--yes"]).succeeded();
    assert_eq!(sandbox.read("a.js"), "later\n");
}

#[test]
fn a_turn_is_taken_back_whole_but_for_the_users_edits() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.prompt("First.");
    session.write("first.js", "stays");
    let before = session.tree();
    session.prompt("Second.");
    session.write("a.js", "one");
    session.shell("mv a.js c.js");
    session.write("b.js", "two");
    sandbox.write("b.js", "the user's");
    session.write("b.js", "three");
    assert_eq!(session.undo(&["--turn", "--yes"]).code, Some(1));
    assert_eq!(sandbox.read("b.js"), "three");
    session.undo(&["--turn", "--yes", "--", "b.js"]).succeeded();
    assert_eq!(session.tree(), before);

    let report = sandbox.tenter(&["report", "--json"]).json();
    assert_eq!(
        report["turns"][1]["files"],
        serde_json::json!([{ "path": "first.js", "change": "created" }])
    );
    assert!(
        sandbox
            .tenter(&["report", "-o", "-"])
            .stdout
            .contains("<code>first.js</code>")
    );
}

#[test]
fn the_printed_git_commands_bring_back_what_undo_leaves_alone() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.by_hand(
        "git branch side; git stash -q; git stash apply -q; git add a.js; echo more >> a.js",
    );
    let state =
        || session.by_hand("git show-ref; git stash list; git status --short; git diff --cached");
    let before = state();
    session.unknown_program("git branch -qD side; git stash drop -q; git reset -q --hard HEAD~");
    let (commands, git) = (
        session.points()[0]["git_commands"].clone(),
        session.git_folders(),
    );
    let undone = session.undo(&["--yes"]);
    assert_eq!(session.git_folders(), git);
    for command in commands
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it.as_str().unwrap())
    {
        assert!(undone.stdout.contains(command), "{undone}");
        session.by_hand(command);
    }
    assert_eq!(state(), before);
}

#[test]
fn a_sibling_package_and_a_worktree_have_points_of_their_own() {
    let sandbox = with_unsaved_work();
    let top = Session::new(&sandbox);
    top.by_hand("mkdir web api; git worktree add -q trees/fix");
    let [web, api, fix] = ["web", "api", "trees/fix"].map(|folder| Session {
        id: folder,
        folder,
        ..top
    });
    let running = top.shell_call("unknown-program");
    top.before(&running);
    fix.unknown_program("touch fix.js");
    top.after(&running);
    web.unknown_program("touch web.js");
    api.unknown_program("touch api.js");
    assert_eq!(
        [top, web, fix].map(|session| changed_files(&session)),
        ["api/api.js | web/web.js", "web.js", "fix.js"]
    );
}

#[test]
fn a_wrong_argument_is_named() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    let error = |args: &[&str]| shown(&session.undo(args), &session);
    assert!(error(&[]).contains("nothing to undo here"));
    session.write("a.js", "new");
    assert!(error(&["a.js"]).contains("write `tenter undo -- a.js`"));
    assert!(error(&["--", "b.js"]).contains("no call on record changed b.js"));
    assert!(error(&[&session.last_id(), "--", "b.js"]).contains("call ID did not change b.js"));
}
