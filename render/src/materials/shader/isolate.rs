//! Prefixes the names that a user's shader declares, so that its `PI` or `view` cannot clash with
//! the engine's.

use rustc_hash::FxHashSet;

use super::tokens::tokens;

/// Puts `user_` before each name that `text` declares at its top level, and before every use of
/// those names. `text` must be valid WGSL.
pub(super) fn prefix_names(text: &str) -> String {
    let tokens: Vec<_> = tokens(text).collect();
    let token = |index: usize| tokens.get(index).map_or("", |token| token.1);
    let (mut declared, mut members) = (FxHashSet::default(), FxHashSet::default());
    let (mut depth, mut is_in_struct) = (0, false);
    for index in 0..tokens.len() {
        match token(index) {
            "{" => depth += 1,
            "}" => (depth, is_in_struct) = (depth - 1, false),
            keyword @ ("fn" | "struct" | "const" | "alias" | "var") if depth == 0 => {
                let before = match token(index + 1) {
                    "<" => (index..tokens.len()).find(|&it| token(it) == ">").unwrap_or(index),
                    _ => index,
                };
                declared.insert(token(before + 1));
                is_in_struct = keyword == "struct";
            }
            _ if is_in_struct && token(index + 1) == ":" => _ = members.insert(index),
            _ => {}
        }
    }
    let (mut out, mut copied) = (String::new(), 0);
    for (index, &(at, name)) in tokens.iter().enumerate() {
        let is_member_or_attribute =
            members.contains(&index) || matches!(token(index.wrapping_sub(1)), "." | "@");
        if declared.contains(name) && !is_member_or_attribute {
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
