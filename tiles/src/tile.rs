//! What one cell holds.

use std::fmt;
use std::ops::BitOr;

/// A tile of one of a layer's tilesets, with its flips; or an empty cell.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Tile(u32);

/// How a tile is flipped, as in Tiled. Combine flips with `|`; the diagonal flip applies first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flips(u32);

const INDEX_BITS: u32 = 20;
const INDEX_MASK: u32 = (1 << INDEX_BITS) - 1;
const FLIP_MASK: u32 = 0xf000_0000;

impl Flips {
    /// No flip: the tile is drawn as it is in the image.
    pub const NONE: Self = Self(0);
    /// Left and right swap.
    pub const HORIZONTAL: Self = Self(1 << 31);
    /// Top and bottom swap.
    pub const VERTICAL: Self = Self(1 << 30);
    /// The top right and bottom left swap. Among hexagons it is a turn of 60° clockwise instead.
    pub const DIAGONAL: Self = Self(1 << 29);
    /// Among hexagons, a turn of 120° clockwise.
    pub const HEXAGONAL: Self = Self(1 << 28);

    /// The letter that stands for each flip in scene files.
    const LETTERS: [(char, Self); 4] = [
        ('h', Self::HORIZONTAL),
        ('v', Self::VERTICAL),
        ('d', Self::DIAGONAL),
        ('r', Self::HEXAGONAL),
    ];

    /// Whether this includes every flip in `other`.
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

    /// The tile at this index of the first tileset, counted in reading order from 0. An index above
    /// [`MAX_INDEX`](Self::MAX_INDEX) gives an empty tile.
    pub const fn new(index: u32) -> Self {
        if index <= Self::MAX_INDEX { Self(index + 1) } else { Self::EMPTY }
    }

    /// The same index in another of the layer's tilesets.
    pub const fn in_tileset(self, tileset: u8) -> Self {
        Self::from_bits(self.0 & (FLIP_MASK | INDEX_MASK) | (tileset as u32) << INDEX_BITS)
    }

    /// The same tile with its flips replaced.
    pub const fn with_flips(self, flips: Flips) -> Self {
        Self::from_bits(self.0 & !FLIP_MASK | flips.0)
    }

    /// Whether there is no tile.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Its index in its tileset, unless it is empty.
    pub const fn index(self) -> Option<u32> {
        (self.0 & INDEX_MASK).checked_sub(1)
    }

    /// Its tileset's index in the layer's list.
    pub const fn tileset(self) -> u8 {
        (self.0 >> INDEX_BITS) as u8
    }

    /// How it is flipped.
    pub const fn flips(self) -> Flips {
        Flips(self.0 & FLIP_MASK)
    }

    /// Its packed form. From the lowest bit: 20 bits of index plus one, 8 of tileset, and 4 of
    /// flips as in Tiled.
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The inverse of [`to_bits`](Self::to_bits). Any bits are valid.
    pub const fn from_bits(bits: u32) -> Self {
        if bits & INDEX_MASK == 0 { Self::EMPTY } else { Self(bits) }
    }
}

/// A tile's text in scene files.
impl Tile {
    pub(crate) fn write_text(self, out: &mut impl fmt::Write) -> fmt::Result {
        match (self.tileset(), self.index()) {
            (_, None) => out.write_char('.')?,
            (0, Some(index)) => write!(out, "{index}")?,
            (tileset, Some(index)) => write!(out, "{tileset}/{index}")?,
        }
        let mut letters = Flips::LETTERS.iter().filter(|(_, flip)| self.flips().contains(*flip));
        letters.try_for_each(|&(letter, _)| out.write_char(letter))
    }

    /// Reads a tile that is not empty from the start of `text`, and returns the rest of the text.
    pub(crate) fn parse_prefix(text: &str) -> Option<(Self, &str)> {
        let (first, rest) = parse_number(text)?;
        let (tileset, (index, mut rest)) = match rest.strip_prefix('/') {
            Some(rest) => (u8::try_from(first).ok()?, parse_number(rest)?),
            None => (0, (first, rest)),
        };
        let mut flips = Flips::NONE;
        while let Some(&(_, flip)) = Flips::LETTERS.iter().find(|it| rest.starts_with(it.0)) {
            (flips, rest) = (flips | flip, &rest[1..]);
        }
        let tile = Self::new(index).in_tileset(tileset).with_flips(flips);
        (!tile.is_empty()).then_some((tile, rest))
    }
}

/// Reads the digits at the start of `text`, and returns the rest of the text.
fn parse_number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}

/// Writes a tile as scene files do: `.`, `7`, or `2/7hv` for tileset 2 and two flips.
impl fmt::Debug for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_text(f)
    }
}
