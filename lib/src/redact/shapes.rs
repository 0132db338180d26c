//! Finds secrets by their shape: a service's prefix, their place in a URL, or sheer randomness.

use std::ops::Range;

use super::looks::{is_hex, is_issued, is_opaque, is_place, is_placeholder, is_random};
use super::{after, before, in_list, is_word_byte, past};
use crate::text::pieces;

/// How tokens of well-known services begin.
const TOKEN_PREFIXES: &str = "sk- sk_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- \
    gldt- glptt- glsa_ glc_ GR1348941 xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp- AKIA ASIA AKID AKLT LTAI \
    AIza ya29. GOCSPX- npm_ pypi- hf_ dop_v1_ doo_v1_ shpat_ shpss_ shpca_ SG. hvs. hvb. eyJ dckr_pat_ gsk_ xai- \
    pplx- r8_ nvapi- tvly- lsv2_ pcsk_ sbp_ sb_secret_ re_ key- xkeysib- dapi dp.st. dp.pt. pul- lin_api_ ntn_ \
    secret_ sntrys_ sntryu_ squ_ sqp_ sqa_ sq0atp- sq0csp- PMAK- NRAK- ATATT ATBB AGE-SECRET-KEY- tskey- figd_ \
    nfp_ rnd_ pscale_ HRKU- rubygems_ fm2_ phx_ pat- ops_ EAA";

/// Prefixes of ids that look as random as a token but are not secret.
const ID_PREFIXES: &str = "toolu_ call_ msg_ req_ chatcmpl- session_ sha256- sha384- sha512- PR_ PRRT_ PRRC_ PRR_ IC_ I_ \
    PVT_ PVTI_ PVTF_ PVTSSF_ price_ prod_ cus_ sub_ pi_ evt_ pk_ dpl_ prj_ team_ AAAAB3Nza AAAAC3Nza";

/// Hosts whose URLs end in the secret.
const WEBHOOKS: &str = "hooks.slack.com hooks.zapier.com discord.com discordapp.com open.feishu.cn open.larksuite.com \
    api.telegram.org sctapi.ftqq.com api.day.app hc-ping.com";

pub fn secret_at(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let (name, rest) = (&text[word.clone()], &text[word.end..]);
    match rest.as_bytes() {
        [b':', b'/', b'/', ..] => {
            let host = word.end + "://".len();
            let key = || name.starts_with("rtmp").then(|| stream_key(text, host))?;
            return url_password(text, host).or_else(key);
        }
        [b':' | b'/', ..] => {
            if let Some(secret) = webhook(text, &word).or_else(|| login(text, &word)) {
                return Some(secret);
            }
        }
        [b' ', ..] if name.ends_with("--BEGIN") => return private_key(text, word.start),
        [b'$', ..] if is_hash_method(name) && text[..word.start].ends_with('$') => {
            let end = past(text, word.end, |byte| {
                is_word_byte(byte) || b"$/+=,\\".contains(&byte)
            });
            return (end - word.end >= 20).then_some(word.start - 1..end);
        }
        _ => {}
    }
    token(text, word)
}

fn is_hash_method(name: &str) -> bool {
    in_list("1 2a 2b 2y 5 6 y apr1 argon2i argon2id", name)
}

fn token(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let name = text[word.clone()].trim_end_matches('.');
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/';
    let lead = text[..word.start].bytes().next_back().unwrap_or(b' ');
    let starts_a_run = !is_base64(lead)
        || !before(text, word.start - 1, 1)
            .bytes()
            .any(|byte| is_word_byte(byte) || byte == b'/');
    if starts_a_run {
        let run = word.start - usize::from(is_base64(lead))..past(text, word.start, is_base64);
        let is_file = matches!(text.as_bytes()[run.end..], [b'.' | b'-' | b'_', next, ..] if next.is_ascii_alphanumeric());
        if run.len() >= 32
            && !is_file
            && text[run.clone()].contains(['+', '/'])
            && is_base64_secret(&text[run.clone()])
            && !is_id(text, &run)
        {
            return Some(run.start..past(text, run.end, |byte| byte == b'='));
        }
    }
    if name.len() < 16 {
        return None;
    }
    let has_prefix = |prefix: &str| {
        let rest = name.strip_prefix(prefix);
        rest.is_some_and(|rest| is_issued(rest) || (prefix.len() > 3 && looks_like_token(rest)))
    };
    let is_long_and_random = |part: &str| {
        part.len() >= 20 && part.contains(|c: char| c.is_ascii_digit()) && is_random(part)
    };
    let is_token = pieces(TOKEN_PREFIXES, b' ').any(has_prefix)
        || (!is_id(text, &word)
            && (name.split(['_', '-', '.']).any(is_long_and_random)
                || (name.len() >= 32 && is_random(name) && !is_place(name))
                || (name.len() == 32 && is_hex(name) && !matches!(lead, b'/' | b'@'))));
    // A flag's dashes stay, and base64's padding goes.
    let start = past(text, word.start, |byte| byte == b'-').min(word.start + 2);
    let mut end = word.start + name.len();
    if !text[past(text, end, |byte| byte == b'=')..]
        .starts_with(|c: char| c.is_ascii_alphanumeric())
    {
        end = past(text, end, |byte| byte == b'=');
    }
    is_token.then_some(start..end)
}

/// Whether what follows a token prefix looks like a token, unlike `package_version` in
/// `npm_package_version`.
fn looks_like_token(rest: &str) -> bool {
    let is_name =
        |part: &str| !is_opaque(part) && (part.len() < 12 || !part.contains(char::is_uppercase));
    !rest.split(['_', '-', '.']).all(is_name)
}

/// Whether a run of base64 characters is a secret. A path, which has names between its slashes, is
/// not.
fn is_base64_secret(run: &str) -> bool {
    let is_name =
        |part: &&str| part.len() >= 3 && part.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    is_random(run) && run.split('/').filter(is_name).count() < 2
}

fn is_id(text: &str, word: &Range<usize>) -> bool {
    let lead = before(text, word.start, 16).trim_end_matches(['"', '\'', '\\', ' ', ':', '=', '-']);
    let last_word = lead
        .rsplit(|letter: char| !letter.is_ascii_alphanumeric())
        .next();
    pieces(ID_PREFIXES, b' ').any(|prefix| text[word.start..].starts_with(prefix))
        || lead.ends_with("Id")
        || in_list(
            "id sha md5 md5sum sha256 sha512 h1 commit checksum etag",
            last_word.unwrap_or_default(),
        )
}

/// In `scheme://user:password@host`, where the password may hold any character unescaped.
fn url_password(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = after(text, start, 600);
    let rest = &rest[..past(rest, 0, |byte| {
        byte.is_ascii_graphic() && !b"\"'`".contains(&byte)
    })];
    let name = &rest[..rest.find([':', '/', '?']).unwrap_or(rest.len())];
    let Some(password) = rest[name.len()..].strip_prefix(':') else {
        let (user, _) = name.rsplit_once('@')?;
        return (user.len() >= 16 && is_opaque(user)).then_some(start..start + user.len());
    };
    let port = past(password, 0, |byte| byte.is_ascii_digit());
    if (1..=5).contains(&port) && password[port..].starts_with(['/', '?', ',', ';']) {
        return None;
    }
    // The host ends at the first slash after an `@`.
    let first = password.find('@')?;
    let host_end = password[first..]
        .find('/')
        .map_or(password.len(), |at| first + at);
    let password = &password[..password[..host_end].rfind('@')?];
    let from = if is_issued(name) {
        start
    } else {
        start + name.len() + 1
    };
    (!is_placeholder(password)).then_some(from..start + name.len() + 1 + password.len())
}

/// `user:password@tcp(host)`, `scott/tiger@db` and Telegram's `123456789:AA…`.
fn login(text: &str, word: &Range<usize>) -> Option<Range<usize>> {
    let start = word.end + 1;
    let rest = after(text, start, 128);
    let rest = &rest[..past(rest, 0, |byte| {
        byte.is_ascii_graphic() && !b"\"'`".contains(&byte)
    })];
    if rest.starts_with("AA") && text[word.clone()].ends_with(|c: char| c.is_ascii_digit()) {
        let end = past(text, start, is_word_byte);
        return (end - start >= 30).then_some(start..end);
    }
    // A line of `.pgpass`: `host:5432:db:user:password`.
    let mut fields = rest.splitn(4, ':');
    if fields
        .next()
        .is_some_and(|port| matches!(port, "5432" | "5433" | "6432" | "*"))
        && let Some(password) = fields.nth(2)
    {
        return Some(start + rest.len() - password.len()..start + rest.len());
    }
    let (password, host) = rest.rsplit_once('@')?;
    let is_in_path =
        text[..word.start].ends_with(['/', '@']) && !text[..word.start].ends_with("//");
    let is_certain =
        host.starts_with("tcp(") || host.starts_with("unix(") || host.starts_with("//");
    let is_likely = is_opaque(password)
        && !password.contains(['/', ':'])
        && !is_in_path
        && !host.starts_with('v')
        && (text[word.end..].starts_with(':') || password.contains(char::is_uppercase));
    ((is_certain || is_likely) && !is_placeholder(password))
        .then_some(start..start + password.len())
}

/// The last part of `rtmp://host/app/KEY`.
fn stream_key(text: &str, host: usize) -> Option<Range<usize>> {
    let rest = after(text, host, 400);
    let address = &rest[..past(rest, 0, |byte| is_word_byte(byte) || b"/:".contains(&byte))];
    let key = address
        .splitn(3, '/')
        .nth(2)
        .filter(|key| key.len() >= 12)?;
    Some(host + address.len() - key.len()..host + address.len())
}

fn webhook(text: &str, host: &Range<usize>) -> Option<Range<usize>> {
    let name = &text[host.clone()];
    if name.len() < 11 || !(in_list(WEBHOOKS, name) || name.ends_with(".webhook.office.com")) {
        return None;
    }
    let path = after(text, host.end, 400);
    let path = &path[..past(path, 0, |byte| is_word_byte(byte) || b"/:@".contains(&byte))];
    let is_secret = path.split(['/', '.']).any(is_issued) && !path.starts_with("/channels");
    is_secret.then_some(host.end + 1..host.end + path.len())
}

fn private_key(text: &str, start: usize) -> Option<Range<usize>> {
    let header = after(text, start, 48);
    if !header.contains("PRIVATE KEY") && !header.contains("Static key") {
        return None;
    }
    let footer = text[start..]
        .find("--END")
        .map(|at| start + at + "--END".len());
    let end = footer.map(|at| {
        past(text, at, |byte| {
            byte.is_ascii_uppercase() || matches!(byte, b' ')
        })
    });
    let end = end.map(|at| past(text, at, |byte| byte == b'-'));
    Some(start..end.unwrap_or(text.len()))
}
