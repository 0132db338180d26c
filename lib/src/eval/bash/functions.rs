//! Shell functions and aliases.

use std::rc::Rc;

use crate::effects::ServiceOp;
use crate::eval::code;
use crate::eval::evaluator::Evaluator;
use crate::eval::scope::{Flow, Function};
use crate::programs::System;
use crate::programs::holes::is_known;
use crate::syntax::{bash, tree};

/// The names that the running function has made `local` are kept in this variable.
const LOCALS: &str = "<locals>";

pub fn define(eval: &mut Evaluator, name: &str, body: Rc<tree::Command>) {
    let file = eval
        .trace
        .source
        .steps
        .last()
        .map(|step| Rc::clone(&step.file));
    let place = file.zip(eval.scope.first_line);
    if eval.spend(eval.scope.functions.len()) {
        Rc::make_mut(&mut eval.scope.functions).insert(name.into(), Function::Bash { body, place });
    }
}

/// An alias is followed as a function that passes its arguments on.
pub fn alias(eval: &mut Evaluator, definition: &str) {
    let Some((name, text)) = definition.split_once('=') else {
        return;
    };
    let mut script = eval.parse(&format!("{{ {text} \"$@\"\n}}"), bash::parse);
    if let Some(body) = script
        .first_mut()
        .and_then(|pipeline| pipeline.stages.pop())
    {
        define(eval, name, Rc::new(body));
    }
}

/// Keeps the variable's present value, to be put back when the function returns.
pub fn make_local(eval: &mut Evaluator, name: &str) {
    let Some(mut names) = eval.variables.values(LOCALS).cloned() else {
        return;
    };
    if names.len() < 64 && !names.iter().any(|known| known == name) {
        let saved = eval.variables.get(name).cloned();
        eval.variables.restore(&saved_as(eval, name), saved);
        names.push(name.into());
        eval.set(LOCALS, names);
    }
}

fn saved_as(eval: &Evaluator, name: &str) -> String {
    format!("<{} {name}>", eval.scope.running.len())
}

/// `None` if no function has the command's name.
pub fn call(eval: &mut Evaluator, command: &[String], stdin: &str) -> Option<String> {
    let name = command.first()?;
    let Function::Bash { body, place } = eval.scope.functions.get(name)?.clone() else {
        return None;
    };
    if eval.scope.is_running(name) {
        if eval.scope.is_forked && command.len() == 1 && is_known(name) {
            eval.as_system().service(ServiceOp::ForkBomb, name);
        }
        return None;
    }
    eval.scope.running.push(name.as_str().into());
    let zero = eval.scope.positional.first().unwrap_or(name);
    let positional = [std::slice::from_ref(zero), &command[1..]].concat().into();
    let outer = std::mem::replace(&mut eval.scope.positional, positional);
    let was_forked = std::mem::take(&mut eval.scope.is_forked);
    let saved = [LOCALS, "@"].map(|name| (name, eval.variables.get(name).cloned()));
    // The variable `@` records whether the arguments are known for sure.
    eval.variables.set("@", Vec::new());
    eval.variables.set(LOCALS, Vec::new());
    let run = |eval: &mut Evaluator| eval.nested(|eval| super::command(eval, &body, stdin));
    let current = eval
        .trace
        .source
        .steps
        .last()
        .map(|step| Rc::clone(&step.file));
    let output = match place {
        Some((file, line)) if Some(&file) != current.as_ref() => {
            eval.trace.source.command = name.as_str().into();
            code::in_named_file(eval, file, line, run)
        }
        place => {
            let outer_line =
                std::mem::replace(&mut eval.scope.first_line, place.map(|place| place.1));
            let output = run(eval);
            eval.scope.first_line = outer_line;
            output
        }
    };
    for local in eval.variables.values(LOCALS).cloned().unwrap_or_default() {
        let before = eval.variables.get(&saved_as(eval, &local)).cloned();
        eval.variables.restore(&local, before);
    }
    for (name, before) in saved {
        eval.variables.restore(name, before);
    }
    (eval.scope.positional, eval.scope.is_forked) = (outer, was_forked);
    eval.scope.running.pop();
    if eval.scope.flow != Flow::Exit {
        eval.scope.flow = Flow::Normal;
    }
    // A `return` may or may not have run, so the status is unknown.
    eval.status = crate::eval::status::Status::Unknown;
    Some(if output.is_empty() {
        crate::programs::holes::unknown()
    } else {
        output
    })
}
