//! A texture with its grid drawn over it.

use std::ops::Range;

use filbert::assets::import::{ClipSettings, GridSettings};
use filbert::glam::{UVec2, Vec2, vec2};

use crate::gui::theme;
use crate::panels::textures::{Texels, UiTexture};
use crate::{Gui, Rect};

/// Later frames get no outline, so that a tiny grid cannot stall the editor.
const MAX_OUTLINES: u32 = 4096;

pub(super) struct Sheet {
    pub image: UiTexture,
    grid: GridSettings,
    cells: UVec2,
}

impl Sheet {
    pub fn new(image: UiTexture, grid: Option<GridSettings>) -> Self {
        let grid = grid.unwrap_or_default();
        Self { image, grid, cells: grid.fit(image.size.into()).into() }
    }

    pub fn columns(&self) -> u32 {
        self.cells.x
    }

    pub fn count(&self) -> u32 {
        self.cells.element_product()
    }

    pub fn texels(&self, frame: u32) -> Texels {
        self.grid.rect(frame, self.columns()).unwrap_or_default()
    }

    /// The frames of a clip, or with no clip, all the frames.
    pub fn frames_of(&self, clip: Option<&ClipSettings>) -> Range<u32> {
        clip.map_or(0..self.count(), |it| it.from..it.to.saturating_add(1).min(self.count()))
    }

    /// Draws the sheet in the window, leaving `reserved` points free at the bottom. Returns the
    /// frame that is being pressed.
    pub fn show(&self, ui: &Gui, clip: Option<&ClipSettings>, reserved: f32) -> Option<u32> {
        let room = (Vec2::from(ui.content_region_avail()) - vec2(0.0, reserved + 4.0))
            .max(Vec2::splat(24.0));
        ui.invisible_button("image", room.to_array());
        let (panel, size) = (ui.item_rect(), self.image.size.as_vec2());
        let scale = ((room - 12.0) / size).min_element();
        let scale = if scale > 2.0 { scale.floor() } else { scale };
        let corner = (panel.centre() - size * scale / 2.0).round();
        let place = |[x, y, width, height]: Texels| {
            let min = corner + UVec2::new(x, y).as_vec2() * scale;
            Rect { min, max: min + UVec2::new(width, height).as_vec2() * scale }
        };
        let image = place(self.image.whole());
        ui.paint_box(panel, theme::SUNKEN);
        ui.paint_box(image, theme::RAISED);
        self.image.paint(ui, self.image.whole(), image);

        let chosen = clip.map_or(0..0, |clip| self.frames_of(Some(clip)));
        for frame in 0..self.count().min(MAX_OUTLINES) {
            let (area, is_chosen) = (place(self.texels(frame)), chosen.contains(&frame));
            let color = if is_chosen { theme::ACCENT } else { theme::faded(theme::TEXT, 0.35) };
            ui.paint_outline(area, color, if is_chosen { 2.0 } else { 1.0 });
            if area.size().min_element() >= 40.0 {
                let (min, number) = (area.min + 2.0, frame.to_string());
                let background = Rect {
                    min,
                    max: min + Vec2::from(ui.calc_text_size(&number)) + vec2(6.0, 0.0),
                };
                ui.paint_box(background, theme::faded(theme::BACKDROP, 0.7));
                ui.paint_centred(
                    background,
                    if is_chosen { theme::ACCENT } else { theme::TEXT },
                    &number,
                );
            }
            ui.mark_area(format_args!("frame/{frame}"), area);
        }

        let pointer = Vec2::from(ui.io().mouse_pos);
        let pitch = UVec2::from(self.grid.cell).as_vec2() + self.grid.spacing as f32;
        let cell = (((pointer - corner) / scale - self.grid.margin as f32) / pitch).as_uvec2();
        let is_pressed =
            ui.is_item_active() && image.contains(pointer) && cell.cmplt(self.cells).all();
        is_pressed.then(|| cell.y * self.columns() + cell.x)
    }
}
