//! Turns words into arguments: parameters, substitutions, braces, `~` and field splitting.
//! Globs stay as they are, and the rules judge the pattern.

use crate::guard::path;
use crate::guard::text::{
    UNKNOWN, UNSET, derived, holds_either, is_known, is_name, matches, unknown,
};
use crate::guard::walk::Walk;
use crate::shell::syntax::tree::{Parameter, Part, Word};

// Stand-ins for characters that were unquoted, while a word is being put together.
const OPEN: char = '\u{10}';
const COMMA: char = '\u{11}';
const CLOSE: char = '\u{12}';
const TILDE: char = '\u{13}';
const SPLIT: char = '\u{14}';
/// Keeps a quoted empty string as an argument.
const KEEP: char = '\u{15}';

/// A value that is one of two, which expands as braces do.
pub(super) fn either(one: &str, other: &str) -> String {
    format!("{OPEN}{other}{COMMA}{one}{CLOSE}")
}

fn is_stand_in(c: char) -> bool {
    (OPEN..=KEEP).contains(&c)
}

impl Walk<'_> {
    pub(super) fn all_fields(&mut self, words: &[Word]) -> Vec<String> {
        let mut fields = Vec::with_capacity(words.len());
        for word in words {
            // What `export` and its kin assign is not split.
            let assigns = matches!(word.first(), Some(Part::Bare(text)) if text.contains('='))
                && matches!(
                    fields.first().map(String::as_str),
                    Some("export" | "local" | "declare" | "readonly")
                );
            if assigns {
                fields.push(self.text(word))
            } else {
                fields.append(&mut self.fields(word))
            }
        }
        fields
    }

    pub(super) fn fields(&mut self, word: &Word) -> Vec<String> {
        if let [Part::Bare(text)] = &word[..]
            && !holds_either(text, b'{', b'~')
        {
            self.spend(text.len());
            return vec![text.clone()];
        }
        let (mut pending, mut fields) = (vec![self.flatten(word, true)], Vec::new());
        while let Some(text) = pending.pop().filter(|text| self.spend(text.len())) {
            let Some((before, choices, after)) = braces(&text) else {
                fields.extend(
                    text.split(SPLIT)
                        .filter(|field| !field.is_empty())
                        .map(|field| self.settle(field)),
                );
                continue;
            };
            if self.spend(text.len().saturating_mul(choices.len())) {
                pending.extend(
                    choices
                        .iter()
                        .rev()
                        .map(|choice| [before, choice, after].concat()),
                );
            }
        }
        fields
    }

    /// The word as one string, as in an assignment.
    pub(super) fn text(&mut self, word: &Word) -> String {
        if let [Part::Quoted(text)] = &word[..] {
            return if self.spend(text.len()) {
                text.clone()
            } else {
                String::new()
            };
        }
        let flat = self.flatten(word, false);
        self.settle(&flat)
    }

    fn flatten(&mut self, word: &Word, splits: bool) -> String {
        let mut flat = String::new();
        for part in word {
            let before = flat.len();
            let (values, quoted) = match part {
                Part::Bare(text) => {
                    flat.extend(text.chars().map(stand_in));
                    (Vec::new(), false)
                }
                Part::Quoted(text) => (vec![text.clone()], true),
                Part::Parameter(parameter) => (
                    self.nested(|walk| walk.parameter(parameter)),
                    parameter.quoted,
                ),
                Part::Output { script, quoted } => {
                    // It has ended before any redirection opens a file.
                    let read = std::mem::take(&mut self.last_read);
                    let output = self.apart(|walk| walk.script(script, ""));
                    self.last_read = read;
                    (vec![output.trim_end_matches('\n').into()], *quoted)
                }
                Part::Process(script) => {
                    let output = self.apart(|walk| walk.script(script, ""));
                    let file = format!("/dev/fd/{}", 63 + self.files.len());
                    self.files.insert(self.resolve(&file), output);
                    (vec![file], true)
                }
                Part::Opaque(inside) => {
                    (vec![derived(&self.nested(|walk| walk.text(inside)))], true)
                }
                Part::Array(items) => (
                    vec![self.nested(|walk| walk.all_fields(items)).join("\n")],
                    true,
                ),
            };
            for (at, value) in values.iter().enumerate() {
                flat.extend((at > 0).then_some(if splits { SPLIT } else { ' ' }));
                if splits && !quoted {
                    flat.extend(
                        value
                            .chars()
                            .map(|c| if c.is_ascii_whitespace() { SPLIT } else { c }),
                    );
                } else {
                    flat.extend(value.is_empty().then_some(KEEP));
                    flat.push_str(value);
                }
            }
            if !self.spend(flat.len() - before) {
                break;
            }
        }
        flat
    }

    /// Expands `~`, and turns the stand-ins back into text.
    fn settle(&self, field: &str) -> String {
        let Some(first) = field.find(is_stand_in) else {
            return field.into();
        };
        let (mut text, mut rest) = (field[..first].to_owned(), &field[first..]);
        if let Some(after) = rest.strip_prefix(TILDE)
            && (text.is_empty() || text.strip_suffix('=').is_some_and(is_name))
        {
            let user = after.split('/').next().unwrap_or_default();
            let home = self
                .assigned("HOME")
                .map_or_else(|| self.shell.places.home.clone(), |home| home.concat());
            text += &match user {
                "" => home,
                "+" => self.shell.cwd.to_string(),
                "root" => "/root".into(),
                _ if user == path::name(&home) => home,
                _ if is_name(user) => ["/home/", user].concat(),
                _ => ["~", &user.replace(is_stand_in, "")].concat(),
            };
            rest = &after[user.len()..];
        }
        text.extend(rest.chars().filter_map(plain));
        text
    }

    fn parameter(&mut self, parameter: &Parameter) -> Vec<String> {
        let name = parameter.name.as_str();
        let mut values = match (name, name.parse::<usize>()) {
            ("@" | "*", _) => self.shell.positional.iter().skip(1).cloned().collect(),
            (_, Ok(at)) => vec![
                self.shell
                    .positional
                    .get(at)
                    .cloned()
                    .unwrap_or_else(|| if at == 0 { UNKNOWN } else { UNSET }.into()),
            ],
            _ => self.variable(name),
        };
        if let Ok(at) = self.text(&parameter.index).parse::<usize>() {
            values = vec![values.get(at).cloned().unwrap_or_else(unknown)];
        }
        if parameter.operator.is_empty() {
            return values;
        }
        let operand = self.text(&parameter.operand);
        let is_unset = values
            .iter()
            .all(|value| value.trim_matches(UNSET).is_empty());
        match parameter.operator.trim_start_matches(':') {
            "-" if is_unset => vec![operand],
            "=" if is_unset => {
                self.set(name, vec![operand.clone()]);
                vec![operand]
            }
            "?" if is_unset => {
                self.set(name, vec![unknown()]);
                vec![unknown()]
            }
            "-" | "=" | "?" => values,
            "length" => vec![unknown()],
            "+" => vec![if is_unset { String::new() } else { operand }],
            operator => values
                .iter()
                .map(|value| edited(value, operator, &operand))
                .collect(),
        }
    }
}

/// `${value%pattern}` and its kin.
fn edited(value: &str, operator: &str, pattern: &str) -> String {
    if !is_known(value) || value.len() > 256 || pattern.len() > 32 {
        return derived(value);
    }
    let mut cuts: Vec<_> = (0..=value.len())
        .filter(|&at| value.is_char_boundary(at))
        .collect();
    if matches!(operator, "%" | "##") {
        cuts.reverse();
    }
    let mut halves = cuts.into_iter().map(|at| value.split_at(at));
    let kept = match operator {
        "#" | "##" => halves
            .find(|(head, _)| matches(pattern, head))
            .map(|(_, tail)| tail),
        "%" | "%%" => halves
            .find(|(_, tail)| matches(pattern, tail))
            .map(|(head, _)| head),
        _ => return unknown(),
    };
    // Of a glob's matches, each gives another name, which is not known.
    kept.unwrap_or(value).replace('*', &unknown())
}

fn stand_in(c: char) -> char {
    match c {
        '{' => OPEN,
        ',' => COMMA,
        '}' => CLOSE,
        '~' => TILDE,
        other => other,
    }
}

fn plain(c: char) -> Option<char> {
    match c {
        OPEN => Some('{'),
        COMMA => Some(','),
        CLOSE => Some('}'),
        TILDE => Some('~'),
        KEEP => None,
        other => Some(other),
    }
}

/// The first innermost braces that expand: the text before, the choices, and the text after.
/// A range gives only its two ends.
fn braces(text: &str) -> Option<(&str, Vec<&str>, &str)> {
    let mut open = None;
    for (at, c) in text.char_indices() {
        if c == OPEN {
            open = Some(at);
        } else if let Some(start) = open.take_if(|_| c == CLOSE) {
            let inside = &text[start + 1..at];
            let choices: Vec<_> = if inside.contains(COMMA) {
                inside.split(COMMA).collect()
            } else {
                inside.split("..").take(2).collect()
            };
            if choices.len() > 1 {
                return Some((&text[..start], choices, &text[at + 1..]));
            }
        }
    }
    None
}
