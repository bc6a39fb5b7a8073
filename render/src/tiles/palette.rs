//! The distinct tiles that a layer uses. Cells refer to them by id, so an animation or a reloaded
//! image rewrites a few palette entries and no cells.

use bytemuck::{Pod, Zeroable};
use filbert_assets::Filter;
use filbert_scene::Region;
use filbert_tiles::{
    AutoTile, Flips, Tile, TileFrame, TileInfo, TileLayer, TilePiece, TileQuarter, Tileset,
};
use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::color;
use crate::textures::{TextureCache, TextureRef};

/// The most tiles in a palette. No real tileset has more, and this many fit in any GPU's buffer.
const MAX_TILES: usize = 1 << 20;

// These flags must match `tiles.wgsl`.
const NEAREST: u32 = 1;
const CRISP: u32 = 2;
const KEYED: u32 = 4;
const UNTEXTURED: u32 = 8;
const TURNED: u32 = 1 << 30;

/// The `Tile` of `tiles.wgsl`. A tile with a span of zero draws nothing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct GpuTile {
    low: Vec2,
    high: Vec2,
    span: Vec2,
    offset: Vec2,
    quarters: [u32; 4],
    image_size: Vec2,
    coarsest_level: f32,
    image: u32,
    flags: u32,
    color_key: u32,
    padding: [u32; 2],
}

struct PaletteEntry {
    tile: Tile,
    /// The index of the tile that its animation currently shows.
    frame: u32,
    quarters: [u32; 4],
}

#[derive(Default)]
pub(super) struct Palette {
    /// Id 0 is the empty cell, which has no entry. So a tile's entry is at its id minus one.
    entries: Vec<PaletteEntry>,
    ids: FxHashMap<(Tile, Option<[TileQuarter; 4]>), u32>,
    /// The index of each tile in its tileset's list of [`TileInfo`].
    infos: Option<FxHashMap<Tile, usize>>,
    animated: Vec<usize>,
    images: Vec<TextureRef>,
    gpu_tiles: Vec<GpuTile>,
    needs_rebuild: bool,
    /// The farthest that a tile reaches out of its cell, in the layer's units.
    pub overhang: f32,
}

impl Palette {
    pub fn images(&self) -> &[TextureRef] {
        &self.images
    }

    pub fn take_needs_rebuild(&mut self) -> bool {
        std::mem::take(&mut self.needs_rebuild)
    }

    pub fn invalidate(&mut self) {
        self.needs_rebuild = true;
    }

    fn info<'a>(&self, layer: &'a TileLayer, tile: Tile) -> Option<&'a TileInfo> {
        let position = *self.infos.as_ref()?.get(&tile)?;
        Some(&layer.tilesets[usize::from(tile.tileset())].tiles[position])
    }

    /// Indexes the layer's [`TileInfo`]s. Call it before the methods below.
    pub fn prepare(&mut self, layer: &TileLayer) {
        self.infos.get_or_insert_with(|| {
            let tilesets = (0..=u8::MAX).zip(&layer.tilesets);
            let all = tilesets.flat_map(|(number, tileset)| {
                let infos = tileset.tiles.iter().enumerate().rev();
                infos.map(move |(position, info)| {
                    (Tile::new(info.index).in_tileset(number), position)
                })
            });
            all.filter(|(tile, _)| !tile.is_empty()).collect()
        });
    }

    /// Whether an unflipped tile is an auto-tile, which is assembled from quarters.
    pub fn is_auto_tile(&self, layer: &TileLayer, tile: Tile) -> bool {
        self.info(layer, tile).is_some_and(|info| info.auto != AutoTile::None)
    }

    /// The id of an unflipped tile, either whole or assembled from `quarters`. The tile is added if
    /// it is new.
    pub fn tile_id(
        &mut self,
        layer: &TileLayer,
        tile: Tile,
        quarters: Option<[TileQuarter; 4]>,
    ) -> u32 {
        if let Some(&id) = self.ids.get(&(tile, quarters)) {
            return id;
        }
        let tileset = layer.tilesets.get(usize::from(tile.tileset()));
        let (Some(tileset), Some(index)) = (tileset, tile.index()) else { return 0 };
        if self.entries.len() >= MAX_TILES {
            return 0;
        }
        let info = self.info(layer, tile);
        let sibling = |index| Tile::new(index).in_tileset(tile.tileset());
        let pieces = quarters.zip(info).map_or([0; 4], |(quarters, info)| {
            quarters.map(|quarter| {
                let (index, turns) = quarter_source(info.auto, quarter);
                self.tile_id(layer, sibling(index), None) | turns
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
        self.entries.push(PaletteEntry { tile, frame: index, quarters: pieces });
        self.needs_rebuild = true;
        self.ids.insert((tile, quarters), self.entries.len() as u32);
        self.entries.len() as u32
    }

    /// Grows the overhang for a diagonally flipped tile, which sticks out of a cell that isn't
    /// square.
    pub fn include_flips(&mut self, layer: &TileLayer, flips: Flips) {
        let cell = layer.layout.cell_size;
        if flips.contains(Flips::DIAGONAL) && cell.x != cell.y {
            self.overhang = self.overhang.max(cell.length());
        }
    }

    /// Advances animations to `seconds`. Returns all the GPU tiles if any of them changed.
    pub fn refresh(
        &mut self,
        layer: &TileLayer,
        textures: &TextureCache,
        seconds: f64,
        is_stale: bool,
    ) -> Option<&[GpuTile]> {
        let mut has_changed = is_stale;
        for &position in &self.animated {
            let info = self.info(layer, self.entries[position].tile);
            let Some(frame) = info.and_then(|info| frame_at(&info.animation, seconds)) else {
                continue;
            };
            if std::mem::replace(&mut self.entries[position].frame, frame) != frame && !is_stale {
                self.gpu_tiles[position + 1] =
                    self.build_gpu_tile(layer, textures, &self.entries[position]);
                has_changed = true;
            }
        }
        if is_stale {
            let gpu_tiles =
                self.entries.iter().map(|entry| self.build_gpu_tile(layer, textures, entry));
            self.gpu_tiles = std::iter::once(GpuTile::zeroed()).chain(gpu_tiles).collect();
        }
        has_changed.then_some(&self.gpu_tiles)
    }

    fn build_gpu_tile(
        &self,
        layer: &TileLayer,
        textures: &TextureCache,
        entry: &PaletteEntry,
    ) -> GpuTile {
        let tileset = &layer.tilesets[usize::from(entry.tile.tileset())];
        let info = self.info(layer, Tile::new(entry.frame).in_tileset(entry.tile.tileset()));
        let image = image_of(tileset, info);
        let gpu_tile = GpuTile {
            span: tileset.span_of(info),
            offset: tileset.offset,
            quarters: entry.quarters,
            image: self.images.iter().position(|&other| other == image).unwrap_or(0) as u32,
            flags: UNTEXTURED,
            ..GpuTile::zeroed()
        };
        if image.id().is_none() || entry.quarters != [0; 4] {
            return gpu_tile;
        }
        let Some(source) = textures.source(image) else { return GpuTile::zeroed() };
        let size = UVec2::new(source.image.width, source.image.height);
        let region = match source.is_placeholder {
            true => Some([UVec2::ZERO, size]),
            false => region_of(tileset, info, entry.frame, size),
        };
        let Some([low, high]) = region else { return GpuTile::zeroed() };
        let flag = |flag, is_set| if is_set { flag } else { 0 };
        GpuTile {
            low: low.as_vec2(),
            high: high.as_vec2(),
            image_size: size.as_vec2(),
            coarsest_level: coarsest_level(low, high, size) as f32,
            flags: flag(NEAREST, source.settings.filter == Filter::Nearest)
                | flag(CRISP, tileset.crisp)
                | flag(KEYED | NEAREST, tileset.transparent.is_some()),
            color_key: tileset.transparent.map_or(0, color::pack),
            ..gpu_tile
        }
    }
}

/// The index of the tile that a quarter is drawn from, and the bits that encode its rotation.
fn quarter_source(auto: AutoTile, TileQuarter { piece, turns }: TileQuarter) -> (u32, u32) {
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
    // Use whole microseconds, so that a frame of 0.1 seconds ends at 0.1 and not just after.
    let micros = |seconds: f64| (seconds * 1e6).round().clamp(0.0, 1e15) as u64;
    let length = |frame: &TileFrame| micros(frame.seconds.into());
    let total = frames.iter().map(length).fold(0, u64::saturating_add);
    let mut remaining = micros(seconds) % total.max(1);
    let current = frames
        .iter()
        .find(|frame| remaining.checked_sub(length(frame)).map(|rest| remaining = rest).is_none());
    current.or(frames.first()).map(|frame| frame.index)
}

fn image_of(tileset: &Tileset, info: Option<&TileInfo>) -> TextureRef {
    info.map(|info| info.texture).filter(|own| own.id().is_some()).unwrap_or(tileset.texture)
}

/// A tile's first texel and the texel past its last, or `None` if the image has no such tile.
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
            let position = UVec2::new(index.checked_rem(grid.x)?, index / grid.x);
            (position.y < grid.y).then(|| (margin + position * pitch, tileset.tile_size))?
        }
    };
    let high = low.saturating_add(extent).min(size);
    low.cmplt(high).all().then_some([low, high])
}

/// The last mip level that has a texel which holds nothing from outside the region. If a side of
/// the image doesn't halve evenly, each mip texel also holds a little of its neighbours.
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
