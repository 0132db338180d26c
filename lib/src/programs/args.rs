//! A program's arguments, sorted into options and operands.

use super::holes::{is_hole, readable};
use crate::effects::path;
use crate::text::pieces;
use crate::wordlist::{in_list, in_list_in_case, matches_any_glob, matches_glob};

/// One program about to run.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// In lower case, without folder or `.exe`.
    pub program: &'a str,
    pub args: &'a [String],
    pub stdin: &'a str,
}

impl<'a> Call<'a> {
    /// The call as a person would write it, with the values that may be secret left out.
    pub fn line(&self) -> String {
        let mut line = String::from(self.program);
        for arg in self.args.iter().take(12) {
            let arg = &arg[..arg.floor_char_boundary(200)];
            line.push(' ');
            line.push_str(if arg.contains("://") && arg.contains('@') {
                "…"
            } else {
                arg
            });
        }
        readable(&line)
    }

    /// Parses the arguments, with `-abc` as three options. Those named in `valued` take a value.
    pub fn parse(&self, valued: &str) -> Args<'a> {
        Args::read(self.args, valued, Style::Clusters)
    }

    /// Reads `-abc` as one option.
    pub(crate) fn parse_long(&self, valued: &str) -> Args<'a> {
        Args::read(self.args, valued, Style::Long)
    }

    /// The options before the first operand, and the words from there on.
    pub(crate) fn leading(&self, valued: &str) -> (Args<'a>, &'a [String]) {
        let args = Args::read(self.args, valued, Style::Leading);
        let rest = &self.args[args.read..];
        (args, rest)
    }

    pub(crate) fn with_args(&self, args: &'a [String]) -> Self {
        Self { args, ..*self }
    }

    /// Whether one of the listed words is an argument, in any letter case.
    pub(crate) fn has_arg(&self, words: &str) -> bool {
        self.args.iter().any(|arg| in_list(words, arg))
    }

    pub(crate) fn has_arg_like(&self, patterns: &str) -> bool {
        self.args.iter().any(|arg| matches_any_glob(patterns, arg))
    }

    /// Whether an argument that is not known could be an option.
    pub(crate) fn may_hide_option(&self) -> bool {
        let mut options = self.args.iter().take_while(|arg| *arg != "--");
        options.any(|arg| arg.trim_start_matches('-').starts_with(is_hole))
    }

    /// Whether the call only prints help or is a dry run.
    pub(crate) fn is_help_or_dry_run(&self) -> bool {
        const OPTIONS: &str = "--help -help --dry-run --dryrun -dry-run --dry-run=client --dry-run=server \
            --dry-run=true --what-if -whatif --pretend --preview-only --generate-cli-skeleton";
        self.args.first().is_some_and(|first| first == "help")
            || self
                .args
                .last()
                .is_some_and(|last| last == "help" || last == "-h")
            || self
                .args
                .iter()
                .any(|arg| arg == "/?" || (arg.starts_with('-') && in_list(OPTIONS, arg)))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Clusters,
    Long,
    Leading,
}

#[derive(Default)]
pub struct Args<'a> {
    /// Names without their dashes.
    pub options: Vec<(&'a str, Option<&'a str>)>,
    pub operands: Vec<&'a str>,
    /// How many operands came before `--`.
    pub separator: Option<usize>,
    read: usize,
}

impl<'a> Args<'a> {
    fn read(words: &'a [String], valued: &str, style: Style) -> Self {
        let mut args = Self::default();
        while let Some(word) = words.get(args.read) {
            let is_option = word.len() > 1 && word.starts_with('-') && args.separator.is_none();
            if !is_option && style == Style::Leading {
                break;
            }
            args.read += 1;
            let next = words.get(args.read).map(String::as_str);
            if !is_option {
                args.operands.push(word);
            } else if word == "--" {
                args.separator = Some(args.operands.len());
            } else if word.starts_with("--") || style == Style::Long {
                args.long(word.trim_start_matches('-'), next, valued);
            } else {
                args.cluster(&word[1..], next, valued);
            }
        }
        args
    }

    fn long(&mut self, option: &'a str, next: Option<&'a str>, valued: &str) {
        if let Some((name, value)) = option.split_once('=') {
            self.options.push((name, Some(value)));
        } else {
            let value = next.filter(|_| in_list_in_case(valued, option));
            self.read += usize::from(value.is_some());
            self.options.push((option, value));
        }
    }

    fn cluster(&mut self, letters: &'a str, next: Option<&'a str>, valued: &str) {
        for (at, letter) in letters.char_indices() {
            let (name, rest) = letters[at..].split_at(letter.len_utf8());
            if rest.is_empty() {
                return self.long(name, next, valued);
            }
            if in_list_in_case(valued, name) {
                return self.options.push((
                    name,
                    Some(
                        rest.strip_prefix('=')
                            .filter(|value| !value.is_empty())
                            .unwrap_or(rest),
                    ),
                ));
            }
            self.options.push((name, None));
        }
    }

    /// Whether one of the named options is on.
    pub fn has(&self, names: &str) -> bool {
        self.options
            .iter()
            .any(|&(name, value)| in_list_in_case(names, name) && value != Some("false"))
    }

    /// Like [`Self::has`], for programs that accept the start of a long option.
    pub(crate) fn has_abbreviated(&self, names: &str) -> bool {
        let starts =
            |given: &str| given.len() > 1 && names.split(' ').any(|name| name.starts_with(given));
        self.has(names) || self.options.iter().any(|&(given, _)| starts(given))
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        self.options
            .iter()
            .filter(move |(name, _)| in_list_in_case(names, name))
            .filter_map(|option| option.1)
    }

    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).last()
    }

    /// The operand at `index`, or an empty string.
    pub(crate) fn operand(&self, index: usize) -> &'a str {
        self.operands.get(index).copied().unwrap_or_default()
    }

    pub(crate) fn operands_from(&self, index: usize) -> &[&'a str] {
        self.operands.get(index..).unwrap_or_default()
    }

    /// The first option that is not among `names`. A number, as in `head -20`, is always allowed.
    pub(crate) fn first_other_option(&self, names: &str) -> Option<&'a str> {
        let mut given = self.options.iter().map(|option| option.0);
        given.find(|name| {
            !in_list_in_case(names, name) && !name.bytes().all(|byte| byte.is_ascii_digit())
        })
    }

    /// Whether the first operands hold one of the `|`-separated phrases. The phrase may start
    /// late, because the values of options that we do not know look like operands.
    pub(crate) fn has_subcommand(&self, phrases: &str) -> bool {
        (0..self.operands.len().min(7)).any(|start| self.phrase_at(phrases, start).is_some())
    }

    /// The number of words in the phrase that the operands hold from `start` on.
    pub(crate) fn phrase_at(&self, phrases: &str, start: usize) -> Option<usize> {
        pieces(phrases, b'|').find_map(|phrase| {
            pieces(phrase, b' ').try_fold(0, |at, word| {
                matches_glob(word, self.operands.get(start + at)?).then_some(at + 1)
            })
        })
    }
}

/// A command word as [`Call::program`] has it.
pub fn program_name(word: &str) -> String {
    let mut name = path::name(word).to_ascii_lowercase();
    if matches!(path::extension(&name), "exe" | "cmd" | "bat" | "com") {
        name.truncate(name.len() - 4);
    }
    name
}
