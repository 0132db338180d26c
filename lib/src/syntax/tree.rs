//! The tree that both bash and cmd are parsed into.

use std::cell::OnceCell;
use std::rc::Rc;

pub type Script = Vec<Pipeline>;
pub type Word = Vec<Part>;

#[derive(Debug)]
pub struct Pipeline {
    pub link: Link,
    pub stages: Vec<Command>,
    pub background: bool,
    /// It follows a `!`.
    pub(crate) is_negated: bool,
    /// From 1; 0 where it is not known.
    pub line: u32,
}

/// How a pipeline follows the one before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Link {
    Then,
    And,
    Or,
}

#[derive(Debug)]
pub struct Command {
    pub kind: Kind,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug)]
pub enum Kind {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    Subshell(Script),
    Group(Script),
    /// `if`: conditions and bodies, of which one runs. An `else` has an empty condition.
    Branches(Vec<(Script, Script)>),
    Case {
        subject: Word,
        /// Each arm's patterns and body.
        arms: Vec<(Vec<Word>, Script)>,
        /// An arm ends in `;&` or `;;&`, so more than one may run.
        falls_through: bool,
    },
    While {
        /// It is an `until`.
        is_negated: bool,
        condition: Script,
        body: Script,
    },
    /// Without `items`, the loop is over the positional parameters.
    For {
        name: String,
        items: Option<Vec<Word>>,
        body: Script,
    },
    Function {
        name: String,
        body: Rc<Command>,
    },
    /// The words and operators of a `[[`, or of cmd's `if`.
    Test(Vec<Word>),
    Arithmetic(Word),
    /// A line of cmd that sets `names` and then has a `%NAME%`, which is the variable `NAME%` in `body`.
    Line {
        names: Vec<String>,
        body: Script,
    },
}

impl Kind {
    pub(crate) fn into_script(self) -> Script {
        let stages = vec![Command {
            kind: self,
            redirects: Vec::new(),
        }];
        vec![Pipeline {
            link: Link::Then,
            stages,
            background: false,
            is_negated: false,
            line: 0,
        }]
    }
}

#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    pub append: bool,
    pub value: Word,
}

#[derive(Debug)]
pub enum Redirect {
    Read(Word),
    /// `stdout` is false when only another descriptor goes to the file.
    Write {
        target: Word,
        append: bool,
        stdout: bool,
    },
    /// A here-document or here-string. A document's text comes after the rest of its line.
    Text(Rc<OnceCell<Word>>),
}

#[derive(Debug)]
pub enum Part {
    /// Open to brace and tilde expansion.
    Bare(String),
    Quoted(String),
    Parameter(Box<Parameter>),
    /// `$(…)` and backticks.
    Output {
        script: Script,
        quoted: bool,
    },
    /// `<(…)` and `>(…)`.
    Process(Script),
    /// Arithmetic and the like: the value is unknown, but what it holds is expanded.
    Opaque(Word),
    /// The `(a b)` of an assignment.
    Array(Vec<Word>),
}

#[derive(Debug, Default)]
pub struct Parameter {
    pub name: String,
    pub index: Word,
    /// As in `${name:-operand}`; empty for none.
    pub(crate) operator: &'static str,
    pub(crate) operand: Word,
    pub(crate) quoted: bool,
}

impl Part {
    pub(crate) fn variable(name: &str, quoted: bool) -> Self {
        Self::Parameter(Box::new(Parameter {
            name: name.into(),
            quoted,
            ..Parameter::default()
        }))
    }
}

/// Adds quoted text to a word, joining it to quoted text before it.
pub fn push_quoted(word: &mut Word, text: &str) {
    match word.last_mut() {
        Some(Part::Quoted(before)) => before.push_str(text),
        _ => word.push(Part::Quoted(text.into())),
    }
}

/// The word's text with quotes removed and expansions left out.
pub fn literal(word: &Word) -> String {
    let texts = word.iter().filter_map(|part| match part {
        Part::Bare(text) | Part::Quoted(text) => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}
