//! Mutates the corpus, and looks for a text that panics a parser or the rules behind it.
//! `FUZZ_SECONDS` makes each test run that long, from the seed in `FUZZ_SEED`.

use std::time::{Duration, Instant};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use tenter_lib::tool::{Action, Dialect};

use crate::corpus::cases;
use crate::place::{Place, in_home, judge};
use crate::scripts;

const PIECES: &str = "' \" ` \\ $ $( ${ $(( )) ( ) { } [ ] [[ ]] <<E\n \nE\n <<< <( > >> 2>&1 | || && & ; ;; \n # ~ * ** ? , .. = \
    % %% %~ ! ^ @ @' @\" \n'@ \n\"@ @{ @( :: . - -- --% / // : é 語 \u{1} \u{fdd0} \u{fde0} \u{100002} \0 \t := {{ }} def if then fi for in do done case esac";

/// Gives each mutation of a seed to `try_text`, with its number.
fn fuzz(name: &str, seeds: &[String], least: u64, try_text: impl Fn(&str, u64)) {
    let setting = |name| std::env::var(name).map_or(0, |value| value.parse::<u64>().unwrap());
    let mut rng = TestRng::from_seed(
        RngAlgorithm::ChaCha,
        &setting("FUZZ_SEED").to_le_bytes().repeat(4),
    );
    let mut pick = |bound: usize| rng.next_u32() as usize % bound;
    let all = cases();
    let seeds: Vec<Vec<char>> = seeds.iter().map(|seed| seed.chars().collect()).collect();
    let pieces: Vec<_> = PIECES.split(' ').chain([" "]).collect();
    let (end, mut runs) = (
        Instant::now() + Duration::from_secs(setting("FUZZ_SECONDS")),
        0,
    );
    while runs < least || Instant::now() < end {
        let mut text = seeds[pick(seeds.len())].clone();
        for _ in 0..=pick(6) {
            let start = pick(text.len() + 1);
            let span = start..text.len().min(start + pick(8));
            let other = &all[pick(all.len())].command;
            let (removed, added): (_, Vec<char>) = match pick(5) {
                0 => (span, Vec::new()),
                1 => (start..start, text[span].repeat(pick(80))),
                2 => (
                    span,
                    other
                        .chars()
                        .skip(pick(other.len()))
                        .take(pick(60))
                        .collect(),
                ),
                _ => (start..start, pieces[pick(pieces.len())].chars().collect()),
            };
            text.splice(removed, added);
        }
        let text = String::from_iter(text);
        let tried =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| try_text(&text, runs)));
        assert!(tried.is_ok(), "{name}, input {runs}: {text:?}");
        runs += 1;
    }
    report(name, runs);
}

fn fuzz_shell(dialect: Dialect) {
    let of_dialect = cases().into_iter().filter(|case| case.dialect == dialect);
    let seeds: Vec<_> = of_dialect.map(|case| case.command).collect();
    fuzz(&format!("{dialect:?}"), &seeds, 5000, |command, number| {
        let home = if number % 2 == 0 {
            "/home/user"
        } else {
            r"C:\Users\user"
        };
        in_home(home, |context| {
            judge(
                context,
                Action::Shell {
                    command: command.into(),
                    dialect,
                },
            )
        });
    });
}

#[test]
fn scripts_and_task_files() {
    let files = [
        ("a.sh", scripts::SHELL, "sh a.sh db --hard"),
        ("a.ps1", scripts::POWERSHELL, "pwsh a.ps1 -Task a"),
        ("a.py", scripts::PYTHON, "python3 a.py --all"),
        (
            "a.js",
            scripts::JAVASCRIPT,
            "node a.js reset; ruby a.js; mongosh a.js; psql -f a.js",
        ),
        (
            "package.json",
            scripts::PACKAGE,
            "npm run all; pnpm -r clean",
        ),
        ("Makefile", scripts::MAKEFILE, "make; make all fresh"),
        ("justfile", scripts::JUSTFILE, "just; just r"),
    ];
    let place = Place::new();
    fuzz("Files", &files.map(|file| file.1.into()), 700, |text, _| {
        for (name, ..) in files {
            place.sandbox.write(name, text);
        }
        place.bash(&files.map(|file| file.2).join("; "));
    });
}

#[expect(clippy::print_stdout, reason = "the figure of a long run")]
fn report(name: &str, runs: u64) {
    println!("{name}: {runs} inputs");
}

#[test]
fn bash() {
    fuzz_shell(Dialect::Bash);
}

#[test]
fn powershell() {
    fuzz_shell(Dialect::PowerShell);
}

#[test]
fn cmd() {
    fuzz_shell(Dialect::Cmd);
}
