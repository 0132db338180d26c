//! The `[guard]` table, through `tenter check`.

use tenter_tests::Sandbox;

fn with_settings(file: &str, text: &str) -> Sandbox {
    let sandbox = Sandbox::with_unsaved_work();
    sandbox.write(file, text);
    sandbox.write("~/player/save.dat", "level 9");
    sandbox
}

#[track_caller]
fn assert_verdicts(sandbox: &Sandbox, cases: &[(&str, &str)]) {
    for (command, expected) in cases {
        let report = sandbox.tenter(&["check", "--json", command]).json();
        let verdict = format!(
            "{} {}",
            report["verdict"].as_str().unwrap(),
            report["rule"].as_str().unwrap_or("")
        );
        assert_eq!(verdict.trim(), *expected, "{command}");
    }
}

const USER: &str = "~/.tenter/config.toml";

#[test]
fn a_rule_is_switched_by_id_or_by_family() {
    let sandbox = with_settings(
        USER,
        "[guard.rules]\ngit = 'off'\n'git.clean' = 'deny'\nfiles.delete-home = 'ask'\n",
    );
    assert_verdicts(
        &sandbox,
        &[
            ("git reset --hard", "pass"),
            ("git reset --hard; git clean -f", "deny git.clean"),
            ("rm -rf ~", "ask files.delete-home"),
        ],
    );
}

#[test]
fn paths_are_protected_or_freed() {
    let sandbox = with_settings(
        USER,
        "[guard]\nprotected_paths = ['dist/keep', '**/*.db']\nfree_paths = ['~/play']\n",
    );
    sandbox.write("dist/keep/a.csv", "rows");
    for database in ["build/k/a.db", "node_modules/pkg/a.db"] {
        sandbox.write(database, "rows");
    }
    assert_verdicts(
        &sandbox,
        &[
            ("echo > dist/keep/a", "deny files.protected"),
            ("find . -name '*.csv' -delete", "deny files.protected"),
            ("find . -name '*.tmp' -delete", "pass"),
            ("gzip dist/keep/a.csv", "deny files.protected"),
            ("tar xf a.tar -C dist/keep", "deny files.protected"),
            ("patch dist/keep/a.csv a.diff", "deny files.protected"),
            ("sort -o dist/keep/a.csv a", "deny files.protected"),
            ("git clean -fdX dist/keep", "deny files.protected"),
            ("rm -rf dist", "deny files.protected"),
            ("rm a/b/app.db", "deny files.protected"),
            ("rm -rf build", "deny files.protected"),
            ("rm build/k/*", "deny files.protected"),
            ("find . -name k -exec rm -r {} +", "deny files.protected"),
            ("cp -r x/. dist/keep/", "deny files.protected"),
            ("rsync -a x/ dist/keep", "deny files.protected"),
            ("git checkout HEAD~3 -- dist/keep", "deny files.protected"),
            (
                "sqlite3 build/k/a.db 'delete from t where id = 1'",
                "deny files.protected",
            ),
            ("find . -path './dist/*' -delete", "deny files.protected"),
            ("find . -path '*/keep/*' -delete", "deny files.protected"),
            ("find . -name dist -exec rm -r {} +", "deny files.protected"),
            ("rm */*/*.csv", "deny files.protected"),
            (
                "rm -f */*/*.log; find . -path '*/htmlcov/*' -delete",
                "pass",
            ),
            ("sqlite3 build/k/a.db 'select 1'", "pass"),
            ("rm -rf node_modules build/other; cp -r x/. dist/", "pass"),
            ("cat dist/keep/a; rm -rf dist/other; rm src/app.js", "pass"),
            ("rm -rf ~/play/old", "pass"),
            ("rm -rf ~/player", "ask files.delete-outside"),
        ],
    );
}

#[test]
fn own_rules_match_commands_and_not_text() {
    let rules = "[[guard.custom]]\nname = 'prod'\nprogram = 'kubectl'\nargs = ['--context', 'prod*']\nstrength = 'deny'\n\
        [[guard.custom]]\nname = 'ship'\nregex = '^make\\s+ship'\n";
    assert_verdicts(
        &with_settings(USER, rules),
        &[
            (
                "sudo /usr/bin/kubectl get pods --context=prod-eu",
                "deny custom.prod",
            ),
            ("kubectl get pods --context dev", "pass"),
            ("cd src && bash -c 'make   ship'", "ask custom.ship"),
            ("echo make ship", "pass"),
        ],
    );
}

#[test]
fn a_project_tightens_at_once_and_loosens_only_when_trusted() {
    let sandbox = with_settings(
        ".tenter/config.toml",
        "[guard]\nfree_paths = ['~']\n[guard.rules]\ngit.clean = 'deny'\ngit.reset-hard = 'off'\n",
    );
    assert_verdicts(
        &sandbox,
        &[
            ("git clean -f", "deny git.clean"),
            ("git reset --hard", "ask git.reset-hard"),
            ("rm -rf ~/player", "ask files.delete-outside"),
        ],
    );
}

#[test]
fn a_bad_value_is_named() {
    for (text, cause) in [
        ("[guard.rules]\ngit = 'maybe'\n", "maybe"),
        (
            "[[guard.custom]]\nname = 'a'\n",
            "needs a `program` or a `regex`",
        ),
        ("[[guard.custom]]\nregex = 'ls('\n", "unclosed group"),
    ] {
        let ran = with_settings(USER, text).tenter(&["check", "ls"]);
        assert!(ran.code == Some(1) && ran.stderr.contains(cause), "{ran}");
    }
}

#[test]
fn a_pattern_that_does_not_compile_does_not_pass_silently() {
    let ran = with_settings(USER, "[[guard.custom]]\nregex = 'ls('\n").before_shell("claude", "ls");
    assert!(ran.reason().contains("does not compile"), "{ran}");
}

#[test]
fn the_guards_own_rule_is_named_before_any_other() {
    assert_verdicts(
        &Sandbox::new(),
        &[("rm -rf /usr; rm .claude/settings.json", "deny guard.hooks")],
    );
}
