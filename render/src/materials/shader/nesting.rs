//! Refuses text that would overflow the stack of the WGSL compiler, which recurses.

use super::isolate::tokens;

const MOST_BRACKETS: usize = 32;
/// Each operator of a sum, and each `else`, takes the compiler one level deeper.
const MOST_TOKENS: usize = 800;
/// A level of statements takes far more stack than a level of an expression.
const TOKENS_FOR_ELSE: usize = 12;

/// The offset at which `text` becomes too involved, and why.
pub(super) fn excess(text: &str) -> Option<(usize, String)> {
    // The tokens of unfinished expressions: in all, and before each open bracket.
    let (mut count, mut opened) = (0, Vec::new());
    let mut tokens = tokens(text).peekable();
    while let Some((at, token)) = tokens.next() {
        count += if token == "else" { TOKENS_FOR_ELSE } else { 1 };
        match token {
            "(" | "[" | "{" => opened.push(count),
            ")" | "]" | "}" => count = opened.pop().unwrap_or(0),
            _ => {}
        }
        let goes_on = tokens.peek().is_some_and(|next| next.1 == "else");
        if matches!(token, "," | ";" | "}") && !goes_on {
            count = opened.last().copied().unwrap_or(0);
        }
        if opened.len() > MOST_BRACKETS {
            return Some((at, format!("brackets may be nested at most {MOST_BRACKETS} deep")));
        }
        if count > MOST_TOKENS {
            return Some((
                at,
                "this expression or chain of `else` is too long; split it up".into(),
            ));
        }
    }
    None
}
