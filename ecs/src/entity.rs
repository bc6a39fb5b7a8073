//! The handle of an entity.

use std::fmt;
use std::num::NonZeroU64;

/// A handle to an entity: the index of its slot, and which use of that slot it names.
///
/// It is safe to keep a handle after its entity is despawned: no later entity of that world equals
/// it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Entity(NonZeroU64);

impl Entity {
    /// A handle that is alive in no world. It is also the default.
    pub const DANGLING: Self = Self::new(u32::MAX, 0);

    /// The generation is in the top bits, and the bits between it and the index are zero. A slot
    /// keeps its generation in the same bits, which saves instructions in a lookup.
    pub(crate) const GENERATION_SHIFT: u32 = 44;

    #[inline]
    pub(crate) const fn new(index: u32, generation: u32) -> Self {
        match NonZeroU64::new((generation as u64) << Self::GENERATION_SHIFT | index as u64) {
            Some(bits) => Self(bits),
            None => panic!("generations start at 1"),
        }
    }

    /// The slot's index. It is small, and unique among living entities, so it suits side tables.
    #[inline]
    pub const fn index(self) -> u32 {
        self.0.get() as u32
    }

    /// How many entities have had this slot, this one included.
    #[inline]
    pub const fn generation(self) -> u32 {
        (self.0.get() >> Self::GENERATION_SHIFT) as u32
    }

    /// The handle as a number, never zero. Its low 32 bits are the index.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.0.get()
    }

    /// The inverse of [`to_bits`](Self::to_bits); `None` for a number that it never gives.
    #[inline]
    pub const fn from_bits(bits: u64) -> Option<Self> {
        match NonZeroU64::new(bits) {
            Some(bits) if bits.get() % (1 << Self::GENERATION_SHIFT) <= u32::MAX as u64 => {
                Some(Self(bits))
            }
            _ => None,
        }
    }
}

impl Default for Entity {
    fn default() -> Self {
        Self::DANGLING
    }
}

impl Ord for Entity {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        (self.index(), self.generation()).cmp(&(other.index(), other.generation()))
    }
}

impl PartialOrd for Entity {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::DANGLING {
            return f.write_str("dangling");
        }
        write!(f, "{}v{}", self.index(), self.generation())
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
