//! The different tiles that a layer uses. Cells refer to them by number, so an animation or a
//! reloaded image rewrites a few of these and no cell.

use bytemuck::{Pod, Zeroable};
use filbert_assets::Filter;
use filbert_scene::Region;
use filbert_tiles::{
    AutoTile, Flips, Tile, TileFrame, TileInfo, TileLayer, TilePiece, TileQuarter, Tileset,
};
use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::color;
use crate::textures::{TextureRef, Textures};

/// More than any tileset has, and few enough for any GPU's buffer.
const MAX_LOOKS: usize = 1 << 20;

// As in `tiles.wgsl`.
const NEAREST: u32 = 1;
const CRISP: u32 = 2;
const KEYED: u32 = 4;
const PLAIN: u32 = 8;
const TURNED: u32 = 1 << 30;

/// The `Look` of `tiles.wgsl`. With a span of zero it draws nothing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Look {
    low: Vec2,
    high: Vec2,
    span: Vec2,
    offset: Vec2,
    quarters: [u32; 4],
    image_size: Vec2,
    coarsest_level: f32,
    image: u32,
    flags: u32,
    key: u32,
    padding: [u32; 2],
}

struct Entry {
    tile: Tile,
    /// The tile that its animation shows.
    frame: u32,
    quarters: [u32; 4],
}

#[derive(Default)]
pub(super) struct Palette {
    /// Number 0 is the empty cell, and is in neither of these.
    entries: Vec<Entry>,
    numbers: FxHashMap<(Tile, Option<[TileQuarter; 4]>), u32>,
    /// Where each tile is in its tileset's list of [`TileInfo`].
    infos: Option<FxHashMap<Tile, usize>>,
    animated: Vec<usize>,
    images: Vec<TextureRef>,
    looks: Vec<Look>,
    has_grown: bool,
    /// The farthest that a tile reaches out of its cell, in the layer's units.
    pub overhang: f32,
}

impl Palette {
    pub fn images(&self) -> &[TextureRef] {
        &self.images
    }

    pub fn take_growth(&mut self) -> bool {
        std::mem::take(&mut self.has_grown)
    }

    pub fn invalidate(&mut self) {
        self.has_grown = true;
    }

    fn info<'a>(&self, layer: &'a TileLayer, tile: Tile) -> Option<&'a TileInfo> {
        let place = *self.infos.as_ref()?.get(&tile)?;
        Some(&layer.tilesets[usize::from(tile.tileset())].tiles[place])
    }

    /// Call it before the methods below.
    pub fn prepare(&mut self, layer: &TileLayer) {
        self.infos.get_or_insert_with(|| {
            let tilesets = (0..=u8::MAX).zip(&layer.tilesets);
            let all = tilesets.flat_map(|(number, tileset)| {
                let infos = tileset.tiles.iter().enumerate().rev();
                infos.map(move |(place, info)| (Tile::new(info.index).in_tileset(number), place))
            });
            all.filter(|(tile, _)| !tile.is_empty()).collect()
        });
    }

    /// Whether a tile with no flips is put together from quarters.
    pub fn is_automatic(&self, layer: &TileLayer, tile: Tile) -> bool {
        self.info(layer, tile).is_some_and(|info| info.auto != AutoTile::None)
    }

    /// The number of a tile with no flips: whole, or of these quarters.
    pub fn number(
        &mut self,
        layer: &TileLayer,
        tile: Tile,
        quarters: Option<[TileQuarter; 4]>,
    ) -> u32 {
        if let Some(&number) = self.numbers.get(&(tile, quarters)) {
            return number;
        }
        let tileset = layer.tilesets.get(usize::from(tile.tileset()));
        let (Some(tileset), Some(index)) = (tileset, tile.index()) else { return 0 };
        if self.entries.len() >= MAX_LOOKS {
            return 0;
        }
        let info = self.info(layer, tile);
        let sibling = |index| Tile::new(index).in_tileset(tile.tileset());
        let pieces = quarters.zip(info).map_or([0; 4], |(quarters, info)| {
            quarters.map(|quarter| {
                let (index, turns) = piece_of(info.auto, quarter);
                self.number(layer, sibling(index), None) | turns
            })
        });
        let frames = info.map_or(&[][..], |info| &info.animation);
        for index in frames.iter().map(|frame| frame.index).chain([index]) {
            let info = self.info(layer, sibling(index));
            let image = image_of(tileset, info);
            if !self.images.contains(&image) {
                self.images.push(image);
            }
            let (span, cell) = (tileset.span_of(info), layer.layout.cell_size.abs());
            if span != Vec2::ONE || tileset.offset != Vec2::ZERO {
                let reach = (span * cell).length() + (tileset.offset * cell).length();
                self.overhang = self.overhang.max(reach);
            }
        }
        if !frames.is_empty() {
            self.animated.push(self.entries.len());
        }
        self.entries.push(Entry { tile, frame: index, quarters: pieces });
        self.has_grown = true;
        self.numbers.insert((tile, quarters), self.entries.len() as u32);
        self.entries.len() as u32
    }

    /// A turned tile leaves a cell that isn't square.
    pub fn allow_for(&mut self, layer: &TileLayer, flips: Flips) {
        let cell = layer.layout.cell_size;
        if flips.contains(Flips::DIAGONAL) && cell.x != cell.y {
            self.overhang = self.overhang.max(cell.length());
        }
    }

    /// Every look at this time, if any differs from last time.
    pub fn refresh(
        &mut self,
        layer: &TileLayer,
        textures: &Textures,
        seconds: f64,
        is_stale: bool,
    ) -> Option<&[Look]> {
        let mut has_changed = is_stale;
        for &place in &self.animated {
            let info = self.info(layer, self.entries[place].tile);
            let Some(frame) = info.and_then(|info| frame_at(&info.animation, seconds)) else {
                continue;
            };
            if std::mem::replace(&mut self.entries[place].frame, frame) != frame && !is_stale {
                self.looks[place + 1] = self.look(layer, textures, &self.entries[place]);
                has_changed = true;
            }
        }
        if is_stale {
            let looks = self.entries.iter().map(|entry| self.look(layer, textures, entry));
            self.looks = std::iter::once(Look::zeroed()).chain(looks).collect();
        }
        has_changed.then_some(&self.looks)
    }

    fn look(&self, layer: &TileLayer, textures: &Textures, entry: &Entry) -> Look {
        let tileset = &layer.tilesets[usize::from(entry.tile.tileset())];
        let info = self.info(layer, Tile::new(entry.frame).in_tileset(entry.tile.tileset()));
        let image = image_of(tileset, info);
        let look = Look {
            span: tileset.span_of(info),
            offset: tileset.offset,
            quarters: entry.quarters,
            image: self.images.iter().position(|&known| known == image).unwrap_or(0) as u32,
            flags: PLAIN,
            ..Look::zeroed()
        };
        if image.id().is_none() || entry.quarters != [0; 4] {
            return look;
        }
        let Some(source) = textures.source(image) else { return Look::zeroed() };
        let size = UVec2::new(source.image.width, source.image.height);
        let region = match source.is_placeholder {
            true => Some([UVec2::ZERO, size]),
            false => region_of(tileset, info, entry.frame, size),
        };
        let Some([low, high]) = region else { return Look::zeroed() };
        let flag = |flag, is_set| if is_set { flag } else { 0 };
        Look {
            low: low.as_vec2(),
            high: high.as_vec2(),
            image_size: size.as_vec2(),
            coarsest_level: coarsest_level(low, high, size) as f32,
            flags: flag(NEAREST, source.settings.filter == Filter::Nearest)
                | flag(CRISP, tileset.crisp)
                | flag(KEYED | NEAREST, tileset.transparent.is_some()),
            key: tileset.transparent.map_or(0, color::pack),
            ..look
        }
    }
}

/// The tile that a quarter is drawn from, and the bits that say how.
fn piece_of(auto: AutoTile, TileQuarter { piece, turns }: TileQuarter) -> (u32, u32) {
    match auto {
        AutoTile::Turned { interior, edge, outer_corner, inner_corner } => {
            let index = match piece {
                TilePiece::Interior => interior,
                TilePiece::Edge => edge,
                TilePiece::OuterCorner => outer_corner,
                TilePiece::InnerCorner => inner_corner,
            };
            (index, TURNED | u32::from(turns) << 28)
        }
        AutoTile::Cut { interior, horizontal, vertical, outer_corners, inner_corners } => {
            let index = match piece {
                TilePiece::Interior => interior,
                TilePiece::Edge if turns % 2 == 0 => horizontal,
                TilePiece::Edge => vertical,
                TilePiece::OuterCorner => outer_corners,
                TilePiece::InnerCorner => inner_corners,
            };
            (index, 0)
        }
        _ => (0, 0),
    }
}

fn frame_at(frames: &[TileFrame], seconds: f64) -> Option<u32> {
    // Whole microseconds, so that a frame of 0.1 seconds ends at 0.1 and not just after.
    let micros = |seconds: f64| (seconds * 1e6).round().clamp(0.0, 1e15) as u64;
    let length = |frame: &TileFrame| micros(frame.seconds.into());
    let total = frames.iter().map(length).fold(0, u64::saturating_add);
    let mut left = micros(seconds) % total.max(1);
    let current = frames
        .iter()
        .find(|frame| left.checked_sub(length(frame)).map(|rest| left = rest).is_none());
    current.or(frames.first()).map(|frame| frame.index)
}

fn image_of(tileset: &Tileset, info: Option<&TileInfo>) -> TextureRef {
    info.map(|info| info.texture).filter(|own| own.id().is_some()).unwrap_or(tileset.texture)
}

/// A tile's first texel and the one past its last; none if the image has no such tile.
fn region_of(
    tileset: &Tileset,
    info: Option<&TileInfo>,
    index: u32,
    size: UVec2,
) -> Option<[UVec2; 2]> {
    let (low, extent) = match info.map(|info| (info.region, info.texture.id())) {
        Some((Region { x, y, width: width @ 1.., height: height @ 1.. }, _)) => {
            (UVec2::new(x.into(), y.into()), UVec2::new(width.into(), height.into()))
        }
        Some((_, Some(_))) => (UVec2::ZERO, size),
        _ => {
            let [margin, spacing] = [tileset.margin, tileset.spacing].map(UVec2::splat);
            let pitch = tileset.tile_size.saturating_add(spacing).max(UVec2::ONE);
            let grid = size.saturating_add(spacing).saturating_sub(margin) / pitch;
            let place = UVec2::new(index.checked_rem(grid.x)?, index / grid.x);
            (place.y < grid.y).then(|| (margin + place * pitch, tileset.tile_size))?
        }
    };
    let high = low.saturating_add(extent).min(size);
    low.cmplt(high).all().then_some([low, high])
}

/// The last mip level with a texel that holds nothing from outside a region. Where a side does not
/// halve evenly, each texel also holds a little of its neighbours.
fn coarsest_level(low: UVec2, high: UVec2, size: UVec2) -> u32 {
    let is_clean = |level: &u32| {
        let span = 1 << level;
        (0..2).all(|axis| match size[axis] % span {
            0 => low[axis].div_ceil(span) < high[axis] / span,
            _ => high[axis] - low[axis] >= 8 * span,
        })
    };
    (1..16).take_while(is_clean).last().unwrap_or(0)
}
