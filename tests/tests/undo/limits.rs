//! The limits on files and on the store.

use std::fs::File;

use tenter_tests::Sandbox;
use tenter_tests::session::{Session, tree};

use crate::{changed_files, with_unsaved_work};

fn store_bytes(sandbox: &Sandbox) -> usize {
    let files = tree(&sandbox.path("~/.tenter/undo"), false).into_values();
    files.map(|(_, bytes)| bytes.len()).sum()
}

#[test]
fn a_huge_file_is_told_of_once_and_asked_about() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    File::create(sandbox.path("data.bin"))
        .unwrap()
        .set_len(5 << 30)
        .unwrap();
    let before = |command| {
        let call = session.shell_call(command);
        let reply = session.before(&call);
        session.after(&call);
        reply
    };
    assert_eq!(
        before("unknown-program").notice(),
        "Tenter keeps no copy of data.bin (larger than undo.max_file_mb), so `tenter undo` cannot bring that back."
    );
    assert!(before("unknown-program").is_silent());
    assert_eq!(before("mv data.bin kept.bin").decision(), "pass");
    for command in ["rm data.bin", "echo > data.bin", "rm *.bin"] {
        assert!(
            before(command)
                .reason()
                .contains("It would destroy data.bin"),
            "{command}"
        );
    }
    assert_eq!(session.unknown_program("rm data.bin").decision(), "pass");
    assert!(
        session
            .undo(&["--yes"])
            .stdout
            .contains("data.bin: it was not kept")
    );
}

#[test]
fn a_large_file_is_safe_in_git_and_is_never_removed_without_a_copy() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    sandbox.write("~/.tenter/config.toml", "[undo]\nmax_file_mb = 1\n");
    session.by_hand(
        "seq 300000 > big.txt; touch -t 202001010000 big.txt; git add big.txt; git commit -qm big",
    );
    let before = session.tree();
    assert!(
        session
            .before(&session.shell_call("rm big.txt"))
            .is_silent()
    );
    session.shell("rm big.txt");
    session.undo(&["--yes"]).succeeded();
    assert!(session.tree() == before);

    session.unknown_program("seq 400000 > made.txt");
    assert_eq!(session.undo(&["--yes"]).code, Some(1));
    assert!(sandbox.path("made.txt").exists());
    assert_eq!(
        session
            .before(&session.shell_call("rm made.txt"))
            .decision(),
        "pass"
    );
}

#[test]
fn a_crowded_folder_is_left_out_and_the_rest_is_kept() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.by_hand(
        "mkdir -p data/set; echo mine > data/readme; cd data/set; seq 20100 | xargs touch",
    );
    let call = session.shell_call("unknown-program");
    assert!(
        session
            .before(&call)
            .notice()
            .contains("data/set (too many untracked files)")
    );
    session.by_hand("rm data/readme data/set/1");
    session.after(&call);
    assert_eq!(changed_files(&session), "data/readme");
    assert!(
        session
            .before(&session.shell_call("unknown-program"))
            .is_silent()
    );
}

#[test]
fn the_oldest_points_go_when_the_store_is_full() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    sandbox.write("~/.tenter/config.toml", "[undo]\nmax_store_mb = 2\n");
    let version = |number: usize| format!("{number:02}").repeat(150_000);
    for number in 0..16 {
        session.write("data.txt", &version(number));
        assert!(store_bytes(&sandbox) <= 2 << 20);
    }
    let points = session.points();
    assert!((3..8).contains(&points.len()), "{}", points.len());
    session
        .undo(&[
            points.last().unwrap()["id"].as_str().unwrap(),
            "--yes",
            "--",
            "data.txt",
        ])
        .succeeded();
    assert!(sandbox.read("data.txt") == version(15 - points.len()));
}

#[test]
fn points_go_after_their_days() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.shell("rm notes.txt");
    session.by_hand("find ~/.tenter/undo -type f -exec touch -d '8 days ago' {} +");
    session.shell("rm a.js");
    session.send("session-end", &session.event("SessionEnd-other"));
    assert_eq!(changed_files(&session), "a.js");
    assert_eq!(session.by_hand("grep -rl 'my notes' ~/.tenter || true"), "");
}

#[test]
fn calls_that_change_nothing_add_nothing() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.unknown_program("true");
    let files = || tree(&sandbox.path("~/.tenter/undo"), false).len();
    let before = files();
    for _ in 0..5 {
        session.unknown_program("true");
    }
    assert_eq!(files(), before);
    for _ in 0..70 {
        session.before(&session.shell_call("unknown-program"));
    }
    assert!(files() <= before + 50, "calls without an end pile up");
}
