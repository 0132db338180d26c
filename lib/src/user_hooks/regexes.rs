//! The entries' regular expressions, each compiled only if it may match, and only once.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use regex::Regex;

use super::literals::Literals;

/// A text that is searched.
#[derive(Debug, Clone, Default)]
pub struct Haystack {
    pub text: String,
    lower: OnceCell<String>,
}

impl Haystack {
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            lower: OnceCell::new(),
        }
    }
}

#[derive(Default)]
pub struct Regexes {
    known: RefCell<BTreeMap<String, Pattern>>,
    /// Whether a pattern has failed to compile since [`Self::take_failure`].
    has_failed: std::cell::Cell<bool>,
}

struct Pattern {
    literals: Literals,
    compiled: OnceCell<Option<Regex>>,
}

impl Regexes {
    pub(crate) fn is_found(&self, pattern: &str, haystack: &Haystack) -> bool {
        let mut known = self.known.borrow_mut();
        let Pattern { literals, compiled } =
            known.entry(pattern.into()).or_insert_with(|| Pattern {
                literals: Literals::of(pattern),
                compiled: OnceCell::new(),
            });
        let lower = (haystack.lower).get_or_init(|| haystack.text.to_ascii_lowercase());
        if !literals.may_match(lower) {
            return false;
        }
        let regex = compiled.get_or_init(|| Regex::new(pattern).ok());
        self.has_failed
            .set(self.has_failed.get() || regex.is_none());
        regex
            .as_ref()
            .is_some_and(|regex| regex.is_match(&haystack.text))
    }

    pub(crate) fn take_failure(&self) -> bool {
        self.has_failed.take()
    }
}
