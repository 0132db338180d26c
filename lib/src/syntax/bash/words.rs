//! Bash's words: quotes, escapes and expansions.

use super::{Parser, ends_word};
use crate::syntax::MAX_DEPTH;
use crate::syntax::cursor::is_name_byte;
use crate::syntax::escapes::unescape;
use crate::syntax::tree::{Parameter, Part, Script, Word, push_quoted};

fn starts_expansion(byte: u8) -> bool {
    matches!(byte, b'\\' | b'\'' | b'"' | b'$' | b'`')
}

impl Parser<'_> {
    /// The next word; empty at an operator or the end.
    pub fn word(&mut self) -> Word {
        let mut word = Word::new();
        loop {
            self.unquoted(&mut word, ends_word);
            let before = self.c.text.as_bytes()[..self.c.at].last();
            match (before, self.c.peek(), self.c.ahead(1)) {
                (_, Some(b'<' | b'>'), Some(b'(')) => {
                    self.c.at += 2;
                    word.push(Part::Process(self.substitution()));
                }
                (Some(b'='), Some(b'('), _) => word.push(self.array()),
                (Some(b'?' | b'*' | b'+' | b'@' | b'!'), Some(b'('), _) if !word.is_empty() => {
                    self.extended_glob(&mut word);
                }
                _ => return word,
            }
        }
    }

    fn array(&mut self) -> Part {
        self.c.at += 1;
        self.c.descend();
        let items = self.words(Self::lines);
        self.c.depth -= 1;
        self.c.expect(")");
        Part::Array(items)
    }

    /// `!(a|b)` is nearly everything, and so becomes `*`. The other forms become unknown names.
    fn extended_glob(&mut self, word: &mut Word) {
        let sign = match word.last_mut() {
            Some(Part::Bare(text)) => text.pop(),
            _ => None,
        };
        let (mut inside, mut open) = (Word::new(), 0_usize);
        loop {
            match self.c.bump() {
                "(" => open += 1,
                ")" if open > 1 => open -= 1,
                end => break self.c.malformed |= end != ")",
            }
            self.unquoted(&mut inside, |byte| matches!(byte, b'(' | b')'));
        }
        let is_literal = inside
            .iter()
            .all(|part| matches!(part, Part::Bare(_) | Part::Quoted(_)));
        word.push(if sign == Some('!') && is_literal {
            Part::Bare("*".into())
        } else {
            Part::Opaque(inside)
        });
    }

    fn unquoted(&mut self, word: &mut Word, ends: fn(u8) -> bool) {
        while let Some(byte) = self.c.peek().filter(|&byte| !ends(byte)) {
            match byte {
                b'\\' if self.c.eat("\\\n") || self.c.eat("\\\r\n") => {}
                b'\\' => {
                    self.c.at += 1;
                    push_quoted(word, self.c.bump());
                }
                b'\'' => {
                    self.c.at += 1;
                    push_quoted(word, self.c.take_until(b'\''));
                    self.c.expect("'");
                }
                b'"' => {
                    self.c.at += 1;
                    self.quoted(word, b'"');
                    self.c.expect("\"");
                }
                b'$' if self.c.eat("$'") => push_quoted(word, &unescape(self.escaped_until(b'\''))),
                b'$' if self.c.sees("$\"") => self.c.at += 1,
                b'$' | b'`' => self.expansion(word, false),
                _ => word.push(Part::Bare(
                    self.c
                        .take_while(|b| !ends(b) && !starts_expansion(b))
                        .into(),
                )),
            }
        }
    }

    /// The text of a here-document whose end word is unquoted.
    pub fn document_text(&mut self) -> Word {
        let mut word = Word::new();
        self.quoted(&mut word, b'\\');
        word
    }

    /// The inside of double quotes. With a backslash for `end`, all the rest.
    fn quoted(&mut self, word: &mut Word, end: u8) {
        if self.c.peek() == Some(end) {
            push_quoted(word, "");
        }
        while let Some(byte) = self.c.peek() {
            match (byte, self.c.ahead(1)) {
                (b'\\', Some(b'\n')) => self.c.at += 2,
                (b'\\', Some(next)) if matches!(next, b'$' | b'`' | b'\\') || next == end => {
                    self.c.at += 1;
                    push_quoted(word, self.c.bump());
                }
                (b'\\', _) => push_quoted(word, self.c.bump()),
                (b'$' | b'`', _) => self.expansion(word, true),
                _ if byte == end => return,
                _ => push_quoted(
                    word,
                    self.c
                        .take_while(|b| !matches!(b, b'\\' | b'$' | b'`') && b != end),
                ),
            }
        }
    }

    /// Raw text up to an `end` that has no backslash before it.
    fn escaped_until(&mut self, end: u8) -> &str {
        let start = self.c.at;
        loop {
            self.c.take_while(|byte| byte != end && byte != b'\\');
            if !self.c.eat("\\") {
                break;
            }
            self.c.bump();
        }
        let text = &self.c.text[start..self.c.at];
        self.c.malformed |= self.c.bump().is_empty();
        text
    }

    fn expansion(&mut self, word: &mut Word, quoted: bool) {
        if self.c.bump() == "`" {
            let pieces: Vec<_> = self
                .escaped_until(b'`')
                .split("\\\\")
                .map(|piece| piece.replace("\\`", "`").replace("\\$", "$"))
                .collect();
            let script = self.nested(&pieces.join("\\"), Parser::program);
            return word.push(Part::Output { script, quoted });
        }
        let part = match self.c.peek() {
            Some(b'(') => self.arithmetic().map(Part::Opaque).unwrap_or_else(|| {
                self.c.eat("(");
                Part::Output {
                    script: self.substitution(),
                    quoted,
                }
            }),
            Some(b'{') => self.braced(quoted),
            Some(b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'$' | b'!' | b'-') => {
                Part::variable(self.c.bump(), quoted)
            }
            Some(byte) if is_name_byte(byte) => {
                Part::variable(self.c.take_while(is_name_byte), quoted)
            }
            _ => return push_quoted(word, "$"),
        };
        word.push(part);
    }

    fn substitution(&mut self) -> Script {
        let script = self.list();
        self.c.expect(")");
        script
    }

    /// Reads `((…))`, unless the brackets turn out to be two subshells.
    pub fn arithmetic(&mut self) -> Option<Word> {
        let inside = self.c.rest().strip_prefix("((")?;
        let mut open = 1;
        let close = inside.bytes().position(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open == 0
        });
        self.looked_ahead += close.unwrap_or(inside.len());
        if self.looked_ahead > self.c.text.len() * MAX_DEPTH {
            self.c.give_up();
            return None;
        }
        let close = close.filter(|&close| inside[close..].starts_with("))"))?;
        self.c.at += close + 4;
        self.c.descend();
        let expression =
            (!self.c.too_deep).then(|| self.nested(&inside[..close], Parser::document_text));
        self.c.depth -= 1;
        expression
    }

    fn braced(&mut self, quoted: bool) -> Part {
        self.c.at += 1;
        self.c.descend();
        let sign = (self.c.ahead(1) != Some(b'}'))
            .then(|| self.c.eat_any("# !"))
            .flatten();
        let mut parameter = Parameter {
            quoted,
            ..Parameter::default()
        };
        parameter.name = self
            .c
            .eat_any("@ * # ? !")
            .unwrap_or_else(|| self.c.take_while(is_name_byte))
            .into();
        if self.c.eat("[") {
            self.unquoted(&mut parameter.index, |byte| matches!(byte, b']' | b'}'));
            self.c.eat("]");
        }
        if !self.c.sees("}") {
            parameter.operator = self
                .c
                .eat_any(":- := :? :+ - = ? + ## # %% % // /")
                .unwrap_or("other");
        }
        self.unquoted(&mut parameter.operand, |byte| byte == b'}');
        self.c.expect("}");
        self.c.depth -= 1;
        if sign == Some("#") {
            parameter.operator = "length";
        }
        let part = Part::Parameter(Box::new(parameter));
        if sign == Some("!") {
            Part::Opaque(vec![part])
        } else {
            part
        }
    }
}
