//! Bash's grammar above the word: lists, pipelines, compound commands and redirections.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Parsed;
use super::cursor::{Cursor, is_name_byte};
use super::tree::{
    Assignment, Command, Kind, Link, Part, Pipeline, Redirect, Script, Word, literal,
};

pub fn parse(text: &str, depth: usize) -> Parsed<Script> {
    let mut parser = Parser::new(text, depth);
    let script = parser.program();
    parser.c.finish(script)
}

pub(super) struct Parser<'a> {
    pub c: Cursor<'a>,
    /// Here-documents whose text starts after the next line end.
    waiting: Vec<Document>,
    /// Bytes looked at and not consumed, which are bounded to keep the time linear.
    pub looked_ahead: usize,
}

struct Document {
    end: String,
    strip_tabs: bool,
    expands: bool,
    text: Rc<OnceCell<Word>>,
}

pub(super) fn ends_word(byte: u8) -> bool {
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
            self.c
                .take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r'));
            match self.c.peek() {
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

    fn document(&mut self, document: &Document) {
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

    fn expect_keyword(&mut self, keyword: &str) {
        self.c.malformed |= !self.eat_keyword(keyword);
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
            let start = self.c.at;
            let stages = self.pipeline();
            let (next, background) = self.separator();
            script.push(Pipeline {
                link,
                stages,
                background,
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

    fn pipeline(&mut self) -> Vec<Command> {
        while let word @ ("!" | "time" | "coproc") = self.keyword() {
            self.c.at += word.len();
            self.eat_keyword("-p");
            self.blanks();
        }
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

    fn compound(&mut self) -> Option<Kind> {
        if let Some(expression) = self.arithmetic() {
            return Some(Kind::Test(vec![expression]));
        }
        if self.c.eat("(") {
            let body = self.body();
            self.c.expect(")");
            return Some(Kind::Subshell(body));
        }
        let keyword = self.keyword();
        let parse: fn(&mut Self) -> Kind = match keyword {
            "{" => |parser| Kind::Group(parser.body_until("}")),
            "if" => Self::conditional,
            "while" | "until" => |parser| Kind::While {
                condition: parser.body(),
                body: parser.loop_body(),
            },
            "for" | "select" => Self::for_loop,
            "case" => Self::case,
            "[[" => Self::test,
            "function" => |parser| {
                let name = parser.word();
                parser.function(&name)
            },
            _ => return None,
        };
        self.c.at += keyword.len();
        self.blanks();
        Some(parse(self))
    }

    fn body(&mut self) -> Script {
        let body = self.list();
        self.c.malformed |= body.is_empty();
        body
    }

    fn body_until(&mut self, keyword: &str) -> Script {
        let body = self.body();
        self.expect_keyword(keyword);
        body
    }

    fn conditional(&mut self) -> Kind {
        let mut branches = vec![(self.body_until("then"), self.body())];
        while self.eat_keyword("elif") {
            branches.push((self.body_until("then"), self.body()));
        }
        if self.eat_keyword("else") {
            branches.push((Script::new(), self.body()));
        }
        self.expect_keyword("fi");
        Kind::Branches(branches)
    }

    fn loop_body(&mut self) -> Script {
        if self.eat_keyword("{") {
            return self.body_until("}");
        }
        self.expect_keyword("do");
        self.body_until("done")
    }

    fn for_loop(&mut self) -> Kind {
        let (name, mut items) = match self.arithmetic() {
            Some(expression) => (
                literal(&expression),
                Some(vec![vec![Part::Opaque(expression)]]),
            ),
            None => (literal(&self.word()), None),
        };
        let name = name
            .trim_start()
            .split(['=', ' '])
            .next()
            .unwrap_or_default()
            .into();
        self.lines();
        if self.eat_keyword("in") {
            items = Some(self.words(Self::blanks));
        }
        self.c.eat(";");
        self.lines();
        Kind::For {
            name,
            items,
            body: self.loop_body(),
        }
    }

    /// Words up to the next operator, with what `skip` skips between them.
    pub fn words(&mut self, skip: fn(&mut Self)) -> Vec<Word> {
        let next = || {
            skip(self);
            Some(self.word()).filter(|word| !word.is_empty())
        };
        std::iter::from_fn(next).collect()
    }

    fn case(&mut self) -> Kind {
        let mut branches = vec![(Kind::Test(vec![self.word()]).into_script(), Script::new())];
        self.lines();
        self.expect_keyword("in");
        loop {
            self.lines();
            if self.eat_keyword("esac") {
                return Kind::Branches(branches);
            }
            self.c.eat("(");
            let mut patterns = self.words(Self::blanks);
            while self.c.eat("|") {
                patterns.append(&mut self.words(Self::blanks));
            }
            self.c.expect(")");
            branches.push((Kind::Test(patterns).into_script(), self.list()));
            if self.c.eat_any(";;& ;; ;&").is_none() {
                self.expect_keyword("esac");
                return Kind::Branches(branches);
            }
        }
    }

    fn test(&mut self) -> Kind {
        let mut words = Vec::new();
        while !self.eat_keyword("]]") {
            let word = self.word();
            if !word.is_empty() {
                words.push(word);
            } else if matches!(self.c.bump(), "" | ";") {
                self.c.malformed = true;
                break;
            }
        }
        Kind::Test(words)
    }

    fn function(&mut self, name: &Word) -> Kind {
        self.blanks();
        if self.c.eat("(") {
            self.blanks();
            self.c.expect(")");
        }
        self.lines();
        self.c.descend();
        let body = Rc::new(self.command());
        self.c.depth -= 1;
        self.c.malformed |= matches!(body.kind, Kind::Simple { .. });
        Kind::Function {
            name: literal(name),
            body,
        }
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
        if !crate::guard::text::is_name(name) || !self.c.eat("=") {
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

    /// Reads one redirection, if one comes next.
    fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> bool {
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
            "<&" | ">&"
                if written
                    .bytes()
                    .all(|byte| byte.is_ascii_digit() || byte == b'-') => {}
            "<" | "<&" | "<>" => redirects.push(Redirect::Read(target)),
            _ => redirects.push(Redirect::Write {
                target,
                append: symbol.ends_with(">>"),
                stdout: matches!(descriptor, "" | "1"),
            }),
        }
        true
    }
}
