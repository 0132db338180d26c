//! Really runs generated commands that are proved read-only, and sees that nothing changes. The
//! pieces include options that write, and all of them stay inside the scratch project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use tenter_lib::tool::{Action, Dialect};

use crate::place::Place;

/// Each program, with the words that its arguments are drawn from.
const PROGRAMS: [(&str, &str); 16] = [
    ("ls", "-l -a -R src ."),
    ("cat", "-n README.md src/app.js"),
    ("head", "-n1 -c5 README.md"),
    ("sort", "-r -u -o -oout --output=out --o=out README.md out"),
    ("uniq", "-c -d README.md out"),
    ("tee", "-a out /dev/null"),
    (
        "sed",
        "-n -i -i.bak -s -e p 1d s/a/b/ s/e/x/wout 'wout' '1{p;q}' README.md",
    ),
    (
        "awk",
        "-F: '{print}' '{print>\"out\"}' 'NR>1' '{printf(\"a\")>>\"out\"}' README.md",
    ),
    ("grep", "-r -c -v a src README.md"),
    (
        "find src",
        "-name '*.js' -type f -print -delete -fprint out -fls -o",
    ),
    ("xargs", "-n1 echo touch wc rm"),
    (
        "git",
        "log status diff show branch tag stash list add -p -d new --output=out --stat HEAD",
    ),
    ("git config", "--list --get --unset user.name new.key value"),
    ("echo", "-n README.md out $x"),
    ("test", "-f -z README.md $x"),
    ("env", "A=1 ls touch out"),
];
const JOINS: [&str; 9] = [
    " | ",
    "; ",
    " && ",
    " || ",
    " > out; ",
    " 2>/dev/null; ",
    " 2>&1 | ",
    "; x=-o; ",
    " >> README.md; ",
];

fn generated(random: &mut fastrand::Rng) -> String {
    let mut line = String::new();
    for _ in 0..random.usize(1..4) {
        let (program, words) = random.choice(PROGRAMS).unwrap();
        let words: Vec<_> = words.split(' ').collect();
        let args: Vec<_> = (0..random.usize(0..4))
            .map(|_| *random.choice(&words).unwrap())
            .collect();
        line.extend([program, " ", &args.join(" "), random.choice(JOINS).unwrap()]);
    }
    line + "true"
}

/// Git refreshes the times in its index when it reads it, which changes no content.
fn snapshot(folder: &Path, files: &mut BTreeMap<PathBuf, (u64, SystemTime)>) {
    for entry in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let found = entry.metadata().unwrap();
        if found.is_dir() {
            snapshot(&entry.path(), files);
        } else if !entry.path().ends_with(".git/index") {
            files.insert(entry.path(), (found.len(), found.modified().unwrap()));
        }
    }
}

#[test]
fn a_command_that_is_proved_read_only_changes_nothing() {
    let (place, mut random) = (Place::new(), fastrand::Rng::with_seed(14));
    let state = || {
        let mut files = BTreeMap::new();
        snapshot(&place.sandbox.home, &mut files);
        files
    };
    let (before, mut ran) = (state(), 0);
    for command in (0..1200).map(|_| generated(&mut random)) {
        let action = Action::Shell {
            command: command.clone(),
            dialect: Dialect::Bash,
        };
        if place.judge(action).analysis.is_read_only() {
            let mut bash = Command::new("bash");
            bash.args(["-c", &command])
                .current_dir(&place.sandbox.project)
                .env("HOME", &place.sandbox.home);
            bash.stdin(Stdio::null()).output().unwrap();
            assert!(state() == before, "{command}");
            ran += 1;
        }
    }
    assert!(ran > 200, "only {ran} were read-only");
}
