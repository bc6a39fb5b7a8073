//! The slicer's animation preview. It keeps the editor redrawing only while it plays and is
//! visible.

use filbert::assets::import::{ClipSettings, Direction};
use filbert::glam::vec2;
use lucide_icons::Icon;

use super::sheet::Sheet;
use crate::gui::theme;
use crate::{Gui, Rect};

#[derive(Default)]
pub(super) struct Preview {
    is_playing: bool,
    /// The playback position, in frames.
    steps: f64,
}

impl Preview {
    pub const HEIGHT: f32 = 104.0;

    /// Draws the preview, and returns whether it is playing. With no clip, it plays the whole
    /// sheet.
    pub fn show(&mut self, ui: &Gui, sheet: &Sheet, clip: Option<&ClipSettings>) -> bool {
        let frames = sheet.frames_of(clip);
        if frames.is_empty() {
            return false;
        }
        let whole = ClipSettings::default();
        let clip = clip.unwrap_or(&whole);
        if self.is_playing {
            self.steps += f64::from(ui.io().delta_time * clip.frames_per_second.clamp(0.0, 1e4));
        }
        let (place, has_ended) = place_in(clip, frames.len() as u64, self.steps as u64);
        let frame = frames.start + place as u32;
        self.is_playing &= !has_ended;

        ui.dummy([Self::HEIGHT; 2]);
        let area = ui.item_rect();
        ui.paint_box(area, theme::SUNKEN);
        sheet.image.paint(
            ui,
            sheet.texels(frame),
            Rect { min: area.min + 4.0, max: area.max - 4.0 },
        );
        ui.mark("preview");
        ui.set_cursor_screen_pos(
            (vec2(area.max.x + 8.0, area.centre().y - ui.frame_height() / 2.0)).to_array(),
        );
        let (icon, name) = match self.is_playing {
            true => (Icon::Pause, "Pause the preview"),
            false => (Icon::Play, "Play the preview"),
        };
        if ui.icon_button(icon, theme::TEXT, name) {
            self.is_playing ^= true;
            self.steps = if has_ended { 0.0 } else { self.steps };
        }
        ui.same_line();
        ui.text_disabled(format!("Frame {frame}"));
        self.is_playing
    }
}

/// Which of a clip's `count` frames a step shows, and whether the clip is over.
fn place_in(clip: &ClipSettings, count: u64, step: u64) -> (u64, bool) {
    use Direction::{PingPong, PingPongReverse, Reverse};
    let (cycle, last) = match clip.direction {
        PingPong | PingPongReverse => ((2 * count - 2).max(1), 2 * count - 2),
        _ => (count, count - 1),
    };
    let has_ended = !clip.looping && step > last;
    let step = if has_ended { last } else { step } % cycle;
    let place = if step < count { step } else { cycle - step };
    let is_reversed = matches!(clip.direction, Reverse | PingPongReverse);
    (if is_reversed { count - 1 - place } else { place }, has_ended)
}
