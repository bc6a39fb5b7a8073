//! Limits on input. Each is far above real use, and is checked before the memory is taken.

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
