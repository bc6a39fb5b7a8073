//! Reads values, and the names in front of them.
//!
//! A large scene's tree is far larger than the processor's caches, so its layout decides how fast
//! it is spawned and dropped. Each list or struct is allocated before its contents, at the size of
//! the last one like it, which puts the tree in memory in the order in which it is walked. Values
//! are written straight into their places, since copying one that was just built stalls the
//! processor.

use std::borrow::Cow;

use filbert_scene::{AssetId, StableId};
use uuid::Uuid;

use super::{Entry, Reader, first_repeat};
use crate::data::syntax::names::NameId;
use crate::data::syntax::{scan, starts_word};
use crate::data::{AssetLink, Data, DataFields};
use crate::error::{Place, Result};
use crate::limits;

/// What a value's place holds until the value is read.
const BLANK: Data = Data::Bool(false);

/// Replaces [`BLANK`], which owns nothing. Forgetting it saves a call to the code that drops it.
#[inline(always)]
fn fill(blank: &mut Data, data: Data) {
    std::mem::forget(std::mem::replace(blank, data));
}

/// Appends an item that is built in its place, and returns it.
#[inline(always)]
fn append<T>(items: &mut Vec<T>, new: impl FnOnce() -> T) -> &mut T {
    items.extend(std::iter::once_with(new));
    items.last_mut().expect("an item was just added")
}

/// The number of a value's items or fields.
#[inline]
fn length_of(data: &Data) -> usize {
    data.items().len() + data.fields().len()
}

impl Reader<'_> {
    /// Reads `name: value` and the separator after it. The values of `path_names` are read as
    /// paths.
    #[inline]
    pub fn entry(&mut self, path_names: &[&str]) -> Result<Entry> {
        self.peek()?;
        let (line, mut data) = (self.line, BLANK);
        let (name, id) = self.key()?;
        if path_names.contains(&&*name) && self.peek()? == Some('"') {
            data = Data::String(self.path()?);
        } else {
            self.value_of(id, 0, &mut data)?;
        }
        self.separator('}')?;
        Ok(Entry { name, data, line, comments: self.take_comments()? })
    }

    #[inline(always)]
    fn key(&mut self) -> Result<(Cow<'static, str>, NameId)> {
        let (name, id) = match self.peek()? {
            Some('"') => (self.string()?.into(), NameId::OTHER),
            Some(letter) if starts_word(letter) => {
                let word = self.word();
                self.at += word.len();
                self.names.get(word)
            }
            _ => return Err(self.expected("a name")),
        };
        if self.eat(':')? {
            return Ok((name, id));
        }
        Err(self.expected(&format!("`:` after `{}`", name.into_owned())))
    }

    /// Reads the end of an item: a comma, the end of its line, or the bracket that closes its list.
    #[inline(always)]
    fn separator(&mut self, close: char) -> Result<()> {
        match self.peek_on_line()? {
            Some(',') => self.at += 1,
            None | Some('\n' | '\r') => {}
            Some(next) if next == close => {}
            Some(_) => return Err(self.expected_separator(close)),
        }
        Ok(())
    }

    #[cold]
    fn expected_separator(&self, close: char) -> crate::error::Error {
        self.expected(&format!("`,` or `{close}`"))
    }

    /// Reads the value that follows a name.
    #[inline(always)]
    fn value_of(&mut self, name: NameId, depth: usize, blank: &mut Data) -> Result<()> {
        if !self.short_number(depth, blank) {
            let length = *self.names.length(name);
            self.value(depth, length, blank)?;
            *self.names.length(name) = length_of(blank);
        }
        Ok(())
    }

    /// Reads the next value if it is a short number, as most are, and tells whether it was.
    #[inline(always)]
    fn short_number(&mut self, depth: usize, blank: &mut Data) -> bool {
        if depth <= limits::NESTING
            && let Some('0'..='9' | '-') = self.peek_past_spaces()
            && let rest = &self.text.as_bytes()[self.at..]
            && let Some(length) = scan::short_number(rest, |number| fill(blank, number))
        {
            self.at += length;
            return true;
        }
        false
    }

    /// Reads any value. `length` is a guess at the number of its items or fields.
    fn value(&mut self, depth: usize, length: usize, blank: &mut Data) -> Result<()> {
        if depth > limits::NESTING {
            let limit = limits::NESTING;
            return Err(self.error(format!("values nest deeper than the limit of {limit}")));
        }
        match self.peek()? {
            Some('"') => fill(blank, Data::String(self.string()?)),
            Some('{') => fill(blank, Data::Struct(self.fields(depth, length)?)),
            Some('[') => fill(blank, Data::List(self.items(depth, length)?)),
            Some('0'..='9' | '-' | '+' | '.') => fill(blank, self.number()?),
            Some(letter) if starts_word(letter) => self.named_value(depth, length, blank)?,
            _ => return Err(self.expected("a value")),
        }
        Ok(())
    }

    #[inline(always)]
    fn items(&mut self, depth: usize, length: usize) -> Result<Vec<Data>> {
        let (mut items, mut item_length) = (Vec::with_capacity(length), 0);
        self.at += 1;
        while !self.eat(']')? {
            let item = append(&mut items, || BLANK);
            if !self.short_number(depth + 1, item) {
                self.value(depth + 1, item_length, item)?;
                item_length = length_of(item);
            }
            self.separator(']')?;
        }
        items.shrink_to_fit();
        Ok(items)
    }

    #[inline(always)]
    fn fields(&mut self, depth: usize, length: usize) -> Result<DataFields> {
        let (mut fields, line) = (DataFields::with_capacity(length), self.line);
        self.at += 1;
        while !self.eat('}')? {
            let (name, id) = self.key()?;
            self.value_of(id, depth + 1, &mut append(&mut fields, || (name, BLANK)).1)?;
            self.separator('}')?;
        }
        fields.shrink_to_fit();
        match first_repeat(&fields, |(name, _)| name) {
            Some((name, _)) => Err(Place::line(line).error(format!("`{name}` is given twice"))),
            None => Ok(fields),
        }
    }

    fn number(&mut self) -> Result<Data> {
        let rest = self.rest();
        let text = &rest[..rest.bytes().take_while(|&byte| scan::continues_number(byte)).count()];
        let number = Data::parse_number(text)
            .ok_or_else(|| self.error(format!("`{text:.40}` is not a number")))?;
        self.at += text.len();
        Ok(number)
    }

    #[inline(never)]
    fn named_value(&mut self, depth: usize, length: usize, blank: &mut Data) -> Result<()> {
        let word = self.word();
        self.at += word.len();
        match word {
            "true" => fill(blank, Data::Bool(true)),
            "false" => fill(blank, Data::Bool(false)),
            "none" => fill(blank, Data::Option(None)),
            "inf" => fill(blank, Data::F64(f64::INFINITY)),
            "nan" => fill(blank, Data::F64(f64::NAN)),
            "some" => fill(blank, Data::Option(Some(Box::new(self.bracketed_value(depth)?)))),
            "entity" => fill(blank, Data::Entity(self.bracketed(Self::entity_link)?)),
            "asset" => fill(blank, Data::Asset(self.bracketed(Self::asset_link)?)),
            _ => {
                let variant = match word {
                    "variant" => self.bracketed(Self::string)?.into(),
                    _ => self.names.get(word).0,
                };
                let fields = match self.peek_on_line()? {
                    Some('{') => self.fields(depth, length)?,
                    Some('(') => vec![("0".into(), self.bracketed_value(depth)?)],
                    _ => Vec::new(),
                };
                fill(blank, Data::Variant(variant, fields));
            }
        }
        Ok(())
    }

    fn bracketed_value(&mut self, depth: usize) -> Result<Data> {
        let mut data = BLANK;
        self.bracketed(|reader| reader.value(depth + 1, 0, &mut data))?;
        Ok(data)
    }

    fn bracketed<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect('(')?;
        let value = inside(self)?;
        self.eat(',')?;
        self.expect(')')?;
        Ok(value)
    }

    fn entity_link(&mut self) -> Result<Option<StableId>> {
        if self.eat_word("none")? { Ok(None) } else { self.entity_id().map(Some) }
    }

    /// Reads `asset(..)`.
    pub fn asset(&mut self) -> Result<AssetLink> {
        if !self.eat_word("asset")? {
            return Err(self.expected("`asset(\"path\")`"));
        }
        self.bracketed(Self::asset_link)
    }

    fn asset_link(&mut self) -> Result<AssetLink> {
        if self.eat_word("none")? {
            return Ok(AssetLink::default());
        }
        let mut link = AssetLink { path: self.path()?, id: None };
        if self.eat(',')? && self.peek()? == Some('"') {
            let id = self.string()?;
            let id = Uuid::try_parse(&id).map_err(|_| self.error(format!("{id:?} is no UUID")))?;
            link.id = (!id.is_nil()).then_some(AssetId(id));
        }
        Ok(link)
    }
}
