//! Where an expression starts and ends among a program's tokens.

use crate::syntax::script::Token;

/// The most tokens that one call's arguments are followed for, which keeps the time linear.
pub const MOST_CALL_TOKENS: usize = 96;

/// The tokens up to the end of the expression list that starts here.
pub fn extent<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let mut open = 0;
    let ends = |token: &Token| {
        open += nesting(token);
        open < 0 || (open == 0 && *token == Token::Symbol(b';'))
    };
    let tokens = &tokens[..tokens.len().min(MOST_CALL_TOKENS)];
    &tokens[..tokens.iter().position(ends).unwrap_or(tokens.len())]
}

pub fn nesting(token: &Token) -> i32 {
    match token {
        Token::Symbol(b'(' | b'[' | b'{') => 1,
        Token::Symbol(b')' | b']' | b'}') => -1,
        _ => 0,
    }
}

pub fn arguments<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut open = 0;
    let separates = |token: &Token| {
        open += nesting(token);
        open == 0 && *token == Token::Symbol(b',')
    };
    extent(tokens)
        .split(separates)
        .filter(|argument| !argument.is_empty())
        .collect()
}

/// The expression that a method at the end of `before` is called on; the dot, if that is not followed.
pub fn receiver<'t, 'a>(before: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let Some((dot @ Token::Symbol(b'.'), before)) = before.split_last() else {
        return &[];
    };
    let (mut open, mut start) = (0, before.len());
    for token in before.iter().rev().take(MOST_CALL_TOKENS) {
        open -= nesting(token);
        if open < 0
            || (open == 0 && matches!(token, Token::Symbol(symbol) if !b".([".contains(symbol)))
        {
            break;
        }
        start -= 1;
    }
    if start == before.len() {
        std::slice::from_ref(dot)
    } else {
        &before[start..]
    }
}
