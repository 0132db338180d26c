//! PowerShell's statements.

mod command;
mod expression;
mod tree;

pub(crate) use tree::{Member, Node};

use super::Parsed;
use super::cursor::Cursor;
use crate::wordlist::in_list;

pub fn parse(text: &str, depth: usize) -> Parsed<Vec<Node>> {
    let mut parser = Parser {
        c: Cursor::new(text, depth),
    };
    let mut nodes = parser.statements();
    while !parser.c.bump().is_empty() {
        parser.c.malformed = true;
        nodes.append(&mut parser.statements());
    }
    parser.c.finish(nodes)
}

struct Parser<'a> {
    c: Cursor<'a>,
}

fn ends_word(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b";|&(){},".contains(&byte)
}

impl<'a> Parser<'a> {
    fn blanks(&mut self) {
        loop {
            self.c
                .take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r'));
            if self.c.eat("<#") {
                self.c.take_through("#>");
            } else if self.c.sees("#") {
                self.c.take_until(b'\n');
            } else if !self.c.eat("`\n") && !self.c.eat("`\r\n") {
                return;
            }
        }
    }

    fn lines(&mut self) {
        self.blanks();
        while self.c.eat("\n") {
            self.blanks();
        }
    }

    fn at_end(&self) -> bool {
        matches!(
            self.c.peek(),
            None | Some(b'\n' | b';' | b')' | b'}' | b'|' | b'&')
        )
    }

    /// The next word, if it is all letters.
    fn keyword(&self) -> &'a str {
        let rest = self.c.rest();
        let length = rest
            .bytes()
            .take(13)
            .take_while(u8::is_ascii_alphabetic)
            .count();
        if self
            .c
            .ahead(length)
            .is_none_or(|byte| ends_word(byte) || byte == b'[')
        {
            &rest[..length]
        } else {
            ""
        }
    }

    fn statements(&mut self) -> Vec<Node> {
        self.c.descend();
        let mut nodes = Vec::new();
        loop {
            self.lines();
            match self.c.peek() {
                None | Some(b')' | b'}') => break,
                Some(b';') => self.c.at += 1,
                _ => {
                    let (start, line) = (self.c.at, self.c.line());
                    nodes.push(Node::Statement(line, Box::new(self.statement())));
                    if self.c.at == start {
                        self.c.malformed = true;
                        self.c.bump();
                    }
                }
            }
        }
        self.c.depth -= 1;
        nodes
    }

    /// Statements up to `close`, after their opening bracket.
    fn enclosed(&mut self, close: &str) -> Vec<Node> {
        let nodes = self.statements();
        self.c.expect(close);
        nodes
    }

    fn body(&mut self) -> Node {
        self.lines();
        if self.c.eat("{") {
            return Node::Sequence(self.enclosed("}"));
        }
        self.c.malformed = true;
        Node::Sequence(Vec::new())
    }

    /// A clause such as `catch` is a statement of its own.
    fn statement(&mut self) -> Node {
        let keyword = self.keyword();
        let parse: fn(&mut Self) -> Node = match keyword.to_ascii_lowercase().as_str() {
            "if" | "elseif" => Self::conditional,
            "while" | "until" | "for" => Self::while_loop,
            "else" | "try" | "finally" | "do" => Self::unsure_body,
            "begin" | "process" | "end" => Self::body,
            "catch" | "trap" => |parser| {
                parser.c.take_while(|byte| !matches!(byte, b'{' | b'\n'));
                parser.unsure_body()
            },
            "foreach" if self.c.rest()[7..].trim_start().starts_with('(') => Self::for_each,
            "switch" => Self::switch,
            "function" | "filter" => Self::function,
            "class" | "enum" => Self::definition,
            "param" => |parser| Node::Parameters(parser.arguments()),
            "return" | "throw" | "exit" => |parser| {
                let value = if parser.at_end() {
                    Node::Sequence(Vec::new())
                } else {
                    parser.pipelines()
                };
                Node::Leave(Box::new(value))
            },
            _ => return self.pipelines(),
        };
        self.c.at += keyword.len();
        self.blanks();
        parse(self)
    }

    fn unsure_body(&mut self) -> Node {
        Node::Maybe(Box::new(self.body()))
    }

    fn conditional(&mut self) -> Node {
        let mut branches = vec![(Some(self.condition()), self.body())];
        loop {
            let end = self.c.at;
            self.lines();
            let keyword = self.keyword();
            if !in_list("elseif else", keyword) {
                self.c.at = end;
                return Node::If(branches);
            }
            self.c.at += keyword.len();
            let condition = (keyword.len() > "else".len()).then(|| self.condition());
            branches.push((condition, self.body()));
        }
    }

    fn condition(&mut self) -> Node {
        self.lines();
        self.c.expect("(");
        Node::Silent(Box::new(Node::Sequence(self.enclosed(")"))))
    }

    /// The `while` that ends a `do` has no body.
    fn while_loop(&mut self) -> Node {
        let condition = self.condition();
        self.lines();
        if self.c.sees("{") {
            Node::Sequence(vec![condition, self.unsure_body()])
        } else {
            condition
        }
    }

    fn for_each(&mut self) -> Node {
        self.lines();
        self.c.expect("(");
        self.lines();
        self.c.expect("$");
        let name = self.variable_name();
        self.lines();
        self.c.malformed |= !in_list("in", self.c.take_while(|byte| byte.is_ascii_alphabetic()));
        let items = Box::new(Node::Sequence(self.enclosed(")")));
        Node::ForEach {
            name,
            items,
            body: Box::new(self.unsure_body()),
        }
    }

    fn switch(&mut self) -> Node {
        let options = self
            .c
            .take_while(|byte| !matches!(byte, b'(' | b'{' | b'\n'));
        let subject = self.c.sees("(").then(|| self.condition());
        let mut arms = Vec::new();
        self.lines();
        self.c.expect("{");
        loop {
            self.lines();
            if self.c.eat(";") {
                continue;
            }
            if self.at_end() || self.c.sees(",") {
                self.c.expect("}");
                return match subject {
                    Some(subject) if !options.trim().is_empty() => {
                        Node::Sequence(vec![subject, Node::Switch(None, arms)])
                    }
                    subject => Node::Switch(subject.map(Box::new), arms),
                };
            }
            arms.push((self.argument(), self.body()));
        }
    }

    fn function(&mut self) -> Node {
        let name = self
            .c
            .take_while(|byte| !ends_word(byte))
            .to_ascii_lowercase();
        self.blanks();
        let start = self.c.at;
        if self.c.sees("(") {
            self.arguments();
        }
        let parameters = &self.c.text[start..self.c.at];
        self.lines();
        self.c.expect("{");
        let head = if parameters.is_empty() { "" } else { "param" };
        Node::Function {
            name,
            source: [head, parameters, "\n", self.block()].concat(),
        }
    }

    /// A class or an enum, which runs nothing where it stands.
    fn definition(&mut self) -> Node {
        self.c.take_while(|byte| !matches!(byte, b'{' | b'\n'));
        let malformed = self.c.malformed;
        self.body();
        self.c.malformed = malformed;
        Node::Sequence(Vec::new())
    }

    /// A script block's source, after its opening brace.
    fn block(&mut self) -> &'a str {
        let start = self.c.at;
        self.statements();
        let source = &self.c.text[start..self.c.at];
        self.c.expect("}");
        source
    }
}
