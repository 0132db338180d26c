//! Calls that run at the same time.

use tenter_tests::session::Session;

use crate::{changed_files, with_unsaved_work};

#[test]
fn a_named_file_stays_with_the_call_that_named_it() {
    for script_ends_first in [true, false] {
        let sandbox = with_unsaved_work();
        let one = Session::new(&sandbox);
        let other = Session { id: "other", ..one };
        let (script, write) = (
            one.shell_call("unknown-program"),
            other.write_call("b.js", "theirs"),
        );
        one.before(&script);
        other.before(&write);
        one.by_hand("rm notes.txt; printf theirs > b.js");
        let mut ends = [(one, &script), (other, &write)];
        ends.rotate_left(usize::from(!script_ends_first));
        for (session, call) in ends {
            session.after(call);
        }
        assert_eq!(changed_files(&one), "b.js | notes.txt");
        let undone = one.undo(&[one.points()[1]["id"].as_str().unwrap(), "--yes"]);
        assert!(
            undone.succeeded().stdout.contains("may be shared"),
            "{undone}"
        );
        assert_eq!(one.by_hand("cat b.js notes.txt"), "theirsmy notes\n");
    }
}

#[test]
fn a_call_that_the_user_refused_gets_no_later_change() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    session.before(&session.write_call("a.js", "refused"));
    session.before(&session.shell_call("refused-program"));
    session.unknown_program("echo formatted > a.js");
    assert_eq!(changed_files(&session), "a.js");
    session.stop();
    assert_eq!(changed_files(&session), "a.js");
    assert!(
        !session
            .undo(&["--yes"])
            .succeeded()
            .stdout
            .contains("shared")
    );
}

#[test]
fn a_host_without_ids_has_its_calls_told_apart() {
    let sandbox = with_unsaved_work();
    let session = Session::new(&sandbox);
    let mut call = session.shell_call("unknown-program");
    call.as_object_mut().unwrap().remove("tool_use_id");
    session.before(&call);
    session.by_hand("rm notes.txt");
    session.call(&call, "rm a.js");
    assert_eq!(changed_files(&session), "a.js | notes.txt");
}
