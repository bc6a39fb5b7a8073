//! Paths with wildcards: `*` for any part of a name, and `**` for any part of a path.

pub(super) struct Pattern(String);

impl Pattern {
    pub fn new(text: &str) -> Self {
        Self(text.replace('\\', "/").trim_start_matches("./").to_lowercase())
    }

    /// Whether the pattern matches a whole path, in any letter case. The path must have forward
    /// slashes.
    pub fn matches(&self, path: &str) -> bool {
        let path = path.to_lowercase().into_bytes();
        // `reach[i]` says whether the pattern so far can match the first `i` bytes of the path.
        let mut matched = vec![false; path.len() + 1];
        matched[0] = true;
        let mut rest = self.0.as_bytes();
        while let [letter, after @ ..] = rest {
            if *letter == b'*' {
                let spans_folders = after.starts_with(b"*");
                // `a/**/b` matches `a/b` too.
                let before = after.starts_with(b"*/").then(|| matched.clone());
                for (at, &letter) in path.iter().enumerate() {
                    matched[at + 1] |= matched[at] && (spans_folders || letter != b'/');
                }
                rest = &after[usize::from(spans_folders)..];
                if let Some(before) = before {
                    step(&mut matched, &path, b'/');
                    matched.iter_mut().zip(before).for_each(|(now, before)| *now |= before);
                    rest = &rest[1..];
                }
            } else {
                step(&mut matched, &path, *letter);
                rest = after;
            }
            if !matched.contains(&true) {
                return false;
            }
        }
        matched[path.len()]
    }
}

fn step(matched: &mut [bool], path: &[u8], letter: u8) {
    for at in (0..path.len()).rev() {
        matched[at + 1] = matched[at] && path[at] == letter;
    }
    matched[0] = false;
}
