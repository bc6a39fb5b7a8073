//! XML as a tree of elements. It doesn't recurse, and expands no entity that a file defines.

use encoding_rs::Encoding;
use filbert_assets::files::Text;
use filbert_assets::limits::NESTING;
use filbert_assets::{Error, Result, excerpt};
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{AtLine, Element, Lines};
use crate::limits::{self, Budget};

/// The most attributes of one element. Looking for repeated names takes quadratic time.
const ATTRIBUTES: u64 = 256;

/// The encoding that a file's XML declaration names, if it starts with one.
pub fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let Ok(Event::Decl(declaration)) = Reader::from_reader(bytes).read_event() else { return None };
    // .NET declares UTF-16 in files that are UTF-8, so `output_encoding` maps the one to the other.
    // A real UTF-16 file has a byte-order mark.
    Some(Encoding::for_label(&declaration.encoding()?.ok()?)?.output_encoding())
}

impl Element {
    /// Parses an XML document, and returns its root. Only its comments may hold invalid bytes.
    pub fn from_xml(text: &Text) -> Result<Self> {
        let lines = Lines::new(text);
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        let mut elements = Budget::new(limits::ELEMENTS, "XML elements");
        let mut open: Vec<Self> = Vec::new();
        loop {
            let position = reader.buffer_position() as usize;
            let line = lines.line_at(position);
            let event = reader.read_event().map_err(broken).at(line)?;
            if !matches!(event, Event::Comment(_)) {
                text.require_valid_in(position..reader.buffer_position() as usize)?;
            }
            match (event, open.last_mut()) {
                (Event::Start(tag), _) => {
                    elements.spend(1).at(line)?;
                    limits::check(open.len() as u64 + 1, NESTING as u64, "levels of nesting")
                        .at(line)?;
                    open.push(start(&tag, line).at(line)?);
                }
                (Event::End(_), _) => match (open.pop(), open.last_mut()) {
                    (Some(done), Some(parent)) => parent.children.push(done),
                    (Some(root), None) => return Ok(root),
                    (None, _) => return Err(broken("a tag closes that never opened")).at(line),
                },
                (Event::Text(text), Some(inner)) => inner.text += &String::from_utf8_lossy(&text),
                (Event::CData(text), Some(inner)) => inner.text += &String::from_utf8_lossy(&text),
                (Event::GeneralRef(name), Some(inner)) => inner.text += &entity(&name).at(line)?,
                (Event::Eof, Some(inner)) => {
                    let (name, start) = (excerpt(&inner.name), inner.line);
                    let cause = format!("the XML is cut short: {name} on line {start} never ends");
                    return Err(Error::new(cause)).at(line);
                }
                (Event::Eof, None) => return Err(Error::new("this is not XML")).at(1),
                _ => {}
            }
        }
    }
}

fn start(tag: &BytesStart<'_>, line: u32) -> Result<Element> {
    let mut element = Element::new(&String::from_utf8_lossy(tag.name().as_ref()), line);
    for (count, attribute) in (1..).zip(tag.attributes()) {
        limits::check(count, ATTRIBUTES, "attributes")?;
        let attribute = attribute.map_err(broken)?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(broken)?;
        element.set(&String::from_utf8_lossy(attribute.key.as_ref()), value);
    }
    Ok(element)
}

fn entity(name: &BytesRef<'_>) -> Result<String> {
    if let Some(character) = name.resolve_char_ref().map_err(broken)? {
        return Ok(character.into());
    }
    let name = String::from_utf8_lossy(name);
    let text = resolve_predefined_entity(&name).map(str::to_owned);
    text.ok_or_else(|| broken(format!("the entity {} is unknown", excerpt(&name))))
}

fn broken(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the XML is broken: {cause}"))
}
