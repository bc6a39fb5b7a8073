//! Reads the syntax straight from the text, with no token list in between.

mod values;

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

use filbert_scene::StableId;
use rustc_hash::FxHashSet;

use super::names::Names;
use super::{Format, scan};
use crate::data::Data;
use crate::error::{Error, Place, Result};
use crate::files::{self, Text};

/// Reads a file in this syntax and parses it. Only its comments may hold bytes that aren't UTF-8.
pub(crate) fn parse_file<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    files::parse(path, |text| parse_text(text, parse))
}

/// Like [`parse_file`], for a file that has been read.
pub(crate) fn parse_text<T>(text: &Text, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    if !text.is_valid() {
        require_valid_outside_comments(text)?;
    }
    parse(text)
}

fn require_valid_outside_comments(text: &Text) -> Result<()> {
    let mut reader = Reader::at_start(text);
    while let Some(letter) = reader.peek()? {
        let start = reader.at;
        // A broken string is left for the parser to report.
        if letter != '"' || reader.path().is_err() {
            reader.at = reader.at.max(start + letter.len_utf8());
        }
        text.require_valid_in(start..reader.at)?;
    }
    Ok(())
}

/// A `name: value` line, with the comments above it, inside it and after it.
pub(crate) struct Entry {
    pub name: Cow<'static, str>,
    pub data: Data,
    pub line: u32,
    pub comments: Vec<String>,
}

impl Entry {
    /// A line that is not in any file yet.
    pub fn new(name: impl Into<Cow<'static, str>>, data: Data) -> Self {
        Self { name: name.into(), data, line: 0, comments: Vec::new() }
    }
}

/// A position in a text. The comments that it passes are collected until they are taken.
pub(crate) struct Reader<'a> {
    text: &'a str,
    at: usize,
    line: u32,
    comments: Vec<String>,
    names: Names<'a>,
}

impl<'a> Reader<'a> {
    fn at_start(text: &'a str) -> Self {
        Self { text, at: 0, line: 1, comments: Vec::new(), names: Names::default() }
    }

    /// Starts reading after the first line, which must name `format`.
    pub fn new(text: &'a str, format: Format) -> Result<Self> {
        let mut reader = Self::at_start(text.trim_start_matches('\u{feff}'));
        let name = format.name;
        if !(reader.eat_word("filbert")? && reader.eat_word(name)?) {
            let cause = format!("this is not a Filbert {name} file, which begins `{format}`");
            return Err(Place::line(reader.line).error(cause));
        }
        match reader.whole_number("the format's version")? {
            0 => Err(reader.error("format versions count from 1")),
            version if version > format.version => Err(Place::line(reader.line).error(format!(
                "this {name} file has format version {version}, from a newer Filbert; \
                 this one reads up to version {}",
                format.version
            ))),
            _ => Ok(reader),
        }
    }

    pub fn line(&self) -> u32 {
        self.line
    }

    #[cold]
    pub fn error(&self, cause: impl Display) -> Error {
        let before = &self.text[..self.at];
        let column = before.chars().rev().take_while(|&c| c != '\n' && c != '\r').count() + 1;
        Place { line: self.line, column: column as u32 }.error(cause)
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        let rest = self.rest();
        if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|mark| rest.starts_with(mark)) {
            return self.error("a merge conflict is still unresolved here");
        }
        let word: String = self.word().chars().take(40).collect();
        self.error(match rest.chars().next() {
            None => format!("expected {what}, but the file ends; it may have been cut short"),
            Some('\n' | '\r') => format!("expected {what}, but the line ends"),
            Some(_) if !word.is_empty() => format!("expected {what}, found `{word}`"),
            Some(letter) if letter.is_control() => format!("expected {what}, found {letter:?}"),
            Some(letter) => format!("expected {what}, found `{letter}`"),
        })
    }

    #[inline]
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The word that starts here, which may be empty.
    #[inline]
    fn word(&self) -> &'a str {
        scan::word(self.rest())
    }

    /// Skips white space and comments, and returns the next character without consuming it.
    #[inline]
    pub fn peek(&mut self) -> Result<Option<char>> {
        match self.peek_past_spaces() {
            None | Some('\n' | '\r') => self.skip_blank_lines(),
            next => Ok(next),
        }
    }

    /// Like [`peek`](Self::peek), but stops at the end of the line.
    #[inline]
    fn peek_on_line(&mut self) -> Result<Option<char>> {
        self.peek_past_spaces().map_or_else(|| self.skip_blanks(), |next| Ok(Some(next)))
    }

    /// The fast path of peeking. It skips spaces, and gives what follows if that is visible ASCII
    /// and can't start a comment, or is the end of the line.
    #[inline]
    fn peek_past_spaces(&mut self) -> Option<char> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' => self.at += 1,
                b'#' | b'/' => return None,
                next @ (b'!'..=b'~' | b'\n' | b'\r') => return Some(next.into()),
                _ => return None,
            }
        }
    }

    fn skip_blank_lines(&mut self) -> Result<Option<char>> {
        loop {
            match self.peek_on_line()? {
                Some('\r') if self.rest().starts_with("\r\n") => self.at += 2,
                Some('\n' | '\r') => self.at += 1,
                next => return Ok(next),
            }
            self.line += 1;
        }
    }

    fn skip_blanks(&mut self) -> Result<Option<char>> {
        loop {
            let rest = self.rest();
            match rest.chars().next() {
                Some('#') => self.line_comment(1),
                Some('/') if rest.starts_with("//") => self.line_comment(2),
                Some('/') if rest.starts_with("/*") => self.block_comment()?,
                Some(blank) if blank.is_whitespace() && blank != '\n' && blank != '\r' => {
                    self.at += blank.len_utf8();
                }
                next => return Ok(next),
            }
        }
    }

    fn line_comment(&mut self, marker: usize) {
        let rest = self.rest();
        let end = scan::length_until(rest, |byte| matches!(byte, b'\n' | b'\r'));
        self.comments.push(rest[marker..end].trim_end().to_owned());
        self.at += end;
    }

    fn block_comment(&mut self) -> Result<()> {
        let Some((inside, _)) = self.rest()[2..].split_once("*/") else {
            return Err(self.error("this comment has no closing `*/`"));
        };
        let lines = inside.split(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty());
        self.comments.extend(lines.map(str::to_owned));
        self.line += inside.matches('\n').count() as u32;
        self.at += inside.len() + 4;
        Ok(())
    }

    /// The comments passed since the last call, and any on the rest of this line.
    #[inline]
    pub fn take_comments(&mut self) -> Result<Vec<String>> {
        self.peek_on_line()?;
        Ok(std::mem::take(&mut self.comments))
    }

    #[inline(always)]
    pub fn eat(&mut self, mark: char) -> Result<bool> {
        let found = self.peek()? == Some(mark);
        self.at += usize::from(found);
        Ok(found)
    }

    pub fn eat_on_line(&mut self, mark: char) -> Result<bool> {
        Ok(self.peek_on_line()? == Some(mark) && self.eat(mark)?)
    }

    #[inline]
    pub fn expect(&mut self, mark: char) -> Result<()> {
        if self.eat(mark)? { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    /// Consumes `word` if it comes next, unless a colon follows and makes it an entry's name.
    #[inline]
    pub fn eat_word(&mut self, word: &str) -> Result<bool> {
        self.peek()?;
        let found = self.rest().starts_with(word) && self.word() == word && !self.is_at_entry();
        self.at += if found { word.len() } else { 0 };
        Ok(found)
    }

    /// Whether a `name:` starts here.
    pub fn is_at_entry(&self) -> bool {
        let rest = self.rest();
        rest.starts_with('"') || rest[self.word().len()..].trim_start().starts_with(':')
    }

    fn whole_number(&mut self, what: &str) -> Result<u64> {
        self.peek()?;
        let word = self.word();
        let number = word.parse().map_err(|_| self.expected(what))?;
        self.at += word.len();
        Ok(number)
    }

    pub fn entity_id(&mut self) -> Result<StableId> {
        self.whole_number("an entity's id (a whole number of up to 64 bits)").map(StableId)
    }

    fn string(&mut self) -> Result<String> {
        self.quoted(Self::escape)
    }

    /// Reads a quoted path. A backslash counts as a slash, so that `"art\tree.png"` means what it
    /// seems to. Only `\"` and `\u{..}` are escapes.
    fn path(&mut self) -> Result<String> {
        self.quoted(|reader| {
            let rest = &reader.rest()[1..];
            if rest.starts_with('"') || rest.starts_with("u{") {
                return reader.escape();
            }
            reader.at += 1 + usize::from(rest.starts_with('\\'));
            Ok('/')
        })
    }

    fn quoted(&mut self, backslash: fn(&mut Self) -> Result<char>) -> Result<String> {
        if !self.eat('"')? {
            return Err(self.expected("text in double quotes"));
        }
        let mut string = String::new();
        loop {
            let rest = self.rest();
            let plain =
                scan::length_until(rest, |byte| matches!(byte, b'"' | b'\\' | b'\n' | b'\r'));
            if string.is_empty() {
                string = rest[..plain].to_owned();
            } else {
                string.push_str(&rest[..plain]);
            }
            self.at += plain;
            match rest.as_bytes().get(plain) {
                Some(b'"') => {
                    self.at += 1;
                    return Ok(string);
                }
                Some(b'\\') => string.push(backslash(self)?),
                _ => return Err(self.expected("a closing `\"`")),
            }
        }
    }

    fn escape(&mut self) -> Result<char> {
        let rest = &self.rest()[1..];
        let (letter, length) = match rest.chars().next() {
            Some('n') => ('\n', 1),
            Some('r') => ('\r', 1),
            Some('t') => ('\t', 1),
            Some(letter @ ('"' | '\\')) => (letter, 1),
            _ => rest
                .strip_prefix("u{")
                .and_then(|rest| rest.split_once('}'))
                .and_then(|(hex, _)| {
                    Some((char::from_u32(u32::from_str_radix(hex, 16).ok()?)?, hex.len() + 3))
                })
                .ok_or_else(|| self.error("unknown escape; write a backslash as `\\\\`"))?,
        };
        self.at += 1 + length;
        Ok(letter)
    }
}

/// The first item that has the same name as an earlier one, such as a key that a file gives twice.
pub fn first_repeat<T>(items: &[T], name: impl Fn(&T) -> &str) -> Option<&T> {
    // Nearly every struct is short, and comparing pairs allocates nothing.
    if items.len() <= 16 {
        // Most names differ in length or in their last byte, which is quicker to compare.
        let is_same = |a: &str, b: &str| {
            a.len() == b.len() && a.as_bytes().last() == b.as_bytes().last() && a == b
        };
        let repeats =
            |&at: &usize| items[..at].iter().any(|item| is_same(name(item), name(&items[at])));
        return (0..items.len()).find(repeats).map(|at| &items[at]);
    }
    let mut seen = FxHashSet::default();
    items.iter().find(|item| !seen.insert(name(item)))
}
