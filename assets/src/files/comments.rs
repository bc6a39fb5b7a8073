//! Finds where a block comment ends, in WGSL, Rust and C#.

/// The length of the `/* */` comment that `text` starts with, or 0 if it starts with none. A
/// comment that is never closed runs to the end. Comments nest in WGSL and Rust, but not in C#.
pub(crate) fn block_comment_length(text: &[u8], may_nest: bool) -> usize {
    let (mut at, mut depth) = (0, 0);
    while at < text.len() {
        match &text[at..] {
            [b'/', b'*', ..] if may_nest || depth == 0 => (at, depth) = (at + 2, depth + 1),
            _ if depth == 0 => break,
            [b'*', b'/', ..] if depth == 1 => return at + 2,
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    at
}
