//! PowerShell's pipelines and commands: parameters, arguments and redirections.

use super::{Node, Parser, ends_word};

impl Parser<'_> {
    pub(super) fn pipelines(&mut self) -> Node {
        let mut nodes = vec![self.pipeline()];
        while self.c.eat_any("&& ||").is_some() {
            self.lines();
            nodes.push(Node::Maybe(Box::new(self.pipeline())));
        }
        self.c.eat("&");
        Node::single_or(nodes, Node::Sequence)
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
                return Node::single_or(stages, Node::Pipeline);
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
        Node::single_or(items, Node::Sequence)
    }

    pub(super) fn argument(&mut self) -> Node {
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
        Node::single_or(pieces, Node::Joined)
    }
}
