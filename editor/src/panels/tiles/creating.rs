//! New tilesets and terrains, from a project's images and sheets.

use filbert::assets::{Assets, SceneComponent};
use filbert::ecs::World;
use filbert::glam::{EulerRot, IVec2, Quat, UVec2, Vec3};
use filbert::scene::{
    AmbientLight, AssetId, AssetRef, DirectionalLight, Name, Region, Terrain, Tile, TileInfo,
    Tileset, Transform, kind,
};

use super::shapes;
use crate::component;
use crate::panels::file_type::FileType;

pub(super) const TILE_SOURCES: &[FileType] = &[FileType::TEXTURE, FileType::SPRITE_SHEET];
/// A terrain that is made from an image has at most this many cells along a side, and `LEVELS`
/// heights.
const TERRAIN_SIDE: u32 = 64;
const LEVELS: u32 = 8;

/// Makes a tileset. A texture is cut by its own grid if it has one, and a sprite sheet gives a tile
/// for each frame.
pub(super) fn tileset(assets: &Assets, (id, source): (AssetId, FileType)) -> Tileset {
    if source == FileType::TEXTURE {
        let texture = assets.texture(id.into());
        let size = UVec2::new(texture.image.width, texture.image.height);
        let plain = Tileset::new(id.into(), size.min(UVec2::splat(16)));
        return match texture.settings.grid {
            Some(grid) => Tileset {
                tile_size: grid.cell.into(),
                margin: grid.margin,
                spacing: grid.spacing,
                ..plain
            },
            None => plain,
        };
    }
    let sheet = assets.get(AssetRef::<kind::SpriteSheet>::from(id));
    let Some(first) = sheet.frames.first() else { return Tileset::default() };
    if sheet.frames.iter().any(|frame| frame.rotated || frame.trimmed) {
        log::warn!("the sheet's rotated and trimmed frames become tiles as they lie in its image");
    }
    let tiles = (0..).zip(&sheet.frames).map(|(index, frame)| {
        let [x, y, width, height] = frame.rect.map(|n| u16::try_from(n).unwrap_or(u16::MAX));
        TileInfo { index, region: Region { x, y, width, height }, ..TileInfo::default() }
    });
    let plain = Tileset::new(assets.id_within(id, &sheet.image).into(), first.source_size.into());
    Tileset { tiles: tiles.collect(), ..plain }
}

/// Makes a flat patch of terrain, or one with the heights of `source`. In an image, lighter is
/// higher.
pub(super) fn terrain(assets: &Assets, source: Option<(AssetId, FileType)>) -> Terrain {
    let mut terrain = Terrain::default();
    let mut raise = |size: UVec2, height: &dyn Fn(UVec2) -> u32| {
        for cell in shapes::rectangle(IVec2::ZERO, size.as_ivec2() - 1) {
            let tile =
                Some(height(cell.as_uvec2())).filter(|&it| it > 0).map_or(Tile::EMPTY, Tile::new);
            terrain.cells.set(cell - size.as_ivec2() / 2, tile).expect("it is near the origin");
        }
    };
    match source {
        None => raise(UVec2::splat(12), &|_| 1),
        Some((id, FileType::TEXTURE)) => {
            let texture = assets.texture(id.into());
            let size = UVec2::new(texture.image.width, texture.image.height);
            let step = size.max_element().div_ceil(TERRAIN_SIDE);
            raise((size / step).max(UVec2::ONE), &|cell| {
                let at = (cell * step + step / 2).min(size - 1);
                let (pixels, _) = texture.pixels().as_chunks::<4>();
                let [r, g, b, a] = pixels[(at.y * size.x + at.x) as usize].map(u32::from);
                if a < 128 { 0 } else { 1 + (r + g + b) * LEVELS / (3 * 256) }
            });
        }
        Some((id, _)) => terrain.grid = id.into(),
    }
    terrain
}

/// A directional and an ambient light, for an unlit scene in which terrain would be black.
pub(super) fn daylight(world: &World) -> Vec<SceneComponent> {
    let rotation = Quat::from_euler(EulerRot::YXZ, -0.4, -0.9, 0.0);
    vec![
        component(&Name::new("Daylight"), world),
        component(&Transform::from_translation(Vec3::Y * 8.0).with_rotation(rotation), world),
        component(&DirectionalLight { intensity: 2.4, ..Default::default() }, world),
        component(&AmbientLight { intensity: 0.25, ..Default::default() }, world),
    ]
}
