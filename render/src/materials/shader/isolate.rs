//! Renames what a user's shader declares, so that its `PI` or `view` cannot clash with the engine's.

use rustc_hash::FxHashSet;

/// Words, numbers and marks, with their offsets. Space and comments are left out.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_word = |letter: char| {
        letter == '_' || letter.is_ascii_alphanumeric() || !(letter.is_ascii() || is_space(letter))
    };
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (at, &text[at..]);
            let first = rest.chars().next()?;
            let until = |ends: &dyn Fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
            if rest.starts_with("//") {
                at += until(&|letter| {
                    matches!(letter, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
                });
            } else if rest.starts_with("/*") {
                at += block_comment(rest.as_bytes());
            } else {
                at += if is_word(first) {
                    until(&|letter| !is_word(letter))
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

fn is_space(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{200e}' | '\u{200f}')
}

/// The length of the comment that `text` starts with. They nest.
fn block_comment(text: &[u8]) -> usize {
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

pub(super) fn mentions(text: &str, name: &str) -> bool {
    tokens(text).any(|(_, token)| token == name)
}

/// Puts `user_` before each name that valid WGSL declares at its top level, and every use of it.
pub(super) fn prefix_names(text: &str) -> String {
    let tokens: Vec<_> = tokens(text).collect();
    let token = |place: usize| tokens.get(place).map_or("", |token| token.1);
    let (mut declared, mut members) = (FxHashSet::default(), FxHashSet::default());
    let (mut depth, mut is_in_struct) = (0, false);
    for place in 0..tokens.len() {
        match token(place) {
            "{" => depth += 1,
            "}" => (depth, is_in_struct) = (depth - 1, false),
            keyword @ ("fn" | "struct" | "const" | "alias" | "var") if depth == 0 => {
                let before = match token(place + 1) {
                    "<" => (place..tokens.len()).find(|&it| token(it) == ">").unwrap_or(place),
                    _ => place,
                };
                declared.insert(token(before + 1));
                is_in_struct = keyword == "struct";
            }
            _ if is_in_struct && token(place + 1) == ":" => _ = members.insert(place),
            _ => {}
        }
    }
    let (mut out, mut copied) = (String::new(), 0);
    for (place, &(at, name)) in tokens.iter().enumerate() {
        let is_other =
            members.contains(&place) || matches!(token(place.wrapping_sub(1)), "." | "@");
        if declared.contains(name) && !is_other {
            out.extend([&text[copied..at], "user_"]);
            copied = at;
        }
    }
    out + &text[copied..]
}

#[cfg(test)]
mod tests {
    #[test]
    fn declarations_and_uses_are_renamed_but_members_and_comments_are_not() {
        let text = "struct S { color: S2, x: f32 } /* /* S */ const k */ var<private> color: S;
            const x = 1.0; // x
            fn größe(in: Fragment) -> f32 { const k = x; return in.color.x * color.x * k; }";
        let renamed = "struct user_S { color: S2, x: f32 } /* /* S */ const k */ var<private> user_color: user_S;
            const user_x = 1.0; // x
            fn user_größe(in: Fragment) -> f32 { const k = user_x; return in.color.x * user_color.x * k; }";
        assert_eq!(super::prefix_names(text), renamed);
    }
}
