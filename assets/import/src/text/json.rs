//! JSON values that know their line, and are parsed only when asked for.

use std::fmt;

use filbert_assets::{Error, Place, Result};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::error::Category;
use serde_json::value::RawValue;

use super::Lines;

#[derive(Clone, Copy)]
pub struct Json<'a> {
    lines: &'a Lines<'a>,
    /// The value as written: a slice of the whole text.
    pub text: &'a str,
}

impl<'a> Json<'a> {
    pub fn root(lines: &'a Lines<'a>) -> Result<Self> {
        let whole = Self { lines, text: lines.text };
        Ok(whole.part(whole.parse()?))
    }

    pub fn line(&self) -> u32 {
        self.lines.line_at(self.text.as_ptr().addr() - self.lines.text.as_ptr().addr())
    }

    pub fn error(&self, cause: impl fmt::Display) -> Error {
        Place::line(self.line()).error(cause)
    }

    pub fn is_object(&self) -> bool {
        self.text.starts_with('{')
    }

    pub fn is_array(&self) -> bool {
        self.text.starts_with('[')
    }

    pub fn parse<T: Deserialize<'a>>(&self) -> Result<T> {
        serde_json::from_str(self.text).map_err(|error| {
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            let cause = match error.classify() {
                Category::Eof => "the JSON is cut short".to_owned(),
                Category::Syntax => format!("the JSON is broken: {cause}"),
                Category::Data | Category::Io => cause.to_owned(),
            };
            let line = self.line() + (error.line() as u32).saturating_sub(1);
            // The parser counts columns from the start of this value, so those on its first line
            // would be wrong for the file.
            let whole = self.text.len() == self.lines.text.len();
            let column = if whole || error.line() > 1 { error.column() as u32 } else { 0 };
            Place { line, column }.error(cause)
        })
    }

    /// An array's items.
    pub fn items(&self) -> Result<Vec<Self>> {
        Ok(self.parse::<Vec<&RawValue>>()?.into_iter().map(|raw| self.part(raw)).collect())
    }

    /// An object's entries, in the file's order.
    pub fn entries(&self) -> Result<Vec<(String, Self)>> {
        let Entries(entries) = self.parse()?;
        Ok(entries.into_iter().map(|(key, raw)| (key, self.part(raw))).collect())
    }

    /// An object's entry, unless it is absent or null.
    pub fn get(&self, wanted: &str) -> Result<Option<Self>> {
        let entry = self.entries()?.into_iter().find(|(key, _)| key == wanted);
        Ok(entry.map(|(_, value)| value).filter(|value| value.text != "null"))
    }

    fn part(&self, raw: &'a RawValue) -> Self {
        Self { lines: self.lines, text: raw.get() }
    }
}

struct Entries<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Deserialize<'a> for Entries<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Entries<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
