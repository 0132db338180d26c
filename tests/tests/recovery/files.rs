//! What the session has changed and not committed.

use tenter_tests::Sandbox;

use crate::transcript::{prompt, ran, set, task, wrote};
use crate::{GOAL, Session, after_compacting, assert_has, assert_lacks, part};

#[test]
fn git_decides_which_files_are_listed() {
    let sandbox = Sandbox::new();
    let write = |name: &str| {
        sandbox.write(name, "new");
        wrote(&sandbox.spelled(&sandbox.path(name)))
    };
    let mut lines = vec![
        prompt(GOAL),
        task("One"),
        write("committed.js"),
        write("gone.js"),
    ];
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "-m", "By the user"]);
    std::fs::remove_file(sandbox.path("gone.js")).unwrap();
    sandbox.write("users-own.js", "not the session's");
    lines.extend([
        write("left.js"),
        ran("git commit -m 'took nothing'", ""),
        set(1, "completed"),
    ]);

    let session = Session::claude(&sandbox, "one").with(&lines);
    assert_eq!(
        part(&session.compact(), "Files"),
        "Files changed and not committed:\n- gone.js (deleted)\n- left.js"
    );
    session.fail();
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "-m", "Later"]);
    assert_lacks(&sandbox.tenter(&["resume"]).stdout, &["left.js", "gone.js"]);
}

#[test]
fn where_git_cannot_tell_the_commands_do() {
    let text = after_compacting(&[
        prompt(GOAL),
        wrote("/elsewhere/a.js") + &wrote("/elsewhere/b.js") + &wrote("/elsewhere/probe.js"),
        ran("git add a.js", "") + &ran("git commit -m one && rm probe.js", ""),
    ]);
    assert_has(&text, &["Files changed:\n- /elsewhere/b.js\n\n"]);
}

#[test]
fn a_file_that_a_command_changed_is_listed() {
    let sandbox = Sandbox::new();
    for name in ["src/app.js", "notes.md", "only-read.md"] {
        sandbox.write(name, "new");
    }
    let session = Session::claude(&sandbox, "one").with(&[
        prompt(GOAL),
        ran("sed -i s/a/b/ src/app.js .gitignore", ""),
        ran("cat only-read.md > notes.md 2>/dev/null", ""),
    ]);
    assert_eq!(
        part(&session.compact(), "Files"),
        "Files changed and not committed:\n- src/app.js\n- notes.md"
    );
}

#[test]
fn so_is_one_that_a_script_changed_but_not_one_of_the_users() {
    let sandbox = Sandbox::new();
    let session = Session::claude(&sandbox, "one").with(&[prompt(GOAL), ran("./generate", "")]);
    let mut call = session.payload("PostToolUse-Bash");
    call["tool_input"]["command"] = "./generate".into();
    let mut before = call.clone();
    before["hook_event_name"] = "PreToolUse".into();
    session.send("pre-tool-use", &before);
    sandbox.write("src/made.js", "by the script");
    session.send("post-tool-use", &call);
    sandbox.write("users-own.js", "by the user");
    assert_eq!(
        part(&session.compact(), "Files"),
        "Files changed and not committed:\n- src/made.js"
    );
}
