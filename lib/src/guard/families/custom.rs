//! The user's own rules.

use std::collections::BTreeMap;

use regex::Regex;

use crate::guard::programs::program_name;
use crate::guard::text::{matches, readable};
use crate::guard::walk::Walk;
use crate::guard::{Rule, Stop};

/// Patterns compiled so far, by the place of their rule. `None` is one that does not compile.
#[derive(Default)]
pub struct Patterns(BTreeMap<usize, Option<Regex>>);

pub fn check(walk: &mut Walk, command: &[String]) {
    let rules = &walk.settings.custom;
    let Some((first, args)) = command.split_first().filter(|_| !rules.is_empty()) else {
        return;
    };
    let program = program_name(first);
    let line = [std::slice::from_ref(&program), args].concat().join(" ");
    let lower = line.to_lowercase();
    for (at, rule) in rules.iter().enumerate() {
        let Some(strength) = rule.strength else {
            continue;
        };
        let is_given = |wanted: &String| args.iter().any(|arg| is_argument(wanted, arg));
        if !rule
            .program
            .as_ref()
            .is_none_or(|wanted| matches(&program_name(wanted), &program))
            || !rule.args.iter().all(is_given)
        {
            continue;
        }
        if let Some(pattern) = &rule.regex {
            if !may_match(pattern, &lower) {
                continue;
            }
            match walk
                .patterns
                .0
                .entry(at)
                .or_insert_with(|| Regex::new(pattern).ok())
            {
                Some(regex) if regex.is_match(&line) => {}
                Some(_) => continue,
                None => {
                    walk.flag(
                        Rule::Unjudged,
                        &format!("the pattern of the rule `{}` does not compile", rule.id),
                    );
                    continue;
                }
            }
        }
        walk.record(Stop {
            rule: rule.id.clone(),
            strength,
            loss: rule.reason.clone().unwrap_or_else(|| {
                format!("A rule in the settings stops `{}`.", readable(&program))
            }),
            safer: rule
                .safer
                .clone()
                .unwrap_or_else(|| "Let the user decide whether to run it.".into()),
        });
    }
}

/// `--force` is also found in `--force=yes`, and `-f` in `-rf`.
fn is_argument(wanted: &str, arg: &str) -> bool {
    let is_cluster = arg.len() > 2
        && arg.starts_with('-')
        && arg[1..].bytes().all(|byte| byte.is_ascii_alphabetic());
    match wanted.as_bytes() {
        [b'-', letter] => arg == wanted || (is_cluster && arg.as_bytes().contains(letter)),
        _ => {
            matches(wanted, arg)
                || (arg.starts_with('-') && arg.splitn(2, '=').any(|half| matches(wanted, half)))
        }
    }
}

/// False only if `pattern` cannot match a text whose lower case is `lower`, because the text lacks
/// a literal that every match holds. It spares compiling, which costs more than the whole hook.
fn may_match(pattern: &str, lower: &str) -> bool {
    let mut pattern = pattern.trim_start_matches("(?i)").as_bytes();
    !pattern.is_ascii() || !lower.is_ascii() || alternatives(&mut pattern, lower, 0).unwrap_or(true)
}

/// Reads up to the closing bracket, and tells whether one alternative has all its literals in
/// `text`. `None` is syntax that only the compiler can judge, mistakes included.
fn alternatives(pattern: &mut &[u8], text: &str, depth: usize) -> Option<bool> {
    let (mut any, mut all, mut run) = (false, true, String::new());
    loop {
        let byte = pattern.split_off_first().copied();
        let mut present = true;
        let literal = match byte {
            None | Some(b')') => {
                return (byte.is_none() == (depth == 0))
                    .then(|| any || (all && text.contains(&run)));
            }
            Some(b'\\') => match *pattern.split_off_first()? {
                sign if sign.is_ascii_punctuation() && !b"<>".contains(&sign) => Some(sign),
                class => b"sSdDwWbB".contains(&class).then_some(None)?,
            },
            Some(open @ (b'[' | b'{')) => {
                let end = pattern.iter().position(|&b| b == open + 2)?;
                let inside = pattern.split_off(..=end)?;
                let is_simple = end > 0
                    && inside != b"^]"
                    && !inside.ends_with(b"\\]")
                    && !inside.contains(&b'[');
                is_simple.then_some(None)?
            }
            Some(b'(') => {
                *pattern = pattern.strip_prefix(b"?:").unwrap_or(pattern);
                if depth > 8 || pattern.starts_with(b"?") {
                    return None;
                }
                present = alternatives(pattern, text, depth + 1)?;
                None
            }
            Some(b'|' | b'.' | b'^' | b'$' | b'*' | b'+' | b'?') => None,
            literal => literal,
        };
        let repeats = pattern.iter().take_while(|byte| b"+?*{".contains(byte));
        let is_optional = repeats.copied().any(|byte| byte != b'+');
        match literal.filter(|_| !is_optional) {
            Some(byte) => run.push(byte.to_ascii_lowercase().into()),
            None => all &= text.contains(&std::mem::take(&mut run)) && (present || is_optional),
        }
        if byte == Some(b'|') {
            any |= std::mem::replace(&mut all, true);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_literal_test_never_hides_a_match(
            pattern in r"(a|b|C| |\\s|\\.|\.|\(|\)|\(\?:|\(\?i\)|\||\?|\*|\+|\{0,2\}|\[ab\]|\[\^a\]|\^|\$){1,8}",
            text in "[abcC .]{0,6}",
        ) {
            if Regex::new(&pattern).is_ok_and(|regex| regex.is_match(&text)) {
                prop_assert!(may_match(&pattern, &text.to_lowercase()));
            }
        }
    }

    #[test]
    fn a_missing_literal_spares_the_compiler() {
        assert!(!may_match(
            r"^terraform\s+(apply|import)\b.*prod",
            "terraform plan prod"
        ));
        assert!(!may_match(
            r"(?i)deploy-\d{1,3}|release [a-z]+",
            "git status"
        ));
    }
}
