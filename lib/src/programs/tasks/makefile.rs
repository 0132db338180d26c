//! Reads a Makefile: its variables, conditions, includes and rules.

use std::collections::BTreeMap;

use crate::programs::System;
use crate::programs::holes::{UNKNOWN, assuming_set, is_known, is_unset, unknown};

#[derive(Default)]
pub struct Makefile {
    pub variables: Variables,
    pub rules: Vec<Rule>,
}

pub struct Rule {
    pub targets: Vec<String>,
    pub(crate) prerequisites: Vec<String>,
    pub file: String,
    /// Each command, not yet expanded, with its line.
    pub(crate) recipe: Vec<(String, u32)>,
}

/// Values as written. Those from the command line cannot be changed by the file.
#[derive(Default)]
pub struct Variables {
    values: BTreeMap<String, String>,
    fixed: Vec<String>,
}

impl Variables {
    pub fn fix(&mut self, name: &str, value: &str) {
        self.values.insert(name.into(), value.into());
        self.fixed.push(name.into());
    }

    pub fn set(&mut self, name: &str, value: String) {
        if !self.fixed.iter().any(|fixed| fixed == name) {
            self.values.insert(name.into(), value);
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    /// What cannot be worked out becomes a hole.
    pub fn expand(&self, system: &mut dyn System, text: &str) -> String {
        self.expand_at(system, text, 0)
    }

    fn expand_at(&self, system: &mut dyn System, text: &str, depth: usize) -> String {
        const DEEPEST: usize = 16;
        if depth > DEEPEST || !system.spend(text.len() * 4) {
            return unknown();
        }
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            expanded += before;
            let Some(first) = after.chars().next() else {
                return expanded;
            };
            let (reference, length) = match first {
                '(' | '{' => {
                    let end = closing(after).unwrap_or(after.len());
                    (&after[1..end], after.len().min(end + 1))
                }
                _ => (&after[..first.len_utf8()], first.len_utf8()),
            };
            rest = &after[length..];
            expanded += &if first == '$' {
                "$".into()
            } else {
                self.reference(system, reference, depth + 1)
            };
        }
        expanded + rest
    }

    fn reference(&self, system: &mut dyn System, reference: &str, depth: usize) -> String {
        if let Some((function, args)) = reference.split_once([' ', '\t']) {
            return self.function(system, function, args, depth);
        }
        let name = self.expand_at(system, reference, depth);
        match (self.get(&name), name.as_str()) {
            (Some(value), _) => self.expand_at(system, value, depth),
            (None, "MAKE") => "make".into(),
            (None, "RM") => "rm -f".into(),
            (None, "CURDIR") => system.resolve("."),
            (None, "CC" | "CXX" | "AR" | "OS") => unknown(),
            (None, _) if crate::wordlist::is_name(&name) => system.variable(&name),
            _ => unknown(),
        }
    }

    fn function(&self, system: &mut dyn System, name: &str, args: &str, depth: usize) -> String {
        let args = self.expand_at(system, args, depth);
        let (first, rest) = args.split_once(',').unwrap_or((&args, ""));
        let each = |format: &dyn Fn(&str) -> String| {
            rest.split_whitespace()
                .map(format)
                .collect::<Vec<_>>()
                .join(" ")
        };
        match name {
            "shell" => system.shell(&args, "").trim().replace('\n', " "),
            "wildcard" | "strip" | "sort" => args.trim().into(),
            "abspath" | "realpath" => system.resolve(args.trim()),
            "addprefix" => each(&|word| [first, word].concat()),
            "addsuffix" => each(&|word| [word, first].concat()),
            "info" | "warning" => String::new(),
            "call" => {
                let mut with_args = Self {
                    values: BTreeMap::new(),
                    fixed: Vec::new(),
                };
                if !system.spend(self.values.len() * 64) {
                    return unknown();
                }
                with_args.values.clone_from(&self.values);
                for (at, arg) in rest.split(',').enumerate().take(9) {
                    with_args.set(&(at + 1).to_string(), arg.replace('$', "$$"));
                }
                with_args.reference(system, first.trim(), depth + 1)
            }
            _ => unknown(),
        }
    }
}

/// Where the bracket that `text` starts with is closed.
fn closing(text: &str) -> Option<usize> {
    let (open, close) = if text.starts_with('(') {
        (b'(', b')')
    } else {
        (b'{', b'}')
    };
    let mut depth = 0;
    text.bytes().position(|byte| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth == 0
    })
}

/// The first of `marks` that is not inside a reference.
fn find_outside(text: &str, marks: &[u8]) -> Option<usize> {
    let mut depth = 0;
    text.bytes().position(|byte| {
        depth += i32::from(matches!(byte, b'(' | b'{')) - i32::from(matches!(byte, b')' | b'}'));
        depth == 0 && marks.contains(&byte)
    })
}

/// Lines with their continuations, each with the number of its first.
pub fn logical_lines(text: &str) -> Vec<(String, u32)> {
    let (mut lines, mut continues) = (Vec::<(String, u32)>::new(), false);
    for (line, number) in text.lines().zip(1..) {
        match lines.last_mut().filter(|_| continues) {
            Some((last, _)) => last.extend(["\n", line.trim_start()]),
            None => lines.push((line.into(), number)),
        }
        continues = line.ends_with('\\');
    }
    lines
}

/// An `ifeq` and its `else` parts.
struct Condition {
    is_open: bool,
    /// An earlier part was sure to be taken.
    is_settled: bool,
    /// This part may or may not be taken.
    is_unsure: bool,
}

impl Makefile {
    pub fn read(&mut self, system: &mut dyn System, file: &str, depth: usize) -> Option<()> {
        const DEEPEST: usize = 8;
        let text = system.load(file).filter(|_| depth < DEEPEST)?;
        let (mut conditions, mut in_rule) = (Vec::<Condition>::new(), false);
        let mut lines = logical_lines(&text).into_iter();
        while let Some((line, number)) = lines.next() {
            let is_open = conditions.iter().all(|condition| condition.is_open);
            if let Some(command) = line.strip_prefix('\t').filter(|_| in_rule) {
                if let Some(rule) = self.rules.last_mut().filter(|_| is_open) {
                    rule.recipe.push((command.into(), number));
                }
                continue;
            }
            let line = line.replace("\\\n", " ");
            let line = line.split('#').next().unwrap_or_default().trim();
            let (word, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
            match word {
                "ifeq" | "ifneq" | "ifdef" | "ifndef" | "else" | "endif" => {
                    self.condition(system, &mut conditions, line)
                }
                "define" => {
                    let body = lines
                        .by_ref()
                        .map(|line| line.0)
                        .take_while(|line| line.trim() != "endef");
                    let body = body.collect::<Vec<_>>().join("\n");
                    self.variables
                        .set(rest.trim_end_matches([' ', '=', ':']), body);
                }
                _ if !is_open || line.is_empty() => {}
                "include" | "-include" | "sinclude" => {
                    for file in self.variables.expand(system, rest).split_whitespace() {
                        // Files such as `.env` are not read, so that no secret gets into a message.
                        if !file.contains(".env") {
                            self.read(system, file, depth + 1);
                        }
                    }
                }
                _ => {
                    let is_unsure = conditions.iter().any(|condition| condition.is_unsure);
                    in_rule = self.definition(system, line, (file, number), is_unsure);
                }
            }
        }
        Some(())
    }

    fn condition(&self, system: &mut dyn System, conditions: &mut Vec<Condition>, line: &str) {
        if line == "endif" {
            conditions.pop();
            return;
        }
        let (is_settled, was_unsure, test) = match line.strip_prefix("else") {
            Some(test) => conditions.pop().map_or((false, false, test), |it| {
                (it.is_settled, it.is_unsure, test.trim())
            }),
            None => (false, false, line),
        };
        let holds = if test.is_empty() {
            Some(true)
        } else {
            self.test(system, test)
        };
        conditions.push(Condition {
            is_open: !is_settled && holds != Some(false),
            is_settled: is_settled || holds == Some(true),
            is_unsure: was_unsure || holds.is_none(),
        });
    }

    fn test(&self, system: &mut dyn System, test: &str) -> Option<bool> {
        let (word, operands) = test.split_once([' ', '\t'])?;
        let mut value = |side: &str| {
            let side = self
                .variables
                .expand(system, side.trim().trim_matches('"'))
                .replace(is_unset, "");
            is_known(&side).then_some(side)
        };
        let holds = if word.ends_with("def") {
            !value(&format!("$({})", operands.trim()))?.is_empty()
        } else {
            let pair = operands.trim().strip_prefix('(')?.strip_suffix(')')?;
            let comma = find_outside(pair, b",")?;
            value(&pair[..comma])? == value(&pair[comma + 1..])?
        };
        Some(holds != word.starts_with("ifn"))
    }

    /// Reads an assignment or the head of a rule, and tells whether it was a rule.
    fn definition(
        &mut self,
        system: &mut dyn System,
        line: &str,
        (file, number): (&str, u32),
        is_unsure: bool,
    ) -> bool {
        let line = line
            .trim_start_matches("export ")
            .trim_start_matches("override ");
        let Some(at) = find_outside(line, b":=") else {
            return false;
        };
        let (head, tail) = line.split_at(at);
        if let Some(value) = tail.trim_start_matches(':').strip_prefix('=') {
            let (name, value) = (head.trim_end_matches(['?', '+', '!']).trim(), value.trim());
            let before = self.variables.get(name).map(str::to_owned);
            let value = match (head.chars().last(), before) {
                (Some('?'), Some(_)) => return false,
                (Some('?'), None) => match system.variable(name) {
                    given if is_known(&given) => given,
                    _ => value.into(),
                },
                (Some('+'), Some(before)) => format!("{before} {value}"),
                (Some('!'), _) => format!("$(shell {value})"),
                (_, Some(_)) if is_unsure => UNKNOWN.into(),
                _ if tail.starts_with(':') => {
                    self.variables.expand(system, value).replace('$', "$$")
                }
                _ => value.into(),
            };
            self.variables.set(name, value);
            return false;
        }
        let (prerequisites, command) = tail.split_once(';').unwrap_or((tail, ""));
        // A variable for one target.
        if find_outside(prerequisites, b"=").is_some() {
            return false;
        }
        let mut words = |text: &str| {
            let expanded = assuming_set(&self.variables.expand(system, text));
            expanded
                .split_whitespace()
                .filter(|word| *word != "|")
                .map(String::from)
                .collect()
        };
        let (targets, prerequisites) = (words(head), words(prerequisites.trim_start_matches(':')));
        let recipe = Vec::from_iter((!command.is_empty()).then(|| (command.into(), number)));
        self.rules.push(Rule {
            targets,
            prerequisites,
            file: file.into(),
            recipe,
        });
        true
    }
}
