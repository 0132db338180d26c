//! The literal texts that every match of a regex must contain. Searching for those first avoids
//! compiling it, which costs more than the whole hook.

/// For each alternative of the regex, the texts that it needs. Empty if nothing is known.
#[derive(Default)]
pub struct Literals(Vec<Vec<Need>>);

enum Need {
    /// In lower case.
    Text(Vec<u8>),
    Group(Literals),
}

impl Literals {
    pub fn of(pattern: &str) -> Self {
        let pattern = ["(?i)", "(?m)", "(?im)", "(?mi)"]
            .iter()
            .fold(pattern, |rest, flags| rest.trim_start_matches(flags));
        let pattern = Some(pattern).filter(|text| text.is_ascii());
        let read = pattern.and_then(|pattern| Self::read(&mut pattern.as_bytes(), 0));
        read.unwrap_or_default()
    }

    /// False only if the pattern cannot match a text whose ASCII lower case is `lower`.
    pub fn may_match(&self, lower: &str) -> bool {
        // The Kelvin sign and the long s are the only non-ASCII characters that match an ASCII
        // letter.
        let has_twin = || !lower.is_ascii() && lower.contains(['\u{212a}', '\u{17f}']);
        self.0.is_empty() || self.are_in(lower.as_bytes()) || has_twin()
    }

    fn are_in(&self, text: &[u8]) -> bool {
        let is_met = |need: &Need| match need {
            Need::Text(run) => text
                .windows(run.len())
                .any(|found| found[0] == run[0] && found == run),
            Need::Group(group) => group.are_in(text),
        };
        self.0.iter().any(|needs| needs.iter().all(is_met))
    }

    /// Reads up to the closing bracket. `None` is syntax that only the compiler can judge,
    /// mistakes included.
    fn read(pattern: &mut &[u8], depth: usize) -> Option<Self> {
        let (mut alternatives, mut needs, mut run) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            let byte = pattern.split_off_first().copied();
            let mut group = None;
            let literal = match byte {
                Some(b'\\') => match *pattern.split_off_first()? {
                    b's' | b'S' | b'd' | b'D' | b'w' | b'W' | b'b' | b'B' => None,
                    b'<' | b'>' => return None,
                    sign => Some(sign.is_ascii_punctuation().then_some(sign)?),
                },
                Some(open @ (b'[' | b'{')) => {
                    skip_simple_brackets(pattern, open + 2).map(|()| None)?
                }
                Some(b'(') => {
                    *pattern = pattern.strip_prefix(b"?:").unwrap_or(pattern);
                    if depth > 8 || pattern.starts_with(b"?") {
                        return None;
                    }
                    group = Some(Self::read(pattern, depth + 1)?);
                    None
                }
                Some(b')' | b'|' | b'.' | b'^' | b'$' | b'*' | b'+' | b'?') => None,
                literal => literal,
            };
            let repeats = pattern
                .iter()
                .take_while(|byte| matches!(byte, b'+' | b'?' | b'*' | b'{'));
            let is_optional = repeats.copied().any(|byte| byte != b'+');
            match literal.filter(|_| !is_optional) {
                Some(byte) => run.push(byte.to_ascii_lowercase()),
                None if run.is_empty() => {}
                None => needs.push(Need::Text(std::mem::take(&mut run))),
            }
            if let Some(group) = group.filter(|_| !is_optional) {
                needs.push(Need::Group(group));
            }
            if matches!(byte, None | Some(b'|' | b')')) {
                alternatives.push(std::mem::take(&mut needs));
            }
            if matches!(byte, None | Some(b')')) {
                return (byte.is_none() == (depth == 0)).then_some(Self(alternatives));
            }
        }
    }
}

fn skip_simple_brackets(pattern: &mut &[u8], close: u8) -> Option<()> {
    let end = pattern.iter().position(|&byte| byte == close)?;
    let inside = pattern.split_off(..=end)?;
    (end > 0 && inside != b"^]" && !inside.ends_with(b"\\]") && !inside.contains(&b'['))
        .then_some(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use regex::Regex;

    use super::*;

    fn may_match(pattern: &str, lower: &str) -> bool {
        Literals::of(pattern).may_match(lower)
    }

    proptest! {
        #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_literal_test_never_hides_a_match(
            pattern in r"(a|b|C| |\\s|\\.|\.|\(|\)|\(\?:|\(\?i\)|\||\?|\*|\+|\{0,2\}|\[ab\]|\[\^a\]|\^|\$){1,8}",
            text in "[abcC .]{0,6}",
        ) {
            if Regex::new(&pattern).is_ok_and(|regex| regex.is_match(&text)) {
                prop_assert!(may_match(&pattern, &text.to_lowercase()));
            }
        }
    }

    #[test]
    fn a_missing_literal_spares_the_compiler() {
        assert!(!may_match(
            r"^terraform\s+(apply|import)\b.*prod",
            "terraform plan prod"
        ));
        assert!(!may_match(
            r"(?i)deploy-\d{1,3}|release [a-z]+",
            "git status"
        ));
    }
}
