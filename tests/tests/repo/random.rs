//! Random repositories: the status is the one that git gives.

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;
use tenter_lib::repo::{Ignored, Kind, Pathspecs, Query, State, is_within};

use crate::Scratch;

const FOLDERS: [&str; 9] = [
    "", "", "a/", "a/b/", "a.b/", "a-b/", "build/", "A/", "a/b/c d/",
];
const NAMES: [&str; 10] = [
    "x.js", "X.JS", "y.log", "a", "b", "é.txt", "#n", "!m", "z.txt", "build",
];
const RULES: [&str; 20] = [
    "*.js",
    "/*.js",
    "!x.js",
    "build/",
    "build",
    "/a/b",
    "a/*",
    "!a/b/",
    "**/b/**",
    "*.log",
    "\\#n",
    "\\!m",
    "/*",
    "!/a",
    "*.[jt]*",
    "b/",
    "a/**/z.txt",
    "z.txt  ",
    "!*.txt",
    "c d/",
];
const CONTENTS: [&str; 6] = [
    "",
    "one\\n",
    "two\\n",
    "one\\r\\n",
    "a\\r\\nb\\n",
    "a\\nb\\n",
];
const PATHSPECS: [&str; 8] = [
    "a",
    "'*.js'",
    "a/b",
    "':!a'",
    "':(icase)x.js'",
    "':(glob)a/*'",
    "'a*' ':!*.txt'",
    ".",
];

/// One for each repository: git damages an index that is both split and sparse.
const INDEX_FORMATS: [&str; 3] = [
    "update-index --split-index",
    "sparse-checkout set --sparse-index a",
    "sparse-checkout set --no-sparse-index a",
];

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

/// One line of shell. It may fail, as when a folder's name is taken by a file.
fn step(rng: &mut Rng, index_format: &str) -> String {
    let folder = pick(rng, &FOLDERS);
    let path = format!("'./{folder}{}'", pick(rng, &NAMES));
    let tracked = format!("\"$(git ls-files | sed -n {}p)\"", rng.usize(1..6));
    let (content, rule) = (pick(rng, &CONTENTS), pick(rng, &RULES));
    match rng.usize(..36) {
        0..=6 => format!("mkdir -p './{folder}'; printf '{content}' > {path}"),
        7 | 8 => format!("test -f {tracked} && printf '{content}' > {tracked}"),
        9 => format!("rm -rf {path}"),
        10 => format!("rm -rf './{}'", pick(rng, &FOLDERS[2..])),
        11 => format!("touch -c -h {tracked}"),
        12 => format!("chmod +x {tracked}"),
        13 => format!(
            "rm -f {path}; ln -s {} {path}",
            pick(rng, &["a", "z.txt", "gone"])
        ),
        14 | 15 => format!(
            "printf '%s{}' '{rule}' >> './{folder}.gitignore'",
            pick(rng, &["\\n", "\\r\\n"])
        ),
        16 => format!("printf '%s\\n' '{rule}' >> \"$(git rev-parse --git-path info/exclude)\""),
        17 => format!("mkdir -p ~/.config/git; printf '%s\\n' '{rule}' >> ~/.config/git/ignore"),
        18 => format!(
            "git config --global core.excludesFile '~/skip'; printf '%s\\n' '{rule}' >> ~/skip"
        ),
        19 => "git add -A".into(),
        20 => format!("git add -f {path}"),
        21 => "git add -A; git commit -qm more".into(),
        22 => format!("git add -N {path}"),
        23 => format!("git rm -q --cached {tracked}"),
        24 => format!("git mv {tracked} {path}"),
        25 => format!(
            "git update-index {} {tracked}",
            pick(rng, &["--assume-unchanged", "--skip-worktree"])
        ),
        26 => format!("git update-index --index-version {}", rng.u8(2..=4)),
        27 => format!("git {index_format}"),
        28 => format!(
            "git config {}",
            pick(
                rng,
                &[
                    "core.autocrlf true",
                    "core.fileMode false",
                    "core.untrackedCache true",
                    "index.threads 2"
                ]
            )
        ),
        29 => format!(
            "echo '{}' >> .gitattributes",
            pick(rng, &["*.txt text", "*.js binary", "*.js eol=crlf"])
        ),
        30 => format!(
            "git init -q './{folder}clone'; (cd './{folder}clone' && echo 1 > f && git add f && git commit -qm f)"
        ),
        31 => format!(
            "git add -A; git commit -qm base; git checkout -qb side{0} && echo side > {path} && git add -f {path} && \
             git commit -qm side && git checkout -q - && echo ours > {path} && git add -f {path} && \
             git commit -qm ours && git merge -q side{0}",
            rng.u32(..)
        ),
        32 => "git gc -q".into(),
        33 => "git reset -q --soft HEAD~".into(),
        34 => "git stash -q".into(),
        _ => format!("mkdir -p {path}"),
    }
}

/// `staged PATH`, `edited PATH` and so on.
type Facts = BTreeSet<String>;

fn gits_facts(scratch: &Scratch, ignored: &str, pathspecs: &str) -> Facts {
    let said = scratch.sh(&format!(
        "git --no-optional-locks -c core.untrackedCache=false status --porcelain -z -uall --no-renames \
         --ignore-submodules=dirty --ignored={ignored} -- {pathspecs}"
    ));
    let mut facts = Facts::new();
    for line in said.split_terminator('\0') {
        let (codes, path) = (line.as_bytes(), line[3..].trim_end_matches('/'));
        let mut add = |fact| facts.extend([format!("{fact} {path}")]);
        match (codes[0], codes[1]) {
            (b'?', _) => add("untracked"),
            (b'!', _) => add("ignored"),
            (b'U', _) | (_, b'U') | (b'A', b'A') | (b'D', b'D') => add("conflicted"),
            (index, disk) => {
                if index != b' ' {
                    add("staged");
                }
                match disk {
                    b' ' => {}
                    b'D' => add("deleted"),
                    _ => add("edited"),
                }
            }
        }
    }
    facts
}

fn our_facts(scratch: &Scratch, query: &Query) -> Facts {
    let repo = scratch.repo();
    let status = repo.status(query).unwrap();
    assert!(!status.is_cut_short && status.unreadable.is_empty());
    let mut facts = Facts::new();
    for entry in status.entries {
        let mut add = |fact| facts.extend([format!("{fact} {}", entry.path)]);
        if entry.is_staged && entry.state != State::Conflicted {
            add("staged");
        }
        let is_in_index = repo.index().unwrap().find(&entry.path).is_some();
        match entry.state {
            State::Conflicted => add("conflicted"),
            _ if entry.is_hidden => {}
            State::Edited => add("edited"),
            State::Deleted if is_in_index => add("deleted"),
            // Git says nothing of a folder that has taken a tracked file's place.
            State::Ignored if entry.kind == Kind::Folder && is_in_index => {}
            State::Untracked => add("untracked"),
            State::Ignored => add("ignored"),
            State::Deleted | State::Staged | State::Submodule => {}
        }
    }
    facts
}

/// Git calls a file edited that has the bytes of its blob, if a newer attribute would convert them.
fn is_only_to_be_normalised(scratch: &Scratch, fact: &str) -> bool {
    fact.strip_prefix("edited ").is_some_and(|path| {
        let script = format!(
            "git ls-files --eol './{path}' | grep -Eq 'i/(crlf|mixed)'; git cat-file blob ':{path}' | cmp - './{path}'"
        );
        scratch.try_sh(&script).status.success()
    })
}

fn check(seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let formats = ["", "", "--object-format=sha256", "--ref-format=reftable"];
    let mut scratch = Scratch::new(pick(rng, &formats));
    let index_format = pick(rng, &INDEX_FORMATS);
    let mut script = String::from("set +e\n");
    for _ in 0..8 {
        let (folder, name) = (pick(rng, &FOLDERS), pick(rng, &NAMES));
        writeln!(
            script,
            "mkdir -p './{folder}'; echo one > './{folder}{name}'"
        )
        .unwrap();
    }
    script += "git config core.quotePath false\n";
    if rng.usize(..8) > 0 {
        script += "git add -A; git commit -qm start\n";
    }
    scratch.try_sh(&script);
    if rng.usize(..5) == 0
        && scratch
            .try_sh("git worktree add -q ../linked")
            .status
            .success()
    {
        scratch.root.set_file_name("linked");
    }
    for _ in 0..3 {
        let steps: Vec<_> = (0..8).map(|_| step(rng, index_format) + "\n").collect();
        scratch.try_sh(&format!("set +e\n{}", steps.concat()));
        script += &steps.concat();
        let same = |query: &Query, gits: Facts, what: &str| {
            let ours = our_facts(&scratch, query);
            let (extra, mut missing) = (&ours - &gits, &gits - &ours);
            missing.retain(|fact| !is_only_to_be_normalised(&scratch, fact));
            let is_same = extra.is_empty() && missing.is_empty();
            assert!(
                is_same,
                "seed {seed}, {what}: extra {extra:?}, missing {missing:?}, after\n{script}"
            );
        };
        let by_file = |ignored| Query {
            ignored,
            ..Query::default()
        };
        let all = gits_facts(&scratch, "traditional", "");
        same(&by_file(Ignored::Enter), all.clone(), "each ignored file");
        same(
            &by_file(Ignored::List),
            gits_facts(&scratch, "matching", ""),
            "ignored folders",
        );

        let folder = pick(rng, &["a", "a/b", "build", "x.js"]);
        let is_inside = |fact: &String| {
            is_within(
                fact.split_once(' ').unwrap().1.as_bytes(),
                folder.as_bytes(),
            )
        };
        let query = Query {
            within: &[scratch.root.join(folder)],
            ..by_file(Ignored::Enter)
        };
        same(&query, all.into_iter().filter(is_inside).collect(), folder);

        let quoted = pick(rng, &PATHSPECS);
        let specs: Vec<_> = quoted.split(' ').map(|it| it.trim_matches('\'')).collect();
        let specs = Pathspecs::new(&scratch.repo(), &scratch.root, &specs).unwrap();
        let query = Query {
            pathspecs: Some(&specs),
            ..by_file(Ignored::Omit)
        };
        same(&query, gits_facts(&scratch, "no", quoted), quoted);
    }
}

#[test]
fn the_status_of_a_random_repository_is_gits() {
    let seeds = std::env::var("TENTER_SEEDS").map_or(20, |count| count.parse().unwrap());
    let fails = |&seed: &u64| std::panic::catch_unwind(|| check(seed)).is_err();
    assert_eq!((0..seeds).filter(fails).collect::<Vec<_>>(), [0; 0]);
}
