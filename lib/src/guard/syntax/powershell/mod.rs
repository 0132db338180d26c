//! PowerShell's statements and commands, and the tree they are parsed into.

mod expression;

use super::Parsed;
use super::cursor::Cursor;
use crate::guard::text::listed;

#[derive(Debug)]
pub enum Node {
    Text(String),
    /// Pieces of one string.
    Joined(Vec<Node>),
    /// In lower case, with its drive: `env:temp`.
    Variable(String),
    /// Statements or items, whose values follow one another.
    Sequence(Vec<Node>),
    /// Evaluated for its effects only: conditions and indexes.
    Silent(Box<Node>),
    /// A script block's source. It is data until something invokes it.
    Block(String),
    Table(Vec<(Node, Node)>),
    Type(String),
    /// A value and the members taken from it.
    Chain(Box<Node>, Vec<Member>),
    /// Operators from left to right; precedence does not matter to effects.
    Operation(Box<Node>, Vec<(String, Node)>),
    Command(Vec<Node>),
    /// `-Name` or `-Name:value`, as written.
    Parameter(String, Option<Box<Node>>),
    Splat(String),
    /// A stage that takes the pipeline's output; `stdout` is false for the other streams.
    Redirect {
        target: Box<Node>,
        append: bool,
        stdout: bool,
    },
    Pipeline(Vec<Node>),
    Assign {
        target: Box<Node>,
        append: bool,
        value: Box<Node>,
    },
    ForEach {
        name: String,
        items: Box<Node>,
        body: Box<Node>,
    },
    /// `param(…)`: variables, or assignments that give their defaults.
    Parameters(Vec<Node>),
    Function {
        name: String,
        source: String,
    },
}

#[derive(Debug)]
pub struct Member {
    /// In lower case; empty for an index.
    pub name: String,
    pub args: Option<Vec<Node>>,
}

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
                    let start = self.c.at;
                    nodes.push(self.statement());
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

    /// Every branch is judged, so a clause such as `else` or `catch` is a statement of its own.
    fn statement(&mut self) -> Node {
        let keyword = self.keyword();
        let parse: fn(&mut Self) -> Node = match keyword.to_ascii_lowercase().as_str() {
            "if" | "elseif" | "for" => {
                |parser| Node::Sequence(vec![parser.condition(), parser.body()])
            }
            "while" | "until" => Self::while_loop,
            "else" | "try" | "finally" | "do" | "begin" | "process" | "end" => Self::body,
            "catch" | "trap" => |parser| {
                parser.c.take_while(|byte| !matches!(byte, b'{' | b'\n'));
                parser.body()
            },
            "foreach" if self.c.rest()[7..].trim_start().starts_with('(') => Self::for_each,
            "switch" => Self::switch,
            "function" | "filter" => Self::function,
            "class" | "enum" => Self::definition,
            "param" => |parser| Node::Parameters(parser.arguments()),
            "return" | "throw" | "exit" => |parser| {
                if parser.at_end() {
                    Node::Sequence(Vec::new())
                } else {
                    parser.pipelines()
                }
            },
            _ => return self.pipelines(),
        };
        self.c.at += keyword.len();
        self.blanks();
        parse(self)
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
            Node::Sequence(vec![condition, self.body()])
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
        self.c.malformed |= !listed("in", self.c.take_while(|byte| byte.is_ascii_alphabetic()));
        let items = Box::new(Node::Sequence(self.enclosed(")")));
        Node::ForEach {
            name,
            items,
            body: Box::new(self.body()),
        }
    }

    fn switch(&mut self) -> Node {
        self.c
            .take_while(|byte| !matches!(byte, b'(' | b'{' | b'\n'));
        let mut nodes = Vec::from_iter(self.c.sees("(").then(|| self.condition()));
        self.lines();
        self.c.expect("{");
        loop {
            self.lines();
            if self.c.eat(";") {
                continue;
            }
            if self.at_end() || self.c.sees(",") {
                self.c.expect("}");
                return Node::Sequence(nodes);
            }
            nodes.extend([Node::Silent(Box::new(self.argument())), self.body()]);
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

    fn pipelines(&mut self) -> Node {
        let mut nodes = vec![self.pipeline()];
        while self.c.eat_any("&& ||").is_some() {
            self.lines();
            nodes.push(self.pipeline());
        }
        self.c.eat("&");
        if nodes.len() == 1 {
            nodes.remove(0)
        } else {
            Node::Sequence(nodes)
        }
    }

    fn pipeline(&mut self) -> Node {
        let mut stages = Vec::new();
        loop {
            self.c.malformed |= self.at_end() && !self.c.sees("&");
            if self.starts_expression() && !self.starts_quoted_program() {
                let value = self.expression(true);
                if let Some(symbol) = self.c.eat_any("= += -= *= /= ??=") {
                    return self.assignment(value, symbol == "+=");
                }
                stages.push(value);
                while self.redirect(&mut stages) {}
            } else {
                self.command(&mut stages);
            }
            let line_end = self.c.at;
            self.lines();
            if self.c.sees("||") || !self.c.eat("|") {
                self.c.at = line_end;
                return if stages.len() == 1 {
                    stages.remove(0)
                } else {
                    Node::Pipeline(stages)
                };
            }
            self.lines();
        }
    }

    fn assignment(&mut self, target: Node, append: bool) -> Node {
        self.lines();
        self.c.descend();
        let value = Box::new(self.statement());
        self.c.depth -= 1;
        Node::Assign {
            target: Box::new(target),
            append,
            value,
        }
    }

    /// `"C:\x.exe" -a` is an error to PowerShell, but hosts show commands that way, and run them.
    fn starts_quoted_program(&self) -> bool {
        let Some(quote @ (b'"' | b'\'')) = self.c.peek() else {
            return false;
        };
        let rest = &self.c.rest().as_bytes()[1..];
        let end = rest
            .iter()
            .take(260)
            .position(|&byte| byte == quote)
            .unwrap_or(0);
        rest[..end].to_ascii_lowercase().ends_with(b".exe")
            && matches!(rest[end + 1..], [b' ', b'-' | b'/' | b'a'..=b'z', ..])
    }

    fn starts_expression(&self) -> bool {
        match self.c.peek() {
            Some(b'0'..=b'9') => {
                let word = self
                    .c
                    .rest()
                    .bytes()
                    .take(24)
                    .take_while(|&byte| byte.is_ascii_alphanumeric());
                word.filter(u8::is_ascii_alphabetic)
                    .all(|letter| b"kmgtbx".contains(&letter.to_ascii_lowercase()))
            }
            byte => byte.is_some_and(|byte| b"$'\"(@[{-+!,".contains(&byte)),
        }
    }

    fn command(&mut self, stages: &mut Vec<Node>) {
        let (mut words, mut redirects) = (Vec::new(), Vec::new());
        if !self.c.eat("&") && !self.c.eat(". ") && self.c.sees(".(") {
            self.c.at += 1;
        }
        loop {
            self.blanks();
            if self.at_end() {
                break;
            } else if self.c.eat("--% ") {
                let rest = self.c.take_while(|byte| !matches!(byte, b'\n' | b'|'));
                let pieces = rest.split('"').enumerate();
                let verbatim =
                    pieces.flat_map(|(at, piece)| piece.split(move |c| c == ' ' && at % 2 == 0));
                words.extend(
                    verbatim
                        .filter(|word| !word.is_empty())
                        .map(|word| Node::Text(word.into())),
                );
            } else if !self.redirect(&mut redirects) {
                words.push(self.parameter().unwrap_or_else(|| self.argument_list()));
            }
        }
        stages.push(Node::Command(words));
        stages.append(&mut redirects);
    }

    fn parameter(&mut self) -> Option<Node> {
        if !self.c.sees("-") || !self.c.ahead(1)?.is_ascii_alphabetic() {
            return None;
        }
        let start = self.c.at;
        let name = self
            .c
            .take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
            .into();
        if self.c.eat(":") {
            self.blanks();
            return Some(Node::Parameter(name, Some(Box::new(self.argument_list()))));
        }
        if self.c.peek().is_none_or(ends_word) {
            return Some(Node::Parameter(name, None));
        }
        self.c.at = start;
        None
    }

    fn redirect(&mut self, stages: &mut Vec<Node>) -> bool {
        self.blanks();
        let stream = self.c.peek().filter(|byte| b"123456*".contains(byte));
        if self.c.ahead(usize::from(stream.is_some())) != Some(b'>') {
            return false;
        }
        self.c.at += 1 + usize::from(stream.is_some());
        if self.c.eat_any("&1 &2").is_none() {
            let append = self.c.eat(">");
            self.blanks();
            self.c.malformed |= self.at_end();
            let stdout = matches!(stream, None | Some(b'1' | b'*'));
            stages.push(Node::Redirect {
                target: Box::new(self.argument()),
                append,
                stdout,
            });
        }
        true
    }

    fn argument_list(&mut self) -> Node {
        let mut items = vec![self.argument()];
        self.blanks();
        while self.c.eat(",") {
            self.lines();
            items.push(self.argument());
            self.blanks();
        }
        if items.len() == 1 {
            items.remove(0)
        } else {
            Node::Sequence(items)
        }
    }

    fn argument(&mut self) -> Node {
        match (self.c.peek(), self.c.ahead(1)) {
            (Some(b'@'), Some(next)) if next.is_ascii_alphabetic() => {
                let name = self.c.take_while(|byte| !ends_word(byte));
                if name.contains('/') {
                    Node::Text(name.into())
                } else {
                    Node::Splat(name[1..].to_ascii_lowercase())
                }
            }
            (Some(b'\'' | b'"' | b'(' | b'{'), _)
            | (Some(b'@'), Some(b'(' | b'{' | b'\'' | b'"')) => self.value(),
            (Some(b'$'), _) => {
                let first = self.value();
                self.bare_word(vec![first])
            }
            _ => self.bare_word(Vec::new()),
        }
    }

    fn bare_word(&mut self, mut pieces: Vec<Node>) -> Node {
        while let Some(byte) = self.c.peek().filter(|&byte| !ends_word(byte)) {
            pieces.push(match byte {
                b'`' if matches!(self.c.ahead(1), Some(b'\r' | b'\n')) => {
                    self.blanks();
                    self.c.eat("`");
                    break;
                }
                b'`' => self.escape(),
                b'\'' | b'"' | b'$' => self.primary(),
                _ => Node::Text(
                    self.c
                        .take_while(|b| !ends_word(b) && !b"`'\"$".contains(&b))
                        .into(),
                ),
            });
        }
        if pieces.len() == 1 {
            pieces.remove(0)
        } else {
            Node::Joined(pieces)
        }
    }
}
