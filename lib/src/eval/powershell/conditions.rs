//! Decides PowerShell's `if` and `switch`, where their values are known.

use super::{blocks, slot, value};
use crate::eval::bash::note_tested;
use crate::eval::evaluator::Evaluator;
use crate::eval::status::Status;
use crate::programs::holes::{is_known, unknown};
use crate::syntax::powershell::Node;
use crate::wordlist::in_list;

pub fn conditional(eval: &mut Evaluator, branches: &[(Option<Node>, Node)]) -> Vec<String> {
    let (mut output, mut is_reached) = (Vec::new(), Status::YES);
    for (condition, body) in branches {
        output.append(&mut eval.when(is_reached, |eval| {
            let status = condition
                .as_ref()
                .map_or(Status::YES, |condition| holds(eval, condition));
            is_reached = is_reached.and(status.else_status());
            eval.when(status, |eval| value(eval, body))
        }));
    }
    output
}

/// Every arm that matches runs, and `default` if none does.
pub fn switch(eval: &mut Evaluator, subject: Option<&Node>, arms: &[(Node, Node)]) -> Vec<String> {
    let subject = subject.and_then(|subject| sure_text(eval, inside(subject)));
    let (mut output, mut none_matched) = (Vec::new(), Status::YES);
    for (pattern, body) in arms {
        let status = match (sure_text(eval, pattern), &subject) {
            (Some(pattern), _) if in_list("default", &pattern) => none_matched,
            (Some(pattern), Some(subject)) if !pattern.starts_with(super::BLOCK) => {
                Status::Sure(pattern.eq_ignore_ascii_case(subject))
            }
            _ => Status::Unknown,
        };
        none_matched = none_matched.and(!status);
        output.append(&mut eval.when(status, |eval| value(eval, body)));
    }
    output
}

/// Runs a condition.
pub fn holds(eval: &mut Evaluator, condition: &Node) -> Status {
    let status = eval
        .nested(|eval| Some(truth(eval, condition)))
        .unwrap_or(Status::Unknown);
    if let Some((name, selects)) = tested_variable(condition) {
        note_tested(eval, &slot(name), selects);
    }
    status
}

/// A node without the brackets around it.
fn inside(mut node: &Node) -> &Node {
    loop {
        node = match node {
            Node::Silent(inner) | Node::Statement(_, inner) => inner,
            Node::Sequence(nodes) if nodes.len() == 1 => &nodes[0],
            _ => return node,
        };
    }
}

fn truth(eval: &mut Evaluator, condition: &Node) -> Status {
    match inside(condition) {
        Node::Not(inner) => !truth(eval, inner),
        Node::Operation(left, rest) if rest.iter().all(|(operator, _)| operator == "and") => {
            rest.iter().fold(truth(eval, left), |all, (_, next)| {
                all.and(truth(eval, next))
            })
        }
        Node::Operation(left, rest) if matches!(&rest[..], [(operator, _)] if in_list("eq ne ieq ine", operator)) =>
        {
            let (operator, right) = &rest[0];
            let same = sure_text(eval, left)
                .zip(sure_text(eval, right))
                .map(|(left, right)| left.eq_ignore_ascii_case(&right));
            same.map_or(Status::Unknown, |same| {
                Status::Sure(same == operator.ends_with("eq"))
            })
        }
        Node::Variable(name) if is_unbound(eval, name) => Status::Likely(false),
        other => sure_text(eval, other).map_or(Status::Unknown, |text| {
            Status::Sure(!text.is_empty() && !in_list("false 0", &text))
        }),
    }
}

fn is_unbound(eval: &Evaluator, name: &str) -> bool {
    let has = |slot: &str, value: String| {
        eval.variables
            .values(slot)
            .is_some_and(|values| *values == [value])
    };
    has(&blocks::unbound_slot(name), String::new()) && has(&slot(name), unknown())
}

/// Runs a node, and gives its value if it is a literal or a variable that is known for sure.
fn sure_text(eval: &mut Evaluator, node: &Node) -> Option<String> {
    eval.variables.used_unsure = false;
    let mut values = value(eval, node);
    let is_plain = matches!(
        inside(node),
        Node::Text(_) | Node::Variable(_) | Node::Joined(_)
    );
    values.pop().filter(|text| {
        is_plain && values.is_empty() && is_known(text) && !eval.variables.used_unsure
    })
}

/// The variable that a condition starts with, and whether the test picks some files out of many.
fn tested_variable(condition: &Node) -> Option<(&str, bool)> {
    match inside(condition) {
        Node::Variable(name) => Some((name, true)),
        Node::Command(words) => Some((words.iter().find_map(tested_variable)?.0, false)),
        Node::Sequence(nodes) => tested_variable(nodes.first()?),
        Node::Operation(first, _) | Node::Chain(first, _) | Node::Not(first) => {
            tested_variable(first)
        }
        _ => None,
    }
}
