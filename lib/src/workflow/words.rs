//! Words as people write them: in any letter case, with full-width punctuation, in two languages.

pub const TASK_LABELS: &str = "task|任务";

/// The ASCII twin of a full-width character.
pub fn narrow(character: char) -> char {
    match character {
        '！'..='～' => char::from_u32(character as u32 - 0xfee0).unwrap_or(character),
        '【' => '[',
        '】' => ']',
        '\u{3000}' | '\u{a0}' | '\u{202f}' => ' ',
        other => other,
    }
}

/// Text in the form in which it is compared.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars()
        .map(|c| narrow(c).to_ascii_lowercase())
        .collect()
}

/// Only the letters and digits, folded.
pub fn letters(text: &str) -> String {
    let mut kept = fold(text);
    kept.retain(char::is_alphanumeric);
    kept
}

pub fn is_chinese(character: char) -> bool {
    matches!(character, '\u{4e00}'..='\u{9fff}')
}

fn joins_words(character: char) -> bool {
    (character.is_alphanumeric() && !is_chinese(character)) || character == '_'
}

/// Whether this offset is not inside a word. Chinese has a boundary between any two characters.
pub fn is_boundary(text: &str, at: usize) -> bool {
    let (before, after) = text.split_at(at);
    !(before.ends_with(joins_words) && after.starts_with(joins_words))
}

/// Where `word` first stands on its own. Both are folded.
pub fn find_word(text: &str, word: &str) -> Option<usize> {
    let mut starts = text.match_indices(word).map(|(at, _)| at);
    starts.find(|&at| is_boundary(text, at) && is_boundary(text, at + word.len()))
}

pub fn has_word(text: &str, word: &str) -> bool {
    !word.is_empty() && find_word(text, word).is_some()
}

/// Whether folded text has one of the words in a `|`-separated list.
pub fn has_any(text: &str, list: &str) -> bool {
    list.split('|').any(|word| has_word(text, word))
}

/// The number that folded text starts with, such as `3`, `3.5` or `十二`, and the text after it.
pub fn leading_number(text: &str) -> Option<(String, &str)> {
    let text = text.trim_start_matches([' ', '#', '-']);
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.');
    let digits = text[..end.unwrap_or(text.len())].trim_end_matches('.');
    if digits.starts_with(|c: char| c.is_ascii_digit()) {
        let zeros = digits.bytes().zip(digits.bytes().skip(1));
        let zeros = zeros
            .take_while(|(a, b)| *a == b'0' && b.is_ascii_digit())
            .count();
        return Some((digits[zeros..].into(), &text[digits.len()..]));
    }
    let value = |c| "一二三四五六七八九十".chars().position(|known| known == c);
    let rest = text.trim_start_matches(|c| value(c).is_some());
    let numerals = text[..text.len() - rest.len()].chars().filter_map(value);
    let number = numerals
        .take(3)
        .fold(0, |sum: usize, index| match index + 1 {
            10 => sum.max(1) * 10,
            digit => sum + digit,
        });
    (number > 0).then(|| (number.to_string(), rest))
}

/// The `N` of a title such as `Step N` or `**任务 N**`, for one of the `|`-separated labels.
pub fn numbered(title: &str, labels: &str) -> Option<String> {
    let title = fold(title);
    let title = title.trim_start_matches(|c: char| !c.is_alphanumeric());
    let number = |label| Some(leading_number(title.strip_prefix(label)?)?.0);
    labels.split('|').find_map(number)
}

/// Sorted, and each once.
pub fn distinct(mut texts: Vec<String>) -> Vec<String> {
    texts.sort_unstable();
    texts.dedup();
    texts
}

/// `1 box`, `2 boxes`.
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// One item a line, and a count of those that there is no room for.
pub fn bullets(items: impl IntoIterator<Item = impl ToString>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most);
    let mut lines: Vec<_> = shown
        .map(|item| ["- ", &item.to_string()].concat())
        .collect();
    match items.count() {
        0 => {}
        more => lines.push(format!("- and {more} more")),
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_in_every_spelling() {
        for (title, expected) in [
            ("Step 3.5: Review", Some("3.5")),
            ("✅ STEP０：文档", Some("0")),
            ("**Step 03.** Build", Some("3")),
            ("步骤十二", Some("12")),
            ("Steps to take", None),
            ("Before Step 3", None),
        ] {
            assert_eq!(numbered(title, "step|步骤").as_deref(), expected, "{title}");
        }
    }
}
