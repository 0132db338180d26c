//! Random calls, taken back in random order: no version is lost, and git's folder is left alone.

use std::path::Path;

use fastrand::Rng;
use tenter_tests::Sandbox;
use tenter_tests::session::{Session, Tree};

/// As the shell needs them. The last three are not UTF-8, hold a line break, and look like an option.
const NAMES: [&str; 12] = [
    "a.txt",
    "b.txt",
    "d",
    "d/e.txt",
    "d/f/g.txt",
    "inner/n.txt",
    ".env",
    "'with space/é 计.txt'",
    "src/app.js",
    r#""$(printf 'caf\351')""#,
    "'line\nbreak'",
    "./-rf",
];
const CONTENTS: [&str; 6] = [
    "",
    r"one\n",
    r"one\r\ntwo\r\n",
    r"one\r\ntwo\n",
    r"\0\1\r\n",
    r"one\ntwo\n",
];
const GIT: [&str; 11] = [
    "add -A",
    "commit -qam more",
    "stash -q",
    "stash -qu",
    "stash pop -q",
    "checkout -q -- .",
    "reset -q --hard",
    "reset -q --hard HEAD~",
    "clean -qfdx",
    "checkout -qf side",
    "checkout -qf main",
];
const SETUPS: [&str; 5] = [
    "true",
    "git config core.autocrlf true",
    "echo '*.txt text eol=crlf' > .gitattributes",
    "rm -rf .git; git init -q -b main --object-format=sha256",
    "rm -rf .git",
];

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

fn command(rng: &mut Rng, has_git: bool) -> String {
    let (name, other, content) = (pick(rng, &NAMES), pick(rng, &NAMES), pick(rng, &CONTENTS));
    match rng.usize(..if has_git { 14 } else { 10 }) {
        0..=2 => format!("mkdir -p \"$(dirname {name})\"; printf '{content}' > {name}"),
        3 => format!("printf '{}' >> {name}", rng.u16(..)),
        4 | 5 => format!("rm -rf {name}"),
        6 => format!("mv -T {name} {other}"),
        7 => format!("ln -sfT {} {name}", pick(rng, &["a.txt", "src", "gone"])),
        8 => format!(
            "test -f {name} && chmod {} {name}",
            pick(rng, &["+x", "-x"])
        ),
        9 => format!("cp -RT {name} {other}"),
        10 => format!("git -C inner {}", pick(rng, &GIT)),
        _ => format!("git {}", pick(rng, &GIT)),
    }
}

fn differing<'a>(one: &'a Tree, other: &'a Tree) -> Vec<&'a Path> {
    let mut paths: Vec<_> = one
        .keys()
        .chain(other.keys())
        .filter(|it| one.get(*it) != other.get(*it))
        .collect();
    paths.sort();
    paths.dedup();
    paths.into_iter().map(AsRef::as_ref).collect()
}

struct Made {
    id: String,
    command: String,
    before: Tree,
    after: Tree,
}

fn check(seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    let setup = SETUPS[usize::try_from(seed).unwrap() % SETUPS.len()];
    let has_git = setup != "rm -rf .git";
    let run = |script: &str| session.by_hand(&format!("set +e\n{script}\ntrue"));
    run(setup);
    for name in NAMES.iter().filter(|name| **name != "d") {
        run(&format!(
            "mkdir -p \"$(dirname {name})\"; printf '{}' > {name}; touch -t 202001010000 {name}",
            pick(rng, &CONTENTS)
        ));
    }
    run("cd inner; git init -q -b main; git add .; git commit -qm start");
    if has_git {
        run("echo /inner >> .gitignore; git add -A; git commit -qm start; git branch side");
    }

    let mut made: Vec<Made> = Vec::new();
    for _ in 0..12 {
        let commands: Vec<_> = (0..rng.usize(1..4))
            .map(|_| command(rng, has_git))
            .collect();
        let command = commands.join("\n");
        if rng.usize(..6) == 0 {
            run(&command);
            continue;
        }
        // Through a link that the same line makes, no reader of a command can follow.
        let is_shown = commands.len() == 1 && !command.contains(r"\351") && rng.bool();
        let call = session.shell_call(if is_shown {
            &command
        } else {
            "unknown-program"
        });
        let (before, git) = (session.tree(), session.git_folders());
        if session.before(&call).decision() == "deny" {
            continue;
        }
        assert!(session.git_folders() == git && session.tree() == before);
        run(&command);
        let (after, git) = (session.tree(), session.git_folders());
        session.after(&call);
        assert!(session.git_folders() == git && session.tree() == after);
        let points = session.points();
        let new = points
            .first()
            .filter(|point| made.iter().all(|made| made.id != point["id"]));
        let listed = new.map_or(0, |point| point["files"].as_array().unwrap().len());
        let changed = differing(&before, &after);
        assert_eq!(
            listed,
            changed.len(),
            "seed {seed}: {command}\n{changed:?}\n{new:?}"
        );
        let id = new.map(|point| point["id"].as_str().unwrap().into());
        made.extend(id.map(|id| Made {
            id,
            command,
            before,
            after,
        }));
    }

    made.retain(|made| made.before != made.after);
    rng.shuffle(&mut made);
    take_back(&made, &session, rng, seed);
}

fn take_back(made: &[Made], session: &Session, rng: &mut Rng, seed: u64) {
    for Made {
        id,
        command,
        before,
        after,
    } in made
    {
        let (earlier, git) = (session.tree(), session.git_folders());
        let is_forced = rng.bool();
        let undone = session.undo(&[id, "--yes", "--", "."][..if is_forced { 4 } else { 2 }]);
        let (now, changed) = (session.tree(), differing(before, after));
        let context = format!("seed {seed}: {command}\n{undone}");
        assert!(session.git_folders() == git, "{context}");
        assert!(
            differing(&earlier, &now)
                .iter()
                .all(|path| changed.contains(path)),
            "{context}"
        );
        for path in changed {
            let is_untouched = earlier.get(path) == after.get(path);
            let is_blocked = now
                .keys()
                .any(|it| it != path && (it.starts_with(path) || path.starts_with(it)));
            if now.get(path) != before.get(path) {
                assert!(
                    is_blocked || !is_forced && !is_untouched,
                    "{}: {context}",
                    path.display()
                );
                assert!(
                    undone.code == Some(1) && now.get(path) == earlier.get(path),
                    "{context}"
                );
            } else if !is_forced {
                assert!(
                    is_untouched || earlier.get(path) == now.get(path),
                    "{}: {context}",
                    path.display()
                );
            }
        }
        if now != earlier && rng.bool() {
            session.undo(&["--yes"]).succeeded();
            assert!(session.tree() == earlier, "{context}");
        }
    }
}

#[test]
fn no_version_is_lost_whatever_the_order() {
    let seeds = std::env::var("TENTER_SEEDS").map_or(5, |count| count.parse().unwrap());
    let fails = |&seed: &u64| std::panic::catch_unwind(|| check(seed)).is_err();
    assert_eq!((0..seeds).filter(fails).collect::<Vec<_>>(), [0; 0]);
}
