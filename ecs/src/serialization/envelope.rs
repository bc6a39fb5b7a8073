//! Puts a version and a checksum before bytes, for formats that people don't read.
//!
//! The result goes to serde as a sequence rather than as bytes. A format may allocate whatever
//! length damaged bytes claim, whereas a sequence grows only as its items are read.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::VERSION;
use crate::reflect::{Decoder, Reflect};

/// The checksum also covers `kind`, which says what the bytes hold.
fn checksum(kind: &str, bytes: &[u8]) -> u64 {
    xxh3_64_with_seed(bytes, xxh3_64(kind.as_bytes()))
}

pub(super) fn seal(kind: &str, bytes: &[u8]) -> Vec<u8> {
    [&VERSION.to_le_bytes()[..], &checksum(kind, bytes).to_le_bytes(), bytes].concat()
}

pub(super) fn open<'a>(kind: &str, sealed: &'a [u8]) -> Result<&'a [u8], String> {
    let mut input = Decoder::new(sealed);
    let (version, expected) = <(u32, u64)>::decode(&mut input).map_err(|it| it.to_string())?;
    check_version(version.into())?;
    let bytes = &sealed[sealed.len() - input.remaining()..];
    let wrong = || format!("the data is damaged, or was not saved as `{kind}`");
    (checksum(kind, bytes) == expected).then_some(bytes).ok_or_else(wrong)
}

pub(super) fn check_version(version: i128) -> Result<(), String> {
    let wrong =
        || format!("the data has version {version}, and this Filbert reads version {VERSION}");
    (version == VERSION.into()).then_some(()).ok_or_else(wrong)
}
