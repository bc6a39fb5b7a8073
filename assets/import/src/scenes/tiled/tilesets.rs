//! Converts Tiled's tilesets and tiles to those of a `TileLayer`.

use filbert_scene::Region;
use filbert_tiles::{Flips, Tile, TileCollision, TileFrame, TileInfo, Tileset, map};
use glam::{UVec2, Vec2};

use super::properties::CollisionFlags;
use super::{Builder, color_of, shapes};

pub fn tile(tile: map::Tile) -> Result<Tile, String> {
    let tileset = u8::try_from(tile.tileset).map_err(|_| "a map may use at most 256 tilesets")?;
    if tile.id > Tile::MAX_INDEX {
        return Err(format!("tile {} is past the limit of {}", tile.id, Tile::MAX_INDEX));
    }
    Ok(Tile::new(tile.id).in_tileset(tileset).with_flips(flips(tile.flips)))
}

pub fn flips(flips: map::Flips) -> Flips {
    let flag = |is_set, flip| if is_set { flip } else { Flips::NONE };
    flag(flips.horizontal, Flips::HORIZONTAL)
        | flag(flips.vertical, Flips::VERTICAL)
        | flag(flips.diagonal, Flips::DIAGONAL)
        | flag(flips.hexagonal, Flips::HEXAGONAL)
}

pub fn region(rectangle: [u32; 4]) -> Region {
    let [x, y, width, height] = rectangle.map(|texels| texels.try_into().unwrap_or(u16::MAX));
    Region { x, y, width, height }
}

impl Builder<'_> {
    pub(super) fn tileset(&mut self, source: &map::Tileset) -> Tileset {
        let (size, cell) = (UVec2::from(source.tile_size).max(UVec2::ONE), self.layout.cell_size);
        let natural = size.as_vec2() / cell;
        let span = match (source.fit_to_grid, source.keep_aspect) {
            (false, _) => natural,
            (true, false) => Vec2::ONE,
            (true, true) => natural / natural.max_element(),
        };
        let centering = if source.fit_to_grid { (1.0 - span) / 2.0 } else { Vec2::ZERO };
        let offset =
            Vec2::new(source.offset[0], 0.0 - source.offset[1]) / size.as_vec2() * span + centering;
        let fills_cell = span == Vec2::ONE
            && offset == Vec2::ZERO
            && self.layout.shape == filbert_tiles::CellShape::Orthogonal;
        let infos =
            source.tiles.iter().map(|(&index, info)| self.tile_info(index, info, size, fills_cell));
        let tiles =
            infos.filter(|info| *info != TileInfo { index: info.index, ..TileInfo::default() });
        let tiles = tiles.collect();
        let image = source.image.as_ref();
        Tileset {
            margin: source.margin,
            spacing: source.spacing,
            span,
            offset,
            transparent: image.and_then(|image| image.transparent).map(color_of),
            tiles,
            ..Tileset::new(image.and_then(|image| self.texture(image)).unwrap_or_default(), size)
        }
    }

    fn tile_info(
        &mut self,
        index: u32,
        source: &map::TileInfo,
        size: UVec2,
        fills_cell: bool,
    ) -> TileInfo {
        let size = source
            .image
            .as_ref()
            .map_or(size, |(_, [.., width, height])| UVec2::new(*width, *height));
        let outlines = shapes::tile_outlines(&source.shapes, size.max(UVec2::ONE).as_vec2());
        let marked =
            CollisionFlags::default().with(&[&source.class], &source.properties).collision();
        let collision = match marked {
            Some(TileCollision::None | TileCollision::OneWay) => marked,
            _ if outlines.is_empty() => marked,
            // A shape that fills its cell becomes `Solid`, since physics merges solid cells into
            // larger shapes.
            _ if fills_cell && outlines == [[Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y]] => {
                Some(TileCollision::Solid)
            }
            _ => Some(TileCollision::Polygons { outlines }),
        };
        let frame = |it: &map::TileFrame| TileFrame {
            index: it.tile,
            seconds: it.duration_ms as f32 / 1000.0,
        };
        let image = source.image.as_ref();
        TileInfo {
            index,
            collision,
            animation: source.animation.iter().map(frame).collect(),
            texture: image.and_then(|(image, _)| self.texture(image)).unwrap_or_default(),
            region: image.map(|&(_, rectangle)| region(rectangle)).unwrap_or_default(),
            ..TileInfo::default()
        }
    }
}
