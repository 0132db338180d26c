//! Finds the secrets among a program's arguments, wherever its command line stands: alone, inside
//! another command, in an error message or in a sentence.

use std::ops::Range;

use super::looks::{is_opaque, is_place, is_placeholder};
use super::programs::{Operand, Program};
use super::{Found, after, before, in_list};
use crate::syntax::bash::tokens;
use crate::text::pieces;

const LONGEST_LINE: usize = 2048;
/// Words of the commands that read a secret from their input.
const SECRET_READERS: &str = "login -S passwd chpasswd smbpasswd secret secrets secret-tool kinit cryptsetup gpg su \
    --password-stdin --passwd-on-stdin --with-token --stdin vncpasswd openconnect env";

#[derive(Default)]
pub struct Reader {
    /// The program that was read last, and how far.
    last: Range<usize>,
    read_to: usize,
}

impl Reader {
    pub fn read(&mut self, text: &str, name: Range<usize>, program: Program, found: &mut Found) {
        let rest = after(text, name.end, LONGEST_LINE);
        let is_repeat = name.start < self.read_to && text[self.last.clone()] == text[name.clone()];
        let cannot_send = program.operand == Operand::Piped && !rest.contains('|');
        if is_repeat || cannot_send || !rest.starts_with([' ', '"', '\'', '\t']) {
            return;
        }
        let line = as_shell_text(rest, before(text, name.start, 200));
        let mut tokens = tokens(&line);
        // The text after `<<<` counts as an argument.
        let is_operator =
            |token: &Range<usize>| token.len() == 1 && ";&|()>\n".contains(&line[token.clone()]);
        let words: Vec<_> = tokens
            .by_ref()
            .take_while(|token| !is_operator(token))
            .collect();
        let end = words.last().map_or(0, |word| word.end);
        (self.last, self.read_to) = (name.clone(), name.end + end);
        let has = |word: &Range<usize>| in_list(program.only_with, &line[word.clone()]);
        if !program.only_with.is_empty() && !words.iter().any(has) {
            return;
        }
        let mut secrets = option_values(&line, &words, &program);
        if program.operand != Operand::Piped {
            secrets.extend(operands(&line, &words, program.operand));
        } else if line[end..].trim_start().starts_with('|') {
            let reader = tokens.take_while(|token| !is_operator(token));
            let reader: Vec<_> = reader.map(|word| &line[word]).collect();
            let encodes_login = reader.first() == Some(&"base64")
                && (reader.len() == 1 || !reader[1].contains('d'));
            let reads_secret = |word: &&str| pieces(SECRET_READERS, b' ').any(|it| it == *word);
            if reader.first() != Some(&"grep") && (encodes_login || reader.iter().any(reads_secret))
            {
                secrets.extend(operands(&line, &words, Operand::Piped));
            }
        }
        secrets.retain(|secret| !is_placeholder(&line[secret.clone()]));
        found.extend(
            secrets
                .iter()
                .map(|it| name.end + it.start..name.end + it.end),
        );
    }
}

/// Text of the same length that bash reads as the writer meant it.
fn as_shell_text(rest: &str, lead: &str) -> String {
    // PowerShell's and cmd's continued lines, and bash's inside a JSON string.
    let mut line = rest
        .replace("`\r\n", "   ")
        .replace("`\n", "  ")
        .replace("^\r\n", "   ")
        .replace("^\n", "  ")
        .replace("\\\\\\n", "    ");
    if line.starts_with("', ") || line.starts_with("\",") {
        // A list of arguments: `['mysql', '-pabc']`.
        line.truncate(line.find(']').unwrap_or(line.len()));
        return line.replace(['\'', '"', ','], " ");
    }
    if line.starts_with(['"', '\'']) {
        line.replace_range(..1, " ");
        return line;
    }
    // The line ends with the quotes or the code span that the program's name stands in.
    let lead = lead.rsplit('\n').next().unwrap_or_default();
    for quote in ['`', '"'] {
        if lead.matches(quote).count() % 2 == 1 {
            let mut ends = line.match_indices(quote).map(|(at, _)| at);
            let end = ends.find(|&at| {
                !line[..at].ends_with(['\\', ' ', '='])
                    && !line[at + 1..].starts_with(char::is_alphanumeric)
            });
            line.truncate(end.map_or(line.len(), |at| at + 1));
        }
    }
    line
}

fn option_values(line: &str, words: &[Range<usize>], program: &Program) -> Vec<Range<usize>> {
    let mut values = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let value_of = |option| value_of(line, option, word, words.get(index + 1));
        values.extend(pieces(program.options, b' ').find_map(value_of));
        let login = pieces(program.login_options, b' ').find_map(value_of);
        values.extend(login.and_then(|login| {
            let written = &line[login.clone()];
            match written.find([':', '%', ',']) {
                // `-u sk_live_…:` gives a key as the user.
                Some(at) if at + 1 == written.len() => Some(login.start..login.end - 1),
                Some(at) => Some(unquoted(line, login.start + at + 1..login.end)),
                None => None,
            }
        }));
    }
    values
}

/// An option that ends in `+` usually has its value attached, and alone asks for the password.
fn value_of(
    line: &str,
    option: &str,
    word: &Range<usize>,
    next: Option<&Range<usize>>,
) -> Option<Range<usize>> {
    let (option, is_attached) = option
        .strip_suffix('+')
        .map_or((option, false), |option| (option, true));
    let written = &line[word.clone()];
    let is_short = option.len() == 2 && option.starts_with('-');
    // `-su admin:x`
    let ends_cluster = is_short
        && !is_attached
        && written.len() <= 6
        && written.starts_with('-')
        && written.ends_with(&option[1..])
        && written[1..].bytes().all(|byte| byte.is_ascii_alphabetic());
    if ends_cluster
        || written == option
        || (!option.starts_with('-') && written.eq_ignore_ascii_case(option))
    {
        let value = unquoted(line, next?.clone());
        let text = &line[value.clone()];
        let is_port = text.len() <= 11
            && text
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b':')
            && (text.len() < 6 || text.contains(':'));
        return (!text.starts_with('-') && !is_port && (!is_attached || is_opaque(text)))
            .then_some(value);
    }
    let rest = written.strip_prefix(option)?;
    let start = word.end - rest.strip_prefix('=').unwrap_or(rest).len();
    let is_longer_option = !is_attached
        && rest
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    ((is_short || is_attached || rest.starts_with('=')) && !is_longer_option)
        .then(|| unquoted(line, start..word.end))
}

fn operands(line: &str, words: &[Range<usize>], which: Operand) -> Vec<Range<usize>> {
    let is_value = |index: usize| {
        index > 0 && in_list("-u --username --user", &line[words[index - 1].clone()])
    };
    let operands = words
        .iter()
        .enumerate()
        .filter(|(index, word)| !line[word.start..].starts_with(['-', '/']) && !is_value(*index));
    let mut operands = operands.map(|(_, word)| unquoted(line, word.clone()));
    match which {
        Operand::None => Vec::new(),
        Operand::Last => Vec::from_iter(
            operands
                .next_back()
                .filter(|it| it.len() >= 6 && !is_place(&line[it.clone()])),
        ),
        Operand::Opaque => operands.filter(|it| is_opaque(&line[it.clone()])).collect(),
        Operand::Piped => operands.filter(|it| it.len() >= 6).collect(),
        Operand::AfterSlash => Vec::from_iter(operands.find_map(|word| {
            let (user, rest) = line[word.clone()].split_once('/')?;
            let start = word.start + user.len() + 1;
            Some(start..start + rest.rfind('@').unwrap_or(rest.len()))
        })),
    }
}

/// What is inside the word's quotes. A bare word ends where a quote or a Chinese sentence begins.
fn unquoted(line: &str, word: Range<usize>) -> Range<usize> {
    let written = &line[word.clone()];
    let inner = written.trim_start_matches('\\');
    let start = word.end - inner.len();
    if let Some(quote) = inner
        .chars()
        .next()
        .filter(|first| matches!(first, '"' | '\''))
    {
        let length = inner[1..].find(quote).unwrap_or(inner.len() - 1);
        return start + 1..start + 1 + inner[1..=length].trim_end_matches('\\').len();
    }
    let end = written.find(|letter: char| "\"'` \n".contains(letter) || !letter.is_ascii());
    word.start..word.start + end.filter(|&end| end > 0).unwrap_or(written.len())
}
