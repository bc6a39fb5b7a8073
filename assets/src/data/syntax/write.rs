//! Writes the syntax. Reading a value back and writing it again gives the same text. Each value
//! takes one line, except for a tile map's rows.

use std::fmt::{self, Display, Formatter, Write};

use super::{KEYWORDS, scan, starts_word};
use crate::data::{AssetLink, Data, DataFields};

/// A path in quotes.
pub(crate) struct QuotedPath<'a>(pub &'a str);

/// A name: bare if it is a word, otherwise in quotes.
pub(crate) struct Key<'a>(pub &'a str);

/// Comment lines, after an indent.
pub(crate) struct Comments<'a>(pub &'a str, pub &'a [String]);

fn quote(f: &mut Formatter<'_>, text: &str, is_path: bool) -> fmt::Result {
    f.write_char('"')?;
    // Only these bytes can start a character that needs an escape. 0xC2 starts U+0080 to U+00BF.
    let is_special = |byte| matches!(byte, ..b' ' | b'"' | b'\\' | 0x7f | 0xc2);
    let mut rest = text;
    loop {
        let (plain, special) = rest.split_at(scan::length_until(rest, is_special));
        f.write_str(plain)?;
        let Some(letter) = special.chars().next() else { break };
        rest = &special[letter.len_utf8()..];
        match letter {
            '"' => f.write_str("\\\"")?,
            '\\' if is_path => f.write_char('/')?,
            '\\' => f.write_str("\\\\")?,
            '\n' if !is_path => f.write_str("\\n")?,
            '\t' if !is_path => f.write_str("\\t")?,
            _ if letter.is_control() => write!(f, "{}", letter.escape_unicode())?,
            _ => f.write_char(letter)?,
        }
    }
    f.write_char('"')
}

impl Display for QuotedPath<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        quote(f, self.0, true)
    }
}

fn is_word(name: &str) -> bool {
    name.starts_with(starts_word) && scan::word(name).len() == name.len()
}

impl Display for Key<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if is_word(self.0) { f.write_str(self.0) } else { quote(f, self.0, false) }
    }
}

impl Display for Comments<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut lines = self.1.iter().flat_map(|comment| comment.split(['\n', '\r']));
        lines.try_for_each(|line| writeln!(f, "{}//{}", self.0, line.trim_end()))
    }
}

impl Display for Data {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => f.write_str(if *value { "true" } else { "false" }),
            Self::Int(value) => write!(f, "{value}"),
            Self::UInt(value) => write!(f, "{value}"),
            Self::F32(value) => narrow_float(f, *value),
            Self::F64(value) => float(f, *value),
            Self::String(text) => quote(f, text, false),
            Self::Entity(Some(id)) => write!(f, "entity({})", id.0),
            Self::Entity(None) => f.write_str("entity(none)"),
            Self::Asset(link) => write!(f, "{link}"),
            Self::Option(None) => f.write_str("none"),
            Self::Option(Some(inner)) => match **inner {
                Self::Option(_) => write!(f, "some({inner})"),
                _ => inner.fmt(f),
            },
            Self::List(items) => {
                f.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    f.write_str(if index == 0 { "" } else { ", " })?;
                    item.fmt(f)?;
                }
                f.write_char(']')
            }
            Self::Struct(fields) => braces(f, fields),
            Self::Variant(name, fields) => {
                if is_word(name) && !KEYWORDS.contains(&name.as_ref()) {
                    f.write_str(name)?;
                } else {
                    f.write_str("variant(")?;
                    quote(f, name, false)?;
                    f.write_char(')')?;
                }
                match fields.as_slice() {
                    [] => Ok(()),
                    // A tuple variant. A prefab's lower-case `items` is excluded, since its 0 is an
                    // index in a list.
                    [(key, only)] if key == "0" && name.starts_with(char::is_uppercase) => {
                        write!(f, "({only})")
                    }
                    _ => {
                        f.write_char(' ')?;
                        braces(f, fields)
                    }
                }
            }
        }
    }
}

/// A value at the start of a line. A list of structs gets a line for each item, so that version
/// control can merge two people's additions.
pub(crate) struct ListOfStructs<'a>(pub &'a Data);

impl Display for ListOfStructs<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let items @ [Data::Struct(_), ..] = self.0.items() else { return self.0.fmt(f) };
        f.write_str("[\n")?;
        items.iter().try_for_each(|item| writeln!(f, "    {item},"))?;
        f.write_char(']')
    }
}

/// A component's value, after an indent. A field of `cells` gets a line for each row, so that an
/// edit to a map shows as a small difference, and edits to different rows merge.
pub(crate) struct Rows<'a>(pub &'a str, pub &'a Data);

impl Display for Rows<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(indent, data) = *self;
        let Data::Struct(fields) = data else { return data.fmt(f) };
        for (index, (name, data)) in fields.iter().enumerate() {
            field_name(f, index, name)?;
            match data {
                Data::List(rows)
                    if name == "cells" && matches!(rows.first(), Some(Data::String(_))) =>
                {
                    f.write_str("[\n")?;
                    rows.iter().try_for_each(|row| writeln!(f, "{indent}    {row},"))?;
                    write!(f, "{indent}]")?;
                }
                _ => data.fmt(f)?,
            }
        }
        f.write_str(if fields.is_empty() { "{}" } else { " }" })
    }
}

impl Display for AssetLink {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.id {
            Some(id) => write!(f, "asset({}, \"{}\")", QuotedPath(&self.path), id.0),
            None if self.path.is_empty() => f.write_str("asset(none)"),
            None => write!(f, "asset({})", QuotedPath(&self.path)),
        }
    }
}

fn braces(f: &mut Formatter<'_>, fields: &DataFields) -> fmt::Result {
    if fields.is_empty() {
        return f.write_str("{}");
    }
    for (index, (name, data)) in fields.iter().enumerate() {
        field_name(f, index, name)?;
        data.fmt(f)?;
    }
    f.write_str(" }")
}

/// Writes all that comes before the value of the field at `index`.
fn field_name(f: &mut Formatter<'_>, index: usize, name: &str) -> fmt::Result {
    f.write_str(if index == 0 { "{ " } else { ", " })?;
    Key(name).fmt(f)?;
    f.write_str(": ")
}

impl Data {
    /// Converts its numbers to the kinds that they would have if read back from text.
    ///
    /// A field of no known type keeps the kind of number that it is given. An importer should call
    /// this on such values, or the scene's hash would change when it was saved or exported.
    pub fn with_numbers_as_read(mut self) -> Self {
        self.visit_mut(&mut |data| match *data {
            Self::F32(value) => *data = Self::F64(shortest(value)),
            Self::UInt(value) => *data = value.try_into().map_or(Self::UInt(value), Self::Int),
            _ => {}
        });
        self
    }
}

/// The `f64` with the fewest digits that narrows to `value`: 0.1, not 0.10000000149011612.
fn shortest(value: f32) -> f64 {
    if f32::from(value as i16) == value {
        return value.into();
    }
    fewest_digits(value, &mut [0; 32]).map_or(value.into(), |(_, short)| short)
}

/// The shortest text of `value`, and the `f64` that it is read as, if that narrows to `value`.
fn fewest_digits(value: f32, buffer: &mut [u8; 32]) -> Option<(&str, f64)> {
    let mut unused = &mut buffer[..];
    std::io::Write::write_fmt(&mut unused, format_args!("{value:?}")).ok()?;
    let unused = unused.len();
    let text = str::from_utf8(&buffer[..buffer.len() - unused]).ok()?;
    // The reader parses an `f64` and then narrows it. Rounding twice can give a neighbouring `f32`,
    // so check the result.
    text.parse().ok().filter(|&short: &f64| short as f32 == value).map(|short| (text, short))
}

fn narrow_float(f: &mut Formatter<'_>, value: f32) -> fmt::Result {
    // Most of a scene's numbers are 0 or 1.
    if value.to_bits() == 0 || value == 1.0 {
        return f.write_str(if value == 1.0 { "1.0" } else { "0.0" });
    }
    match fewest_digits(value, &mut [0; 32]) {
        Some((text, _)) => f.write_str(text),
        None => float(f, value.into()),
    }
}

fn float(f: &mut Formatter<'_>, value: f64) -> fmt::Result {
    // `Debug` always has a point or an exponent, so a field of no known type stays a float.
    if value.is_nan() { f.write_str("nan") } else { write!(f, "{value:?}") }
}
