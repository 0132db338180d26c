//! What text goes through before it is stored: redaction first, then a limit on its length.

use std::borrow::Cow;

use super::lines::ends;
use super::output::failure_excerpt;
use crate::redact::Redactor;

/// Room for any plan.
const PROMPT_BYTES: usize = 100_000;
const REPLY_BYTES: usize = 2_000;
const FAILURE_BYTES: usize = 1_500;
/// A failure is looked for in this much of an output.
const OUTPUT_BYTES: usize = 200_000;
const LINE_BYTES: usize = 400;
/// Redaction sees this much more than is kept, so that a cut cannot hide the context that marks a
/// secret.
const MARGIN: usize = 8 << 10;

pub fn prompt(text: &mut String, redactor: &Redactor) {
    *text = redacted_ends(text.trim(), PROMPT_BYTES, redactor);
}

pub fn reply(text: &mut String, redactor: &Redactor) {
    *text = redacted_ends(&without_colours(text.trim()), REPLY_BYTES, redactor);
}

pub fn failure(output: &mut String, redactor: &Redactor) {
    *output = failure_excerpt(
        &redacted_ends(output.trim(), OUTPUT_BYTES, redactor),
        FAILURE_BYTES,
    );
}

pub fn line(text: &mut String, redactor: &Redactor) {
    *text = redactor.excerpt(text.trim(), LINE_BYTES);
}

pub fn redacted_ends(text: &str, limit: usize, redactor: &Redactor) -> String {
    ends(&redactor.text(&ends(text, limit + 2 * MARGIN)), limit)
}

/// Colour codes cost tokens, and would hide a secret's name from the redaction.
pub fn without_colours(text: &str) -> Cow<'_, str> {
    if !text.contains('\u{1b}') {
        return text.into();
    }
    let mut parts = text.split("\u{1b}[");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| {
        let code = part.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        code.strip_prefix(|c: char| c.is_ascii_alphabetic())
            .unwrap_or(part)
    });
    std::iter::once(first).chain(rest).collect()
}
