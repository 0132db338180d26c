//! Follows PowerShell's tree. A value is a list of strings; a file is its path.

use std::rc::Rc;

use super::binding::Arg;
use crate::guard::families::files::Change;
use crate::guard::families::{download, secrets};
use crate::guard::text::{CREDENTIAL, SECRET, derived, is_known, unknown};
use crate::guard::walk::{Function, Walk};
use crate::shell::syntax::powershell::{self, Node};

/// Starts a value that is a script block's source.
pub(super) const BLOCK: char = '\u{16}';
/// Starts a key among a table's values.
const KEY: char = '\u{17}';

/// PowerShell's variables are kept apart from the environment's, which all shells share.
fn slot(name: &str) -> String {
    match name.strip_prefix("env:") {
        Some(name) => name.to_ascii_uppercase(),
        None if name == "psitem" => "$_".into(),
        None => ["$", name].concat(),
    }
}

impl Walk<'_> {
    pub(super) fn powershell(&mut self, text: &str, input: &[String]) -> Vec<String> {
        let nodes = self.parse(text, powershell::parse);
        if !input.concat().is_empty() {
            self.set("$input", input.into());
        }
        self.sequence(&nodes)
    }

    pub(super) fn sequence(&mut self, nodes: &[Node]) -> Vec<String> {
        self.nested(|walk| {
            let statement = |node| {
                walk.shell.stranded = walk.shell.may_strand.take().or(walk.shell.stranded.take());
                walk.even_if_exhausted(|walk| walk.value(node))
            };
            nodes.iter().flat_map(statement).collect()
        })
    }

    pub(super) fn value(&mut self, node: &Node) -> Vec<String> {
        if !self.spend(0) {
            return Vec::new();
        }
        let values = match node {
            Node::Text(text) => vec![text.clone()],
            Node::Joined(pieces) => vec![
                pieces
                    .iter()
                    .map(|piece| self.value(piece).join(" "))
                    .collect(),
            ],
            Node::Variable(name) | Node::Splat(name) => self.powershell_variable(name),
            Node::Sequence(nodes) => self.sequence(nodes),
            Node::Block(source) => vec![format!("{BLOCK}{source}")],
            Node::Table(entries) => self.nested(|walk| {
                entries
                    .iter()
                    .flat_map(|(key, value)| walk.entry(key, value))
                    .collect()
            }),
            Node::Type(name) => vec![format!("[{name}]")],
            Node::Chain(base, members) => self.chain(base, members),
            Node::Operation(first, rest) => {
                let first = self.value(first);
                rest.iter().fold(first, |left, (operator, right)| {
                    self.operate(left, operator, right)
                })
            }
            Node::Parameter(name, _) => vec![name.clone()],
            Node::Command(_) | Node::Redirect { .. } => self.stage(node, Vec::new()),
            Node::Pipeline(stages) => stages
                .iter()
                .fold(Vec::new(), |input, stage| self.stage(stage, input)),
            Node::ForEach { name, items, body } => {
                let items = self.value(items);
                self.for_each(name, items, |walk| walk.value(body))
            }
            Node::Silent(_) | Node::Assign { .. } | Node::Parameters(_) | Node::Function { .. } => {
                self.effect(node);
                Vec::new()
            }
        };
        if self.spend_on(&values) {
            values
        } else {
            Vec::new()
        }
    }

    fn effect(&mut self, node: &Node) {
        match node {
            Node::Silent(inner) => {
                self.value(inner);
                if let Some((name, selects)) = tested_variable(inner) {
                    self.note_tested(&slot(name), selects);
                }
            }
            Node::Assign {
                target,
                append,
                value,
            } => self.assign_to(target, *append, value),
            Node::Parameters(parameters) => self.bind_parameters(parameters),
            Node::Function { name, source } => {
                self.functions
                    .insert(name.clone(), Function::PowerShell(source.as_str().into()));
            }
            _ => {}
        }
    }

    fn assign_to(&mut self, target: &Node, append: bool, value: &Node) {
        let mut values = if append {
            self.value(target)
        } else {
            Vec::new()
        };
        values.append(&mut self.value(value));
        // A list of one looks like a string here, but only a path is continued at a separator.
        if let [head, tail] = &values[..]
            && append
            && (head.ends_with(['/', '\\']) || tail.starts_with(['/', '\\']))
        {
            values = vec![values.concat()];
        }
        match target {
            Node::Variable(name) => self.set(&slot(name), values),
            Node::Sequence(targets) => {
                for (at, target) in targets.iter().enumerate() {
                    if let Node::Variable(name) = target {
                        self.set(
                            &slot(name),
                            vec![values.get(at).cloned().unwrap_or_else(unknown)],
                        );
                    }
                }
            }
            _ => {}
        }
    }

    fn entry(&mut self, key: &Node, value: &Node) -> Vec<String> {
        [
            vec![format!("{KEY}{}", self.value(key).concat())],
            self.value(value),
        ]
        .concat()
    }

    fn powershell_variable(&mut self, name: &str) -> Vec<String> {
        match name {
            "home" => vec![self.shell.places.home.clone()],
            "pwd" => vec![self.shell.cwd.to_string()],
            "true" | "false" => vec![name.into()],
            "null" => vec![String::new()],
            "profile" => {
                vec![[&self.shell.places.home, "/Documents/PowerShell/profile.ps1"].concat()]
            }
            "psscriptroot" | "pshome" | "pid" | "matches" | "lastexitcode" => vec![unknown()],
            _ => self.variable(&slot(name)),
        }
    }

    pub(super) fn for_each(
        &mut self,
        name: &str,
        items: Vec<String>,
        body: impl Fn(&mut Self) -> Vec<String>,
    ) -> Vec<String> {
        let items = if items.is_empty() {
            vec![unknown()]
        } else {
            items
        };
        let round = |item| {
            self.set(&slot(name), vec![item]);
            body(self)
        };
        items.into_iter().flat_map(round).collect()
    }

    fn operate(&mut self, mut left: Vec<String>, operator: &str, right: &Node) -> Vec<String> {
        let mut right = self.value(right);
        if !self
            .spend(left.iter().map(String::len).sum::<usize>() + left.len() * right.concat().len())
        {
            return Vec::new();
        }
        match (operator, &mut left[..]) {
            ("+", [only]) => only.push_str(&right.join(" ")),
            ("+" | ".." | "??" | "?" | ":", _) => left.append(&mut right),
            // A line of a secret file falls into a name and a value.
            ("split", [line]) if line.contains(SECRET) => {
                return vec![unknown(), CREDENTIAL.into()];
            }
            ("replace", [text])
                if text.contains(SECRET)
                    && matches!(&right[..], [pattern, with @ ..] if secrets::masks_values(text, pattern, &with.concat())) =>
            {
                return vec![unknown()];
            }
            ("join", _) => return vec![left.join(&right.concat())],
            ("f", [format]) if format.len() < 1024 => {
                for (at, value) in right.iter().enumerate().take(10) {
                    *format = format.replacen(&format!("{{{at}}}"), value, 2);
                }
            }
            _ => return vec![derived(&left.concat())],
        }
        left
    }

    fn stage(&mut self, stage: &Node, input: Vec<String>) -> Vec<String> {
        match stage {
            Node::Command(words) => self.powershell_command(words, &input),
            Node::Redirect {
                target,
                append,
                stdout,
            } => {
                let target = self.value(target).concat();
                let content = if *stdout { input.join("\n") } else { unknown() };
                self.write(&target, Change::put(&content, *append));
                if *stdout { Vec::new() } else { input }
            }
            _ => self.value(stage),
        }
    }

    fn powershell_command(&mut self, words: &[Node], input: &[String]) -> Vec<String> {
        let Some((name, words)) = words.split_first() else {
            return Vec::new();
        };
        let name = self.value(name).concat();
        let mut args = Vec::new();
        for word in words {
            match word {
                Node::Parameter(name, value) => args.push(Arg::Named(
                    name.clone(),
                    value.as_ref().map(|value| self.value(value)),
                )),
                Node::Splat(_) => splat(self.value(word), &mut args),
                _ => args.push(Arg::Plain(self.value(word))),
            }
        }
        if name.starts_with(BLOCK) {
            return self.invoke_block(&name, &args, input);
        }
        let key: Rc<str> = name.to_ascii_lowercase().into();
        if let Some(Function::PowerShell(source)) = self.functions.get(&*key).cloned()
            && !self.shell.running.contains(&key)
        {
            self.shell.running.push(key);
            let output = self.invoke_block(&source, &args, input);
            self.shell.running.pop();
            return output;
        }
        self.cmdlet(&name, &args, input)
    }

    /// Runs a script block, or text as one. `param(…)` finds named arguments in `$psboundparameters`.
    pub(super) fn invoke_block(
        &mut self,
        source: &str,
        args: &[Arg],
        input: &[String],
    ) -> Vec<String> {
        let source = source.trim_start_matches(BLOCK);
        download::check_code(self, "Invoke-Expression", source);
        self.shell.nothing_unset |= source.len() < 4 && !is_known(source);
        let (mut named, mut positional, mut args) =
            (Vec::new(), Vec::new(), args.iter().peekable());
        while let Some(arg) = args.next() {
            match arg {
                Arg::Named(name, value) => {
                    let next =
                        args.next_if(|next| value.is_none() && matches!(next, Arg::Plain(_)));
                    named.extend([
                        name[1..].to_ascii_lowercase(),
                        next.unwrap_or(arg).words().join(" "),
                    ]);
                }
                Arg::Plain(values) => positional.extend(values.iter().cloned()),
            }
        }
        self.set("$psboundparameters", named);
        self.set("$args", positional);
        self.powershell(source, input)
    }

    fn bind_parameters(&mut self, parameters: &[Node]) {
        let (named, mut positional) = (
            self.variable("$psboundparameters"),
            self.assigned("$args")
                .cloned()
                .unwrap_or_default()
                .into_iter(),
        );
        for parameter in parameters {
            let (target, default) = match parameter {
                Node::Assign { target, value, .. } => (&**target, self.value(value)),
                other => (other, vec![unknown()]),
            };
            if let Node::Variable(name) = target
                && self.spend_on(&named)
            {
                let given = named
                    .chunks_exact(2)
                    .find(|pair| name.starts_with(&pair[0]))
                    .map(|pair| pair[1].clone());
                self.set(
                    &slot(name),
                    given
                        .or_else(|| positional.next())
                        .map_or(default, |value| vec![value]),
                );
            }
        }
    }
}

/// The variable that a condition starts with, and whether the test picks some files out of many.
fn tested_variable(condition: &Node) -> Option<(&str, bool)> {
    match condition {
        Node::Variable(name) => Some((name, true)),
        Node::Command(words) => Some((words.iter().find_map(tested_variable)?.0, false)),
        Node::Sequence(nodes) => tested_variable(nodes.first()?),
        Node::Operation(first, _) | Node::Chain(first, _) => tested_variable(first),
        _ => None,
    }
}

/// A table's entries become named arguments, and a list's items plain ones.
fn splat(values: Vec<String>, args: &mut Vec<Arg>) {
    let start = args.len();
    for value in values {
        if let Some(key) = value.strip_prefix(KEY) {
            args.push(Arg::Named(["-", key].concat(), Some(Vec::new())));
        } else if let Some(Arg::Named(_, Some(values))) = args[start..].last_mut() {
            values.push(value);
        } else {
            args.push(Arg::Plain(vec![value]));
        }
    }
}
