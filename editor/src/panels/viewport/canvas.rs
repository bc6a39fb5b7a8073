//! The viewport as a tool sees it: a pointer in the world, and a surface to draw on.

use filbert::glam::{Affine3A, Mat4, Vec2, Vec3, Vec4, vec2};
use filbert::scene::TileLayer;
use imgui::WindowToken;

use super::{SceneView, TITLE};
use crate::gui::{Clip, theme};
use crate::{Gui, Rect};

/// Lines are clipped where their clip-space W falls below this, just in front of the camera.
const MIN_W: f32 = 1e-3;

/// The phase of a left-button drag in the viewport. The edits of all its frames are one undo step.
/// Escape undoes them, and the stroke then stops without an `Ended`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stroke {
    /// The button went down in this frame.
    Began,
    /// It is still down, perhaps outside the viewport.
    Held,
    /// It came up in this frame.
    Ended,
}

/// The viewport, open for drawing over the scene until this is dropped.
pub struct Canvas<'a> {
    ui: &'a Gui,
    view: &'a SceneView,
    to_clip: Mat4,
    /// The pointer's position, in points from the display's top left.
    pub(crate) pointer: Vec2,
    /// Keeps lines off the toolbar and the timeline. It must be dropped before the window.
    _clip: Clip<'a>,
    _window: WindowToken<'a>,
}

impl SceneView {
    /// The canvas, unless the viewport is hidden or is showing the game view.
    pub fn canvas<'a>(&'a self, ui: &'a Gui) -> Option<Canvas<'a>> {
        if !self.is_shown || self.is_game_view() {
            return None;
        }
        let to_clip = self.camera.viewpoint().view_projection(self.aspect());
        let _window = ui.window(TITLE).begin()?;
        let pointer = ui.io().mouse_pos.into();
        Some(Canvas { ui, view: self, to_clip, pointer, _clip: Clip::to(ui, self.area), _window })
    }

    /// Projects a world point to the display as of the last frame, in points from the top left.
    /// `None` if it is behind the editor's camera.
    pub fn to_display(&self, point: Vec3) -> Option<Vec2> {
        let to_clip = self.camera.viewpoint().view_projection(self.aspect());
        project(self.area, to_clip * point.extend(1.0))
    }
}

fn project(area: Rect, clip: Vec4) -> Option<Vec2> {
    let at = area.centre() + vec2(clip.x, -clip.y) / clip.w * area.size() / 2.0;
    (clip.w >= MIN_W / 2.0 && at.is_finite()).then_some(at)
}

impl Canvas<'_> {
    /// The left button's stroke, if one is under way.
    pub fn stroke(&self) -> Option<Stroke> {
        self.view.stroke
    }

    /// Whether the pointer is over the scene's image, with no other window in the way.
    pub fn is_hovered(&self) -> bool {
        self.view.is_hovered
    }

    /// Where the ray through the pointer starts, and its unit direction.
    pub fn ray(&self) -> (Vec3, Vec3) {
        self.view.camera.ray(self.view.place_of(self.pointer))
    }

    /// Where the pointer is on the XY plane of `plane`, in that plane's own coordinates.
    pub fn pointer_on(&self, mut plane: Affine3A) -> Option<Vec2> {
        // The plane's Z scale is irrelevant and may be zero, so replace that axis with the normal.
        plane.z_axis = plane.x_axis.cross(plane.y_axis);
        let ((origin, direction), inverse) = (self.ray(), plane.inverse());
        let (origin, direction) =
            (inverse.transform_point3(origin), inverse.transform_vector3(direction));
        let distance = -origin.z / direction.z;
        Some((origin + direction * distance).truncate())
            .filter(|at| distance >= 0.0 && at.is_finite())
    }

    /// The offset by which parallax moves a tile layer, as seen from the editor's camera.
    pub(crate) fn parallax_shift(&self, layer: &TileLayer) -> Affine3A {
        let eye = self.view.camera.viewpoint().transform.translation.truncate();
        let shift = (eye - layer.parallax_origin) * (1.0 - layer.parallax);
        Affine3A::from_translation(shift.extend(0.0))
    }

    /// Shows a line of text along the bottom of the viewport.
    pub(crate) fn caption(&self, text: &str) {
        let (ui, area) = (self.ui, self.view.area);
        let width = (ui.calc_text_size(text)[0] + 16.0).min(area.size().x - 16.0);
        let min = vec2(area.min.x + 8.0, area.max.y - ui.frame_height() - 8.0);
        let background = Rect { min, max: min + vec2(width, ui.frame_height()) };
        ui.paint_box(background, theme::faded(theme::BACKDROP, 0.8));
        ui.paint_centred(background, theme::TEXT, text);
    }

    /// Where a point of the world is on the display; `None` if it is behind the camera.
    pub fn to_display(&self, point: Vec3) -> Option<Vec2> {
        project(self.view.area, self.to_clip * point.extend(1.0))
    }

    /// Draws a line between two points of the world, over the scene. Its thickness is in points.
    pub fn line(&self, from: Vec3, to: Vec3, color: [f32; 4], thickness: f32) {
        let [mut a, mut b] = [from, to].map(|point| self.to_clip * point.extend(1.0));
        // Clip to slightly more than the view. imgui's floats are too imprecise for a very long
        // line.
        let margins: [fn(Vec4) -> f32; 5] = [
            |clip| clip.w - MIN_W,
            |clip| 1.1 * clip.w - clip.x,
            |clip| 1.1 * clip.w + clip.x,
            |clip| 1.1 * clip.w - clip.y,
            |clip| 1.1 * clip.w + clip.y,
        ];
        for margin in margins {
            match (margin(a), margin(b)) {
                (..0.0, ..0.0) => return,
                (out @ ..0.0, inside) => a = a.lerp(b, out / (out - inside)),
                (inside, out @ ..0.0) => b = b.lerp(a, out / (out - inside)),
                _ => {}
            }
        }
        if let (Some(a), Some(b)) = (project(self.view.area, a), project(self.view.area, b)) {
            let list = self.ui.get_window_draw_list();
            list.add_line(a.to_array(), b.to_array(), color).thickness(thickness).build();
        }
    }

    /// Draws the closed outline through some points of the world.
    pub fn polygon(&self, points: &[Vec3], color: [f32; 4], thickness: f32) {
        for (&from, &to) in points.iter().zip(points.iter().cycle().skip(1)) {
            self.line(from, to, color, thickness);
        }
    }
}
