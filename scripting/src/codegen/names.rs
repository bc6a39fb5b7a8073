//! Converts Rust names and documentation to valid C#.

use std::collections::HashSet;

use filbert_scene::script_api::CSharpSource;

/// The hand-written types, including those of features. Functions are added to them as extension
/// members instead of to a new class.
pub(super) fn extensible_types() -> impl Iterator<Item = &'static str> {
    let of_features = CSharpSource::all().into_iter().flat_map(|source| source.types).copied();
    ["Entity", "Log", "Maths", "Rng", "Time"].into_iter().chain(of_features)
}

/// The API's other types, and the types in `System` that scripts are likely to use.
const TAKEN: &str = "Color Component EntityId Prefab Quaternion Stage \
    SystemTime TimerId Transform Vector2 Vector2Int Vector3 Vector4 \
    Call Filbert Hazel Hosting Reply System \
    Action Array Buffer Console Convert Enum Exception Index List Math Object Path Queue Random \
    Range Span Stack String Task Timer Type Version";

/// Hand-written types that came after the first release. A game's component may have one of these
/// names already, and keeps it.
pub(super) const NEWER: [&str; 12] = [
    "CoroutineId",
    "DataAsset",
    "Matrix4",
    "NearbyEntity",
    "NeighbourSearch",
    "PendingEntity",
    "RandomStream",
    "SystemCommands",
    "SystemInput",
    "SystemRandom",
    "TextAsset",
    "WaitFor",
];

const INHERITED: &str = "Clone Equals Finalize GetHashCode GetType MemberwiseClone PrintMembers ReferenceEquals ToString";

/// The names in use in one scope.
pub(super) struct Names(HashSet<String>);

impl Names {
    pub fn of_namespace() -> Self {
        Self(
            TAKEN
                .split_whitespace()
                .chain(NEWER)
                .chain(extensible_types())
                .map(String::from)
                .collect(),
        )
    }

    pub fn of_members(owner: &str) -> Self {
        Self(INHERITED.split(' ').chain([owner]).map(String::from).collect())
    }

    pub fn reserve(&mut self, name: &str) {
        self.0.insert(name.into());
    }

    /// Reserves and returns the name in PascalCase. If that is taken, it gets the suffix, and then
    /// a number too.
    pub fn claim(&mut self, name: &str, suffix: &str) -> String {
        let name = pascal_case(name);
        let numbered = (2u32..).map(|number| format!("{name}{suffix}{number}"));
        let mut choices = [name.clone(), format!("{name}{suffix}")].into_iter().chain(numbered);
        choices.find(|choice| self.0.insert(choice.clone())).expect("there are numbers to spare")
    }
}

fn pascal_case(name: &str) -> String {
    let mut text = String::new();
    for mut word in name.split(|c: char| !c.is_alphabetic() && !c.is_ascii_digit()).map(str::chars)
    {
        text.extend(word.next().into_iter().flat_map(char::to_uppercase).chain(word));
    }
    if text.starts_with(char::is_alphabetic) { text } else { format!("Item{text}") }
}

/// The parameter name for a member name from [`Names::claim`]. The `@` lets it be a keyword.
pub(super) fn parameter(name: &str) -> String {
    let mut chars = name.chars();
    let first = chars.next().into_iter().flat_map(char::to_lowercase);
    ['@'].into_iter().chain(first).chain(chars).collect()
}

pub(super) fn literal(text: &str) -> String {
    let escape = |c: char| match c.is_ascii_alphanumeric() || c == '_' {
        true => c.to_string(),
        false => format!("\\U{:08X}", u32::from(c)),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// A one-line documentation comment.
pub(super) fn doc(text: &str) -> String {
    format!("/// <summary>{}</summary>", xml(text))
}

/// The documentation of a parameter, to follow a [`doc`] on the same line.
pub(super) fn parameter_doc(name: &str, text: &str) -> String {
    format!("<param name=\"{}\">{}</param>", name.trim_start_matches('@'), xml(text))
}

/// Converts Rust documentation to one line of XML. Code spans become `<c>` elements, and links to
/// Rust items lose their brackets and targets.
fn xml(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|w| !w.is_empty());
    let text = Vec::from_iter(words).join(" ").replace('&', "&amp;");
    let text = text.replace('<', "&lt;").replace('>', "&gt;");
    let (mut xml, mut rest) = (String::new(), text.as_str());
    while let Some((before, after)) = rest.split_once('`')
        && let Some((code, after)) = after.split_once('`')
    {
        let link = before.strip_suffix('[').zip(after.strip_prefix(']'));
        let (before, after) = link.unwrap_or((before, after));
        let target = after.strip_prefix('(').and_then(|it| it.split_once(')'));
        xml += &format!("{before}<c>{code}</c>");
        rest = target.filter(|_| link.is_some()).map_or(after, |(_, after)| after);
    }
    xml + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rust_documentation_becomes_xml() {
        assert_eq!(
            xml("A [`Vec<u8>`](std::vec::Vec) of\n [`Tile`]s, `f`(x) & one `"),
            "A <c>Vec&lt;u8&gt;</c> of <c>Tile</c>s, <c>f</c>(x) &amp; one `"
        );
    }
}
