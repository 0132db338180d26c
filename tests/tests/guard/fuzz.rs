//! Mutates the corpus, and looks for a text that panics a parser or the rules behind it.
//! `FUZZ_SECONDS` makes each test run that long, from the seed in `FUZZ_SEED`.

use std::time::{Duration, Instant};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use tenter_lib::tool::{Action, Dialect};

use crate::corpus::cases;
use crate::place::{in_home, judge};

const PIECES: &str = "' \" ` \\ $ $( ${ $(( )) ( ) { } [ ] [[ ]] <<E\n \nE\n <<< <( > >> 2>&1 | || && & ; ;; \n # ~ * ** ? , .. = \
    % %% %~ ! ^ @ @' @\" \n'@ \n\"@ @{ @( :: . - -- --% / // : é 語 \u{1} \u{3} \u{4} \u{10} \u{13} \u{16} \0 if then fi for in do done case esac";

fn fuzz(dialect: Dialect) {
    let setting = |name| std::env::var(name).map_or(0, |value| value.parse::<u64>().unwrap());
    let mut rng = TestRng::from_seed(
        RngAlgorithm::ChaCha,
        &setting("FUZZ_SEED").to_le_bytes().repeat(4),
    );
    let mut pick = |bound: usize| rng.next_u32() as usize % bound;
    let all = cases();
    let seeds: Vec<Vec<char>> = all
        .iter()
        .filter(|case| case.dialect == dialect)
        .map(|case| case.command.chars().collect())
        .collect();
    let pieces: Vec<_> = PIECES.split(' ').chain([" "]).collect();
    let (end, mut runs) = (
        Instant::now() + Duration::from_secs(setting("FUZZ_SECONDS")),
        0,
    );
    while runs < 5000 || Instant::now() < end {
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
        let command = String::from_iter(text);
        let home = if runs % 2 == 0 {
            "/home/user"
        } else {
            r"C:\Users\user"
        };
        let judged = std::panic::catch_unwind(|| {
            in_home(home, |context| {
                judge(
                    context,
                    Action::Shell {
                        command: command.clone(),
                        dialect,
                    },
                )
            })
        });
        assert!(judged.is_ok(), "{dialect:?} in {home}: {command:?}");
        runs += 1;
    }
    report(dialect, runs);
}

#[expect(clippy::print_stdout, reason = "the figure of a long run")]
fn report(dialect: Dialect, runs: u64) {
    println!("{dialect:?}: {runs} inputs");
}

#[test]
fn bash() {
    fuzz(Dialect::Bash);
}

#[test]
fn powershell() {
    fuzz(Dialect::PowerShell);
}

#[test]
fn cmd() {
    fuzz(Dialect::Cmd);
}
