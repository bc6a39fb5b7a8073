//! Makes names and text from Rust safe to use in C#.

use std::collections::HashSet;

/// The hand-written classes, which functions extend rather than replace.
pub(super) const HAND_WRITTEN: [&str; 6] = ["Entity", "Input", "Log", "Maths", "Rng", "Time"];

/// The API's other types, and those of `System` that scripts are likely to mean.
const TAKEN: &str = "Color Component EntityId KeyCode MouseButton Prefab Quaternion Stage \
    SystemTime TimerId Transform Vector2 Vector2Int Vector3 Vector4 \
    Call Filbert Hazel Hosting Reply System \
    Action Array Buffer Console Convert Enum Exception Index List Math Object Path Queue Random \
    Range Span Stack String Task Timer Type Version";

const INHERITED: &str = "Clone Equals Finalize GetHashCode GetType MemberwiseClone PrintMembers ReferenceEquals ToString";

/// The names in use in one scope.
pub(super) struct Names(HashSet<String>);

impl Names {
    pub fn of_namespace() -> Self {
        Self(TAKEN.split_whitespace().chain(HAND_WRITTEN).map(String::from).collect())
    }

    pub fn of_members(owner: &str) -> Self {
        Self(INHERITED.split(' ').chain([owner]).map(String::from).collect())
    }

    pub fn reserve(&mut self, name: &str) {
        self.0.insert(name.into());
    }

    /// The name in PascalCase. If that is in use it gets the suffix, and then a number.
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

/// A parameter for a name from [`Names::claim`]. The `@` allows a keyword.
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

/// A one-line doc comment.
pub(super) fn doc(text: &str, otherwise: &str) -> String {
    let text = if text.trim().is_empty() { otherwise } else { text };
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|w| !w.is_empty());
    let text = Vec::from_iter(words).join(" ").replace('&', "&amp;");
    format!("/// <summary>{}</summary>", text.replace('<', "&lt;").replace('>', "&gt;"))
}
