use std::time::Duration;

use super::*;

fn matcher_in(project: &str, entries: &[&str], purpose: Purpose) -> PathMatcher {
    let entries = entries.iter().map(|&entry| entry.into()).collect();
    let env = &Environment::fixed(&[("DATA", "/srv/data")], Duration::ZERO);
    let home = project.rsplit_once('/').unwrap().0;
    let folder = None;
    PathPatterns(vec![Written { entries, folder }]).matcher(&Bases { project, home, env }, purpose)
}

fn protected(entries: &[&str]) -> PathMatcher {
    matcher_in("/u/p", entries, Purpose::Protect)
}

#[test]
fn each_spelling_protects_what_it_names() {
    for (entry, inside, outside) in [
        ("ledger", "/u/p/a/ledger/x", "/u/p/ledgers"),
        ("ledger/", "/u/p/ledger", "/u/ledger"),
        ("/ledger", "/u/p/ledger/x", "/u/p/a/ledger"),
        ("/srv/ledger", "/srv/ledger/x", "/srv/other"),
        ("./ledger", "/u/p/ledger", "/u/p/a/ledger"),
        ("../shared", "/u/shared/x", "/u/p/shared"),
        ("*.csv", "/u/p/a/b/.c.csv", "/u/p/a.csv2"),
        ("data/*.csv", "/u/p/data/a.csv", "/u/p/data/b/a.csv"),
        ("data/**/*.csv", "/u/p/data/a.csv", "/u/p/a.csv"),
        ("data/**", "/u/p/data", "/u/p/a/data"),
        ("*.py[cod]", "/u/p/a.pyc", "/u/p/a.py"),
        ("app/[id]", "/u/p/app/[id]/page.tsx", "/u/p/app/id"),
        (r"app/\[id\]", "/u/p/app/[id]", "/u/p/app/i"),
        (r"data\raw", "/u/p/data/raw/x", "/u/p/data/x"),
        (" ledger ", "/u/p/ledger", "/u/p/x"),
        ("!keep", "/u/p/!keep", "/u/p/keep"),
        ("~/notes", "/u/notes/x", "/u/p/notes"),
        ("$HOME/p/ledger", "/u/p/ledger", "/u/p/a/ledger"),
        ("${DATA}/a", "/srv/data/a", "/srv/data/b"),
        (r"%USERPROFILE%\notes", "/u/notes", "/u/p/notes"),
        ("routes/$DATA", "/u/p/routes/$DATA", "/u/p/routes/x"),
        (".", "/u/p/x", "/u/x"),
    ] {
        let matcher = protected(&[entry]);
        assert!(matcher.covers(inside), "{entry} {inside}");
        assert!(!matcher.covers(outside), "{entry} {outside}");
    }
}

#[test]
fn windows_paths_match_in_any_letter_case() {
    for entry in ["DATA", r"c:\u\p\data", "/c/u/p/data", r"\data"] {
        let matcher = matcher_in("C:/u/p", &[entry], Purpose::Protect);
        assert!(matcher.covers("C:/U/p/Data/a"), "{entry}");
    }
}

#[test]
fn an_exception_is_read_the_safe_way() {
    assert!(!protected(&["*.csv", "!tmp.csv"]).covers("/u/p/a/tmp.csv"));
    assert!(!protected(&["data/**", "!data/tmp"]).covers("/u/p/data/tmp"));
    assert!(protected(&["data", "!data/tmp"]).covers("/u/p/data/tmp"));
    let free = matcher_in("/u/p", &["play", "!play/keep"], Purpose::Free);
    let paths = ["/u/p/play/a", "/u/p/play/keep/a", "/u/p/play"];
    assert_eq!(paths.map(|path| free.covers(path)), [true, false, false]);
}

#[test]
#[cfg(unix)]
fn an_absolute_free_path_frees_nothing_in_the_project() {
    let free = matcher_in("/u/p", &["/usr/x", "/play-here"], Purpose::Free);
    let paths = ["/usr/x", "/u/p/usr/x", "/u/p/play-here"];
    assert_eq!(paths.map(|path| free.covers(path)), [true, false, true]);
}

#[test]
fn a_folder_tells_whether_a_match_may_lie_inside() {
    let matcher = protected(&["a/b/c", "logs/*.csv"]);
    assert_eq!(matcher.fixed_below("/u/p/a"), Some("/u/p/a/b/c"));
    assert_eq!(matcher.fixed_below("/u/p/logs"), None);
    assert!(matcher.may_match_below("/u/p/logs") && !matcher.may_match_below("/u/p/src"));
}

#[test]
fn a_relative_list_matches_as_gitignore_does() {
    let list = ["*.md", "/docs", "src/**/gen/", "!README.md"].map(String::from);
    let paths = ["a/b.md", "docs/a", "a/docs/b", "src/gen/a", "README.md"];
    assert_eq!(
        paths.map(|path| matches(&list, path)),
        [true, true, false, true, false]
    );
}
