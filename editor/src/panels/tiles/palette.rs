//! The palette, from which a tileset's tiles are chosen.

use filbert::assets::Assets;
use filbert::assets::import::GridSettings;
use filbert::glam::{IVec2, Vec2};
use filbert::scene::{AutoTile, Region, Tile, Tileset};
use lucide_icons::Icon;

use super::brush::Stamp;
use super::shapes;
use crate::gui::theme;
use crate::panels::UiTextures;
use crate::panels::textures::{Texels, UiTexture};
use crate::{Gui, Rect};

/// The minimum and maximum size of a tile in the palette. A tileset that is too wide scrolls.
const SIDES: [f32; 2] = [26.0, 52.0];
const MAX_STAMP_SIDE: i32 = 32;

fn grid_of(tileset: &Tileset) -> GridSettings {
    GridSettings {
        cell: tileset.tile_size.into(),
        margin: tileset.margin,
        spacing: tileset.spacing,
    }
}

/// A tile's texture, and its region in that texture.
pub(super) fn texture_of(
    textures: &mut UiTextures,
    assets: &Assets,
    tileset: &Tileset,
    index: u32,
) -> Option<(UiTexture, Texels)> {
    let own = tileset.info(index).map(|info| (info.texture, info.region));
    let (texture, Region { x, y, width, height }) = own.unwrap_or_default();
    let image =
        textures.get(assets, if texture.id().is_some() { texture } else { tileset.texture });
    if width > 0 && height > 0 {
        return Some((image, [x, y, width, height].map(u32::from)));
    } else if texture.id().is_some() || tileset.texture.id().is_none() {
        return Some((image, image.whole()));
    }
    let (grid, size) = (grid_of(tileset), image.size.into());
    let [columns, rows] = grid.fit(size);
    Some((image, grid.rect(index, columns).filter(|_| index < columns * rows)?))
}

pub(super) struct Palette<'a> {
    pub textures: &'a mut UiTextures,
    pub assets: &'a Assets,
    pub tileset: &'a Tileset,
    /// The tileset's index among the layer's tilesets.
    pub number: u8,
}

impl Palette<'_> {
    /// The number of tiles and of columns. A tileset that is cut by a grid keeps its image's
    /// columns.
    pub fn extent(&mut self) -> (u32, u32) {
        let Self { tileset, .. } = *self;
        let own =
            tileset.tiles.iter().filter(|it| it.region.width > 0 || it.texture.id().is_some());
        let (count, columns) = match own.map(|info| info.index).max() {
            Some(last) => (last.saturating_add(1), 6),
            None if tileset.texture.id().is_none() => (1, 1),
            None => {
                let size = self.textures.get(self.assets, tileset.texture).size;
                let [columns, rows] = grid_of(tileset).fit(size.into());
                (columns * rows, columns.max(1))
            }
        };
        (count.min(Tile::MAX_INDEX + 1), columns)
    }

    pub fn paint(&mut self, ui: &Gui, index: u32, area: Rect) {
        if let Some((image, texels)) = texture_of(self.textures, self.assets, self.tileset, index) {
            image.paint(ui, texels, area);
        }
    }

    /// Draws the palette, and returns the block of tiles that is being pressed or dragged across.
    /// `anchor` is the cell where the drag began.
    pub fn show(&mut self, ui: &Gui, stamp: &Stamp, anchor: &mut Option<IVec2>) -> Option<Stamp> {
        let ((count, columns), room) = (self.extent(), Vec2::from(ui.content_region_avail()));
        if count == 0 {
            ui.label(theme::WARNING, "No tile of that size fits the image.");
            return None;
        }
        let cells = IVec2::new(columns as i32, count.div_ceil(columns) as i32);
        let side = ((room.x - 12.0) / columns as f32).floor().clamp(SIDES[0], SIDES[1]);
        let size = cells.as_vec2() * side;
        let height = (size.y + if size.x > room.x - 12.0 { 12.0 } else { 0.0 })
            .min(ui.window_size()[1] * 0.4);
        let _window =
            ui.child_window("palette").size([0.0, height]).horizontal_scrollbar(true).begin()?;
        ui.invisible_button("tiles", size.to_array());
        let corner = ui.item_rect().min;
        ui.paint_box(ui.item_rect(), theme::SUNKEN);

        let cell_at =
            |point: Vec2| ((point - corner) / side).as_ivec2().clamp(IVec2::ZERO, cells - 1);
        let number = self.number;
        let tile_at = |cell: IVec2| {
            let index = Some((cell.y * cells.x + cell.x) as u32).filter(|&index| index < count);
            index.map_or(Tile::EMPTY, |index| Tile::new(index).in_tileset(number))
        };
        let view = Vec2::from(ui.window_pos());
        for cell in shapes::rectangle(cell_at(view), cell_at(view + Vec2::from(ui.window_size()))) {
            let Some(index) = tile_at(cell).index() else { continue };
            let min = corner + cell.as_vec2() * side;
            let area = Rect { min: min + 1.0, max: min + side - 1.0 };
            self.paint(ui, index, area);
            if self.tileset.info(index).is_some_and(|info| info.auto != AutoTile::None) {
                let badge = Rect { min: area.max - 18.0, ..area };
                ui.paint_box(badge, theme::faded(theme::BACKDROP, 0.8));
                ui.paint_centred(badge, theme::ACCENT, &ui.glyph(Icon::WandSparkles));
            }
            if stamp.tiles().iter().any(|it| it.index() == Some(index) && it.tileset() == number) {
                ui.paint_outline(area, theme::BACKDROP, 4.0);
                ui.paint_outline(area, theme::ACCENT, 2.0);
            }
            ui.mark_area(format_args!("tile/{index}"), area);
        }

        let cell = cell_at(ui.io().mouse_pos.into());
        *anchor = ui.is_item_active().then(|| anchor.unwrap_or(cell));
        let (first, size) = anchor.map(|anchor| (anchor.min(cell), (anchor - cell).abs() + 1))?;
        let block = Stamp::new(size.min(IVec2::splat(MAX_STAMP_SIDE)), |at| tile_at(first + at));
        Some(block).filter(|block| !block.tiles()[0].is_empty())
    }
}
