//! Turns words into arguments: parameters, substitutions, braces, `~` and field splitting.
//! Globs stay as they are, and the rules judge the pattern.

use crate::effects::{Gap, path};
use crate::eval::evaluator::Evaluator;
use crate::eval::status::Status;
use crate::programs::System;
use crate::programs::holes::{self, UNKNOWN, UNSET, derived, is_known, unknown};
use crate::syntax::tree::{Parameter, Part, Word};
use crate::wordlist::{is_name, matches_glob_in_case};

// Private characters that stand for unquoted `{`, `,`, `}`, `~` and blanks while a word is built.
const OPEN: char = '\u{fdd0}';
const COMMA: char = '\u{fdd1}';
const CLOSE: char = '\u{fdd2}';
const TILDE: char = '\u{fdd3}';
const SPLIT: char = '\u{fdd4}';
/// Keeps a quoted empty string as an argument.
const KEEP: char = '\u{fdd5}';

/// A value that may be either of two. It expands to both, like `{a,b}`.
pub fn either(one: &str, other: &str) -> String {
    format!("{OPEN}{other}{COMMA}{one}{CLOSE}")
}

fn is_stand_in(c: char) -> bool {
    (OPEN..=KEEP).contains(&c)
}

pub fn all_fields(eval: &mut Evaluator, words: &[Word]) -> Vec<String> {
    let mut fields = Vec::with_capacity(words.len());
    for word in words {
        // The value in `export A=$b` or `local A=$b` is not split into fields.
        let assigns = matches!(word.first(), Some(Part::Bare(text)) if text.contains('='))
            && matches!(
                fields.first().map(String::as_str),
                Some("export" | "local" | "declare" | "readonly")
            );
        if assigns {
            fields.push(self::text(eval, word))
        } else {
            fields.append(&mut self::fields(eval, word))
        }
    }
    fields
}

pub fn fields(eval: &mut Evaluator, word: &Word) -> Vec<String> {
    if let [Part::Bare(text)] = &word[..]
        && !text.bytes().any(|byte| byte == b'{' || byte == b'~')
    {
        eval.spend(text.len());
        return vec![text.clone()];
    }
    let (mut pending, mut fields) = (vec![flatten(eval, word, true)], Vec::new());
    while let Some(text) = pending.pop().filter(|text| eval.spend(text.len())) {
        let Some((before, choices, after)) = braces(&text) else {
            fields.extend(
                text.split(SPLIT)
                    .filter(|field| !field.is_empty())
                    .map(|field| finish_field(eval, field)),
            );
            continue;
        };
        if !text[before.len()..text.len() - after.len()].contains(COMMA) {
            eval.variables.used_unsure = true;
            eval.gap(Gap::UnknownValue);
        }
        if eval.spend(text.len().saturating_mul(choices.len())) {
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
pub fn text(eval: &mut Evaluator, word: &Word) -> String {
    if let [Part::Quoted(text)] = &word[..] {
        return if eval.spend(text.len()) {
            text.clone()
        } else {
            String::new()
        };
    }
    let flat = flatten(eval, word, false);
    finish_field(eval, &flat)
}

fn flatten(eval: &mut Evaluator, word: &Word, splits: bool) -> String {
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
                eval.nested(|eval| self::parameter(eval, parameter)),
                parameter.quoted,
            ),
            Part::Output { script, quoted } => {
                let mut output = eval.in_subshell(|eval| super::script(eval, script, ""));
                // A substitution finishes before any redirection opens a file.
                if !is_known(&output) {
                    output = eval
                        .holes
                        .narrowing(&output, |lines| lines.is_captured = true);
                }
                (eval.variables.used_unsure, eval.status) = (true, Status::Unknown);
                (vec![output.trim_end_matches('\n').into()], *quoted)
            }
            Part::Process(script) => {
                let output = eval.in_subshell(|eval| super::script(eval, script, ""));
                let file = format!("/dev/fd/{}", 63 + eval.written.files.len());
                eval.written.files.insert(eval.resolve(&file), output);
                (vec![file], true)
            }
            Part::Opaque(inside) => {
                let inside = eval.nested(|eval| text(eval, inside));
                note_arithmetic(eval, &inside);
                (vec![derived(&inside)], true)
            }
            Part::Array(items) => (
                vec![eval.nested(|eval| all_fields(eval, items)).join("\n")],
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
        if !eval.spend(flat.len() - before) {
            break;
        }
    }
    flat
}

/// Expands `~`, and turns the stand-ins back into text.
fn finish_field(eval: &Evaluator, field: &str) -> String {
    let Some(first) = field.find(is_stand_in) else {
        return field.into();
    };
    let (mut text, mut rest) = (field[..first].to_owned(), &field[first..]);
    if let Some(after) = rest.strip_prefix(TILDE)
        && (text.is_empty() || text.strip_suffix('=').is_some_and(is_name))
    {
        let user = after.split('/').next().unwrap_or_default();
        let home = eval
            .variables
            .values("HOME")
            .map_or_else(|| eval.scope.roots.home.clone(), |home| home.concat());
        text += &match user {
            "" => home,
            "+" => eval.scope.cwd.to_string(),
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

fn parameter(eval: &mut Evaluator, parameter: &Parameter) -> Vec<String> {
    let name = parameter.name.as_str();
    let mut values = match (name, name.parse::<usize>()) {
        ("#", _) => vec![eval.scope.positional.len().saturating_sub(1).to_string()],
        ("@" | "*", _) => eval.scope.positional.iter().skip(1).cloned().collect(),
        (_, Ok(at)) => vec![
            eval.scope
                .positional
                .get(at)
                .cloned()
                .unwrap_or_else(|| if at == 0 { UNKNOWN } else { UNSET }.into()),
        ],
        _ => eval.get(name),
    };
    if name.starts_with(|c: char| c.is_ascii_digit() || "#@*".contains(c)) {
        let is_many = |word: &String| !is_known(word) || word.contains('*');
        eval.variables.used_unsure |= eval
            .variables
            .get("@")
            .is_some_and(|arguments| !arguments.is_sure)
            || (eval.scope.positional.iter().skip(1).any(is_many) && name == "#");
    }
    if let Ok(at) = text(eval, &parameter.index).parse::<usize>() {
        values = vec![values.get(at).cloned().unwrap_or_else(unknown)];
    }
    if parameter.operator.is_empty() {
        let must_be_set = eval.scope.exits_on_unset;
        return if must_be_set {
            values
                .iter()
                .map(|value| holes::assuming_set(value))
                .collect()
        } else {
            values
        };
    }
    let operand = text(eval, &parameter.operand);
    let is_unset = values
        .iter()
        .all(|value| value.chars().all(holes::is_unset));
    // In the call's own text, a variable that the hook lacks may well be set.
    eval.variables.used_unsure |= is_unset && !eval.trace.is_in_file() && is_name(name);
    match parameter.operator.trim_start_matches(':') {
        "-" if is_unset => vec![operand],
        "=" if is_unset => {
            eval.set(name, vec![operand.clone()]);
            vec![operand]
        }
        "?" if is_unset => {
            eval.set(name, vec![unknown()]);
            vec![unknown()]
        }
        "-" | "=" | "?" => values,
        "length" => vec![unknown()],
        // A few characters, as in `${KEY:0:4}`, identify a key without revealing it.
        "other" if is_short_substring(&operand) => vec![unknown()],
        "+" => {
            eval.variables.used_unsure |= !is_unset && !values.iter().all(|value| is_known(value));
            vec![if is_unset { String::new() } else { operand }]
        }
        operator => values
            .iter()
            .map(|value| edited(value, operator, &operand))
            .collect(),
    }
}

/// Whether a substring expansion takes only a few characters: `:0:4` or `: -4`.
fn is_short_substring(operand: &str) -> bool {
    let count = operand
        .strip_prefix(":0:")
        .or_else(|| operand.strip_prefix("::"))
        .or_else(|| operand.strip_prefix(": -"));
    count.is_some_and(|count| count.parse::<u8>().is_ok_and(|count| count <= 10))
}

/// Arithmetic is not worked out, so the variables that it assigns become unknown.
pub fn note_arithmetic(eval: &mut Evaluator, expression: &str) {
    if expression.replace("==", "").contains('=')
        || expression.contains("++")
        || expression.contains("--")
    {
        let names = expression
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .filter(|name| is_name(name));
        names
            .take(8)
            .for_each(|name| eval.set(name, vec![unknown()]));
    }
}

/// Applies `${value%pattern}` and similar operators.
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
            .find(|(head, _)| matches_glob_in_case(pattern, head))
            .map(|(_, tail)| tail),
        "%" | "%%" => halves
            .find(|(_, tail)| matches_glob_in_case(pattern, tail))
            .map(|(head, _)| head),
        _ => return unknown(),
    };
    // Each match of a glob gives a different name, so that part is unknown.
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
            let inside = &text[start + OPEN.len_utf8()..at];
            let choices: Vec<_> = if inside.contains(COMMA) {
                inside.split(COMMA).collect()
            } else {
                inside.split("..").take(2).collect()
            };
            if choices.len() > 1 {
                return Some((&text[..start], choices, &text[at + CLOSE.len_utf8()..]));
            }
        }
    }
    None
}
