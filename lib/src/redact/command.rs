//! Leaves out of a command's line what is data rather than command.

use std::borrow::Cow;

use crate::syntax::bash::tokens;

/// `echo 'text' > file` becomes `echo … > file`.
pub fn without_echoed_text(line: &str) -> Cow<'_, str> {
    if !line.contains("echo ") && !line.contains("printf ") {
        return line.into();
    }
    without_echoes(line, 0).into()
}

fn without_echoes(line: &str, depth: usize) -> String {
    let (mut kept, mut copied) = (String::with_capacity(line.len()), 0);
    // Where the arguments of an `echo` start.
    let mut echoed = None;
    for token in tokens(line) {
        let text = &line[token.clone()];
        let sends = text == ">" || (text == "|" && !line[token.end..].starts_with('|'));
        // An open quote means that the text goes on, to wherever the later lines send it.
        let is_open = token.end == line.len() && crate::syntax::bash::parse(text, 0).malformed;
        match (text, echoed) {
            (_, Some(start)) if sends || is_open => {
                kept.extend([&line[copied..start], " … "]);
                (copied, echoed) = (if sends { token.start } else { token.end }, None);
            }
            (";" | "&" | "|" | ")", _) => echoed = None,
            ("echo" | "printf", None) => echoed = Some(token.end),
            // A command inside `$(…)` or quotes.
            (_, None) if depth < 3 && text.contains("echo ") => {
                if let Some(open) = text.find("$(").map(|at| at + 1).or(text.find(['"', '\''])) {
                    let inner = token.start + open + 1..token.end;
                    kept.push_str(&line[copied..inner.start]);
                    kept.push_str(&without_echoes(&line[inner], depth + 1));
                    copied = token.end;
                }
            }
            _ => {}
        }
    }
    kept + &line[copied..]
}
