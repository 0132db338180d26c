//! PowerShell's script blocks and functions, and how they get their arguments.

use std::rc::Rc;

use super::binding::Arg;
use super::{BLOCK, slot};
use crate::eval::code;
use crate::eval::evaluator::Evaluator;
use crate::eval::scope::{Flow, Function};
use crate::programs::System;
use crate::programs::holes::{is_hole, is_known, unknown};
use crate::syntax::powershell::Node;

/// The variable that tells whether a parameter got no argument. It is then `$null` unless PowerShell
/// asks for one, so it is likely to be false in a condition, and unknown in a path.
pub fn unbound_slot(name: &str) -> String {
    format!("<unbound {name}>")
}

pub fn define(eval: &mut Evaluator, name: &str, source: &str, first_line: Option<u32>) {
    // A function's source has its parameters on a line before its body.
    let function = Function::PowerShell {
        source: source.into(),
        first_line: first_line.map(|line| line.saturating_sub(1)),
    };
    if eval.spend(eval.scope.functions.len()) {
        Rc::make_mut(&mut eval.scope.functions).insert(name.into(), function);
    }
}

/// `None` if no function has that name.
pub fn call(
    eval: &mut Evaluator,
    name: &str,
    args: &[Arg],
    input: &[String],
) -> Option<Vec<String>> {
    let key = name.to_ascii_lowercase();
    let Function::PowerShell { source, first_line } = eval
        .scope
        .functions
        .get(&key)
        .filter(|_| !eval.scope.is_running(&key))?
        .clone()
    else {
        return None;
    };
    eval.scope.running.push(key.into());
    let output = invoke_at(eval, &source, first_line, args, input);
    eval.scope.running.pop();
    Some(output)
}

/// Runs a script block, or text as one. `param(…)` finds named arguments in `$psboundparameters`.
pub fn invoke(eval: &mut Evaluator, source: &str, args: &[Arg], input: &[String]) -> Vec<String> {
    invoke_at(eval, source, None, args, input)
}

/// `first_line` is the line of the present file on which `source` starts.
pub fn invoke_at(
    eval: &mut Evaluator,
    source: &str,
    first_line: Option<u32>,
    args: &[Arg],
    input: &[String],
) -> Vec<String> {
    let source = source.trim_start_matches(BLOCK);
    code::note_unknown_code(eval, source);
    eval.scope.may_have_unseen_variables |= source.starts_with(is_hole) && !is_known(source);
    let (mut named, mut positional, mut args) = (Vec::new(), Vec::new(), args.iter().peekable());
    while let Some(arg) = args.next() {
        match arg {
            Arg::Named(name, value) => {
                let next = args.next_if(|next| value.is_none() && matches!(next, Arg::Plain(_)));
                named.extend([
                    name[1..].to_ascii_lowercase(),
                    value.as_ref().map_or_else(
                        || next.map_or_else(|| "true".into(), |next| next.words().join(" ")),
                        |values| values.join(" "),
                    ),
                ]);
            }
            Arg::Plain(values) => positional.extend(values.iter().cloned()),
        }
    }
    eval.set("$psboundparameters", named);
    eval.set("$args", positional);
    let outer_line = std::mem::replace(&mut eval.scope.first_line, first_line);
    let output = super::run(eval, source, input);
    (eval.scope.first_line, eval.scope.flow) = (outer_line, Flow::Normal);
    output
}

pub fn bind_parameters(eval: &mut Evaluator, parameters: &[Node]) {
    let (named, mut positional) = (
        eval.get("$psboundparameters"),
        eval.variables
            .values("$args")
            .cloned()
            .unwrap_or_default()
            .into_iter(),
    );
    for parameter in parameters {
        let (target, default) = match parameter {
            Node::Assign { target, value, .. } => (&**target, Some(super::value(eval, value))),
            other => (other, None),
        };
        if let Node::Variable(name) = target
            && eval.spend_on(&named)
        {
            let given = named
                .chunks_exact(2)
                .find(|pair| name.starts_with(&pair[0]))
                .map(|pair| pair[1].clone());
            let values = given
                .or_else(|| positional.next())
                .map(|value| vec![value])
                .or(default);
            eval.set(
                &unbound_slot(name),
                Vec::from_iter(values.is_none().then(String::new)),
            );
            eval.set(&slot(name), values.unwrap_or_else(|| vec![unknown()]));
        }
    }
}
