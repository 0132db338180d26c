//! Bash's lists, pipelines and simple commands.

mod compound;
mod redirects;
mod tokens;
mod words;

use redirects::Document;
pub(crate) use tokens::tokens;

use super::Parsed;
use super::cursor::{Cursor, is_name_byte};
use super::tree::{Assignment, Command, Kind, Link, Part, Pipeline, Redirect, Script, Word};

pub fn parse(text: &str, depth: usize) -> Parsed<Script> {
    let mut parser = Parser::new(text, depth);
    let script = parser.program();
    parser.c.finish(script)
}

struct Parser<'a> {
    pub c: Cursor<'a>,
    /// Here-documents whose text starts after the next line end.
    waiting: Vec<Document>,
    /// Bytes looked at and not consumed, which are bounded to keep the time linear.
    pub looked_ahead: usize,
}

fn ends_word(byte: u8) -> bool {
    matches!(
        byte,
        b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>'
    )
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, depth: usize) -> Self {
        Self {
            c: Cursor::new(text, depth),
            waiting: Vec::new(),
            looked_ahead: 0,
        }
    }

    /// Parses another text, such as the inside of backticks, at the present depth.
    pub fn nested<'t, T>(&mut self, text: &'t str, parse: fn(&mut Parser<'t>) -> T) -> T {
        let mut inner = Parser::new(text, self.c.depth);
        inner.c = inner.c.starting_on(self.c.line());
        let tree = parse(&mut inner);
        if inner.c.too_deep {
            self.c.give_up();
        }
        tree
    }

    pub fn program(&mut self) -> Script {
        let mut script = self.list();
        while self.c.peek().is_some() {
            self.c.malformed = true;
            self.c.at += self.keyword().len().max(1);
            script.append(&mut self.list());
        }
        script
    }

    pub fn blanks(&mut self) {
        loop {
            match self.c.peek() {
                Some(b' ' | b'\t' | b'\r') => self.c.at += 1,
                Some(b'#') => _ = self.c.take_until(b'\n'),
                Some(b'\\') if self.c.eat("\\\n") || self.c.eat("\\\r\n") => {}
                _ => return,
            }
        }
    }

    pub fn lines(&mut self) {
        self.blanks();
        while self.c.eat("\n") {
            for document in std::mem::take(&mut self.waiting) {
                self.document(&document);
            }
            self.blanks();
        }
    }

    /// The next word, if it is short enough to be reserved.
    fn keyword(&self) -> &'a str {
        let rest = self.c.rest();
        let length = rest
            .bytes()
            .take(9)
            .take_while(|&byte| !ends_word(byte))
            .count();
        if length < 9 { &rest[..length] } else { "" }
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.blanks();
        self.keyword() == keyword && self.c.eat(keyword)
    }

    fn at_list_end(&self) -> bool {
        matches!(self.c.peek(), None | Some(b')'))
            || self.c.sees(";;")
            || self.c.sees(";&")
            || matches!(
                self.keyword(),
                "then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "}"
            )
    }

    pub fn list(&mut self) -> Script {
        self.c.descend();
        let (mut script, mut link) = (Script::new(), Link::Then);
        loop {
            self.lines();
            if self.at_list_end() {
                break;
            }
            let (start, number) = (self.c.at, self.c.line());
            let is_negated = self.prefixes();
            let stages = self.pipeline();
            let (next, background) = self.separator();
            script.push(Pipeline {
                link,
                stages,
                background,
                is_negated,
                line: number,
            });
            link = next;
            if self.c.at == start {
                self.c.bump();
            }
        }
        self.c.malformed |= link != Link::Then;
        self.c.depth -= 1;
        script
    }

    fn separator(&mut self) -> (Link, bool) {
        self.blanks();
        if self.at_list_end() || self.c.sees("\n") {
            return (Link::Then, false);
        }
        match self.c.eat_any("&& || & ;") {
            Some("&&") => (Link::And, false),
            Some("||") => (Link::Or, false),
            symbol => {
                self.c.malformed |= symbol.is_none();
                (Link::Then, symbol == Some("&"))
            }
        }
    }

    /// Reads the words that may come before a pipeline, and tells whether they negate it.
    fn prefixes(&mut self) -> bool {
        let mut is_negated = false;
        while let word @ ("!" | "time" | "coproc") = self.keyword() {
            is_negated ^= word == "!";
            self.c.at += word.len();
            self.eat_keyword("-p");
            self.blanks();
        }
        is_negated
    }

    fn pipeline(&mut self) -> Vec<Command> {
        let mut stages = vec![self.command()];
        while !self.c.sees("||") && self.c.eat("|") {
            self.c.eat("&");
            self.lines();
            stages.push(self.command());
        }
        stages
    }

    fn command(&mut self) -> Command {
        let mut redirects = Vec::new();
        let kind = self
            .compound()
            .unwrap_or_else(|| self.simple(&mut redirects));
        self.blanks();
        while self.redirect(&mut redirects) {
            self.blanks();
        }
        Command { kind, redirects }
    }

    /// Words up to the next operator, with what `skip` skips between them.
    pub fn words(&mut self, skip: fn(&mut Self)) -> Vec<Word> {
        let next = || {
            skip(self);
            Some(self.word()).filter(|word| !word.is_empty())
        };
        std::iter::from_fn(next).collect()
    }

    fn simple(&mut self, redirects: &mut Vec<Redirect>) -> Kind {
        let (mut assignments, mut words) = (Vec::new(), Vec::<Word>::new());
        loop {
            self.blanks();
            if self.redirect(redirects) {
                continue;
            }
            if words.is_empty()
                && let Some(assignment) = self.assignment()
            {
                assignments.push(assignment);
                continue;
            }
            if let [name] = &words[..]
                && self.c.sees("(")
                && self.c.rest()[1..].trim_start_matches(' ').starts_with(')')
            {
                return self.function(name);
            }
            let word = self.word();
            if word.is_empty() {
                self.c.malformed |=
                    assignments.is_empty() && words.is_empty() && redirects.is_empty();
                return Kind::Simple { assignments, words };
            }
            words.push(word);
        }
    }

    fn assignment(&mut self) -> Option<Assignment> {
        let start = self.c.at;
        let name = self.c.take_while(is_name_byte);
        let indexed = self.c.eat("[") && {
            self.c
                .take_while(|byte| !matches!(byte, b']' | b'`') && !ends_word(byte));
            self.c.eat("]")
        };
        let append = self.c.eat("+") || indexed;
        if !crate::wordlist::is_name(name) || !self.c.eat("=") {
            self.c.at = start;
            return None;
        }
        let value = if indexed {
            vec![Part::Array(vec![self.word()])]
        } else {
            self.word()
        };
        Some(Assignment {
            name: name.into(),
            append,
            value,
        })
    }
}
