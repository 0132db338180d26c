//! Bash's redirections and here-documents.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Parser;
use crate::syntax::tree::{Part, Redirect, Word};

pub(super) struct Document {
    end: String,
    strip_tabs: bool,
    expands: bool,
    text: Rc<OnceCell<Word>>,
}

impl Parser<'_> {
    /// Reads one redirection, if one comes next.
    pub(super) fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> bool {
        let start = self.c.at;
        let descriptor = self.c.take_while(|byte| byte.is_ascii_digit());
        let likely =
            matches!(self.c.peek(), Some(b'<' | b'>' | b'&')) && self.c.ahead(1) != Some(b'(');
        let Some(symbol) = likely
            .then(|| self.c.eat_any("<<< <<- << <& <> < &>> &> >> >& >| >"))
            .flatten()
        else {
            self.c.at = start;
            return false;
        };
        self.blanks();
        let word_start = self.c.at;
        let target = self.word();
        self.c.malformed |= target.is_empty();
        let written = &self.c.text[word_start..self.c.at];
        match symbol {
            "<<<" => redirects.push(Redirect::Text(Rc::new(target.into()))),
            "<<" | "<<-" => {
                let text = Rc::new(OnceCell::new());
                redirects.push(Redirect::Text(Rc::clone(&text)));
                let end = written.replace(['\'', '"', '\\'], "");
                let expands = end.len() == written.len();
                self.waiting.push(Document {
                    end,
                    strip_tabs: symbol == "<<-",
                    expands,
                    text,
                });
            }
            ">&" if written == "2" && matches!(descriptor, "" | "1") => {
                redirects.push(Redirect::Write {
                    target: vec![Part::Bare("/dev/stderr".into())],
                    append: true,
                    stdout: true,
                })
            }
            "<&" | ">&"
                if written
                    .bytes()
                    .all(|byte| byte.is_ascii_digit() || byte == b'-') => {}
            "<" | "<&" => redirects.push(Redirect::Read(target)),
            _ => redirects.push(Redirect::Write {
                target,
                append: symbol.ends_with(">>") || symbol == "<>",
                stdout: matches!(descriptor, "" | "1") && symbol != "<>",
            }),
        }
        true
    }

    pub(super) fn document(&mut self, document: &Document) {
        let start = self.c.at;
        let end = loop {
            let line_start = self.c.at;
            let line = self.c.take_until(b'\n');
            let line = if document.strip_tabs {
                line.trim_start_matches('\t')
            } else {
                line
            };
            match line.strip_prefix(&document.end) {
                Some("" | "\r") => {
                    self.c.eat("\n");
                    break line_start;
                }
                // Bash also ends a document at `EOF)` inside a substitution.
                Some(rest) if rest.starts_with(')') && self.c.depth > 1 => {
                    self.c.at -= rest.len();
                    break line_start;
                }
                _ if !self.c.eat("\n") => break self.c.at,
                _ => {}
            }
        };
        let text = &self.c.text[start..end];
        let word = if document.expands {
            self.nested(text, Parser::document_text)
        } else {
            vec![Part::Quoted(text.into())]
        };
        document.text.get_or_init(|| word);
    }
}
