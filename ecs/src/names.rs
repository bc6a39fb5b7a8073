//! Type names as people write them.

/// The name of `T` without its modules: `Vec<Position>`.
pub(crate) fn short_type_name<T: ?Sized>() -> String {
    shorten(std::any::type_name::<T>())
}

/// Drops the module path from each name in `full`. A closure keeps its function's name.
pub(crate) fn shorten(full: &str) -> String {
    let is_path = |c: char| c.is_alphanumeric() || matches!(c, '_' | ':' | '{' | '}');
    let mut short = String::new();
    for piece in full.split_inclusive(|c| !is_path(c)) {
        // Searching for characters is far quicker than for strings, which shows in a first spawn.
        let closure = piece.contains('{').then(|| piece.find("::{{closure}}")).flatten();
        let named = &piece[..closure.unwrap_or(piece.len())];
        let start = named.rfind(':').filter(|&at| at > 1).map_or(0, |at| at + 1);
        short.push_str(&piece[start..]);
    }
    short
}

#[cfg(test)]
mod tests {
    use super::shorten;

    #[test]
    fn modules_go_and_generics_stay() {
        assert_eq!(shorten("a::b::C<d::E, (f32, &g::H)>"), "C<E, (f32, &H)>");
        assert_eq!(shorten("game::main::{{closure}}"), "main::{{closure}}");
        assert_eq!(shorten("a::B<u8>::step"), "B<u8>::step");
    }
}
