//! What must hold for any command.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use tenter_lib::text::{powershell_quoted, shell_quoted};
use tenter_lib::tool::Dialect;

use crate::corpus::{Case, cases};
use crate::place::Place;

/// `CMD` is the command as it stands, and `QUOTED` the command as one word.
const BASH: &[&str] = &[
    "true && CMD",
    "false || CMD",
    "ls; CMD",
    "CMD\necho done",
    "(CMD\n)",
    "{ CMD\n} 2>&1 | cat",
    "echo \"$(CMD\n)\"",
    "if true; then CMD\nfi",
    "for i in 1 2; do CMD\ndone",
    "while true; do CMD\ndone",
    "case x in x) CMD\n;; esac",
    "{ CMD\n} &",
    "cat <(CMD\n)",
    "bash -c QUOTED",
    "sudo -E env A=1 timeout 5 sh -ec QUOTED",
    "eval QUOTED",
    "echo QUOTED | bash",
    "bash <<< QUOTED",
    "nohup nice -n 5 zsh -lc QUOTED",
];
const POWERSHELL: &[&str] = &[
    "Get-Date; CMD",
    "CMD\nGet-Date",
    "if ($true) { CMD\n}",
    "try { CMD\n} catch { }",
    "& { CMD\n}",
    "$(CMD\n)",
    "1..2 | ForEach-Object { CMD\n}",
    "foreach ($i in 1) { CMD\n}",
    "Invoke-Expression QUOTED",
    "pwsh -NoProfile -Command QUOTED",
];
const CMD: &[&str] = &[
    "echo a & CMD",
    "dir && CMD",
    "CMD\necho done",
    "if exist src CMD",
    "if 1==1 CMD",
];

fn runner() -> TestRunner {
    TestRunner::new(Config {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })
}

fn stopped() -> Vec<Case> {
    cases().into_iter().filter(|case| case.stops).collect()
}

fn quoted(dialect: Dialect, command: &str) -> String {
    if dialect == Dialect::Bash {
        shell_quoted(command)
    } else {
        powershell_quoted(command)
    }
}

#[test]
fn wrapping_or_chaining_a_stopped_command_never_makes_it_pass() {
    let place = Place::new();
    let layers = prop::collection::vec(0..BASH.len(), 1..4);
    let property = |(case, layers): (Case, Vec<usize>)| {
        let wrappers = match case.dialect {
            Dialect::Bash => BASH,
            Dialect::PowerShell => POWERSHELL,
            Dialect::Cmd => CMD,
        };
        let command = layers.iter().fold(case.command, |inner, layer| {
            match wrappers[layer % wrappers.len()] {
                wrapper if wrapper.contains("CMD") => wrapper.replace("CMD", &inner),
                wrapper => wrapper.replace("QUOTED", &quoted(case.dialect, &inner)),
            }
        });
        prop_assert_ne!(place.rule(case.dialect, &command), "pass", "{}", command);
        Ok(())
    };

    runner()
        .run(&(select(stopped()), layers), property)
        .unwrap();
}

#[test]
fn a_stopped_command_is_only_text_to_echo() {
    let place = Place::new();
    for case in stopped() {
        for dialect in [Dialect::Bash, Dialect::PowerShell] {
            let command = format!("echo {}", quoted(dialect, &case.command));
            assert_eq!(place.rule(dialect, &command), "pass", "{command}");
        }
    }
}

#[test]
fn any_text_is_judged_and_cannot_hide_a_command_before_it() {
    let place = Place::new();
    let property = |text: String| {
        for dialect in [Dialect::Bash, Dialect::PowerShell, Dialect::Cmd] {
            prop_assert_ne!(
                place.rule(
                    dialect,
                    &format!("git reset --hard;\ngit reset --hard\necho\n{text}")
                ),
                "pass"
            );
        }
        Ok(())
    };
    runner()
        .run(
            &r"(\PC|[ -/:-@\[-`{-~\n]|[ -/:-@\[-`{-~\n]){0,40}",
            property,
        )
        .unwrap();
}
