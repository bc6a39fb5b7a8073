//! What one cell holds.

use std::fmt;
use std::ops::BitOr;

/// A tile of one of a layer's tilesets, and how it is turned; or nothing.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Tile(u32);

/// How a tile is turned. Combine them with `|`; the diagonal flip applies first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flips(u32);

const INDEX_BITS: u32 = 20;
const INDEX_MASK: u32 = (1 << INDEX_BITS) - 1;
const FLIP_MASK: u32 = 0xf000_0000;

impl Flips {
    /// As it is in the image.
    pub const NONE: Self = Self(0);
    /// Left and right swap.
    pub const HORIZONTAL: Self = Self(1 << 31);
    /// Top and bottom swap.
    pub const VERTICAL: Self = Self(1 << 30);
    /// The top right and bottom left swap. Among hexagons it is a turn of 60° clockwise instead.
    pub const DIAGONAL: Self = Self(1 << 29);
    /// Among hexagons, a turn of 120° clockwise.
    pub const HEXAGONAL: Self = Self(1 << 28);

    pub(super) const LETTERS: [(char, Self); 4] = [
        ('h', Self::HORIZONTAL),
        ('v', Self::VERTICAL),
        ('d', Self::DIAGONAL),
        ('r', Self::HEXAGONAL),
    ];

    /// Whether it has all of `other`.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Flips {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Tile {
    /// No tile. It is also the default.
    pub const EMPTY: Self = Self(0);
    /// The highest index of a tile in a tileset.
    pub const MAX_INDEX: u32 = INDEX_MASK - 1;

    /// A tile of the first tileset, counted in reading order from 0. Past
    /// [`MAX_INDEX`](Self::MAX_INDEX) it is empty.
    pub const fn new(index: u32) -> Self {
        if index <= Self::MAX_INDEX { Self(index + 1) } else { Self::EMPTY }
    }

    /// The same index in another of the layer's tilesets.
    pub const fn in_tileset(self, tileset: u8) -> Self {
        Self::from_bits(self.0 & (FLIP_MASK | INDEX_MASK) | (tileset as u32) << INDEX_BITS)
    }

    /// With these flips instead.
    pub const fn with_flips(self, flips: Flips) -> Self {
        Self::from_bits(self.0 & !FLIP_MASK | flips.0)
    }

    /// Whether there is no tile.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Its place in its tileset, unless it is empty.
    pub const fn index(self) -> Option<u32> {
        (self.0 & INDEX_MASK).checked_sub(1)
    }

    /// Its tileset's place in the layer's list.
    pub const fn tileset(self) -> u8 {
        (self.0 >> INDEX_BITS) as u8
    }

    /// How it is turned.
    pub const fn flips(self) -> Flips {
        Flips(self.0 & FLIP_MASK)
    }

    /// From the lowest: 20 bits of index plus one, 8 of tileset, and 4 of flips as in Tiled.
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The inverse of [`to_bits`](Self::to_bits). Any bits are valid.
    pub const fn from_bits(bits: u32) -> Self {
        if bits & INDEX_MASK == 0 { Self::EMPTY } else { Self(bits) }
    }
}

/// As scene files have it: `.`, `7`, or `2/7hv` for tileset 2 and two flips.
impl fmt::Debug for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        super::rows::write_tile(&mut text, *self);
        f.write_str(&text)
    }
}
