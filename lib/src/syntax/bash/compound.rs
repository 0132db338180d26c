//! Bash's compound commands: groups, conditionals, loops, tests and functions.

use std::rc::Rc;

use super::Parser;
use crate::syntax::tree::{Kind, Part, Script, Word, literal};

impl Parser<'_> {
    pub(super) fn compound(&mut self) -> Option<Kind> {
        if let Some(expression) = self.arithmetic() {
            return Some(Kind::Arithmetic(expression));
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
            "while" => |parser| parser.while_loop(false),
            "until" => |parser| parser.while_loop(true),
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

    fn while_loop(&mut self, is_negated: bool) -> Kind {
        Kind::While {
            is_negated,
            condition: self.body(),
            body: self.loop_body(),
        }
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

    fn case(&mut self) -> Kind {
        let (subject, mut arms, mut falls_through) = (self.word(), Vec::new(), false);
        self.lines();
        self.expect_keyword("in");
        loop {
            self.lines();
            if self.eat_keyword("esac") {
                break;
            }
            self.c.eat("(");
            let mut patterns = self.words(Self::blanks);
            while self.c.eat("|") {
                patterns.append(&mut self.words(Self::blanks));
            }
            self.c.expect(")");
            arms.push((patterns, self.list()));
            let Some(end) = self.c.eat_any(";;& ;; ;&") else {
                self.expect_keyword("esac");
                break;
            };
            falls_through |= end != ";;";
        }
        Kind::Case {
            subject,
            arms,
            falls_through,
        }
    }

    fn test(&mut self) -> Kind {
        let mut words = Vec::new();
        while !self.eat_keyword("]]") {
            let word = self.word();
            if !word.is_empty() {
                words.push(word);
            } else if let Some(operator) = self.c.eat_any("&& || ( ) < > |") {
                words.push(vec![Part::Bare(operator.into())]);
            } else if matches!(self.c.bump(), "" | ";") {
                self.c.malformed = true;
                break;
            }
        }
        Kind::Test(words)
    }

    pub(super) fn function(&mut self, name: &Word) -> Kind {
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

    fn expect_keyword(&mut self, keyword: &str) {
        self.c.malformed |= !self.eat_keyword(keyword);
    }
}
