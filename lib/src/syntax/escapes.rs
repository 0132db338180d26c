//! Backslash escapes.

/// Resolves the backslash escapes of `$'…'`, `printf` and `echo -e`.
pub fn unescape(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let Some(first) = after.chars().next() else {
            return plain;
        };
        let (skip, radix, most) = match first {
            'x' => (1, 16, 2),
            'u' => (1, 16, 4),
            _ => (0, 8, 3),
        };
        let digits = after[skip..]
            .chars()
            .take(most)
            .take_while(|c| c.is_digit(radix))
            .count();
        if let Ok(code) = u32::from_str_radix(&after[skip..skip + digits], radix) {
            plain.extend(char::from_u32(code).map(|c| match c {
                '\0' => '\n',
                '\u{fdd0}'..='\u{fdef}' => '\u{fffd}',
                other => other,
            }));
            rest = &after[skip + digits..];
            continue;
        }
        match first {
            'n' => plain.push('\n'),
            't' => plain.push('\t'),
            'r' => plain.push('\r'),
            '\\' | '\'' | '"' => plain.push(first),
            _ => plain.extend(['\\', first]),
        }
        rest = &after[first.len_utf8()..];
    }
    plain + rest
}
