//! Removes secrets from text that is about to be stored or shown.
//!
//! One pass over the words and no regex, since it runs on every shell command.

mod command;

use std::borrow::Cow;
use std::ops::Range;

pub use self::command::first_line;
use crate::text::{pieces, shorten};

const MASK: &str = "[redacted]";

/// How tokens of well-known services begin.
const TOKEN_PREFIXES: &str = "sk- sk_live_ sk_test_ rk_live_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- \
    xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp- AKIA ASIA AIza ya29. npm_ pypi- hf_ dop_v1_ shpat_ SG. hvs. eyJ";

/// How the names of secret values end, once `-` and `_` are dropped.
const SECRET_NAMES: &str = "token secret password passwd passphrase apikey accesskey secretkey privatekey \
    accountkey signingkey encryptionkey masterkey credential credentials authorization cookie";

/// Parts that make a variable's name secret wherever they stand: `SECRET_KEY_BASE`.
const SECRET_VARIABLE_PARTS: &str = "SECRET TOKEN PASSWORD PASSWD PASS KEY PWD AUTH";

/// Their values hold spaces.
const SECRET_HEADERS: &str = "authorization proxy-authorization cookie set-cookie";

/// What makes the word "key" after it a secret's name.
const KINDS_OF_KEY: &[&str] = &["api ", "access ", "secret ", "private "];

/// Words for a secret in Chinese text.
const CHINESE_NAMES: [&str; 4] = ["密码", "密钥", "口令", "令牌"];

/// As `SECRET_NAMES`, but only as a whole part of a name: `db_pass`, not `bypass`.
const SECRET_NAME_PARTS: &str = "key pass pwd auth pat sig";

/// The flags by which a program takes a password.
fn password_flags(program: &str) -> &'static [&'static str] {
    match program {
        "mysql" | "mysqldump" | "mysqladmin" | "mariadb" | "sshpass" | "mongosh" | "login" => {
            &["-p"]
        }
        "redis-cli" => &["-a"],
        "sqlcmd" => &["-P"],
        "openssl" => &["-k"],
        "secret" => &["-b", "--body"],
        "curl" => &["-u", "--user"],
        _ => &[],
    }
}

/// Takes the secrets out of whatever is stored or sent.
#[derive(Debug, Default)]
pub struct Redactor {}

#[allow(clippy::unused_self)]
impl Redactor {
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        redact(text)
    }

    /// The start of the text, in at most `limit` bytes.
    pub fn excerpt(&self, text: &str, limit: usize) -> String {
        excerpt(text, limit)
    }

    /// What a record may keep of a shell command, in at most `limit` bytes.
    pub fn command(&self, command: &str, limit: usize) -> String {
        first_line(command, limit)
    }
}

/// Whether a line of a file that sets `name` to `value` holds a secret.
pub fn is_secret_assignment(name: &str, value: &str) -> bool {
    holds_secret(&format!("{name}={value}"))
}

pub fn redact(text: &str) -> Cow<'_, str> {
    let mut clean = String::new();
    let mut copied = 0;
    for secret in Secrets::within(text) {
        clean.extend([&text[copied..secret.start], MASK]);
        copied = secret.end;
    }
    if copied == 0 {
        text.into()
    } else {
        (clean + &text[copied..]).into()
    }
}

pub fn holds_secret(text: &str) -> bool {
    Secrets::within(text).next().is_some()
}

/// The start of the text, redacted, in at most `limit` bytes.
pub fn excerpt(text: &str, limit: usize) -> String {
    // A secret that the cut would split must first be seen whole.
    let looked_at = shorten(text, limit + 1024);
    shorten(&redact(&looked_at), limit).into_owned()
}

/// The places of the secrets in a text, in order.
struct Secrets<'a> {
    text: &'a str,
    at: usize,
    /// Those of the last program on this line that has any.
    password_flags: &'static [&'static str],
}

impl Iterator for Secrets<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        loop {
            let start = self.past(self.at, |byte| !is_word_byte(byte));
            if !self.password_flags.is_empty()
                && self.text[self.at..start].contains(['\n', ';', '|', '&'])
            {
                self.password_flags = &[];
            }
            let word = start..self.past(start, is_word_byte);
            if word.is_empty() {
                return None;
            }
            self.at = word.end;
            if let Some(secret) = self.secret_at(word).filter(|secret| !secret.is_empty()) {
                self.at = secret.end;
                return Some(secret);
            }
        }
    }
}

impl<'a> Secrets<'a> {
    fn within(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            password_flags: &[],
        }
    }

    fn secret_at(&mut self, place: Range<usize>) -> Option<Range<usize>> {
        let (word, rest) = (&self.text[place.clone()], &self.text[place.end..]);
        if word == "-----BEGIN" {
            return self.private_key(place.start);
        }
        if is_token(word) || (is_opaque(word) && follows_a_secrets_name(&self.text[..place.start]))
        {
            return Some(place);
        }
        if word == "hooks.slack.com" {
            return self.value(place.end);
        }
        if rest.starts_with("://") {
            return self.url_password(place.end + "://".len());
        }
        if let flags @ [_, ..] = password_flags(word) {
            self.password_flags = flags;
        }
        let gives_password =
            |flag: &&&str| word == **flag || (word.starts_with(**flag) && !flag.starts_with("--"));
        if let Some(flag) = self.password_flags.iter().find(gives_password) {
            return self.value(self.past(place.start + flag.len(), |byte| {
                byte == b' ' || byte == b'='
            }));
        }
        if word.eq_ignore_ascii_case("bearer") && rest.starts_with(' ') {
            return self
                .value(place.end + 1)
                .filter(|value| is_opaque(&self.text[value.clone()]));
        }
        if word.eq_ignore_ascii_case("key")
            && ends_with_any(&self.text[..place.start], KINDS_OF_KEY)
        {
            return self.named_value("apikey", place.end);
        }
        self.named_value(word, place.end)
    }

    /// The value in `NAME=value`, `"name": "value"`, `--name value` or `the password is value`.
    fn named_value(&self, name: &str, name_end: usize) -> Option<Range<usize>> {
        let spaces = |from| self.past(from, |byte| byte == b' ' || byte == b'\t');
        let separator = spaces(self.past(name_end, |byte| matches!(byte, b'"' | b'\'' | b'\\')));
        let after_separator = self.past(separator, |byte| matches!(byte, b'=' | b':' | b'>'));
        let assigned = matches!(
            &self.text[separator..after_separator],
            "=" | ":" | ":=" | "=>"
        );
        if !assigned {
            if !self.text[name_end..].starts_with(' ') {
                return None;
            }
            let linked = self.text[separator..]
                .strip_prefix("is ")
                .map_or(separator, |_| separator + "is ".len());
            let is_flag = name.starts_with("--pass") || name.ends_with("-password");
            let value = self
                .value(linked)
                .filter(|value| is_flag || is_opaque(&self.text[value.clone()]));
            // Last, since it costs the most and nearly every word comes here.
            return value.filter(|_| is_secret_name(name));
        }
        if !is_secret_name(name) {
            return None;
        }
        let start = spaces(after_separator);
        if pieces(SECRET_HEADERS, b' ').any(|header| name.eq_ignore_ascii_case(header)) {
            let start = self.past(start, |byte| matches!(byte, b'"' | b'\'' | b'\\'));
            return Some(start..self.past(start, |byte| !matches!(byte, b'"' | b'\'' | b'\n')));
        }
        if start > after_separator
            && separator == name_end
            && &self.text[separator..after_separator] == "="
        {
            return None;
        }
        // In source code, `token: Token` and `sort_key=name` only name things.
        let is_certain = is_variable(name) || name.to_ascii_lowercase().contains("pass");
        self.value(start).filter(|value| {
            let is_quoted = value.start > start;
            is_certain || is_quoted || is_opaque(&self.text[value.clone()])
        })
    }

    /// A quoted or bare value, unless it is a flag or only names a variable.
    fn value(&self, start: usize) -> Option<Range<usize>> {
        let start = self.past(start, |byte| byte == b'\\');
        let value = match *self.text.as_bytes().get(start)? {
            quote @ (b'"' | b'\'') => {
                start + 1..self.past(start + 1, |byte| byte != quote && byte != b'\n')
            }
            b'-' | b'<' | b'>' | b'{' | b'(' | b'[' => return None,
            _ => {
                start..self.past(start, |byte| {
                    !byte.is_ascii_whitespace()
                        && !matches!(byte, b'"' | b'\'' | b'`' | b';' | b'&' | b'|')
                })
            }
        };
        let text = &self.text[value.clone()];
        (!text.starts_with('$') && text != MASK).then_some(value)
    }

    fn url_password(&self, start: usize) -> Option<Range<usize>> {
        let end = self.past(start, |byte| {
            !byte.is_ascii_whitespace() && !matches!(byte, b'/' | b'"' | b'\'')
        });
        let (user, _) = self.text[start..end].rsplit_once('@')?;
        let Some((name, password)) = user.split_once(':') else {
            return (user.len() >= 16 && is_opaque(user)).then_some(start..start + user.len());
        };
        let first = if is_token(name) {
            start
        } else {
            start + name.len() + 1
        };
        (!password.starts_with('$')).then_some(first..start + user.len())
    }

    fn private_key(&self, start: usize) -> Option<Range<usize>> {
        let rest = &self.text[start..];
        if !rest[..rest.floor_char_boundary(48)].contains("PRIVATE KEY") {
            return None;
        }
        let footer = rest
            .find("-----END")
            .map(|footer| start + footer + "-----END".len());
        let end = footer.map(|footer| {
            self.past(footer, |byte| {
                byte.is_ascii_uppercase() || matches!(byte, b' ' | b'-')
            })
        });
        Some(start..end.unwrap_or(self.text.len()))
    }

    /// Every test here gives one answer for all bytes past ASCII, so this ends on a character boundary.
    fn past(&self, from: usize, test: impl Fn(u8) -> bool) -> usize {
        from + self.text.as_bytes()[from..]
            .iter()
            .take_while(|&&byte| test(byte))
            .count()
    }
}

/// In any letter case.
fn ends_with_any(text: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| {
        let start = text.len().saturating_sub(ending.len());
        text.as_bytes()[start..].eq_ignore_ascii_case(ending.as_bytes())
    })
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'+')
}

/// By its service's prefix, or as a long run of mixed case and digits.
fn is_token(word: &str) -> bool {
    if word.len() < 16 {
        return false;
    }
    let is_name = |text: &str| {
        text.split(['_', '-', '.'])
            .all(|part| part.len() < 12 && !is_opaque(part))
    };
    let is_random = |run: &str| {
        let count = |test: fn(&u8) -> bool| run.bytes().filter(test).count();
        run.len() >= 32
            && count(u8::is_ascii_digit) >= 2
            && count(u8::is_ascii_lowercase).min(count(u8::is_ascii_uppercase)) * 4 >= run.len()
    };
    pieces(TOKEN_PREFIXES, b' ')
        .any(|prefix| word.strip_prefix(prefix).is_some_and(|rest| !is_name(rest)))
        || word.split(['_', '-', '.']).any(is_random)
}

/// Whether a word in running text is more likely a secret than the next word of the sentence.
fn is_opaque(word: &str) -> bool {
    word.len() >= 6
        && word.is_ascii()
        && !word.contains('/')
        && word.contains(|c: char| c.is_ascii_digit())
        && word.contains(|c: char| c.is_ascii_alphabetic())
}

fn is_variable(name: &str) -> bool {
    !name.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// Whether text ends in a Chinese word for a secret, or in `password` and a full-width colon.
fn follows_a_secrets_name(before: &str) -> bool {
    let tail = &before[before.ceil_char_boundary(before.len().saturating_sub(32))..];
    let name = tail.trim_end_matches([' ', ':', '：', '=', '是', '为']);
    let last_word = name
        .rsplit(|letter: char| !letter.is_ascii_alphabetic())
        .next();
    CHINESE_NAMES.iter().any(|word| name.ends_with(word))
        || (tail[name.len()..].contains('：') && last_word.is_some_and(is_secret_name))
}

pub fn is_secret_name(name: &str) -> bool {
    if name.len() > 64 {
        return false;
    }
    let is_secret_part = |part| pieces(SECRET_VARIABLE_PARTS, b' ').any(|secret| part == secret);
    if name.contains('_') && name.split('_').any(is_secret_part) {
        return true;
    }
    let lower = name.to_ascii_lowercase();
    let joined = lower.replace(['-', '_'], "");
    let last_part = lower
        .trim_start_matches('-')
        .rsplit_once(['_', '-', '.'])
        .map(|(_, part)| part);
    pieces(SECRET_NAMES, b' ').any(|ending| joined.ends_with(ending))
        || last_part
            .is_some_and(|part| pieces(SECRET_NAME_PARTS, b' ').any(|secret| part == secret))
}

#[cfg(test)]
mod tests;
