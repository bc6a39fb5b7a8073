//! Limits on input. Each is far above real use, and is checked before the memory is allocated.

use crate::error::{Error, Result};

/// The most pixels along either side of an image.
pub const IMAGE_SIDE: u32 = 16_384;

/// The most bytes in a file that is read whole.
pub const FILE_BYTES: u64 = 1 << 30;

/// The most bytes in a shader.
pub const SHADER_BYTES: u64 = 1 << 20;

/// The most entities in one scene file.
pub const ENTITIES: usize = 4_000_000;

/// How deeply lists and structs may nest in a value. The hierarchy's depth has no limit.
pub const NESTING: usize = 64;

/// The most triangles in a model, counting a mesh once for each node that shows it.
pub const PLACED_TRIANGLES: u64 = 500_000_000;

/// The most nodes in a model.
pub const NODES: u64 = 1_000_000;

/// Fails if `count` is above `limit`. `what` is the plural noun for the message.
pub fn check(count: u64, limit: u64, what: &str) -> Result<()> {
    if count > limit {
        return Err(Error::new(format!("{count} {what} are too many; the limit is {limit}")));
    }
    Ok(())
}
