//! `tenter undo`, after calls that really ran between the real hooks.
#![cfg(unix)]

mod command;
mod kept;
mod limits;
mod notes;
mod overlap;
mod random;
mod routes;

use serde_json::Value;
use tenter_tests::Sandbox;
use tenter_tests::session::Session;

/// A project with an edited, an untracked and an ignored file.
fn with_unsaved_work() -> Sandbox {
    let sandbox = Sandbox::new();
    Session::new(&sandbox).by_hand(
        "echo 'let a' > a.js; echo 'let b' > b.js; git add .; git commit -qm more
         echo '// MINE' >> a.js; echo 'my notes' > notes.txt; echo KEY=1 > .env",
    );
    sandbox
}

/// The files of each point, the newest first, as in `a.js b.js | c.js`.
fn changed_files(session: &Session) -> String {
    let names = |point: &Value| {
        let files = point["files"].as_array().unwrap().iter();
        files
            .map(|file| file.as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    session
        .points()
        .iter()
        .map(names)
        .collect::<Vec<_>>()
        .join(" | ")
}
