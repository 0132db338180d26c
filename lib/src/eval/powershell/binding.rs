//! How PowerShell gives arguments to a cmdlet's parameters.

use super::BLOCK;
use crate::wordlist::{in_list, strip_prefix_any_case};

pub enum Arg {
    /// With its dash, and the value that followed a colon.
    Named(String, Option<Vec<String>>),
    Plain(Vec<String>),
}

impl Arg {
    /// As a program would receive it.
    pub(super) fn words(&self) -> Vec<String> {
        match self {
            Self::Named(name, None) => vec![name.clone()],
            Self::Named(name, Some(values)) => vec![format!("{name}:{}", values.join(","))],
            Self::Plain(values) => values
                .iter()
                .map(|value| value.trim_start_matches(BLOCK).into())
                .collect(),
        }
    }
}

/// Arguments sorted as a cmdlet binds them. A parameter's name may be shortened: `-Rec` is
/// `-Recurse`.
pub struct Bound<'a> {
    pub named: Vec<(&'a str, &'a [String])>,
    pub positional: Vec<&'a [String]>,
    pub input: &'a [String],
}

pub fn abbreviates(given: &str, names: &str) -> bool {
    names
        .split(' ')
        .any(|name| strip_prefix_any_case(name, given).is_some())
}

impl<'a> Bound<'a> {
    pub fn new(args: &'a [Arg], input: &'a [String]) -> Self {
        const SWITCHES: &str = "recurse rf fr force whatif confirm verbose passthru raw append nonewline noclobber \
            directory hidden quiet simplematch casesensitive notmatch allmatches wait nonewwindow usebasicparsing useb";
        let mut bound = Self {
            named: Vec::new(),
            positional: Vec::new(),
            input,
        };
        let mut args = args.iter().peekable();
        while let Some(arg) = args.next() {
            match arg {
                Arg::Plain(values) => bound.positional.push(values),
                Arg::Named(name, Some(values)) => bound.named.push((&name[1..], values)),
                Arg::Named(name, None) => {
                    let name = &name[1..];
                    let is_switch = (abbreviates(name, SWITCHES) && !in_list("p pa v", name))
                        || in_list("file", name);
                    let value = args.next_if(|next| !is_switch && matches!(next, Arg::Plain(_)));
                    bound.named.push((
                        name,
                        if let Some(Arg::Plain(values)) = value {
                            values
                        } else {
                            &[]
                        },
                    ));
                }
            }
        }
        bound
    }

    pub fn named(&self, names: &str) -> Option<&'a [String]> {
        self.named
            .iter()
            .find(|(given, _)| abbreviates(given, names))
            .map(|entry| entry.1)
    }

    pub fn has(&self, names: &str) -> bool {
        self.named(names).is_some_and(|values| values != ["false"])
    }

    /// The named parameter, or else the next positional argument.
    pub fn take(&mut self, names: &str) -> Option<&'a [String]> {
        let given = self.named(names).filter(|values| !values.is_empty());
        given.or_else(|| (!self.positional.is_empty()).then(|| self.positional.remove(0)))
    }

    pub fn paths(&mut self) -> &'a [String] {
        self.take("path literalpath filepath lp")
            .unwrap_or(self.input)
    }

    pub fn text(&mut self, names: &str) -> String {
        self.take(names).unwrap_or(self.input).join("\n")
    }
}
