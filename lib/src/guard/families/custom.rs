//! The user's own rules.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use regex::Regex;

use crate::guard::literals::Literals;
use crate::guard::programs::program_name;
use crate::guard::text::{matches, readable};
use crate::guard::walk::Walk;
use crate::guard::{Finding, Rule};

/// What is worked out once for all commands of a call, by the place of its rule.
#[derive(Default)]
pub struct Patterns {
    programs: Vec<Option<String>>,
    literals: Vec<Literals>,
    /// `None` is a pattern that does not compile.
    compiled: BTreeMap<usize, Option<Regex>>,
}

pub fn check(walk: &mut Walk, command: &[String]) {
    walk.note_run(command);
    let rules = &walk.settings.custom;
    let Some((first, args)) = command.split_first().filter(|_| !rules.is_empty()) else {
        return;
    };
    if walk.patterns.programs.is_empty() {
        let names = rules
            .iter()
            .map(|rule| rule.program.as_deref().map(program_name));
        walk.patterns.programs = names.collect();
        let literals = rules
            .iter()
            .map(|rule| rule.regex.as_deref().map(Literals::of));
        walk.patterns.literals = literals.map(Option::unwrap_or_default).collect();
    }
    let program = program_name(first);
    let line = LazyCell::new(|| [std::slice::from_ref(&program), args].concat().join(" "));
    let lower = LazyCell::new(|| line.to_lowercase());
    for (at, rule) in rules.iter().enumerate() {
        let Some(strength) = rule.strength else {
            continue;
        };
        let is_given = |wanted: &String| args.iter().any(|arg| is_argument(wanted, arg));
        if !walk.patterns.programs[at]
            .as_ref()
            .is_none_or(|wanted| matches(wanted, &program))
            || !rule.args.iter().all(is_given)
        {
            continue;
        }
        if let Some(pattern) = &rule.regex
            && !(walk.patterns.literals[at].may_match(&lower) && is_match(walk, at, pattern, &line))
        {
            continue;
        }
        walk.record(Finding {
            rule: rule.id.clone(),
            strength,
            reason: rule.reason.clone().unwrap_or_else(|| {
                format!("A rule in the settings stops `{}`.", readable(&program))
            }),
            alternative: rule
                .safer
                .clone()
                .unwrap_or_else(|| "Let the user decide whether to run it.".into()),
        });
    }
}

#[inline(never)]
fn is_match(walk: &mut Walk, at: usize, pattern: &str, line: &str) -> bool {
    let compiled = walk.patterns.compiled.entry(at);
    if let Some(regex) = compiled.or_insert_with(|| Regex::new(pattern).ok()) {
        return regex.is_match(line);
    }
    let id = &walk.settings.custom[at].id;
    walk.flag(
        Rule::Unjudged,
        &format!("the pattern of the rule `{id}` does not compile"),
    );
    false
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
