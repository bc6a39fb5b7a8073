//! A minimal WGSL tokenizer, which every scan of a user's shader text uses.

/// Splits WGSL into words, numbers and punctuation, each with its byte offset. Whitespace and
/// comments are skipped.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_word = |character: char| {
        character == '_'
            || character.is_ascii_alphanumeric()
            || !(character.is_ascii() || is_space(character))
    };
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (at, &text[at..]);
            let first = rest.chars().next()?;
            let until = |ends: &dyn Fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
            if rest.starts_with("//") {
                at += until(&|character| {
                    matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
                });
            } else if rest.starts_with("/*") {
                at += block_comment_length(rest.as_bytes());
            } else {
                at += if is_word(first) {
                    until(&|character| !is_word(character))
                } else {
                    first.len_utf8()
                };
                if !is_space(first) {
                    return Some((start, &text[start..at]));
                }
            }
        }
    })
}

fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200e}' | '\u{200f}')
}

/// The length of the block comment that `text` starts with. Block comments nest in WGSL.
fn block_comment_length(text: &[u8]) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < text.len() {
        match &text[at..] {
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    at
}

/// Whether `name` occurs in `text` as a whole token, outside comments.
pub(super) fn mentions(text: &str, name: &str) -> bool {
    tokens(text).any(|(_, token)| token == name)
}
