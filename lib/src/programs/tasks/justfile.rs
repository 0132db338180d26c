//! Reads a justfile: its variables, aliases and recipes.

use std::collections::BTreeMap;

use super::makefile::logical_lines;
use crate::programs::holes::unknown;

#[derive(Default)]
pub struct Justfile {
    pub variables: BTreeMap<String, String>,
    aliases: BTreeMap<String, String>,
    pub recipes: Vec<Recipe>,
}

#[derive(Default)]
pub struct Recipe {
    pub name: String,
    /// Each as written, such as `*args` or `$name`, with its default.
    pub parameters: Vec<(String, Option<String>)>,
    /// Each a recipe's name and the expressions of its arguments.
    pub dependencies: Vec<Vec<String>>,
    pub body: Vec<(String, u32)>,
}

impl Justfile {
    pub fn parse(text: &str) -> Self {
        let (mut justfile, mut in_recipe) = (Self::default(), false);
        for (line, number) in logical_lines(text) {
            if line.starts_with([' ', '\t']) {
                if let Some(recipe) = justfile.recipes.last_mut().filter(|_| in_recipe) {
                    recipe.body.push((line.trim_start().into(), number));
                }
            } else if !line.is_empty() && !line.starts_with('#') {
                in_recipe = justfile.item(&line.replace("\\\n", " ")).is_some();
            }
        }
        justfile
    }

    /// `Some` for the head of a recipe.
    fn item(&mut self, line: &str) -> Option<()> {
        let words = words(line.trim_start_matches("export "));
        match &words[..] {
            ["alias", alias, ":", "=", name] => {
                _ = self.aliases.insert((*alias).into(), (*name).into())
            }
            [name, ":", "=", expression @ ..] => {
                let value = evaluate(expression, &self.variables);
                self.variables.insert((*name).into(), value);
            }
            [name, rest @ ..] if !name.starts_with('[') && !line.contains(":=") => {
                let (parameters, dependencies) =
                    rest.split_at(rest.iter().position(|word| *word == ":")?);
                self.recipes.push(Recipe {
                    name: name.trim_start_matches('@').into(),
                    parameters: self.parameters(parameters),
                    dependencies: calls(&dependencies[1..]),
                    body: Vec::new(),
                });
                return Some(());
            }
            _ => {}
        }
        None
    }

    fn parameters(&self, mut words: &[&str]) -> Vec<(String, Option<String>)> {
        let mut parameters = Vec::new();
        while let [name, rest @ ..] = words {
            let (name, rest) = match rest {
                [next, rest @ ..] if *name == "+" => (format!("*{next}"), rest),
                _ => ((*name).into(), rest),
            };
            let (default, rest) = match rest {
                ["=", default, rest @ ..] => (Some(evaluate(&[default], &self.variables)), rest),
                _ => (None, rest),
            };
            parameters.push((name, default));
            words = rest;
        }
        parameters
    }

    pub fn recipe(&self, name: &str) -> Option<&Recipe> {
        let name = self.aliases.get(name).map_or(name, String::as_str);
        self.recipes.iter().find(|recipe| recipe.name == name)
    }
}

/// `a (b "x") && c`.
fn calls(words: &[&str]) -> Vec<Vec<String>> {
    let (mut calls, mut is_open) = (Vec::<Vec<String>>::new(), false);
    for &word in words {
        match (word, calls.last_mut()) {
            ("(", _) => {
                calls.push(Vec::new());
                is_open = true;
            }
            (")", _) => is_open = false,
            ("&&", _) => {}
            (_, Some(call)) if is_open => call.push(word.into()),
            _ => calls.push(vec![word.into()]),
        }
    }
    calls
}

/// Names, strings with their quotes, and signs, up to a comment.
pub fn words(line: &str) -> Vec<&str> {
    const SIGNS: [char; 7] = [':', '=', '(', ')', '+', '/', ','];
    let (mut words, mut rest) = (Vec::new(), line.trim_start());
    while let Some(first) = rest.chars().next().filter(|&first| first != '#') {
        let length = match first {
            '"' | '\'' | '`' => rest[1..].find(first).map_or(rest.len(), |end| end + 2),
            _ if SIGNS.contains(&first) => 1,
            _ => rest
                .find(|c: char| c.is_whitespace() || SIGNS.contains(&c))
                .unwrap_or(rest.len()),
        };
        words.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    words
}

/// Strings and variables, joined by `+` or `/`. Anything else is unknown.
pub fn evaluate(words: &[&str], variables: &BTreeMap<String, String>) -> String {
    const LONGEST: usize = 4096;
    let mut value = String::new();
    let mut rest = words;
    while let [word, after @ ..] = rest {
        rest = after;
        match (*word, after) {
            ("+", _) => {}
            ("/", _) => value.push('/'),
            ("env" | "env_var_or_default", ["(", _, ",", default, ")", after @ ..]) => {
                value += &evaluate(&[default], variables);
                rest = after;
            }
            ("justfile_directory" | "justfile_dir", ["(", ")", after @ ..]) => {
                value.push('.');
                rest = after;
            }
            _ if word.starts_with(['"', '\'']) => value += word.trim_matches(['"', '\'']),
            _ => match variables
                .get(*word)
                .filter(|known| value.len() + known.len() < LONGEST)
            {
                Some(known) => value += known,
                None => return unknown(),
            },
        }
    }
    value
}
