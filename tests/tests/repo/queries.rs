//! What a status holds in cases that chance seldom builds.

use std::path::Path;
use std::time::Instant;

use tenter_lib::repo::{self, Ignored, Next, Query, Walked};

use crate::Scratch;

#[test]
fn an_edit_within_one_tick_of_the_index_is_seen() {
    let scratch = Scratch::new("");
    scratch.sh(
        "git config core.trustctime false; echo one > a; touch -t 202001010000 a; git add a; git commit -qm a
         echo two > a; touch -t 202001010000 a .git/index",
    );
    assert_eq!(scratch.status(&Query::default()), "a Edited");
}

#[test]
fn a_copied_repository_is_clean() {
    let mut scratch = Scratch::new("");
    scratch.sh(
        r"git config core.autocrlf true; printf 'a\r\n' > a; ln -s a b; git add .; git commit -qm a
          cp -R . ../copy",
    );
    scratch.root.set_file_name("copy");
    assert_eq!(scratch.status(&Query::default()), "");
    assert!(scratch.repo().holds_unchanged(Path::new("a")));
    scratch.sh("echo staged > a; git add a");
    assert!(!scratch.repo().holds_unchanged(Path::new("a")));
}

#[test]
fn an_edit_that_git_status_hides_is_listed() {
    let scratch = Scratch::new("");
    scratch.sh(
        "touch a b; git add .; git commit -qm a; git update-index --assume-unchanged a
         git update-index --skip-worktree b; echo mine | tee a b",
    );
    assert_eq!(scratch.status(&Query::default()), "a Edited, b Edited");
}

#[test]
fn letter_case_counts_as_the_config_says() {
    let scratch = Scratch::new("");
    scratch.sh(
        "mkdir Src; echo '*.LOG' > .gitignore; touch Src/a; git add .; git commit -qm a
         git config core.ignoreCase true; touch x.log; echo mine > Src/a",
    );
    assert_eq!(
        scratch.status(&Query::default()),
        "Src/a Edited, x.log Ignored"
    );
    let query = Query {
        within: &["src".into()],
        ..Query::default()
    };
    assert_eq!(scratch.status(&query), "Src/a Edited");
    assert!(scratch.repo().is_tracked(Path::new("SRC/A")));
}

#[test]
fn only_regenerable_ignored_files_are_left_out() {
    let scratch = Scratch::new("");
    scratch.sh(
        r"printf '/dist\n/data\n/py\n.env\n*.o\n/tmp/*\n!.keep\n/vendor\n' > .gitignore
          mkdir -p dist data/__pycache__ py tmp src/build vendor; touch tmp/.keep; git add .; git commit -qm a
          touch dist/a.js data/shop.db data/__pycache__/a.pyc py/pyvenv.cfg py/python .env a.o tmp/x src/build/new.c
          git init -q vendor",
    );
    let query = Query {
        ignored: Ignored::EnterUnlessRegenerable,
        ..Query::default()
    };
    assert_eq!(
        scratch.status(&query),
        ".env Ignored, data/shop.db Ignored, src/build/new.c Untracked, vendor Ignored"
    );
    let repo = scratch.repo();
    assert!(repo.is_ignored(Path::new("data/__pycache__/a.pyc"), false));
    assert!(!repo.is_ignored(Path::new("tmp/.keep"), false));
    assert_eq!(repo.tracked_under(Path::new("tmp")), ["tmp/.keep"]);
}

#[test]
fn a_submodule_is_listed_and_can_be_opened() {
    let scratch = Scratch::new("");
    scratch.sh(
        "git init -q ../lib; (cd ../lib; touch f; git add f; git commit -qm f)
         git -c protocol.file.allow=always submodule -q add ../lib deps/lib; git commit -qm lib; echo mine > deps/lib/f",
    );
    assert_eq!(scratch.status(&Query::default()), "deps/lib Submodule");
    assert_eq!(scratch.repo().submodules(), ["deps/lib"]);
    let inner = scratch.repo_at("deps/lib/f");
    assert_eq!(
        inner.status(&Query::default()).unwrap().entries[0].path,
        "f"
    );
    assert!(!inner.is_linked_worktree() && !inner.has_unpushed_commits());
}

#[test]
fn a_large_tree_is_shared_among_threads_and_a_limit_is_told() {
    let scratch = Scratch::new("");
    scratch.sh(
        "mkdir a b c; for d in a b; do (cd $d; seq 2500 | xargs touch); done; git add .; git commit -qm a
         echo mine | tee a/1 a/999 b/2000; rm b/7; touch c/new",
    );
    assert_eq!(
        scratch.status(&Query::default()),
        "a/1 Edited, a/999 Edited, b/2000 Edited, b/7 Deleted, c/new Untracked"
    );
    let is_cut_short = |max_entries, deadline| {
        let query = Query {
            max_entries,
            deadline,
            ..Query::default()
        };
        scratch.repo().status(&query).unwrap().is_cut_short
    };
    assert!(is_cut_short(Some(4), None) && is_cut_short(None, Some(Instant::now())));
    assert!(!is_cut_short(Some(5), None));
}

#[test]
fn a_broken_index_is_an_error() {
    let scratch = Scratch::new("");
    for damage in [
        "echo DIRC > .git/index",
        ": > .git/index",
        "rm .git/index; mkfifo .git/index",
    ] {
        scratch.sh(damage);
        assert!(
            scratch.repo().status(&Query::default()).is_err(),
            "{damage}"
        );
    }
}

#[test]
fn a_walk_is_sorted_and_stops_at_its_limit() {
    let scratch = Scratch::new("");
    scratch.sh("mkdir -p t/b t/skip; touch t/a t/b/c t/skip/d; ln -s b t/link");
    let walk = |limit| {
        let mut seen = Vec::new();
        let walked = repo::walk(&scratch.root.join("t"), limit, |found| {
            seen.push(format!("{}:{}", found.relative, found.depth));
            if found.name == "skip" {
                Next::SkipFolder
            } else {
                Next::Continue
            }
        });
        (seen.join(" "), walked)
    };
    assert_eq!(
        walk(5),
        ("a:1 b:1 b/c:2 link:1 skip:1".into(), Walked::Whole)
    );
    assert_eq!(walk(4).1, Walked::HitLimit);
}
