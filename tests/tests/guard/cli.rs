//! `tenter check`, `tenter rules` and the rules page.

use std::fmt::Write;

use tenter_lib::guard::Rule;
use tenter_tests::Sandbox;

#[test]
fn check_explains_a_stop_and_exits_with_1() {
    let sandbox = Sandbox::with_unsaved_work();
    let ran = sandbox.tenter(&["check", "git reset --hard"]);
    assert_eq!(ran.code, Some(1));
    assert_eq!(
        ran.stdout,
        "ask  git.reset-hard\n`git reset --hard` throws away every uncommitted edit. Not saved anywhere else: src/app.js.\n\
         Instead: Run `git stash -u` first, or use `git reset --keep`, which refuses to lose edits.\n"
    );
    assert_eq!(
        sandbox.tenter(&["check", "git status"]).succeeded().stdout,
        "pass\n"
    );
    assert_eq!(
        sandbox
            .tenter(&["check", "--shell", "cmd", "rd /s /q .."])
            .code,
        Some(1)
    );
    assert_eq!(sandbox.tenter(&["check"]).code, Some(2));
}

#[test]
fn rules_shows_the_strengths_in_force() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "~/.tenter/config.toml",
        "[guard.rules]\nfiles = 'off'\n[[guard.custom]]\nprogram = 'make'\n",
    );
    let rows = sandbox.tenter(&["rules", "--json"]).json();
    assert_eq!(rows[0]["strength"], "off");
    assert_eq!(rows[Rule::ALL.len()]["id"], "custom.make");
    assert_eq!(
        sandbox.tenter(&["rules"]).stdout.lines().count(),
        Rule::ALL.len() + 1
    );
}

/// `UPDATE_DOCS=1` rewrites the page.
#[test]
fn the_rules_page_is_current() {
    let mut page = String::from(
        "# Rules\n\nThe guard's built-in rules, with their default strengths. [The guard](guard.md) tells how to change \
         them.\nThis page is made from `lib/src/rule_catalog.rs`: `UPDATE_DOCS=1 cargo test -p tenter-tests --test guard rules_page`.\n\n\
         | Rule | Strength | Stops | Safer way |\n|---|---|---|---|\n",
    );
    for info in Rule::ALL.iter().map(|rule| rule.info()) {
        writeln!(
            page,
            "| `{}` | {} | {} | {} |",
            info.id,
            info.strength.word(),
            info.stops,
            info.alternative
        )
        .unwrap();
    }
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/rules.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(file, &page).unwrap();
    }
    assert_eq!(std::fs::read_to_string(file).unwrap(), page);
}
