//! The command that approves a plan: as Tenter prints it, and as the user sends it.

use super::CODE_LENGTH;
use crate::text::shell_quoted;

const QUOTES: [char; 2] = ['\'', '"'];

/// What the user sends as a message, or runs, to approve.
pub fn command(name: &str, code: &str) -> String {
    format!("tenter plan approve {} {code}", quoted_name(name))
}

/// A plan's name as one word of a command.
pub fn quoted_name(name: &str) -> String {
    let is_plain = name
        .chars()
        .all(|c| c.is_alphanumeric() || "-_./".contains(c));
    if is_plain {
        name.to_owned()
    } else {
        shell_quoted(name)
    }
}

/// The name and the code, if the whole prompt is `tenter plan approve [NAME [CODE]]`.
pub(crate) fn request_in(prompt: &str) -> Option<(Option<String>, Option<&str>)> {
    let mut rest = prompt.trim().trim_matches('`').trim();
    for wanted in ["tenter", "plan", "approve"] {
        let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        if !word.eq_ignore_ascii_case(wanted) {
            return None;
        }
        rest = after.trim_start();
    }
    let (name, code) = match rest.rsplit_once(char::is_whitespace) {
        Some((name, code)) if !code.ends_with(QUOTES) => (name.trim_end(), Some(code)),
        _ => (rest, None),
    };
    // Several words that end in no code are a sentence.
    let is_code =
        |code: &str| code.len() == CODE_LENGTH && code.bytes().all(|byte| byte.is_ascii_hexdigit());
    if name.contains(char::is_whitespace) && !code.is_none_or(is_code) {
        return None;
    }
    let unquoted = QUOTES
        .into_iter()
        .find_map(|quote| name.strip_prefix(quote)?.strip_suffix(quote));
    let name = unquoted.unwrap_or(name).replace(r"'\''", "'");
    Some(((!name.is_empty()).then_some(name), code))
}
