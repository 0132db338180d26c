//! `make`: the recipes of its goals, after those of their prerequisites.

use std::collections::BTreeSet;

use super::makefile::{Makefile, Rule, logical_lines};
use super::run_task;
use crate::effects::Gap;
use crate::programs::holes::derived;
use crate::programs::{Call, FileKind, System};

pub fn make(system: &mut dyn System, call: &Call) -> Option<String> {
    let args = call.parse("C f I o W directory file makefile");
    if args.has("n q t dry-run just-print question touch") {
        return None;
    }
    args.values("C directory")
        .for_each(|folder| system.change_folder(folder));
    let mut usual = ["GNUmakefile", "makefile", "Makefile"].into_iter();
    let file = args
        .value("f file makefile")
        .or_else(|| usual.find(|name| system.kind(name) == Some(FileKind::File)))?;
    let (mut makefile, mut goals) = (Makefile::default(), Vec::new());
    for operand in &args.operands {
        match operand.split_once('=') {
            Some((name, value)) => {
                makefile.variables.fix(name, value);
                system.set_variable(name, value);
            }
            None if operand.parse::<u32>().is_ok() => {}
            None => goals.push((*operand).to_owned()),
        }
    }
    makefile.variables.set("MAKECMDGOALS", goals.join(" "));
    if makefile.read(system, file, 0).is_none() {
        return Some(system.unread(file));
    }
    if goals.is_empty() {
        let mut targets = makefile.rules.iter().flat_map(|rule| &rule.targets);
        let first = targets.find(|target| !target.starts_with('.') && !target.contains('%'));
        goals.extend(
            makefile
                .variables
                .get(".DEFAULT_GOAL")
                .map(String::from)
                .or(first.cloned()),
        );
    }
    // Make has rules of its own, and much of its language is not followed.
    system.gap(Gap::UnknownProgram(call.program.into()));
    let order = in_order(system, &makefile.rules, &goals);
    let is_one_shell = makefile
        .rules
        .iter()
        .any(|rule| rule.targets == [".ONESHELL"]);
    let mut output = String::new();
    for (at, target, stem) in order {
        let rule = &makefile.rules[at];
        let prerequisites = rule.prerequisites.join(" ").replace('%', &stem);
        let first = prerequisites.split(' ').next().unwrap_or_default().into();
        for (name, value) in [
            ("@", target),
            ("*", stem),
            ("<", first),
            ("^", prerequisites),
        ] {
            makefile.variables.set(name, value);
        }
        let mut commands = Vec::new();
        for (command, line) in &rule.recipe {
            let expanded = makefile.variables.expand(system, command);
            let lines = logical_lines(&expanded).into_iter();
            commands.extend(lines.map(|(text, _)| {
                (
                    text.trim_start_matches(['@', '-', '+', ' ', '\t'])
                        .to_owned(),
                    *line,
                )
            }));
        }
        if let (true, Some(&(_, line))) = (is_one_shell, commands.first()) {
            commands = vec![(commands.iter().flat_map(|it| [&it.0, "\n"]).collect(), line)];
        }
        for (command, line) in commands {
            output += &run_task(system, &command, (&rule.file, line));
        }
    }
    Some(derived(&output))
}

/// The rules that the goals need, each with its target and what a `%` stood for.
fn in_order(
    system: &mut dyn System,
    rules: &[Rule],
    goals: &[String],
) -> Vec<(usize, String, String)> {
    enum Step {
        Visit(String),
        Run(usize, String, String),
    }
    let (mut order, mut seen) = (Vec::new(), BTreeSet::new());
    let mut pending: Vec<_> = goals.iter().rev().cloned().map(Step::Visit).collect();
    while let Some(step) = pending.pop() {
        match step {
            Step::Run(at, target, stem) => order.push((at, target, stem)),
            Step::Visit(target)
                if system.spend(rules.len() * 16 + target.len()) && seen.insert(target.clone()) =>
            {
                for (at, stem) in rules_for(rules, &target).into_iter().rev() {
                    pending.push(Step::Run(at, target.clone(), stem.clone()));
                    let prerequisites = rules[at].prerequisites.iter().rev();
                    pending.extend(prerequisites.map(|name| Step::Visit(name.replace('%', &stem))));
                }
            }
            Step::Visit(_) => {}
        }
    }
    order
}

fn rules_for(rules: &[Rule], target: &str) -> Vec<(usize, String)> {
    let named = rules
        .iter()
        .enumerate()
        .filter(|(_, rule)| rule.targets.iter().any(|name| name == target));
    let mut found: Vec<_> = named.map(|(at, _)| (at, String::new())).collect();
    if found.iter().all(|&(at, _)| rules[at].recipe.is_empty()) {
        found.extend(rules.iter().enumerate().find_map(|(at, rule)| {
            let (head, tail) = rule
                .targets
                .first()?
                .split_once('%')
                .filter(|ends| *ends != ("", ""))?;
            Some((at, target.strip_prefix(head)?.strip_suffix(tail)?.into()))
        }));
    }
    found
}
