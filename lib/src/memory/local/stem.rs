//! Reduces an English word to its stem, so that "deploys" matches "deployed".

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};

/// `word` is in lower case.
pub fn stem(word: &str) -> Cow<'_, str> {
    let singular = word.strip_suffix('s').unwrap_or(word);
    if word == "customs" {
        return word.into();
    }
    if has_misleading_stem(singular) {
        return singular.into();
    }
    let stemmer = Stemmer::create(Algorithm::English);
    match american_spelling(word) {
        Some(word) => stemmer.stem(&word).into_owned().into(),
        None => stemmer.stem(word),
    }
}

/// The stemmer would make "production" match "product", and "staging" match "stage".
#[rustfmt::skip]
fn has_misleading_stem(word: &str) -> bool {
    matches!(
        word,
        "accounting" | "animal" | "author" | "booking" | "container" | "controller" | "customer"
            | "experience" | "general" | "generic" | "important" | "integrity" | "locale"
            | "localization" | "marketing" | "operator" | "positive" | "production" | "provider"
            | "rating" | "serial" | "setting" | "shipping" | "staging" | "terminal"
    )
}

/// "serialise" becomes "serialize". Words such as "raise" and "revise" are left alone.
fn american_spelling(word: &str) -> Option<String> {
    let (root, ending) = word.rsplit_once("is")?;
    let is_british = root.len() > 3
        && root.ends_with(['d', 'g', 'l', 'm', 'n', 'r', 't'])
        && matches!(
            ending,
            "e" | "ed" | "es" | "er" | "ers" | "ing" | "ation" | "ations"
        );
    is_british.then(|| [root, "iz", ending].concat())
}

#[cfg(test)]
mod tests {
    use super::stem;

    #[test]
    fn forms_of_a_word_share_a_stem_and_other_words_do_not() {
        for (one, other) in [
            ("deploys", "deployed"),
            ("serialisation", "serialized"),
            ("customers", "customer"),
            ("revise", "revision"),
        ] {
            assert_eq!(stem(one), stem(other));
        }
        for (one, other) in [
            ("production", "products"),
            ("customs", "custom"),
            ("important", "imports"),
        ] {
            assert_ne!(stem(one), stem(other));
        }
    }
}
