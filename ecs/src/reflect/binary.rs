//! The binary form of reflected values: fields in order, little-endian, with no names or padding.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use super::digest::PIECE;
use super::{Digest, Name};

/// How many numbers are written at once, which bounds what a hashing encoder holds past a piece.
const RUN: usize = 128;

/// How deep dynamic values may nest, so that damaged input cannot overflow the stack.
const MAX_DEPTH: u32 = 128;

/// Items that encode to no bytes use up no input, so their count needs a limit of its own.
const MAX_EMPTY_ITEMS: usize = 1 << 16;

/// The total memory that such items may take: a fixed amount, plus an amount for each byte of
/// input.
const EMPTY_ITEM_BYTES: usize = 1 << 20;
const EMPTY_ITEM_BYTES_PER_BYTE: usize = 64;

/// Collects the bytes of reflected values.
#[derive(Debug, Default)]
pub struct Encoder {
    bytes: Vec<u8>,
    /// Whether the bytes are for a hash. All NaNs are then written alike, since their sign and
    /// payload vary with the CPU path.
    is_for_hash: bool,
    /// If set, bytes are hashed and dropped as the buffer fills.
    digest: Option<Digest>,
    /// The first state that was met and has no bytes, because it is only cloned.
    left_out: Option<Name>,
}

impl Encoder {
    /// An encoder that keeps every bit.
    pub fn new() -> Self {
        Self::default()
    }

    /// An encoder that feeds `digest`.
    pub(crate) fn for_hashing(digest: Digest) -> Self {
        Self { is_for_hash: true, digest: Some(digest), ..Self::default() }
    }

    /// Returns the hash of what has been written, and starts afresh.
    pub(crate) fn finish_hash(&mut self) -> u64 {
        let digest = self.digest.as_mut().expect("the encoder is for hashing");
        *digest = digest.with_bytes(&self.bytes);
        self.bytes.clear();
        digest.finish()
    }

    /// The name of state that could not be encoded, if any was met since the last call.
    pub(crate) fn take_left_out(&mut self) -> Option<Name> {
        self.left_out.take()
    }

    /// Stands in for state that has no reflection, as `#[reflect(clone)]` does. A hash covers what
    /// `hash` encodes. A checkpoint, or a hash with no such function, fails and gives the `name`.
    /// Any other use, such as a scene file, leaves the state out.
    pub fn clone_only<T: ?Sized>(
        &mut self,
        name: impl FnOnce() -> Name,
        state: &T,
        hash: Option<fn(&T, &mut Self)>,
    ) {
        match hash.filter(|_| self.is_for_hash) {
            Some(hash) => hash(state, self),
            None => _ = self.left_out.get_or_insert_with(name),
        }
    }

    /// Lends `work` an empty encoder of the same kind, whose bytes are then dropped.
    pub(crate) fn aside<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let mut aside = Self { is_for_hash: self.is_for_hash, ..Self::default() };
        let result = work(&mut aside);
        self.left_out = self.left_out.take().or(aside.left_out);
        result
    }

    /// Makes sure of room for `count` more bytes. Writing into it directly is faster than
    /// extending the vector, which checks again and reads its length back from memory.
    #[inline(always)]
    fn reserve(&mut self, count: usize) {
        if count > self.bytes.capacity() - self.bytes.len() {
            self.make_room(count);
        }
    }

    #[cold]
    fn make_room(&mut self, mut count: usize) {
        if let Some(digest) = &mut self.digest {
            let whole_pieces = self.bytes.len() / PIECE * PIECE;
            *digest = digest.with_bytes(self.bytes.drain(..whole_pieces).as_slice());
            count = count.max(PIECE + 8 * RUN - self.bytes.len());
        }
        self.bytes.reserve(count);
    }

    /// Appends bytes as they are.
    #[inline(always)]
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.reserve(bytes.len());
        let end = self.bytes.len() + bytes.len();
        // SAFETY: `reserve` made room for `bytes` past the end, and the copy initialises that room.
        // `bytes` cannot lie in the buffer, which is borrowed mutably.
        unsafe {
            let room = self.bytes.as_mut_ptr().add(self.bytes.len());
            room.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            self.bytes.set_len(end);
        }
    }

    /// Appends the bytes of each number, in a loop that the compiler can vectorise.
    #[inline(always)]
    pub(super) fn numbers<T: Copy, const N: usize>(
        &mut self,
        all: &[T],
        to: impl Fn(T) -> [u8; N],
    ) {
        for run in all.chunks(RUN) {
            self.reserve(run.len() * N);
            let end = self.bytes.len() + run.len() * N;
            let room = self.bytes.spare_capacity_mut().as_mut_ptr().cast::<MaybeUninit<[u8; N]>>();
            // SAFETY: `reserve` made room for an array of bytes for each number of the run, which
            // needs no alignment, and the loop initialises each before the length covers it.
            unsafe {
                let room = std::slice::from_raw_parts_mut(room, run.len());
                room.iter_mut().zip(run).for_each(|(slot, &number)| _ = slot.write(to(number)));
                self.bytes.set_len(end);
            }
        }
    }

    /// Appends the length of a list.
    #[inline]
    pub fn length(&mut self, length: usize) {
        self.bytes(&(length as u64).to_le_bytes());
    }

    /// Appends text with its length.
    #[inline]
    pub fn text(&mut self, text: &str) {
        self.length(text.len());
        self.bytes(text.as_bytes());
    }

    /// Whether the bytes are only hashed, and never decoded. A type whose stored form is slow to
    /// build may then write any other that tells its values apart just as well.
    #[inline]
    pub fn is_for_hash(&self) -> bool {
        self.is_for_hash
    }

    /// What has been written.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// What has been written.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// Forgets what has been written.
    pub fn clear(&mut self) {
        self.bytes.clear();
    }
}

/// Reads what an [`Encoder`] wrote. Damaged input gives an error, never a huge allocation.
#[derive(Debug)]
pub struct Decoder<'a> {
    bytes: &'a [u8],
    depth: u32,
    /// The memory that is left for items that encode to no bytes.
    allowance: usize,
}

/// Why bytes could not be decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes ran out.
    #[error("the data ends too soon")]
    Truncated,
    /// The bytes hold no valid value of the named kind.
    #[error("the data holds an invalid {0}")]
    Invalid(&'static str),
}

impl<'a> Decoder<'a> {
    /// Reads from the start of `bytes`.
    pub fn new(bytes: &'a [u8]) -> Self {
        let earned = bytes.len().saturating_mul(EMPTY_ITEM_BYTES_PER_BYTE);
        Self { bytes, depth: 0, allowance: earned.saturating_add(EMPTY_ITEM_BYTES) }
    }

    /// How many bytes are left.
    pub fn remaining(&self) -> usize {
        self.bytes.len()
    }

    /// Takes `count` bytes.
    #[inline]
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], DecodeError> {
        self.bytes.split_off(..count).ok_or(DecodeError::Truncated)
    }

    /// Takes `N` bytes.
    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        let (array, rest) = self.bytes.split_first_chunk().ok_or(DecodeError::Truncated)?;
        self.bytes = rest;
        Ok(*array)
    }

    /// Takes these bytes if they come next, and says whether they did.
    pub(crate) fn take_prefix(&mut self, prefix: &[u8]) -> bool {
        self.bytes.strip_prefix(prefix).map(|rest| self.bytes = rest).is_some()
    }

    /// Takes the length of a list, refusing one that the remaining bytes cannot hold.
    pub fn length(&mut self) -> Result<usize, DecodeError> {
        usize::try_from(u64::from_le_bytes(self.array()?))
            .ok()
            .filter(|&length| length <= self.remaining().max(MAX_EMPTY_ITEMS))
            .ok_or(DecodeError::Truncated)
    }

    /// Takes text.
    pub fn text(&mut self) -> Result<&'a str, DecodeError> {
        let length = self.length()?;
        str::from_utf8(self.bytes(length)?).map_err(|_| DecodeError::Invalid("string"))
    }

    /// Takes an item of a list. An item that encodes to no bytes counts against a memory budget,
    /// since nested lists of them could otherwise take any amount.
    #[inline]
    pub(super) fn item<T>(
        &mut self,
        decode: impl FnOnce(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        let before = self.remaining();
        let item = decode(self)?;
        if self.remaining() == before {
            let left = self.allowance.checked_sub(size_of::<T>().max(1));
            self.allowance = left.ok_or(DecodeError::Invalid("number of empty items"))?;
        }
        Ok(item)
    }

    pub(super) fn nested<T>(
        &mut self,
        decode: impl FnOnce(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        if self.depth == MAX_DEPTH {
            return Err(DecodeError::Invalid("depth of nesting"));
        }
        self.depth += 1;
        let result = decode(self);
        self.depth -= 1;
        result
    }
}
