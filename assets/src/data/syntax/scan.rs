//! Finds where words, numbers and stretches of text end. Each has a fast path for plain ASCII.

use super::continues_word;
use crate::data::Data;

/// Which bytes are ASCII letters, digits or `_`.
const IS_WORD_BYTE: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// The word that `text` starts with, which may be empty.
#[inline]
pub fn word(text: &str) -> &str {
    let Some(end) = text.bytes().position(|byte| !IS_WORD_BYTE[usize::from(byte)]) else {
        return text;
    };
    if text.as_bytes()[end].is_ascii() { &text[..end] } else { unicode_word(text) }
}

#[cold]
fn unicode_word(text: &str) -> &str {
    &text[..text.find(|letter| !continues_word(letter)).unwrap_or(text.len())]
}

/// The number of bytes before the first that `is_end` accepts, or else all of them.
#[inline]
pub fn length_until(text: &str, is_end: impl Fn(u8) -> bool) -> usize {
    // A whole chunk is tested with no branch, which the compiler turns into vector instructions.
    let is_clear = |chunk: &&[u8; 16]| !chunk.iter().fold(false, |any, &byte| any | is_end(byte));
    let clear = text.as_bytes().as_chunks().0.iter().take_while(is_clear).count() * 16;
    clear + text.as_bytes()[clear..].iter().take_while(|&&byte| !is_end(byte)).count()
}

#[inline]
pub fn continues_number(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.')
}

/// The most digits that an `f64` always holds exactly.
const EXACT_DIGITS: usize = 15;
const POWERS_OF_TEN: [f64; EXACT_DIGITS + 1] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// Gives `found` the number that `text` starts with, and returns its length, if it is short and has
/// no exponent. It is what [`Data::parse_number`] gives, since dividing one exact `f64` by another
/// rounds correctly.
#[inline(always)]
pub fn short_number(text: &[u8], mut found: impl FnMut(Data)) -> Option<usize> {
    let mut digits = 0i64;
    let mut read_digits = |mut at: usize| {
        while let Some(digit @ 0..=9) = text.get(at).map(|byte| byte.wrapping_sub(b'0')) {
            digits = digits.wrapping_mul(10).wrapping_add(digit.into());
            at += 1;
        }
        at
    };
    let is_negative = text.first() == Some(&b'-');
    let start = usize::from(is_negative);
    let point = read_digits(start);
    let has_point = text.get(point) == Some(&b'.');
    let end = if has_point { read_digits(point + 1) } else { point };
    let count = end - start - usize::from(has_point);
    if !(1..=EXACT_DIGITS).contains(&count) || text.get(end).copied().is_some_and(continues_number)
    {
        return None;
    }
    if has_point {
        let size = digits as f64 / POWERS_OF_TEN[end - point - 1];
        found(Data::F64(if is_negative { -size } else { size }));
    } else {
        found(Data::Int(if is_negative { -digits } else { digits }));
    }
    Some(end)
}
