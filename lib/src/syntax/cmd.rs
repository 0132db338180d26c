//! The grammar of Windows' cmd.

use super::Parsed;
use super::cursor::{Cursor, is_name_byte};
use super::tree::{
    Command, Kind, Link, Part, Pipeline, Redirect, Script, Word, literal, push_quoted,
};
use crate::wordlist::in_list;

pub fn parse(text: &str, depth: usize) -> Parsed<Script> {
    let mut parser = Parser {
        c: Cursor::new(text, depth),
        open: 0,
        loop_letters: Vec::new(),
        set_on_line: Vec::new(),
        expands_early: false,
    };
    let mut script = parser.line();
    while parser.c.eat("\n") {
        script.append(&mut parser.line());
    }
    parser.c.finish(script)
}

struct Parser<'a> {
    c: Cursor<'a>,
    /// Open brackets: outside them `)` is an ordinary character.
    open: usize,
    loop_letters: Vec<u8>,
    set_on_line: Vec<String>,
    /// One of those is used as `%NAME%` later on the line.
    expands_early: bool,
}

impl Parser<'_> {
    fn blanks(&mut self) {
        self.c
            .take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r'));
    }

    fn ends_word(&self, byte: u8) -> bool {
        byte.is_ascii_whitespace()
            || matches!(byte, b'&' | b'|' | b'<' | b'>')
            || (byte == b')' && self.open > 0)
    }

    fn eat_keyword(&mut self, keywords: &str) -> bool {
        self.blanks();
        let start = self.c.at;
        let word = self
            .c
            .take_while(|byte| byte.is_ascii_alphabetic() || byte == b'/');
        let found = in_list(keywords, word)
            && self
                .c
                .peek()
                .is_none_or(|byte| byte == b'(' || self.ends_word(byte));
        if !found {
            self.c.at = start;
        }
        found
    }

    /// One line with the brackets that open on it, which cmd expands as a whole.
    fn line(&mut self) -> Script {
        let body = self.list(false);
        let names = std::mem::take(&mut self.set_on_line);
        if std::mem::take(&mut self.expands_early) {
            Kind::Line { names, body }.into_script()
        } else {
            body
        }
    }

    fn note_set(&mut self, words: &[Word]) {
        // More are not followed, which keeps the time linear.
        const MOST: usize = 64;
        if let [first, rest @ ..] = words
            && matches!(&first[..], [Part::Quoted(name)] if in_list("set", name))
            && self.set_on_line.len() < MOST
        {
            let name = |word| Some(literal(word).split_once('=')?.0.to_ascii_uppercase());
            self.set_on_line.extend(rest.iter().find_map(name));
        }
    }

    /// Commands up to a closing bracket, or also up to the end of the line.
    fn list(&mut self, many_lines: bool) -> Script {
        self.c.descend();
        let (mut script, mut link) = (Script::new(), Link::Then);
        loop {
            self.c
                .take_while(|byte| b" \t\r@;,".contains(&byte) || (byte == b'\n' && many_lines));
            if self
                .c
                .peek()
                .is_none_or(|byte| byte == b'\n' || (byte == b')' && self.open > 0))
            {
                break;
            }
            let (start, number) = (self.c.at, self.c.line());
            let mut stages = vec![self.command()];
            while !self.c.sees("||") && self.c.eat("|") {
                stages.push(self.command());
            }
            script.push(Pipeline {
                link,
                stages,
                background: false,
                is_negated: false,
                line: number,
            });
            link = match self.c.eat_any("&& || &") {
                Some("&&") => Link::And,
                Some("||") => Link::Or,
                _ => Link::Then,
            };
            if self.c.at == start {
                self.c.bump();
            }
        }
        self.c.depth -= 1;
        script
    }

    fn command(&mut self) -> Command {
        let mut redirects = Vec::new();
        let kind = if self.eat_keyword("rem") || self.c.sees(":") {
            self.c.take_until(b'\n');
            Kind::Test(Vec::new())
        } else if self.eat_keyword("if") {
            self.conditional()
        } else if self.eat_keyword("for") {
            self.for_loop()
        } else if self.c.sees("(") {
            Kind::Group(self.block())
        } else {
            let words = self.words(&mut redirects);
            self.note_set(&words);
            Kind::Simple {
                assignments: Vec::new(),
                words,
            }
        };
        self.blanks();
        while self.redirect(&mut redirects) {
            self.blanks();
        }
        Command { kind, redirects }
    }

    fn block(&mut self) -> Script {
        self.c.at += 1;
        self.open += 1;
        let body = self.list(true);
        self.open -= 1;
        self.c.expect(")");
        body
    }

    fn body(&mut self) -> Script {
        self.blanks();
        if self.c.sees("(") {
            self.block()
        } else {
            self.list(false)
        }
    }

    fn conditional(&mut self) -> Kind {
        self.eat_keyword("/i");
        self.eat_keyword("not");
        let is_file = self.eat_keyword("exist");
        let is_variable = self.eat_keyword("defined");
        let is_unary = is_file || is_variable || self.eat_keyword("errorlevel");
        let mut words = vec![
            vec![Part::Bare(if is_file { "-e" } else { "-n" }.into())],
            self.word(),
        ];
        let first = literal(&words[1]);
        if is_variable {
            words[1].push(Part::variable(&first.to_ascii_uppercase(), true));
        }
        if !is_unary
            && (self.eat_keyword("equ neq lss leq gtr geq")
                || self.c.eat("==")
                || first.ends_with("==") && !self.c.text[..self.c.at].trim_end().ends_with('"'))
        {
            words.push(self.word());
        }
        let mut branches = vec![(Kind::Test(words).into_script(), self.body())];
        if self.eat_keyword("else") {
            branches.push((Script::new(), self.body()));
        }
        Kind::Branches(branches)
    }

    fn for_loop(&mut self) -> Kind {
        let (mut root, mut reads_text) = (None, false);
        loop {
            self.blanks();
            if self.c.sees("%") && (self.c.ahead(2) == Some(b' ') || self.c.sees("%%")) {
                break;
            }
            let word = self.word();
            match literal(&word).to_ascii_lowercase().as_str() {
                _ if word.is_empty() => break,
                "/r" => root = Some(vec![Part::Quoted(".".into())]),
                "/f" => reads_text = true,
                "/d" | "/l" => {}
                _ => root = root.and(Some(word)),
            }
        }
        self.c.take_while(|byte| byte == b'%');
        let name = ["%", self.c.bump()].concat();
        self.eat_keyword("in");
        self.blanks();
        let mut items = self.loop_items(reads_text);
        if let Some(mut folder) = root {
            push_quoted(&mut folder, "/**/");
            let first = items.drain(..).next().filter(|item| literal(item) != ".");
            folder.extend(first.unwrap_or_else(|| vec![Part::Quoted("*".into())]));
            items.push(folder);
        }
        self.c.malformed |= !self.eat_keyword("do");
        self.loop_letters
            .push(name.bytes().last().unwrap_or_default());
        let body = self.body();
        self.loop_letters.pop();
        Kind::For {
            name,
            items: Some(items),
            body,
        }
    }

    fn loop_items(&mut self, reads_text: bool) -> Vec<Word> {
        self.c.expect("(");
        self.open += 1;
        let items = if let Some(quote) = self.c.eat_any("' `").filter(|_| reads_text) {
            let inner = parse(
                &self.c.take_through(&[quote, ")"].concat()).replace('^', ""),
                self.c.depth,
            );
            if inner.too_deep {
                self.c.give_up();
            }
            vec![vec![Part::Output {
                script: inner.tree,
                quoted: false,
            }]]
        } else {
            let words = self.words(&mut Vec::new());
            self.c.expect(")");
            words
                .into_iter()
                .map(|word| {
                    if reads_text {
                        vec![Part::Opaque(word)]
                    } else {
                        word
                    }
                })
                .collect()
        };
        self.open -= 1;
        items
    }

    fn words(&mut self, redirects: &mut Vec<Redirect>) -> Vec<Word> {
        let mut words = Vec::new();
        loop {
            self.blanks();
            if self.redirect(redirects) {
                continue;
            }
            // Built-in commands need no space before what follows: `rd/s/q`, `cd..`, `cd\`.
            let start = self.c.at;
            let name = self.c.take_while(|byte| byte.is_ascii_alphabetic());
            if words.is_empty()
                && in_list("rd rmdir del erase cd chdir", name)
                && matches!(self.c.peek(), Some(b'/' | b'.' | b'\\'))
            {
                words.push(vec![Part::Quoted(name.into())]);
            } else {
                self.c.at = start;
            }
            let word = self.word();
            if word.is_empty() {
                return words;
            }
            words.push(word);
        }
    }

    fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> bool {
        let start = self.c.at;
        let descriptor = self.c.eat_any("1 2");
        let Some(symbol) = self.c.eat_any(">& >> > <") else {
            self.c.at = start;
            return false;
        };
        let target = self.word();
        match symbol {
            ">&" => {}
            "<" => redirects.push(Redirect::Read(target)),
            _ => redirects.push(Redirect::Write {
                target,
                append: symbol == ">>",
                stdout: descriptor != Some("2"),
            }),
        }
        true
    }

    fn word(&mut self) -> Word {
        self.blanks();
        let (mut word, mut quoted) = (Word::new(), false);
        while let Some(byte) = self.c.peek().filter(|&byte| {
            if quoted {
                byte != b'\n'
            } else {
                !self.ends_word(byte)
            }
        }) {
            if matches!(byte, b'%' | b'!')
                && let Some(variable) = self.variable(byte, quoted)
            {
                word.push(variable);
            } else if self.c.eat("\"") {
                quoted = !quoted;
                push_quoted(&mut word, "");
            } else if quoted || !(self.c.eat("^\n") || self.c.eat("^\r\n")) {
                self.c.at += usize::from(byte == b'^' && !quoted);
                push_quoted(&mut word, self.c.bump());
            }
        }
        word
    }

    /// The variable whose closing `sign` comes next.
    fn named(&mut self, name: &str, sign: u8, quoted: bool) -> Part {
        self.c.at += 1;
        let mut name = name.to_ascii_uppercase();
        if sign == b'%' && self.set_on_line.contains(&name) {
            self.expands_early = true;
            name.push('%');
        }
        Part::variable(&name, quoted)
    }

    /// `%NAME%`, `!NAME!`, or a loop's `%f`, `%%f` and `%~ff`.
    fn variable(&mut self, sign: u8, quoted: bool) -> Option<Part> {
        let start = self.c.at;
        self.c.at += 1;
        let doubled = sign == b'%' && self.c.eat("%");
        let modified = self.c.eat("~");
        let name = self.c.take_while(is_name_byte);
        let name = if self.c.eat("(x86)") {
            "ProgramFiles"
        } else {
            name
        };
        if !doubled && !modified && name.len() > 1 && self.c.peek() == Some(sign) {
            return Some(self.named(name, sign, quoted));
        }
        let letter = if modified {
            name.bytes().last()
        } else {
            name.bytes().next()
        };
        match letter {
            Some(letter) if sign == b'%' && self.loop_letters.contains(&letter) => {
                self.c.at -= if modified { 0 } else { name.len() - 1 };
                Some(Part::variable(
                    &String::from_iter(['%', letter.into()]),
                    true,
                ))
            }
            Some(_) if modified => Some(Part::Opaque(Word::new())),
            Some(_) if self.c.peek() == Some(sign) => Some(self.named(name, sign, quoted)),
            _ => {
                self.c.at = start;
                None
            }
        }
    }
}
