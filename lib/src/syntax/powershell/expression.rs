//! PowerShell's expressions: strings, variables, members and operators.

use super::{Member, Node, Parser};
use crate::syntax::cursor::is_name_byte;

impl Parser<'_> {
    /// Between a method's brackets a comma ends the expression.
    pub(super) fn expression(&mut self, with_commas: bool) -> Node {
        let first = self.operand(with_commas);
        let mut rest = Vec::new();
        while let Some(operator) = self.operator() {
            self.lines();
            rest.push((operator, self.operand(with_commas)));
        }
        if rest.is_empty() {
            first
        } else {
            Node::Operation(Box::new(first), rest)
        }
    }

    fn operator(&mut self) -> Option<String> {
        self.blanks();
        match (self.c.peek()?, self.c.ahead(1).unwrap_or(b' ')) {
            (b'-', letter) if letter.is_ascii_alphabetic() => {
                self.c.at += 1;
                Some(
                    self.c
                        .take_while(|byte| byte.is_ascii_alphabetic())
                        .to_ascii_lowercase(),
                )
            }
            (_, b'=') | (b'*', b'>') => None,
            _ if self.c.sees("??=") => None,
            _ => self.c.eat_any(".. ?? + - * / % ? :").map(Into::into),
        }
    }

    fn operand(&mut self, with_commas: bool) -> Node {
        let mut items = vec![self.unary()];
        while with_commas && self.c.eat(",") {
            self.lines();
            items.push(self.unary());
        }
        Node::single_or(items, Node::Sequence)
    }

    /// Signs, casts and attributes before a value change no effect, and are dropped.
    fn unary(&mut self) -> Node {
        let mut is_negated = false;
        loop {
            self.blanks();
            if self.c.eat("-") {
                is_negated ^= self
                    .c
                    .take_while(|byte| byte.is_ascii_alphabetic())
                    .eq_ignore_ascii_case("not");
            } else if self.c.eat("!") {
                is_negated ^= true;
            } else if self.c.eat_any("+ ,").is_none() {
                let value = self.value();
                let is_type = matches!(&value, Node::Type(_));
                if matches!(&value, Node::Type(name) if name.ends_with(')')) {
                    self.lines();
                }
                self.blanks();
                if !is_type
                    || !self
                        .c
                        .peek()
                        .is_some_and(|byte| b"$'\"([@{".contains(&byte) || byte.is_ascii_digit())
                {
                    if self.c.eat_any("++ --").is_some() {
                        let (target, value) = (
                            Box::new(value),
                            Box::new(Node::Not(Box::new(Node::Sequence(Vec::new())))),
                        );
                        return Node::Assign {
                            target,
                            append: false,
                            value,
                        };
                    }
                    return if is_negated {
                        Node::Not(Box::new(value))
                    } else {
                        value
                    };
                }
            }
        }
    }

    pub(super) fn value(&mut self) -> Node {
        let base = self.primary();
        let mut members = Vec::new();
        loop {
            let named = |byte: Option<u8>| {
                byte.is_some_and(|b| b.is_ascii_alphabetic() || b"_'\"$".contains(&b))
            };
            if self.c.sees("[") && !matches!(base, Node::Type(_) if members.is_empty()) {
                self.c.at += 1;
                self.c.descend();
                members.push(Member {
                    name: String::new(),
                    args: Some(vec![self.expression(true)]),
                });
                self.c.depth -= 1;
                self.c.expect("]");
            } else if self.c.eat("::")
                || self.c.eat("?.")
                || (named(self.c.ahead(1)) && self.c.eat("."))
            {
                members.push(self.member());
            } else {
                return if members.is_empty() {
                    base
                } else {
                    Node::Chain(Box::new(base), members)
                };
            }
        }
    }

    fn member(&mut self) -> Member {
        let name = self.c.take_while(is_name_byte).to_ascii_lowercase();
        if name.is_empty() {
            return Member {
                name: "?".into(),
                args: Some(vec![self.primary()]),
            };
        }
        let args = match self.c.peek() {
            Some(b'(') => Some(self.arguments()),
            Some(b'{') => Some(vec![self.primary()]),
            _ => None,
        };
        Member { name, args }
    }

    /// A bracketed, comma-separated list; an item may have a default, as parameters do.
    pub(super) fn arguments(&mut self) -> Vec<Node> {
        self.lines();
        self.c.expect("(");
        self.c.descend();
        let mut items = Vec::new();
        self.lines();
        while !self.at_end() {
            let mut item = self.expression(false);
            if self.c.eat("=") {
                item = Node::Assign {
                    target: Box::new(item),
                    append: false,
                    value: Box::new(self.expression(false)),
                };
            }
            items.push(item);
            self.lines();
            if !self.c.eat(",") {
                break;
            }
            self.lines();
        }
        self.c.depth -= 1;
        self.c.expect(")");
        items
    }

    pub(super) fn primary(&mut self) -> Node {
        match self.c.eat_any("$( @( ( @{ { @' @\" ' \" $ [") {
            Some("$(" | "@(" | "(") => Node::Sequence(self.enclosed(")")),
            Some("@{") => self.table(),
            Some("{") => Node::Block(self.block().into()),
            Some("@'") => Node::Text(self.here_string("\n'@").into()),
            Some("@\"") => {
                let text = self.here_string("\n\"@");
                let mut inner = Parser {
                    c: super::Cursor::new(text, self.c.depth),
                };
                let node = inner.interpolated(b'`');
                if inner.c.too_deep {
                    self.c.give_up();
                }
                node
            }
            Some("'") => {
                let mut text = String::from(self.c.take_through("'"));
                while self.c.eat("'") {
                    text.extend(["'", self.c.take_through("'")]);
                }
                Node::Text(text)
            }
            Some("\"") => {
                let node = self.interpolated(b'"');
                self.c.expect("\"");
                node
            }
            Some("$") => match self.variable_name() {
                name if name.is_empty() => Node::Text("$".into()),
                name => Node::Variable(name),
            },
            Some(_) => self.type_name(),
            None => self.number(),
        }
    }

    fn number(&mut self) -> Node {
        let start = self.c.at;
        self.c.malformed |= !self
            .c
            .peek()
            .is_some_and(|byte| byte.is_ascii_digit() || byte == b'.');
        self.c.take_while(is_name_byte);
        if self.c.ahead(1).is_some_and(|byte| byte.is_ascii_digit()) && self.c.eat(".") {
            self.c.take_while(is_name_byte);
        }
        Node::Text(self.c.text[start..self.c.at].into())
    }

    fn type_name(&mut self) -> Node {
        let (start, mut open) = (self.c.at, 1_usize);
        while open > 0 {
            self.c.take_while(|byte| !matches!(byte, b'[' | b']'));
            match self.c.bump() {
                "[" => open += 1,
                "]" => open -= 1,
                _ => (open, self.c.malformed) = (0, true),
            }
        }
        Node::Type(
            self.c.text[start..self.c.at]
                .trim_end_matches(']')
                .to_ascii_lowercase(),
        )
    }

    pub(super) fn variable_name(&mut self) -> String {
        if self.c.eat("{") {
            return self.c.take_through("}").to_ascii_lowercase();
        }
        let start = self.c.at;
        if self.c.eat_any("? $ ^").is_none() {
            self.c.take_while(is_name_byte);
            if self.c.ahead(1).is_some_and(is_name_byte) && self.c.eat(":") {
                self.c.take_while(is_name_byte);
            }
        }
        let name = self.c.text[start..self.c.at].to_ascii_lowercase();
        match name.split_once(':') {
            Some(("script" | "global" | "local" | "using", plain)) => plain.into(),
            _ => name,
        }
    }

    pub(super) fn escape(&mut self) -> Node {
        self.c.at += 1;
        let text = match self.c.bump() {
            "n" => "\n",
            "t" => "\t",
            "r" => "\r",
            other => other,
        };
        Node::Text(text.into())
    }

    /// The inside of double quotes. With a backtick for `end`, all the rest.
    fn interpolated(&mut self, end: u8) -> Node {
        let mut pieces = Vec::new();
        while let Some(byte) = self.c.peek() {
            pieces.push(match byte {
                b'`' => self.escape(),
                b'$' => self.primary(),
                b'"' if end == b'"' && self.c.eat("\"\"") => Node::Text("\"".into()),
                _ if byte == end => break,
                _ => Node::Text(
                    self.c
                        .take_while(|b| !matches!(b, b'`' | b'$') && b != end)
                        .into(),
                ),
            });
        }
        Node::Joined(pieces)
    }

    fn table(&mut self) -> Node {
        self.c.descend();
        let mut entries = Vec::new();
        loop {
            self.lines();
            if self.c.eat(";") {
                continue;
            }
            let bare = self.c.take_while(|byte| is_name_byte(byte) || byte == b'-');
            if bare.is_empty() && self.at_end() {
                break;
            }
            let key = if bare.is_empty() {
                self.value()
            } else {
                Node::Text(bare.into())
            };
            self.blanks();
            if !self.c.eat("=") {
                self.c.malformed = true;
                break;
            }
            self.lines();
            let mut value = vec![self.statement()];
            self.blanks();
            while matches!(self.keyword(), "else" | "elseif" | "catch") {
                value.push(self.statement());
                self.blanks();
            }
            entries.push((key, Node::Sequence(value)));
        }
        self.c.depth -= 1;
        self.c.expect("}");
        Node::Table(entries)
    }
}

impl<'a> Parser<'a> {
    fn here_string(&mut self, end: &str) -> &'a str {
        self.c.malformed |= !self.c.take_until(b'\n').trim().is_empty();
        let text = self.c.take_through(end);
        text.strip_prefix('\n').unwrap_or(text)
    }
}
