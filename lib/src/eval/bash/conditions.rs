//! Decides a `[`, a `[[` or a pattern of a `case`, where its words are known.

use super::selection;
use crate::effects::Effect;
use crate::eval::evaluator::Evaluator;
use crate::eval::status::Status;
use crate::programs::holes::{UNSET, is_known, is_unset};
use crate::programs::{FileKind, System};
use crate::syntax::tree::Word;
use crate::tool::Dialect;
use crate::wordlist::{is_name, matches_glob_in_case};

/// `operands` are the test's expanded `words`. In a `[[`, the right side of a comparison is a pattern.
pub fn run_test(eval: &mut Evaluator, words: &[Word], operands: &[String], has_patterns: bool) {
    let operands: Vec<_> = operands.iter().map(String::as_str).collect();
    let either = operands
        .split(|word| *word == if has_patterns { "||" } else { "-o" })
        .fold(Status::NO, |either, all| {
            let tests = all.split(|word| *word == if has_patterns { "&&" } else { "-a" });
            either.or(tests.fold(Status::YES, |all, test| {
                all.and(single(eval, test, has_patterns))
            }))
        });
    let is_plain = eval.scope.dialect == Dialect::Bash && !operands.contains(&"(");
    selection::note_tested_words(eval, words);
    eval.status = if is_plain { either } else { Status::Unknown };
}

fn single(eval: &mut Evaluator, test: &[&str], has_patterns: bool) -> Status {
    let same = |eval: &Evaluator, left: &str, right: &str| {
        if has_patterns {
            matches(eval, left, right)
        } else {
            decide(eval, [left, right], |[left, right]| Some(left == right))
        }
    };
    let (is_negated, test) = test
        .strip_prefix(&["!"])
        .map_or((false, test), |rest| (true, rest));
    let status = match *test {
        [word] | ["-n", word] => decide(eval, [word], |[word]| Some(!word.is_empty())),
        ["-z", word] => decide(eval, [word], |[word]| Some(word.is_empty())),
        [option @ ("-e" | "-f" | "-d" | "-s"), path] => exists(eval, option, path),
        [left, "=" | "==", right] => same(eval, left, right),
        [left, "!=", right] => !same(eval, left, right),
        [left, operator, right] => decide(eval, [left, right], |[left, right]| {
            let order = left.parse::<i64>().ok()?.cmp(&right.parse().ok()?);
            Some(match operator {
                "-eq" => order.is_eq(),
                "-ne" => order.is_ne(),
                "-gt" | ">" => order.is_gt(),
                "-ge" => order.is_ge(),
                "-lt" => order.is_lt(),
                "-le" => order.is_le(),
                _ => return None,
            })
        }),
        _ => Status::Unknown,
    };
    if is_negated { !status } else { status }
}

/// `(( count ))` and `(( count > 0 ))`.
pub fn arithmetic(eval: &mut Evaluator, expression: &str) -> Status {
    let mut number = |word: &str| {
        if is_name(word) {
            eval.variable(word)
        } else {
            word.into()
        }
    };
    let (left, operator, right) = match expression.split_whitespace().take(4).collect::<Vec<_>>()[..]
    {
        [only] => (number(only), "-ne", "0".into()),
        [left, "==", right] => (number(left), "-eq", number(right)),
        [left, ">", right] => (number(left), "-gt", number(right)),
        _ => return Status::Unknown,
    };
    single(eval, &[&left, operator, &right], false)
}

pub fn matches(eval: &Evaluator, text: &str, pattern: &str) -> Status {
    if pattern == "*" {
        return Status::YES;
    }
    // Extended globs such as `@(a|b)` are not evaluated.
    decide(eval, [text, pattern], |[text, pattern]| {
        (!pattern.contains('(')).then(|| matches_glob_in_case(pattern, text))
    })
}

/// Runs a test if its operands are known. In a script, a variable that is not in the hook's
/// environment is assumed to be empty.
fn decide<const N: usize>(
    eval: &Evaluator,
    operands: [&str; N],
    test: impl Fn(&[String; N]) -> Option<bool>,
) -> Status {
    let is_guess = operands
        .iter()
        .any(|text| !is_known(&text.replace(UNSET, "")));
    let plain = operands.map(|text| text.replace(is_unset, ""));
    if eval.variables.used_unsure
        || !plain.iter().all(|text| is_known(text))
        || (is_guess && !eval.trace.is_in_file())
    {
        return Status::Unknown;
    }
    test(&plain).map_or(
        Status::Unknown,
        if is_guess {
            Status::Likely
        } else {
            Status::Sure
        },
    )
}

fn exists(eval: &mut Evaluator, option: &str, path: &str) -> Status {
    let file = eval.file(path);
    let can_tell = file.is_exact() && eval.trace.is_in_file() && eval.trace.is_disk_unchanged();
    eval.emit(Effect::Test(file));
    match (can_tell.then(|| eval.kind(path)).flatten(), option) {
        (Some(FileKind::Absent), _) => Status::Likely(false),
        (None, _) | (_, "-s") => Status::Unknown,
        (Some(kind), _) => {
            Status::Likely(option == "-e" || (option == "-d") == (kind == FileKind::Folder))
        }
    }
}
