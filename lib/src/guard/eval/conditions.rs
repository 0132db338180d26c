//! What a test tells about a variable: that it is set, or that it stands for only some files.

use crate::guard::path;
use crate::guard::text::{UNSET, listed, unknown};
use crate::guard::walk::{Selection, Walk};
use crate::shell::syntax::tree::{Kind, Part, Script, Word};

fn variables(words: &[Word]) -> impl Iterator<Item = &str> {
    words.iter().flatten().filter_map(|part| match part {
        Part::Parameter(parameter) => Some(parameter.name.as_str()),
        _ => None,
    })
}

fn has_any(words: &[Word], listing: &str) -> bool {
    words
        .iter()
        .any(|word| matches!(&word[..], [Part::Bare(text)] if listed(listing, text)))
}

impl Walk<'_> {
    /// The words of a `[` or a `[[`.
    pub(super) fn vouch_for(&mut self, words: &[Word]) {
        let compares = has_any(words, "= == =~ !=");
        let selects = !has_any(words, "-e -d -f");
        for name in variables(words) {
            self.note_tested(name, selects);
            if !compares {
                self.selection = None;
            } else if has_any(words, "!=") != has_any(words, "!") {
                self.take_other_side();
            }
        }
    }

    /// A program that an `if` asks about a file picks some files, as a comparison does.
    pub(super) fn note_examined(&mut self, condition: &Script) {
        for stage in condition.iter().flat_map(|pipeline| &pipeline.stages) {
            if let Kind::Simple { words, .. } = &stage.kind
                && has_any(words, "grep egrep fgrep rg file cmp diff")
            {
                variables(words).for_each(|name| self.select(name));
            }
        }
    }

    /// A variable that the command tests is not used while it is unset.
    pub(super) fn note_tested(&mut self, name: &str, selects: bool) {
        if self.variable(name).concat().contains(UNSET) {
            self.set(name, vec![unknown()]);
        } else if selects {
            self.select(name);
        }
    }

    /// A variable that runs over everything in a folder now stands for only some of it.
    fn select(&mut self, name: &str) {
        if let Some([all]) = self.assigned(name).map(Vec::as_slice)
            && path::name(all) == "*"
        {
            let (here, otherwise) = (all.replace('*', &unknown()), all.clone());
            self.set(name, vec![here.clone()]);
            self.selection = Some(Selection {
                name: name.into(),
                here,
                otherwise,
            });
        }
    }

    /// Runs the body of a branch. What comes after gets the files that its test did not pick,
    /// and those that it did unless they are skipped.
    pub(super) fn branch_body(&mut self, body: &Script, stdin: &str, is_last: bool) -> String {
        let selection = self.selection.take();
        let output = self.script(body, stdin);
        self.selection = selection;
        let skips = || {
            let last = body.last().and_then(|pipeline| pipeline.stages.first());
            matches!(last.map(|stage| &stage.kind), Some(Kind::Simple { words, .. }) if has_any(words, "continue"))
        };
        if self
            .selection
            .as_ref()
            .is_some_and(|selection| !is_last || !selection.here.contains('*') || skips())
        {
            self.take_other_side();
        }
        output
    }

    /// After `||` or `continue`, what follows gets the files that the last test did not pick.
    pub(super) fn take_other_side(&mut self) {
        if let Some(mut selection) = self.selection.take()
            && self.variable(&selection.name).concat() == selection.here
        {
            std::mem::swap(&mut selection.here, &mut selection.otherwise);
            self.set(&selection.name, vec![selection.here.clone()]);
            self.selection = Some(selection);
        }
    }

    pub(super) fn note_tests(&mut self, words: &[String]) {
        for pair in words.windows(2) {
            if matches!(pair[0].as_str(), "-e" | "-f" | "-s") {
                self.tested.insert(self.resolve(&pair[1]));
            }
        }
    }
}
