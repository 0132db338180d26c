//! `pre-tool-use` on commands. They are only ever data.

use std::fmt::Write;

use super::Case;
use super::undo::in_repository;

const READING: &str =
    "cd src && git diff --stat | tail -n 20 && grep -rn TODO . 2>&1 | grep -v '^$'";

pub fn cases() -> Vec<Case> {
    let passing =
        |name: &str, command: &str| row(name, command).expecting(tenter_tests::Ran::is_silent);
    vec![
        passing("guard/read-only pipeline", READING),
        row("guard/stopped command", "cd ~ && rm -rf *").expecting(|ran| ran.decision() == "deny"),
        row("guard/stopped, with an allow code", "git push --force")
            .host("codex")
            .expecting(|ran| ran.decision() == "deny"),
        passing("guard/50 user rules", READING)
            .setup(|sandbox| sandbox.write("~/.tenter/config.toml", user_rules(50)))
            .within_ratio(2.0),
        passing("guard/100 KB heredoc", &heredoc(100 * 1024)).within_ratio(4.0),
        large_delete("guard/rm -rf of 50,000 files, judged")
            .setup(|sandbox| sandbox.write("~/.tenter/config.toml", "undo.enabled = false")),
        large_delete("guard/rm -rf of 50,000 files, judged and copied").within_ratio(None),
    ]
}

fn large_delete(name: &str) -> Case {
    let asked = row(name, "rm -rf src").expecting(|ran| ran.decision() == "ask");
    in_repository(asked, 50_000)
}

fn row(name: &str, command: &str) -> Case {
    let command = command.to_owned();
    Case::new(name, "pre-tool-use", move |sandbox| {
        sandbox.shell_payload("claude", &command)
    })
}

/// Every fifth is a regular expression.
fn user_rules(count: usize) -> String {
    let mut settings = String::new();
    for number in 0..count {
        let condition = match number % 5 {
            0 => format!(r"regex = 'deploy-{number}\s+--env[= ]prod'"),
            1 => format!("program = 'npm'\nargs = ['run', 'release-{number}']"),
            _ => format!("program = 'tool-{number}'\nargs = ['--force']"),
        };
        let rule =
            format!("name = 'rule-{number}'\n{condition}\nreason = 'The team does this by hand.'");
        writeln!(settings, "[[guard.custom]]\n{rule}\n").expect("a string takes any text");
    }
    settings
}

fn heredoc(bytes: usize) -> String {
    const LINE: &str =
        "  const total = items.map((item) => item.price * rates[\"eur\"]); // rm -rf old\n";
    format!(
        "cat > src/prices.js <<'EOF'\n{}EOF",
        LINE.repeat(bytes.div_ceil(LINE.len()))
    )
}
