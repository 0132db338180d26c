//! Removes secrets from text that is about to be stored or shown.
//!
//! One pass over the words and no regex, since it runs on every shell command.

use std::borrow::Cow;
use std::ops::Range;

use crate::text::{pieces, shorten};

const MASK: &str = "[redacted]";

/// How tokens of well-known services begin.
const TOKEN_PREFIXES: &str = "sk- sk_live_ sk_test_ rk_live_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- \
    xoxa- xoxb- xoxp- xoxs- xapp- AKIA ASIA AIza ya29. npm_ pypi- hf_ dop_v1_ shpat_ SG. hvs. eyJ";

/// How the names of secret values end, once `-` and `_` are dropped.
const SECRET_NAMES: &str = "token secret password passwd passphrase apikey accesskey secretkey privatekey \
    accountkey signingkey encryptionkey masterkey credential credentials authorization cookie";

/// Parts that make a variable's name secret wherever they stand: `SECRET_KEY_BASE`.
const SECRET_VARIABLE_PARTS: &str = "SECRET TOKEN PASSWORD PASSWD PASS KEY PWD AUTH";

/// Words for a secret in Chinese text.
const CHINESE_NAMES: [&str; 4] = ["密码", "密钥", "口令", "令牌"];

/// As `SECRET_NAMES`, but only as a whole part of a name: `db_pass`, not `bypass`.
const SECRET_NAME_PARTS: &str = "key pass pwd auth pat sig";

/// A program, and its flag that takes a password.
const PASSWORD_FLAGS: &[(&str, &str)] = &[
    ("mysql", "-p"),
    ("mysqldump", "-p"),
    ("mysqladmin", "-p"),
    ("mariadb", "-p"),
    ("sshpass", "-p"),
    ("mongosh", "-p"),
    ("login", "-p"),
    ("redis-cli", "-a"),
    ("sqlcmd", "-P"),
    ("openssl", "-k"),
    ("secret", "-b"),
    ("secret", "--body"),
    ("curl", "-u"),
    ("curl", "--user"),
];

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

/// A shell command for a record: as [`excerpt`], of its first line, and without the text that
/// it echoes into a file or a pipe. Both that and later lines are often a file's content.
pub fn first_line(command: &str, limit: usize) -> String {
    let command = command.trim();
    let (line, more) = command
        .split_once('\n')
        .map_or((command, ""), |(line, _)| (line.trim_end(), " …"));
    let line = without_echoed_text(&shorten(line, limit + 1024));
    excerpt(&line, limit.saturating_sub(more.len())) + more
}

fn without_echoed_text(line: &str) -> String {
    if !line.contains("echo ") && !line.contains("printf ") {
        return line.into();
    }
    let mut kept = String::with_capacity(line.len());
    let (mut start, mut quote) = (0, None);
    for (at, letter) in line.char_indices() {
        match (quote, letter) {
            (None, '"' | '\'') => quote = Some(letter),
            (Some(open), _) if open == letter => quote = None,
            (None, ';' | '&' | '|' | '>' | '(') => {
                let sends = letter == '>' || (letter == '|' && !line[at..].starts_with("||"));
                push_command(&mut kept, &line[start..at], sends);
                kept.push(letter);
                start = at + 1;
            }
            _ => {}
        }
    }
    // An open quote means that the text goes on, to wherever the later lines send it.
    push_command(&mut kept, &line[start..], quote.is_some());
    kept
}

fn push_command(kept: &mut String, command: &str, sends_output: bool) {
    match command.trim_start().split_once(' ') {
        Some(("echo" | "printf", text)) if sends_output => {
            kept.extend([&command[..command.len() - text.len()], "… "])
        }
        _ => kept.push_str(command),
    }
}

/// The places of the secrets in a text, in order.
struct Secrets<'a> {
    text: &'a str,
    at: usize,
    /// The last program on this line that takes a password by a flag.
    program: &'a str,
}

impl Iterator for Secrets<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        loop {
            let start = self.past(self.at, |byte| !is_word_byte(byte));
            if !self.program.is_empty() && self.text[self.at..start].contains(['\n', ';', '|', '&'])
            {
                self.program = "";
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
            program: "",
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
        for &(program, flag) in PASSWORD_FLAGS {
            if word == program {
                self.program = word;
            } else if program == self.program
                && word.starts_with(flag)
                && (word == flag || !flag.starts_with("--"))
            {
                return self.value(self.past(place.start + flag.len(), |byte| {
                    byte == b' ' || byte == b'='
                }));
            }
        }
        if word.eq_ignore_ascii_case("bearer") && rest.starts_with(' ') {
            return self
                .value(place.end + 1)
                .filter(|value| is_opaque(&self.text[value.clone()]));
        }
        self.named_value(word, place.end)
    }

    /// The value in `NAME=value`, `"name": "value"`, `--name value` or `the password is value`.
    fn named_value(&self, name: &str, name_end: usize) -> Option<Range<usize>> {
        let spaces = |from| self.past(from, |byte| byte == b' ' || byte == b'\t');
        let separator = spaces(self.past(name_end, |byte| b"\"'\\".contains(&byte)));
        let after_separator = self.past(separator, |byte| b"=:>".contains(&byte));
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
        if name.eq_ignore_ascii_case("authorization") || name.eq_ignore_ascii_case("cookie") {
            let start = self.past(start, |byte| b"\"'".contains(&byte));
            return Some(start..self.past(start, |byte| !b"\"'\n".contains(&byte)));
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
                    !byte.is_ascii_whitespace() && !b"\"'`;&|".contains(&byte)
                })
            }
        };
        let text = &self.text[value.clone()];
        (!text.starts_with('$') && text != MASK).then_some(value)
    }

    fn url_password(&self, start: usize) -> Option<Range<usize>> {
        let end = self.past(start, |byte| {
            !byte.is_ascii_whitespace() && !b"/\"'".contains(&byte)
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
                byte.is_ascii_uppercase() || b" -".contains(&byte)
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

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.+".contains(&byte)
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

fn is_secret_name(name: &str) -> bool {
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
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn secrets_are_masked_and_their_surroundings_kept() {
        let token = ["ghp", "a1B2c3D4e5F6g7H8i9J0"].join("_");
        for (before, secret, after) in [
            ("git clone https://", token.as_str(), "@example.com/r"),
            ("export API_KEY=", "hunter2", " && make"),
            ("DB_PASS='", "two words", "' ./run"),
            ("PGPASSWORD=", "密码", " psql"),
            ("$env:GITHUB_TOKEN = \"", "abc", "\""),
            (r#"{"clientSecret": ""#, "abc", r#"", "id": 1}"#),
            ("deploy --token ", "abc123", " --yes"),
            ("SECRET_KEY_BASE=", "abc", " rails s"),
            ("数据库密码：", "hunter2", "，别外传"),
            ("password：", "hunter2", ""),
            ("gh secret set API --body ", "abc", ""),
            ("git push https://", "0123456789abcdef01", "@example.com/r"),
            (
                "curl -H 'Authorization: ",
                "Basic dXNlcjpw",
                "' example.com",
            ),
            ("curl -H \"X-Api-Key: ", "abc123", "\""),
            ("curl -u ", "me:hunter2", " example.com"),
            ("psql postgres://app:", "p@ss", "@db/shop"),
            ("mysql -uroot -p", "hunter2", " shop"),
            ("send Bearer ", "abc123def", " along"),
            ("the password is ", "hunter2", " for now"),
            (
                "key: ",
                "-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----",
                "\nnext",
            ),
            ("echo ", "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYz", ""),
        ] {
            assert_eq!(
                redact(&format!("{before}{secret}{after}")),
                format!("{before}{MASK}{after}")
            );
        }
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        for text in [
            "git show 3f786850e387550fdab836ed7e6dc881de23001b",
            "curl -H \"X-Api-Key: $API_KEY\" https://example.com:8443/a@b",
            "mysql shop; mkdir -p build",
            "fix the token parser and the password form",
            "echo $npm_package_version sk-learn-compatible-api",
            "docker login --password-stdin",
            "fn lex(token: Token) with sort_key=name, and add a --token flag",
            "sort --key=2 && TOKEN= make",
            "cargo test AbstractSingletonProxyFactoryBeanV22Test",
        ] {
            assert_eq!(redact(text), text);
        }
    }

    #[test]
    fn a_cut_never_leaves_part_of_a_secret() {
        assert_eq!(
            excerpt("echo aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYz done", 20),
            "echo [redacted] done"
        );
        assert_eq!(first_line("cat > f <<E\ncontent\nE", 50), "cat > f <<E …");
    }

    #[test]
    fn text_that_is_echoed_onward_is_not_recorded() {
        for (command, recorded) in [
            (
                "cd a && echo 'x > y' | docker login",
                "cd a && echo … | docker login",
            ),
            ("printf '%s' private >> notes.txt", "printf … >> notes.txt"),
            ("echo \"first\nsecond\" > f", "echo …  …"),
            ("echo done || exit", "echo done || exit"),
        ] {
            assert_eq!(first_line(command, 80), recorded);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn text_changes_only_where_it_holds_a_secret(text in "(token|curl|-u|-p|mysql|a://|[ =:@'\"\\\\\n$é密x1]|is |Bearer |cookie){0,24}") {
            prop_assert_eq!(redact(&text) != text, holds_secret(&text));
        }
    }
}
