//! What a test reveals about a variable: that it is set, or that it stands for only some files.

use crate::effects::path;
use crate::eval::evaluator::Evaluator;
use crate::programs::holes::{assuming_set, is_unset, unknown};
use crate::syntax::tree::{Kind, Part, Script, Word};
use crate::wordlist::{in_list, is_name};

/// A test that splits a loop variable's files in two, as in `for f in *; do [ "$f" = keep ] || …`.
pub struct Selection {
    name: String,
    /// What the variable stands for on this side of the test, and on the other.
    here: String,
    otherwise: String,
}

fn variables(words: &[Word]) -> impl Iterator<Item = &str> {
    words.iter().flatten().filter_map(|part| match part {
        Part::Parameter(parameter) => Some(parameter.name.as_str()),
        _ => None,
    })
}

fn has_any(words: &[Word], listing: &str) -> bool {
    words
        .iter()
        .any(|word| matches!(&word[..], [Part::Bare(text)] if in_list(listing, text)))
}

/// Notes what the words of a `[` or a `[[` reveal about the variables in them.
pub fn note_tested_words(eval: &mut Evaluator, words: &[Word]) {
    let compares = has_any(words, "= == =~ !=");
    let selects = !has_any(words, "-e -d -f");
    for name in variables(words) {
        note_tested(eval, name, selects);
        if !compares {
            eval.selection = None;
        } else if has_any(words, "!=") != has_any(words, "!") {
            take_other_side(eval);
        }
    }
}

/// A program in a condition, as in `if grep -q x "$f"`, selects some files just as a comparison
/// does.
pub fn note_examined(eval: &mut Evaluator, condition: &Script) {
    for stage in condition.iter().flat_map(|pipeline| &pipeline.stages) {
        if let Kind::Simple { words, .. } = &stage.kind
            && has_any(words, "grep egrep fgrep rg file cmp diff")
        {
            variables(words).for_each(|name| select(eval, name));
        }
    }
}

/// Assumes that a variable which the command tests is not then used while unset.
pub fn note_tested(eval: &mut Evaluator, name: &str, selects: bool) {
    let value = eval.get(name).concat();
    if value.contains(is_unset) && is_name(name.trim_start_matches('$')) {
        eval.variables.used_unsure = true;
        eval.set(name, vec![assuming_set(&value)]);
    } else if selects {
        select(eval, name);
    }
}

/// Narrows a variable that stood for everything in a folder to only some of it.
fn select(eval: &mut Evaluator, name: &str) {
    if let Some([all]) = eval.variables.values(name).map(Vec::as_slice)
        && path::name(all) == "*"
    {
        let (here, otherwise) = (all.replace('*', &unknown()), all.clone());
        eval.set(name, vec![here.clone()]);
        eval.selection = Some(Selection {
            name: name.into(),
            here,
            otherwise,
        });
    }
}

/// Runs the body of a branch. Later commands get the files that its test rejected, and also those
/// that it selected unless the body skips them.
pub fn branch_body(eval: &mut Evaluator, body: &Script, stdin: &str, is_last: bool) -> String {
    let selection = eval.selection.take();
    let output = super::script(eval, body, stdin);
    eval.selection = selection;
    let skips = || {
        let last = body.last().and_then(|pipeline| pipeline.stages.first());
        matches!(last.map(|stage| &stage.kind), Some(Kind::Simple { words, .. }) if has_any(words, "continue"))
    };
    if eval
        .selection
        .as_ref()
        .is_some_and(|selection| !is_last || !selection.here.contains('*') || skips())
    {
        take_other_side(eval);
    }
    output
}

/// After `||` or `continue`, what follows gets the files that the last test did not pick.
pub fn take_other_side(eval: &mut Evaluator) {
    if let Some(mut selection) = eval.selection.take()
        && eval.get(&selection.name).concat() == selection.here
    {
        std::mem::swap(&mut selection.here, &mut selection.otherwise);
        eval.set(&selection.name, vec![selection.here.clone()]);
        eval.selection = Some(selection);
    }
}
