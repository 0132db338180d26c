//! Follows a program given to an interpreter, statement by statement, and keeps what its names mean.

mod calls;
mod cloud;
mod imports;
mod spans;
mod values;

use std::collections::BTreeMap;

use imports::Imports;
use spans::{REACH, extent, receiver};

use crate::guard::families::download;
use crate::guard::path;
use crate::guard::text::{SECRET, listed, unknown};
use crate::guard::walk::Walk;
use crate::shell::syntax::script::{Language, Token, tokens};

/// Judges `code` and gives what it may print.
pub fn run(walk: &mut Walk, language: Language, code: &str, argv: &[String]) -> String {
    download::check_code(walk, "the interpreter", code);
    if !walk.spend(code.len() * 4) {
        return unknown();
    }
    let tokens = tokens(code, language);
    let mut program = Program {
        walk,
        language,
        code,
        tokens: &tokens,
        argv,
        variables: BTreeMap::new(),
        imports: Imports::default(),
        output: unknown(),
        in_memory: None,
        has_sdk: None,
    };
    for at in 0..tokens.len() {
        program.step(&tokens, at);
    }
    let calls = |names| {
        tokens
            .iter()
            .any(|token| matches!(token, Token::Name(name) if listed(names, name)))
    };
    // A short program may give its value to the caller. Python's shows only what it is told to.
    let keeps_it = || {
        !calls("print pprint log puts echo stdout say")
            && (tokens.len() > REACH
                || language == Language::Python
                    && !calls(
                        "write dump post put request send sendall urlopen exit raise system subprocess",
                    ))
    };
    if program.output.contains(SECRET) && keeps_it() {
        unknown()
    } else {
        program.output
    }
}

struct Program<'a, 'w> {
    walk: &'a mut Walk<'w>,
    language: Language,
    code: &'a str,
    tokens: &'a [Token<'a>],
    argv: &'a [String],
    variables: BTreeMap<&'a str, String>,
    imports: Imports<'a>,
    output: String,
    /// Whether the program's database is a throwaway one.
    in_memory: Option<bool>,
    has_sdk: Option<bool>,
}

impl<'a> Program<'a, '_> {
    fn step(&mut self, tokens: &[Token<'a>], at: usize) {
        use Token::{Name, Symbol};
        let before = &tokens[..at];
        let in_list = before.last() == Some(&Symbol(b','));
        match &tokens[at..] {
            [Token::Command(text), ..] => self.shell(text),
            [Name(keyword @ ("import" | "require")), rest @ ..] => {
                self.imports.note(keyword, before, extent(rest))
            }
            [Name(_), Symbol(b'='), Symbol(b'=' | b'>'), ..] => {}
            [Name(name), Symbol(b'=') | Name("in" | "of"), rest @ ..] if !in_list => {
                self.bind(name, rest)
            }
            [
                Name(name),
                sign @ Symbol(b'+' | b'/'),
                Symbol(b'='),
                rest @ ..,
            ] => {
                let value = self.value(&[&[Name(name), *sign], extent(rest)].concat());
                self.variables.insert(name, value);
            }
            // Names that are given a value in a way that is not followed.
            [Name("as"), Name(name), ..]
            | [Name("for"), Name(name), Symbol(b','), ..]
            | [Name(name), Name("in"), ..] => {
                self.variables.insert(name, unknown());
            }
            // A comprehension names its variable after the expression that uses it.
            [Symbol(b'['), rest @ ..] if self.language == Language::Python => {
                self.comprehension(rest)
            }
            [Name("if"), rest @ ..] => self.condition(rest),
            [Name(name), Symbol(b'('), rest @ ..] => self.call(name, receiver(before), rest),
            [Name(name), rest @ ..] if self.language == Language::Other => {
                self.call(name, receiver(before), rest)
            }
            _ => {}
        }
    }

    fn bind(&mut self, name: &'a str, rest: &[Token]) {
        let mut parts =
            extent(rest).split(|token| matches!(token, Token::Symbol(b':') | Token::Name("if")));
        let value = self.value(parts.next().unwrap_or_default());
        self.variables.insert(name, value);
    }

    fn comprehension(&mut self, rest: &[Token<'a>]) {
        // Only a call can do harm there.
        if !matches!(rest, [Token::Name(_), Token::Symbol(b'.' | b'('), ..]) {
            return;
        }
        let inside = extent(rest);
        let at = inside.iter().position(|token| *token == Token::Name("for"));
        if let Some([_, Token::Name(name), Token::Name("in"), items @ ..]) =
            at.map(|at| &inside[at..])
        {
            self.bind(name, items);
            if items.contains(&Token::Name("if")) {
                self.select(name);
            }
        }
    }

    /// A name that is tested stands for only some of a folder's files, unless the test leaves
    /// those few out.
    fn condition(&mut self, rest: &[Token<'a>]) {
        let tested = rest.iter().take(4).find_map(|token| match token {
            Token::Name(name)
                if self
                    .variables
                    .get(name)
                    .is_some_and(|value| value.contains('*')) =>
            {
                Some(*name)
            }
            _ => None,
        });
        let Some(name) = tested else { return };
        let test = extent(rest);
        let negated = test.contains(&Token::Name("not")) || test.contains(&Token::Symbol(b'!'));
        let skips = rest
            .iter()
            .take(test.len() + 2)
            .any(|token| *token == Token::Name("continue"));
        if negated == skips {
            self.select(name);
        }
    }

    fn select(&mut self, name: &str) {
        if let Some(value) = self
            .variables
            .get_mut(name)
            .filter(|value| path::name(value) == "*")
        {
            *value = value.replace('*', &unknown());
        }
    }
}
