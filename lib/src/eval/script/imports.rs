//! The names under which a program imports modules and their functions.

use crate::syntax::script::Token::{self, Name, Symbol, Text};

/// The most imports that are tracked, which keeps the time linear.
const MOST: usize = 64;

/// Each local name with its module, and its name there: empty for the module itself.
#[derive(Default)]
pub struct Imports<'a>(Vec<(&'a str, &'a str, &'a str)>);

impl<'a> Imports<'a> {
    /// Reads the statement around an `import` or a `require`.
    pub fn note(&mut self, keyword: &str, before: &[Token<'a>], after: &[Token<'a>]) {
        match (keyword, before, after) {
            ("import", [.., Name("from"), Name(module)], names)
            | ("import", _, [Symbol(b'{'), names @ .., Name("from"), Text(module, _)]) => {
                self.members(module, names)
            }
            ("import", _, [.., Name(local), Name("from"), Text(module, _)])
            | ("require", [.., Name(local), Symbol(b'=')], [_, Text(module, _), ..]) => {
                self.add(local, module, "")
            }
            ("require", [names @ .., Symbol(b'}'), Symbol(b'=')], [_, Text(module, _), ..]) => {
                let near = &names[names.len().saturating_sub(MOST)..];
                self.members(
                    module,
                    near.rsplit(|token| *token == Symbol(b'{'))
                        .next()
                        .unwrap_or_default(),
                );
            }
            _ => {
                for words in after.windows(3) {
                    if let [Name(module), Name("as"), Name(local)] = words {
                        self.add(local, module, "");
                    }
                }
            }
        }
    }

    fn members(&mut self, module: &'a str, names: &[Token<'a>]) {
        for item in names.split(|token| matches!(token, Symbol(b',' | b'(' | b')' | b'}'))) {
            if let (Some(Name(name)), Some(Name(local))) = (item.first(), item.last()) {
                self.add(local, module, name);
            }
        }
    }

    fn add(&mut self, local: &'a str, module: &'a str, name: &'a str) {
        if self.0.len() < MOST {
            self.0.push((local, module, name));
        }
    }

    /// The module and function that `module.name`, or a bare `name`, really means.
    pub fn resolve<'n>(&self, module: Option<&'n str>, name: &'n str) -> (&'n str, &'n str)
    where
        'a: 'n,
    {
        match (
            self.0
                .iter()
                .rfind(|entry| entry.0 == module.unwrap_or(name)),
            module,
        ) {
            (Some(&(_, real, "")), Some(_)) => (real, name),
            (Some(&(_, real, member)), None) if !member.is_empty() => (real, member),
            _ => (module.unwrap_or_default(), name),
        }
    }
}
