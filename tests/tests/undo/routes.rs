//! The ordinary calls that destroy work and pass the guard. These also run under Wine.

use serde_json::json;
use tenter_tests::session::Session;

use crate::with_unsaved_work;

#[test]
fn each_shell_route_is_taken_back() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.by_hand("mkdir models; echo 1 > models/a.zip; echo 2 > models/b.zip; echo 'rm notes.txt; : > a.js; touch made' > ~/clean.sh");
    let (tree, git) = (session.tree(), session.git_folders());
    for command in [
        "git show HEAD:a.js > a.js",
        "sed -i '/MINE/d' a.js",
        "echo new > notes.txt",
        "cp b.js a.js",
        "mv b.js notes.txt",
        "rm notes.txt",
        "rm -f models/*.zip",
        "rm -rf src",
        "mv models weights",
        "mkdir -p deep/er && cp -r models deep/er",
        "sh ../clean.sh",
    ] {
        session.shell(command);
        assert_ne!(session.tree(), tree, "{command}");
        session.undo(&["--yes"]).succeeded();
        assert_eq!(session.tree(), tree, "{command}");
    }
    assert_eq!(session.git_folders(), git);
    for command in [
        "git checkout -- a.js",
        "git reset -q --hard",
        "git clean -qfd",
        "git stash -qu",
    ] {
        session.shell(command);
        session.undo(&["--yes"]).succeeded();
        assert_eq!(session.tree(), tree, "{command}");
    }
    assert!(!sandbox.path("weights").exists());
}

#[test]
fn file_tools_and_unknown_programs_are_taken_back() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    sandbox.write("~/outside/list.txt", "mine");
    sandbox.write("résumé 计划.txt", "é");
    let tree = session.tree();
    let undo = || {
        assert_ne!(session.tree(), tree);
        session.undo(&["--yes"]).succeeded();
        assert_eq!(session.tree(), tree);
    };
    session.write("notes.txt", "gone");
    undo();
    session.write("new/folder/file.txt", "made");
    undo();
    assert!(!sandbox.path("new").exists());
    session.unknown_program("echo formatted | tee a.js b.js src/app.js .env; rm r*.txt");
    undo();
    let command = "Set-Content 'résumé 计划.txt' (Get-Content 'résumé 计划.txt')";
    let call = session.tool_call("PowerShell", json!({ "command": command }));
    session.call(&call, "echo '?' > 'résumé 计划.txt'");
    undo();

    session.write("~/outside/list.txt", "gone");
    session.undo(&["--yes"]).succeeded();
    assert_eq!(sandbox.read("~/outside/list.txt"), "mine");
}

#[test]
fn converted_line_ends_come_back_as_they_were_on_disk() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.by_hand(
        r"git config core.autocrlf true; printf 'a\r\nb\r\n' > crlf.txt; printf 'a\r\nb\n' > mixed.txt; printf 'a\nb\n' > lf.txt
          touch -t 202001010000 *.txt; git add .; git commit -qm ends",
    );
    let tree = session.tree();
    session.unknown_program("rm crlf.txt mixed.txt lf.txt");
    session.undo(&["--yes"]).succeeded();
    assert_eq!(session.tree(), tree);
}
