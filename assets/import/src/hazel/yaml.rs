//! YAML as a tree of text with line numbers.
//!
//! Scalars stay as written until a reader asks for a type, as in Hazel: an entity tagged `1.10`
//! or `no` has that name.

use std::borrow::Cow;
use std::str::FromStr;

use filbert_assets::files::{Text, not_utf8};
use filbert_assets::{Data, Error, Place, Result, first_repeat, limits};
use granit_parser::{Event, Parser, ScalarStyle};

pub struct Node<'a> {
    pub line: u32,
    content: Content<'a>,
}

enum Content<'a> {
    Null,
    Scalar { text: Cow<'a, str>, quoted: bool },
    List(Vec<Node<'a>>),
    Map(Vec<(Cow<'a, str>, Node<'a>)>),
}

/// Reads the text's first document. Only its comments may hold bytes that aren't UTF-8.
pub fn parse(source: &Text) -> Result<Node<'_>> {
    // The line and the children of each list or map that is still open.
    let mut open: Vec<(u32, Vec<Node<'_>>)> = Vec::new();
    for event in Parser::new_from_str(source) {
        let (event, span) = event.map_err(|error| {
            let (line, column) = (error.marker().line() as u32, error.marker().col() as u32 + 1);
            if source.invalid_lines().any(|invalid| invalid == line) {
                return not_utf8(line);
            }
            Place { line, column }.error(format!("this is not valid YAML: {}", error.info()))
        })?;
        let line = span.start.line() as u32;
        let node = match event {
            Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                // Unknown components must still fit the limit once saved in a Filbert scene.
                if open.len() >= limits::NESTING {
                    let cause = format!("values nest deeper than the limit of {}", limits::NESTING);
                    return Err(Place::line(line).error(cause));
                }
                open.push((line, Vec::new()));
                continue;
            }
            Event::SequenceEnd { .. } => {
                let (line, items) = open.pop().unwrap_or_default();
                Node { line, content: Content::List(items) }
            }
            Event::MappingEnd { .. } => {
                let (line, items) = open.pop().unwrap_or_default();
                Node { line, content: Content::Map(pair_up(items)?) }
            }
            Event::Scalar { value: text, style, .. } => {
                source.require_valid_in(span.byte_range().unwrap_or_default())?;
                let quoted = !matches!(style, ScalarStyle::Plain { .. });
                let is_null = !quoted && matches!(&*text, "" | "~" | "null" | "Null" | "NULL");
                let content =
                    if is_null { Content::Null } else { Content::Scalar { text, quoted } };
                Node { line, content }
            }
            Event::Alias { .. } => {
                return Err(Place::line(line).error("YAML aliases (`*name`) are not supported"));
            }
            _ => continue,
        };
        match open.last_mut() {
            Some((_, items)) => items.push(node),
            None => return Ok(node),
        }
    }
    Err(Error::new("the file is empty"))
}

fn pair_up(items: Vec<Node<'_>>) -> Result<Vec<(Cow<'_, str>, Node<'_>)>> {
    let mut pairs = Vec::with_capacity(items.len() / 2);
    let mut items = items.into_iter();
    while let (Some(key), Some(value)) = (items.next(), items.next()) {
        let Content::Scalar { text, .. } = key.content else {
            return Err(Place::line(key.line).error("a key must be a name"));
        };
        pairs.push((text, Node { line: key.line, ..value }));
    }
    match first_repeat(&pairs, |(key, _)| key) {
        Some((key, node)) => Err(node.error(format!("`{key}` is given twice"))),
        None => Ok(pairs),
    }
}

impl<'a> Node<'a> {
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Place::line(self.line).error(cause)
    }

    pub fn expected(&self, what: &str) -> Error {
        self.error(match &self.content {
            Content::Null => format!("expected {what}, found nothing"),
            Content::Scalar { text, .. } => format!("expected {what}, found `{text:.40}`"),
            Content::List(items) => format!("expected {what}, found a list of {}", items.len()),
            Content::Map(_) => format!("expected {what}, found a map"),
        })
    }

    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Null)
    }

    /// The innermost value that this node ends with.
    pub fn last_value(&self) -> &Self {
        let last = match &self.content {
            Content::List(items) => items.last(),
            Content::Map(entries) => entries.last().map(|(_, value)| value),
            _ => None,
        };
        last.map_or(self, Self::last_value)
    }

    pub fn entries(&self) -> Result<&[(Cow<'a, str>, Self)]> {
        match &self.content {
            Content::Null => Ok(&[]),
            Content::Map(entries) => Ok(entries),
            _ => Err(self.expected("`key: value` lines")),
        }
    }

    pub fn items(&self) -> Result<&[Self]> {
        match &self.content {
            Content::Null => Ok(&[]),
            Content::List(items) => Ok(items),
            _ => Err(self.expected("a list")),
        }
    }

    pub fn get(&self, key: &str) -> Result<Option<&Self>> {
        Ok(self.entries()?.iter().find(|(name, _)| name == key).map(|(_, node)| node))
    }

    pub fn require(&self, key: &str) -> Result<&Self> {
        self.get(key)?.ok_or_else(|| self.error(format!("`{key}` is missing")))
    }

    /// Reads a key that older files may lack.
    pub fn or<T>(&self, key: &str, read: fn(&Self) -> Result<T>, default: T) -> Result<T> {
        self.get(key)?.map_or(Ok(default), |node| {
            read(node).map_err(|error| node.error(format!("{key}: {}", error.cause())))
        })
    }

    pub fn text(&self) -> Result<String> {
        match &self.content {
            Content::Null => Ok(String::new()),
            Content::Scalar { text, .. } => Ok(text.to_string()),
            _ => Err(self.expected("text")),
        }
    }

    pub fn integer<T: FromStr>(&self) -> Result<T> {
        let number = self.text().ok().and_then(|text| text.parse().ok());
        number.ok_or_else(|| self.expected("a whole number in range"))
    }

    pub fn float<T: FromStr>(&self) -> Result<T> {
        let text = self.text().unwrap_or_default().to_ascii_lowercase();
        // YAML writes `.inf`, and Microsoft's C library `-nan(ind)`.
        let text = text.replace(".inf", "inf").replace(".nan", "nan").replace("nan(ind)", "nan");
        text.parse().map_err(|_| self.expected("a number"))
    }

    pub fn floats<const N: usize>(&self) -> Result<[f32; N]> {
        let items = self.items().ok().and_then(|items| <&[Self; N]>::try_from(items).ok());
        let items = items.ok_or_else(|| self.expected(&format!("a list of {N} numbers")))?;
        let mut floats = [0.0; N];
        for (float, item) in floats.iter_mut().zip(items) {
            *float = item.float()?;
        }
        Ok(floats)
    }

    pub fn bool(&self) -> Result<bool> {
        match self.text().unwrap_or_default().to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "y" => Ok(true),
            "false" | "no" | "off" | "n" => Ok(false),
            _ => Err(self.expected("true or false")),
        }
    }

    /// Converts a node of unknown type, so that it can be kept in the scene.
    pub fn to_data(&self) -> Data {
        match &self.content {
            Content::Null => Data::Option(None),
            Content::Scalar { text, quoted: false } if text == "true" => Data::Bool(true),
            Content::Scalar { text, quoted: false } if text == "false" => Data::Bool(false),
            Content::Scalar { text, quoted } => {
                // `007` and `1.10` may be text, and would change if they were stored as numbers.
                let number = Data::parse_number(text).filter(|n| !quoted && n.to_string() == *text);
                number.unwrap_or_else(|| Data::String(text.to_string()))
            }
            Content::List(items) => Data::List(items.iter().map(Self::to_data).collect()),
            Content::Map(entries) => Data::Struct(
                entries
                    .iter()
                    .map(|(key, node)| (key.to_string().into(), node.to_data()))
                    .collect(),
            ),
        }
    }
}
