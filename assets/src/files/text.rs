//! A file's bytes as text.

use std::ops::{Deref, Range};

use encoding_rs::{DecoderResult, Encoding, UTF_8};
use percent_encoding::percent_encode_byte;

use crate::error::{Error, Place, Result};

/// Decoded text that knows where its bytes were invalid, so that each format can allow them where
/// they do no harm.
///
/// An invalid byte is written as in a URL: `%E9`. So two names that differ only in such bytes stay
/// different, and a comment that is saved again loses nothing.
#[derive(Debug)]
pub struct Text {
    string: String,
    /// The offset in `string` of each invalid sequence, in order.
    invalid: Vec<usize>,
}

impl Text {
    /// Reads UTF-8, or the encoding that a byte-order mark names. The mark is dropped.
    pub fn decode(bytes: &[u8]) -> Self {
        Self::decode_as(UTF_8, bytes)
    }

    /// Like [`decode`](Self::decode), but valid UTF-8 is not copied.
    pub(crate) fn decode_owned(bytes: Vec<u8>) -> Self {
        match String::from_utf8(bytes) {
            Ok(string) if string.starts_with('\u{feff}') => Self::decode(string.as_bytes()),
            Ok(string) => Self { string, invalid: Vec::new() },
            Err(error) => Self::decode(error.as_bytes()),
        }
    }

    /// Decodes a file that declares its encoding. A byte-order mark takes precedence.
    pub fn decode_as(encoding: &'static Encoding, bytes: &[u8]) -> Self {
        let mut text = Self { string: String::with_capacity(bytes.len()), invalid: Vec::new() };
        let (mut decoder, mut at) = (encoding.new_decoder(), 0);
        // Decode through a small buffer, since the decoder touches all the spare capacity of its
        // output on each call.
        let mut piece = String::with_capacity(4096);
        loop {
            let (result, read) =
                decoder.decode_to_string_without_replacement(&bytes[at..], &mut piece, true);
            at += read;
            text.string.push_str(&piece);
            piece.clear();
            match result {
                DecoderResult::InputEmpty => return text,
                DecoderResult::OutputFull => {}
                DecoderResult::Malformed(length, read_past) => {
                    let end = at - usize::from(read_past);
                    let sequence = &bytes[end - usize::from(length)..end];
                    text.invalid.push(text.string.len());
                    text.string.extend(sequence.iter().copied().map(percent_encode_byte));
                }
            }
        }
    }

    /// The same text with every line ending as `\n`.
    pub fn with_plain_line_endings(self) -> Self {
        if !self.contains('\r') {
            return self;
        }
        let (mut string, mut invalid) = (String::with_capacity(self.len()), Vec::new());
        for part in self.parts() {
            string.push_str(&part.replace("\r\n", "\n").replace('\r', "\n"));
            invalid.push(string.len());
        }
        invalid.pop();
        Self { string, invalid }
    }

    /// The text, without the record of its invalid bytes.
    pub fn into_string(self) -> String {
        self.string
    }

    /// Whether all of its bytes were valid.
    pub fn is_valid(&self) -> bool {
        self.invalid.is_empty()
    }

    /// The line of each invalid sequence, in order.
    pub fn invalid_lines(&self) -> impl Iterator<Item = u32> {
        self.parts().take(self.invalid.len()).scan(1, |line, part| {
            *line += (part.matches(['\n', '\r']).count() - part.matches("\r\n").count()) as u32;
            Some(*line)
        })
    }

    /// Fails if any of the file's bytes were invalid.
    pub fn require_valid(&self) -> Result<()> {
        self.require_valid_in(0..self.len())
    }

    /// Fails if this part of the text came from invalid bytes.
    pub fn require_valid_in(&self, part: Range<usize>) -> Result<()> {
        let next = self.invalid.partition_point(|&at| at < part.start);
        match self.invalid.get(next) {
            Some(at) if part.contains(at) => {
                Err(not_utf8(self.invalid_lines().nth(next).unwrap_or_default()))
            }
            _ => Ok(()),
        }
    }

    /// The text, split before each invalid sequence.
    fn parts(&self) -> impl Iterator<Item = &str> {
        let starts = [0].into_iter().chain(self.invalid.iter().copied());
        let ends = self.invalid.iter().copied().chain([self.len()]);
        starts.zip(ends).map(|(start, end)| &self.string[start..end])
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.string
    }
}

/// The error for a line that holds invalid bytes.
pub fn not_utf8(line: u32) -> Error {
    Place::line(line).error("this is not UTF-8 text; save the file as UTF-8")
}
