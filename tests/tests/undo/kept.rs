//! What is kept, what is not, and what still works when things go missing.

use std::fs;

use serde_json::json;
use tenter_tests::Sandbox;
use tenter_tests::session::{Session, tree};

use crate::{changed_files, with_unsaved_work};

fn copies(sandbox: &Sandbox) -> Vec<String> {
    let copies = tree(&sandbox.path("~/.tenter/undo/v1/copies"), false).into_values();
    let mut texts: Vec<_> = copies
        .map(|(_, bytes)| String::from_utf8(bytes).unwrap())
        .collect();
    texts.sort();
    texts
}

#[test]
fn what_a_killed_undo_left_is_no_change() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    sandbox.write(".tenter-undo.tmp", "half a file");
    session.unknown_program("rm .tenter-undo.tmp a.js");
    assert_eq!(session.points()[0]["files"], json!(["a.js"]));
}

#[test]
fn a_call_that_only_reads_leaves_no_trace() {
    let sandbox = with_unsaved_work();
    assert!(Session::new(&sandbox).shell("cat a.js").is_silent());
    assert!(!sandbox.path("~/.tenter/undo").exists());
}

#[test]
fn only_what_exists_nowhere_else_is_copied() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.by_hand(
        "mkdir node_modules dist; echo dependency > node_modules/x.js; echo built > dist/x.js; touch b.js
         echo staged > staged.txt; git add staged.txt; git init -q inner; echo nested > inner/n.txt",
    );
    assert!(
        session
            .unknown_program("echo again > dist/x.js")
            .is_silent()
    );
    assert_eq!(
        copies(&sandbox),
        [
            "KEY=1\n",
            "let a\n// MINE\n",
            "my notes\n",
            "nested\n",
            "staged\n"
        ]
    );
    assert_eq!(changed_files(&session), "");
    assert_eq!(session.by_hand("find ~/.tenter/undo -perm /077"), "");
}

#[test]
fn a_commit_or_a_new_ignore_rule_changes_no_file() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.by_hand(
        "mkdir dist; echo built | tee dist/x.js run.log; echo '*.log' >> .gitignore; sleep 0.05",
    );
    session.shell("git add -A && git commit -qm all");
    session.unknown_program("git reset -q HEAD~");
    assert_eq!(changed_files(&session), "");
    session.unknown_program("echo .env > .gitignore");
    session.unknown_program("printf '.env\ndist\n*.log\n' > .gitignore");
    assert_eq!(changed_files(&session), ".gitignore | .gitignore");
}

#[test]
fn filtered_files_come_back_as_they_were_on_disk() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.by_hand(
        r#"git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m'
           printf '*.rot filter=rot\n*.id ident\n*.big filter=lfs\n' > .gitattributes
           echo plain > a.rot; echo '$Id$' > a.id; echo 'large content' > a.big
           hash=$(sha256sum < a.big | cut -c1-64); folder=.git/lfs/objects/$(echo $hash | sed -E 's|(..)(..).*|\1/\2|')
           mkdir -p $folder; cp a.big $folder/$hash
           git config filter.lfs.clean "cat >/dev/null; printf 'version https://git-lfs.github.com/spec/v1\noid sha256:$hash\nsize 14\n'"
           touch -t 202001010000 a.big a.rot; git add .; git commit -qm filters; rm a.id; git checkout a.id"#,
    );
    let before = session.tree();
    session.unknown_program("rm a.rot a.id a.big");
    assert!(!copies(&sandbox).contains(&"large content\n".into()));
    session.undo(&["--yes"]).succeeded();
    assert_eq!(session.tree(), before);
}

#[test]
fn a_write_through_a_link_keeps_the_file_behind_it() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.by_hand("echo mine > ~/real.txt; chmod 600 ~/real.txt; ln -s ../real.txt link");
    session.shell("echo gone > link");
    session.undo(&["--yes"]).succeeded();
    assert_eq!(
        session.by_hand("cat ~/real.txt; stat -c %a ~/real.txt; readlink link"),
        "mine\n600\n../real.txt\n"
    );
}

#[test]
fn undo_does_not_follow_a_link_that_took_a_folders_place() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.shell("rm src/app.js");
    session.by_hand("rmdir src; mkdir ~/elsewhere; ln -s ../elsewhere src");
    assert_eq!(session.undo(&["--yes"]).code, Some(1));
    assert!(!sandbox.path("~/elsewhere/app.js").exists());
}

#[test]
fn the_home_is_never_scanned() {
    let sandbox = with_unsaved_work();
    let session = Session {
        folder: "~/",
        ..Session::new(&sandbox)
    };
    session.by_hand("git init -q; echo mine > letter.txt");
    session.unknown_program("true");
    assert_eq!(copies(&sandbox), [""; 0]);
    session.write("~/letter.txt", "gone");
    session.undo(&["--yes"]).succeeded();
    assert_eq!(sandbox.read("~/letter.txt"), "mine\n");
}

#[test]
fn a_call_whose_end_was_never_reported_is_taken_back() {
    for next_event in ["none", "stop", "prompt", "call"] {
        let sandbox = with_unsaved_work();
        let session = Session::new(&sandbox);
        let before = session.tree();
        session.before(&session.shell_call("unknown-program"));
        session.by_hand("rm notes.txt; echo gone > b.js");
        let id = session.last_id();
        match next_event {
            "stop" => assert!(session.stop().notice().contains("notes.txt")),
            "prompt" => session.prompt("Go on."),
            "call" => {
                session.write("b.js", "later");
                assert_eq!(changed_files(&session), "b.js | b.js notes.txt");
                session.undo(&["--yes"]).succeeded();
            }
            _ => {}
        }
        session.undo(&[&id, "--yes"]).succeeded();
        assert_eq!(session.tree(), before, "{next_event}");
    }
}

#[test]
fn a_call_that_the_user_may_have_declined_is_taken_back_only_by_its_id() {
    for (next_event, flags) in [
        ("none", &["--yes"][..]),
        ("stop", &["--yes", "--turn"]),
        ("prompt", &["--yes"]),
    ] {
        let sandbox = with_unsaved_work();
        let session = Session::new(&sandbox);
        session.prompt("Tidy up.");
        session.write("agents.js", "new");
        let asked = session.before(&session.shell_call("git reset --hard"));
        assert_eq!(asked.decision(), "ask");
        sandbox.write("mine.md", "mine");
        let id = session.last_id();
        match next_event {
            "stop" => drop(session.stop()),
            "prompt" => session.prompt("Go on."),
            _ => {}
        }
        let ran = session.undo(flags);
        assert!(
            ran.succeeded()
                .stderr
                .contains(&format!("tenter undo {id}")),
            "{ran}"
        );
        let exists = || ["agents.js", "mine.md"].map(|file| sandbox.path(file).exists());
        assert_eq!(exists(), [false, true], "{next_event}");
        session.undo(&[&id, "--yes"]).succeeded();
        assert_eq!(exists(), [false, false], "{next_event}");
    }
}

#[test]
fn what_a_call_does_in_the_background_is_its_own() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    let call = session.tool_call(
        "Bash",
        json!({ "command": "unknown-program", "run_in_background": true }),
    );
    session.call(&call, "touch early");
    session.by_hand("rm notes.txt");
    session.stop();
    session.by_hand("rm a.js");
    assert_eq!(changed_files(&session), "early notes.txt");
}

#[test]
fn a_project_that_is_gone_comes_back() {
    let sandbox = with_unsaved_work();
    let (session, home) = (
        Session::new(&sandbox),
        Session {
            folder: "~/",
            ..Session::new(&sandbox)
        },
    );
    let before = session.tree();
    session.unknown_program("rm -rf ../project");
    let undone = home.undo(&["--yes"]);
    assert!(undone.succeeded().stdout.contains("is gone"), "{undone}");
    assert_eq!(session.by_hand("ls -A"), ".env\na.js\nnotes.txt\n");
    assert!(
        session
            .tree()
            .iter()
            .all(|(path, file)| before[path] == *file)
    );
}

#[test]
fn a_repository_that_a_call_names_is_copied_whole() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.by_hand("git init -q lib; cd lib; echo committed > f; git add f; git commit -qm f");
    let before = session.tree();
    for command in ["mv lib moved", "rm -rf lib"] {
        session.shell(command);
        session.undo(&["--yes"]).succeeded();
        assert_eq!(session.tree(), before, "{command}");
        session.by_hand("test ! -d moved/.git || mv moved/.git lib");
    }
}

#[test]
fn a_damaged_copy_is_refused_and_taken_anew() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.shell("rm notes.txt a.js");
    session.by_hand("echo 'my nodes' > \"$(grep -rl 'my notes' ~/.tenter/undo/v1/copies)\"");
    let undone = session.undo(&["--yes"]);
    assert!(
        undone.code == Some(1) && undone.stdout.contains("notes.txt: its copy is damaged"),
        "{undone}"
    );
    assert!(sandbox.path("a.js").exists() && !sandbox.path("notes.txt").exists());

    sandbox.write("notes.txt", "my notes\n");
    session.shell("rm notes.txt");
    session.undo(&["--yes"]).succeeded();
}

#[test]
fn a_hook_that_cannot_copy_says_so_and_asks() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    sandbox.write("~/.tenter/undo/v1", "a file where the store should be");
    let first = session.before(&session.shell_call("unknown-program"));
    assert!(
        first.notice().contains("could not take a copy") && first.decision() == "pass",
        "{first}"
    );
    assert_eq!(
        session
            .before(&session.shell_call("rm notes.txt"))
            .decision(),
        "ask"
    );
    assert_eq!(
        session.before(&session.shell_call("rm b.js")).decision(),
        "pass"
    );
    assert!(
        sandbox
            .tenter(&["doctor"])
            .stdout
            .contains("No copy can be written")
    );
    fs::remove_file(sandbox.path("~/.tenter/undo/v1")).unwrap();
    assert!(
        session
            .before(&session.shell_call("rm notes.txt"))
            .is_silent()
    );
}

#[test]
fn only_the_user_switches_undo_off() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    sandbox.write(".tenter/config.toml", "[undo]\nenabled = false\n");
    session.shell("rm notes.txt");
    assert_eq!(changed_files(&session), "notes.txt");
    sandbox.write("~/.tenter/config.toml", "[undo]\nenabled = false\n");
    session.shell("rm a.js");
    assert_eq!(copies(&sandbox), ["my notes\n"]);
}

#[test]
fn notes_in_a_scratch_folder_and_sources_in_an_environment_are_kept() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.by_hand("echo tmp/ >> .gitignore; mkdir tmp app; echo mine | tee tmp/notes.md app/main.py app/pyvenv.cfg");
    let before = session.tree();
    session.shell("rm -rf tmp");
    session.unknown_program("rm app/main.py");
    session.undo(&["--turn", "--yes"]).succeeded();
    assert_eq!(session.tree(), before);
}

#[test]
fn a_folder_that_held_only_tracked_files_is_listed_again_when_it_must_be() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.by_hand("touch src/.keep; git add src; git commit -qm keep");
    let after_a_scan = |script: &str| {
        session.unknown_program("sleep 0.05");
        session.by_hand(script);
    };
    after_a_scan("echo mine > src/new.js; sleep 0.05");
    session.unknown_program("rm src/new.js");
    after_a_scan("git rm -q --cached src/app.js; git commit -qm untrack");
    session.unknown_program("rm src/app.js");
    assert_eq!(changed_files(&session), "src/app.js | src/new.js");
}

#[test]
fn a_repository_that_a_call_goes_into_is_kept_too() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.by_hand("git init -q ../other; echo mine > ../other/notes.txt");
    session.call(
        &session.shell_call("cd ../other && unknown-program"),
        "rm ../other/notes.txt",
    );
    session.undo(&["--yes"]).succeeded();
    assert_eq!(sandbox.read("~/other/notes.txt"), "mine\n");
}
