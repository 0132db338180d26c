//! What is too large or too deep is asked about, and what is just below that is judged.

use tenter_lib::effects::MAX_COMMAND;
use tenter_lib::tool::Dialect;

use crate::place::Place;

#[test]
fn a_command_is_judged_up_to_a_megabyte() {
    let place = Place::new();
    let of_length =
        |length: usize| format!("cat <<E\n{}\nE\ngit clean -f", "x".repeat(length - 23));
    assert_eq!(place.bash(&of_length(MAX_COMMAND)), "git.clean");
    assert_eq!(place.bash(&of_length(MAX_COMMAND + 1)), "guard.unjudged");
    assert_eq!(
        place.bash(&("echo some words; ".repeat(60_000) + "git clean -f")),
        "git.clean"
    );
}

#[test]
fn nesting_is_followed_to_64_levels() {
    let place = Place::new();
    for (dialect, open, close) in [
        (Dialect::Bash, "( ", " )"),
        (Dialect::Bash, "echo $(", ")"),
        (Dialect::Bash, "if a; then ", "; fi"),
        (Dialect::Bash, "sudo ", ""),
        (Dialect::Bash, "eval ", ""),
        (Dialect::PowerShell, "(", ")"),
        (Dialect::PowerShell, "& { ", " }"),
        (Dialect::Cmd, "(", ")"),
    ] {
        let nested = |depth| {
            place.rule(
                dialect,
                &format!("{}ls{}", open.repeat(depth), close.repeat(depth)),
            )
        };
        assert_eq!(
            [nested(64), nested(65), nested(20_000)],
            ["pass", "guard.unjudged", "guard.unjudged"],
            "{open}"
        );
    }
}

#[test]
fn expansion_without_bound_is_asked_about() {
    let place = Place::new();
    for command in [
        format!("echo {}", "{a,b}".repeat(40)),
        format!("a=xx; {}", "a=$a$a; ".repeat(60)),
        format!(
            "{}ls{}",
            "for i in a b c d; do ".repeat(30),
            "; done".repeat(30)
        ),
    ] {
        assert_eq!(place.bash(&command), "guard.unjudged", "{command}");
    }
}

#[test]
fn a_syntax_error_hides_nothing_after_it() {
    let place = Place::new();
    for junk in [")", "fi", "}", ";;", "a b ("] {
        assert_eq!(
            place.bash(&format!("{junk}\ngit clean -f")),
            "git.clean",
            "{junk}"
        );
    }
}

#[test]
fn expansion_without_bound_does_not_soften_a_denial() {
    let place = Place::new();
    let endless = "{a,b}".repeat(40);
    for (command, rule) in [
        (format!("rm -rf ~ {endless}"), "files.delete-home"),
        (format!("echo {endless}; rm -rf ~"), "files.delete-home"),
        (
            format!("trap 'rm -rf ~' EXIT; echo {endless}"),
            "files.delete-home",
        ),
        // What was not followed is not taken to be empty, or to have stayed in the project.
        (
            format!("d=$(echo {endless}); rm -rf $d/*"),
            "guard.unjudged",
        ),
        (format!("cd $(echo {endless}); rm -rf *"), "guard.unjudged"),
    ] {
        assert_eq!(place.bash(&command), rule, "{command}");
    }
    let doubled = format!("$a = 'xx'; {}rm ~ -r", "$a = $a + $a; ".repeat(60));
    assert_eq!(
        place.rule(Dialect::PowerShell, &doubled),
        "files.delete-home"
    );
}
