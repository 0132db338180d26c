//! The hooks around calls that change files. The commands are only ever data.

use std::cell::Cell;
use std::process::Command;

use serde_json::Value;
use tenter_tests::session::{Session, ended};
use tenter_tests::{Ran, Sandbox};

use super::Case;

const HOOKS: [&str; 2] = ["pre-tool-use", "post-tool-use"];

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (side, hook) in ["before", "after"].into_iter().zip(HOOKS) {
        let edit = around(&format!("undo/{side} an edit"), hook, edit_call, edit);
        cases.push(edit.within_ratio(3.0));
        for files in [10_000, 100_000] {
            let name = format!("undo/{side} an unknown program, {files} files");
            cases.push(in_repository(
                around(&name, hook, unknown_call, |_, _| {}),
                files,
            ));
        }
    }
    for files in [10_000, 100_000] {
        let first = Case::new(
            &format!("undo/first scan, {files} files"),
            HOOKS[0],
            |sandbox| {
                let _ = std::fs::remove_dir_all(sandbox.path("~/.tenter/undo"));
                unknown_call(&Session::new(sandbox))
            },
        );
        cases.push(in_repository(first, files).within_ratio(3.0));
    }
    cases
}

/// One hook of each call is timed, and the other runs in between.
fn around(
    name: &str,
    hook: &'static str,
    call: fn(&Session) -> Value,
    run: fn(&Sandbox, u32),
) -> Case {
    let (serial, last) = (Cell::new(0), Cell::new(None));
    let next = move |sandbox: &Sandbox| {
        let session = Session::new(sandbox);
        let call = call(&session);
        serial.set(serial.get() + 1);
        if hook == HOOKS[1] {
            session.before(&call);
            run(sandbox, serial.get());
            return ended(&call);
        }
        if let Some(last) = last.replace(Some(call.clone())) {
            session.after(&last);
        }
        // A change that no hook has seen, so that there is something to copy.
        run(sandbox, serial.get());
        call
    };
    Case::new(name, hook, next)
        .needing(&HOOKS)
        .expecting(Ran::is_silent)
}

fn edit_call(session: &Session) -> Value {
    let path = session.sandbox.spelled(&session.sandbox.path("src/app.js"));
    session.tool_call(
        "Edit",
        serde_json::json!({ "file_path": path, "old_string": "a", "new_string": "b" }),
    )
}

fn edit(sandbox: &Sandbox, serial: u32) {
    sandbox.write(
        "src/app.js",
        format!("const answer = {serial};\n").repeat(200),
    );
}

fn unknown_call(session: &Session) -> Value {
    session.shell_call("unknown-program")
}

/// Committed files, 20 to a folder, with five edited and five new.
pub fn fill_repository(sandbox: &Sandbox, files: u32) {
    let name = |number: u32| {
        format!(
            "src/part{}/module{}/file{number}.js",
            number / 1000,
            number / 20
        )
    };
    for number in 0..files {
        // Few distinct blobs make the set-up quick, and a scan reads none.
        sandbox.write(&name(number), format!("export default {};\n", number % 500));
    }
    // Else git would read again each file that is as new as its index.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    sandbox.git(&["add", "--all"]);
    sandbox.git(&["commit", "--quiet", "--message=Fill"]);
    for number in 0..5 {
        sandbox.write(
            &name(number * (files / 5 - 1)),
            format!("edited {number}\n"),
        );
        sandbox.write(&format!("notes{number}.md"), format!("new {number}\n"));
    }
}

pub fn in_repository(case: Case, files: u32) -> Case {
    let status = |sandbox: &Sandbox| {
        let mut git = sandbox.prepared(Command::new("git"));
        git.args(["status", "--porcelain"]);
        git
    };
    case.setup(move |sandbox| fill_repository(sandbox, files))
        .against_program("git status", status)
        .within_ratio(1.0)
        .within_megabytes(64.0)
        .runs(300_000 / files + 10)
}
