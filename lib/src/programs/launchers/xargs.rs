//! `xargs` and `parallel`, which make commands from their input.

use crate::programs::holes::{derived, unknown};
use crate::programs::table::allow_only;
use crate::programs::{Call, System};

pub fn xargs(system: &mut dyn System, call: &Call) -> Option<String> {
    let (options, words) =
        call.leading("I n P L d s E a j J max-args max-procs delimiter arg-file jobs");
    let own = call.with_args(&call.args[..call.args.len() - words.len()]);
    allow_only(
        system,
        &own,
        &options,
        "I i n P L d r t j k J null no-run-if-empty max-args max-procs delimiter",
    );
    let (words, listed) = words.split_at(
        words
            .iter()
            .position(|word| word == ":::")
            .unwrap_or(words.len()),
    );
    let input = if listed.is_empty() {
        call.stdin.into()
    } else {
        listed[1..].join("\n")
    };
    let input = if input.is_empty() || options.has("a arg-file") {
        unknown()
    } else {
        input
    };
    if call.program == "parallel" {
        return Some(parallel(system, &words.join(" "), &input));
    }
    let uses_braces = options.has("i replace") && words.iter().any(|word| word.contains("{}"));
    if let Some(slot) = options
        .value("I J")
        .or(uses_braces.then_some("{}"))
        .filter(|slot| !slot.is_empty())
    {
        let each = input
            .lines()
            .map(|item| run_filled(system, words, slot, item));
        return Some(derived(&each.collect::<String>()));
    }
    let takes_lines = options.has("0 d null");
    let items = input.split(|c: char| {
        if takes_lines {
            c == '\n'
        } else {
            c.is_whitespace()
        }
    });
    let items = items.filter(|item| !item.is_empty()).map(String::from);
    let command: Vec<_> = words.iter().cloned().chain(items).collect();
    Some(if words.is_empty() {
        command.join(" ")
    } else {
        system.run(&command, "")
    })
}

/// It hands a line for each item to a shell. With no line, the items are the commands.
fn parallel(system: &mut dyn System, line: &str, input: &str) -> String {
    system.start_repeating();
    let mut output = String::new();
    for item in input.lines() {
        if !system.spend(line.len() + item.len() * (1 + line.matches("{}").count())) {
            break;
        }
        output += &if line.contains("{}") {
            system.shell(&line.replace("{}", item), "")
        } else {
            system.shell(&format!("{line} {item}"), "")
        };
    }
    derived(&output)
}

/// Runs `words` with `item` in the place of `slot`.
pub fn run_filled(system: &mut dyn System, words: &[String], slot: &str, item: &str) -> String {
    let size = || {
        words
            .iter()
            .map(|word| word.len() + word.matches(slot).count() * item.len())
            .sum()
    };
    if !system.spend(0) || !system.spend(size()) {
        return String::new();
    }
    let command: Vec<_> = words.iter().map(|word| word.replace(slot, item)).collect();
    system.start_repeating();
    system.run(&command, "")
}
