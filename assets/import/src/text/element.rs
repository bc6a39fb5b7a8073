//! A tree in the shape of XML, with typed attributes whose errors name their line.

use std::fmt::Display;

use filbert_assets::{Error, Place, Result, excerpt};

#[derive(Default)]
pub struct Element {
    pub name: String,
    pub line: u32,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    pub text: String,
}

impl Element {
    pub fn new(name: &str, line: u32) -> Self {
        Self { name: name.to_owned(), line, ..Self::default() }
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Place::line(self.line).error(cause)
    }

    /// Fails unless the element has this name.
    pub fn expect(&self, name: &str) -> Result<()> {
        if self.name != name {
            return Err(self.error(format!("expected a `{name}`, found {}", excerpt(&self.name))));
        }
        Ok(())
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn set(&mut self, key: &str, value: impl Into<String>) {
        self.attributes.push((key.to_owned(), value.into()));
    }

    /// An attribute, unless it is absent or empty.
    pub fn get(&self, wanted: &str) -> Option<&str> {
        let attribute = self.attributes.iter().find(|(key, _)| key == wanted);
        attribute.map(|(_, value)| value.as_str()).filter(|value| !value.is_empty())
    }

    pub fn string(&self, key: &str) -> String {
        self.get(key).unwrap_or_default().to_owned()
    }

    pub fn optional<T: Attribute>(&self, key: &str) -> Result<Option<T>> {
        let parse = |value: &str| T::parse(value.trim()).ok_or_else(|| self.bad(key, T::EXPECTED));
        self.get(key).map(parse).transpose()
    }

    pub fn or<T: Attribute>(&self, key: &str, default: T) -> Result<T> {
        Ok(self.optional(key)?.unwrap_or(default))
    }

    pub fn required<T: Attribute>(&self, key: &str) -> Result<T> {
        self.optional(key)?.ok_or_else(|| self.error(format!("the {} has no `{key}`", self.name)))
    }

    pub fn pair<T: Attribute + Copy>(&self, [x, y]: [&str; 2], default: [T; 2]) -> Result<[T; 2]> {
        Ok([self.or(x, default[0])?, self.or(y, default[1])?])
    }

    /// Reads an attribute that must be one of a few words. The first choice is the default.
    pub fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<T> {
        let word = self.get(key).unwrap_or(choices[0].0).trim();
        let choice = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        choice.map(|&(_, value)| value).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            self.bad(key, &format!("one of {}", names.join(", ")))
        })
    }

    fn bad(&self, key: &str, expected: &str) -> Error {
        let found = excerpt(self.get(key).unwrap_or_default());
        self.error(format!("the {}'s `{key}` should be {expected}, not {found}", self.name))
    }
}

/// A type that an attribute can hold.
pub trait Attribute: Sized {
    const EXPECTED: &str;

    fn parse(text: &str) -> Option<Self>;
}

impl Attribute for f64 {
    const EXPECTED: &str = "a number";

    fn parse(text: &str) -> Option<Self> {
        text.parse().ok().filter(|number: &Self| number.is_finite())
    }
}

impl Attribute for f32 {
    const EXPECTED: &str = "a number";

    fn parse(text: &str) -> Option<Self> {
        super::number(text).ok()
    }
}

impl Attribute for i64 {
    const EXPECTED: &str = "a whole number";

    /// Accepts a fraction of zero, since some programs write every number with a decimal point.
    fn parse(text: &str) -> Option<Self> {
        let whole = || f64::parse(text).filter(|number| number.fract() == 0.0);
        text.parse().ok().or_else(|| Some(whole()? as Self))
    }
}

impl Attribute for i32 {
    const EXPECTED: &str = "a whole number of 32 bits";

    fn parse(text: &str) -> Option<Self> {
        i64::parse(text)?.try_into().ok()
    }
}

impl Attribute for u32 {
    const EXPECTED: &str = "a whole number from 0 to 4294967295";

    fn parse(text: &str) -> Option<Self> {
        i64::parse(text)?.try_into().ok()
    }
}

impl Attribute for bool {
    const EXPECTED: &str = "0, 1, true or false";

    fn parse(text: &str) -> Option<Self> {
        match text {
            "1" | "true" => Some(true),
            "0" | "false" => Some(false),
            _ => None,
        }
    }
}

/// Red, green, blue and alpha.
impl Attribute for [u8; 4] {
    const EXPECTED: &str = "a colour such as #RRGGBB or #AARRGGBB";

    fn parse(text: &str) -> Option<Self> {
        let digits = text.trim_start_matches('#');
        let [alpha, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
        match digits.len() {
            6 => Some([red, green, blue, 255]),
            8 => Some([red, green, blue, alpha]),
            _ => None,
        }
    }
}
