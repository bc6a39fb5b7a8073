//! Rejects shaders that are nested deeply enough to overflow the stack of the recursive WGSL
//! compiler.

use super::tokens::tokens;

const MAX_NESTING: usize = 32;
/// The most tokens in unfinished expressions. Each binary operator, and each `else`, makes the
/// compiler recurse one level deeper.
const MAX_TOKENS: usize = 800;
/// An `else` counts as this many tokens, since a statement takes far more stack than an expression.
const TOKENS_FOR_ELSE: usize = 12;

/// The offset at which `text` exceeds a limit, and a message that says which.
pub(super) fn find_too_deep(text: &str) -> Option<(usize, String)> {
    // `count` is the number of tokens in unfinished expressions. `opened` holds its value at each
    // open bracket.
    let (mut count, mut opened) = (0, Vec::new());
    let mut tokens = tokens(text).peekable();
    while let Some((at, token)) = tokens.next() {
        count += if token == "else" { TOKENS_FOR_ELSE } else { 1 };
        match token {
            "(" | "[" | "{" => opened.push(count),
            ")" | "]" | "}" => count = opened.pop().unwrap_or(0),
            _ => {}
        }
        let continues = tokens.peek().is_some_and(|next| next.1 == "else");
        if matches!(token, "," | ";" | "}") && !continues {
            count = opened.last().copied().unwrap_or(0);
        }
        if opened.len() > MAX_NESTING {
            return Some((at, format!("brackets may be nested at most {MAX_NESTING} deep")));
        }
        if count > MAX_TOKENS {
            return Some((
                at,
                "this expression or chain of `else` is too long; split it up".into(),
            ));
        }
    }
    None
}
