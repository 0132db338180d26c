//! Deletes through a hosting provider's SDK.

use super::Program;
use super::spans::{extent, nesting};
use crate::programs::System;
use crate::syntax::script::Token::{self, Name, Symbol};
use crate::wordlist::in_list;

impl Program<'_, '_> {
    /// Whether the program names an SDK, and no mock of one.
    pub(super) fn uses_sdk(&mut self) -> bool {
        *self.has_sdk.get_or_insert_with(|| {
            const SDKS: &str = "boto boto3 botocore aioboto3 aws google azure minio";
            let mut words = self.code.split(|c: char| !c.is_ascii_alphanumeric());
            words.any(|word| in_list(SDKS, word)) && !self.code.contains("mock_")
        })
    }

    /// Whether `receiver` is a bucket, a listing of one, or a variable that stands for either.
    /// `rest` is all that follows the call's name.
    pub(super) fn is_bucket(&mut self, receiver: &[Token], rest: &[Token]) -> bool {
        // A comprehension names its variable just after the call: `o.delete() for o in`.
        let mut end = self.tokens.len() - rest.len().saturating_sub(4);
        if !self.uses_sdk() || !self.eval.spend(end) {
            return false;
        }
        let mut expression = receiver;
        while let Some(name) = subject(expression) {
            if in_list("bucket buckets get_bucket list_blobs", name) {
                return true;
            }
            let binds = |pair: &[Token]| matches!(pair, [Name(bound), Symbol(b'=') | Name("in" | "of")] if *bound == name);
            let Some(at) = self.tokens[..end].windows(2).rposition(binds) else {
                break;
            };
            (expression, end) = (&self.tokens[at + 2..], at);
        }
        false
    }
}

/// The last name in a chain of calls, skipping those that only list: `bucket` in
/// `bucket.objects.all()`.
fn subject<'a>(expression: &[Token<'a>]) -> Option<&'a str> {
    let (mut open, mut last) = (0, None);
    for token in extent(expression) {
        open += nesting(token);
        match token {
            _ if open > 0 => {}
            Symbol(b':' | b',') | Name("if") => break,
            Name(name) if !in_list("objects object_versions all filter", name) => {
                last = Some(*name)
            }
            _ => {}
        }
    }
    last
}
