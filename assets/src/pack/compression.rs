//! Compresses a pack's entries. LZ4 is used since it decodes about as fast as a disk reads.
//!
//! A compressed entry is an LZ4 block, and then the block's hash.

use xxhash_rust::xxh3::xxh3_64;

use super::{Content, damaged};
use crate::error::Result;

/// An entry within one page costs the same to read either way.
const MIN_BYTES: usize = 4096;
/// A larger texture stays as it is, so that it can be used in place.
const MAX_TEXTURE_BYTES: usize = 16 << 20;
/// LZ4 can't make data smaller by more than this factor.
const MAX_RATIO: u64 = 255;

/// The compressed form of an entry, if it is worth having.
pub(super) fn compress(content: &Content, bytes: &[u8]) -> Option<Vec<u8>> {
    let is_mapped = matches!(content, Content::Texture { .. }) && bytes.len() > MAX_TEXTURE_BYTES;
    if is_mapped || bytes.len() < MIN_BYTES {
        return None;
    }
    let mut block = lz4_flex::block::compress(bytes);
    block.extend(xxh3_64(&block).to_le_bytes());
    (block.len() <= bytes.len() / 8 * 7).then_some(block)
}

pub(super) fn decompress(stored: &[u8], length: u64) -> Result<Vec<u8>> {
    let (block, hash) = stored.split_last_chunk().ok_or_else(damaged)?;
    if xxh3_64(block).to_le_bytes() != *hash || length > block.len() as u64 * MAX_RATIO {
        return Err(damaged());
    }
    lz4_flex::block::decompress(block, length as usize).map_err(|_| damaged())
}
