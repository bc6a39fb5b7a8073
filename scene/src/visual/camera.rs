//! Cameras, their viewports and their projections.

use filbert_ecs::Reflect;
use glam::{Mat4, UVec2, Vec2, Vec4};

use crate::{AssetRef, Color, kind};

/// Shows the scene, looking down the entity's -Z axis with +Y up.
///
/// - Among cameras of equal `order`, the lowest entity index is on top. What no camera covers is
///   black. A camera that a later one would wholly cover is skipped.
/// - The entity's scale applies to the whole view, including `near` and `far`, and a negative
///   scale mirrors the picture. A camera that can see nothing, such as one with a zero scale,
///   gives a warning.
/// - A camera with a `target` draws at that texture's size, before the other cameras and by
///   `order`. Sprites, tiles, particles and materials that use the texture show its picture,
///   without mipmaps. A camera that sees its own picture, or a later camera's, sees the last
///   frame's.
/// - With `pixels_per_unit`, it zooms by the greatest whole number that still shows `height`, and
///   by at least 1. It moves by whole screen pixels.
/// - `msaa` works with or without `PostProcessing`.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct Camera {
    /// Whether the view is perspective or orthographic, and how much it shows.
    pub projection: Projection,
    /// Whether it draws.
    pub active: bool,
    /// The background colour.
    pub clear_color: Color,
    /// Whether it starts from its background. If not, it draws over the cameras before it.
    pub clear: bool,
    /// Higher orders are drawn later, and so on top.
    pub order: i16,
    /// The part of the target that it fills.
    pub viewport: Viewport,
    /// A bit for each render layer that it shows: 1 for layer 0, 2 for layer 1, and so on.
    pub layer_mask: u32,
    /// A texture to draw into in place of the screen. Sprites that use it then show this view.
    pub target: AssetRef<kind::Texture>,
    /// Above zero, an orthographic view is pixel-perfect for art with this many texels a unit.
    #[reflect(range = 0.0..)]
    pub pixels_per_unit: f32,
    /// Whether to smooth the edges of meshes and sprites, with four samples a pixel.
    #[reflect(label = "MSAA")]
    pub msaa: bool,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            projection: Projection::default(),
            active: true,
            clear_color: Color::rgb(0.1, 0.1, 0.1),
            clear: true,
            order: 0,
            viewport: Viewport::default(),
            layer_mask: u32::MAX,
            target: AssetRef::NONE,
            pixels_per_unit: 0.0,
            msaa: false,
        }
    }
}

/// Lets cameras choose whether to show this entity. Without one, an entity is on layer 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
pub struct RenderLayer {
    /// Which bit of a camera's layer mask shows it.
    #[reflect(range = 0..=31)]
    pub index: u8,
}

/// A part of a target, in fractions of its size from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct Viewport {
    /// Its left edge.
    #[reflect(range = 0.0..=1.0)]
    pub x: f32,
    /// Its top edge.
    #[reflect(range = 0.0..=1.0)]
    pub y: f32,
    /// Its width.
    #[reflect(range = 0.0..=1.0)]
    pub width: f32,
    /// Its height.
    #[reflect(range = 0.0..=1.0)]
    pub height: f32,
}

impl Viewport {
    /// The viewport's corner and size in a target of this many pixels. Edges are rounded, so
    /// neighbouring viewports meet exactly.
    pub(super) fn pixels(self, target: UVec2) -> (UVec2, UVec2) {
        // The cast saturates, and makes NaN zero.
        let edge = |x, y| (Vec2::new(x, y) * target.as_vec2()).round().as_uvec2().min(target);
        let corner = edge(self.x, self.y);
        (corner, edge(self.x + self.width, self.y + self.height).saturating_sub(corner))
    }
}

impl Default for Viewport {
    fn default() -> Self {
        Self { x: 0.0, y: 0.0, width: 1.0, height: 1.0 }
    }
}

/// How a camera projects the world. The width of its view follows from the target's aspect ratio.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub enum Projection {
    /// Things shrink with distance.
    Perspective {
        /// The vertical field of view, in radians.
        #[reflect(label = "Field of view", range = 0.01..=3.1, default = std::f32::consts::FRAC_PI_4)]
        fov_y: f32,
        /// Nothing nearer is drawn. Must be above zero.
        #[reflect(default = 0.1)]
        near: f32,
        /// Nothing farther is drawn.
        #[reflect(default = 1000.0)]
        far: f32,
    },
    /// Things keep their size at any distance.
    Orthographic {
        /// The full height of the view, in world units.
        #[reflect(default = 10.0)]
        height: f32,
        /// Nothing nearer is drawn. Negative distances are behind the camera.
        #[reflect(default = -1.0)]
        near: f32,
        /// Nothing farther is drawn.
        #[reflect(default = 1.0)]
        far: f32,
    },
}

impl Projection {
    /// The matrix from camera space to clip space, for a view whose width over height is `aspect`.
    /// Depth is reversed, for precision: 1 at the near plane and 0 at the far one.
    pub fn matrix(self, aspect: f32) -> Mat4 {
        let (zoom, z_axis, w_axis) = match self {
            Self::Perspective { fov_y, near, far } => {
                // Written so that `far` may be infinite.
                let slope = near / (far - near);
                let z_axis = Vec4::new(0.0, 0.0, slope, -1.0);
                (1.0 / libm::tanf(fov_y / 2.0), z_axis, Vec4::Z * near * (1.0 + slope))
            }
            Self::Orthographic { height, near, far } => {
                let depth = far - near;
                (2.0 / height, Vec4::Z / depth, Vec4::new(0.0, 0.0, far / depth, 1.0))
            }
        };
        Mat4::from_cols(Vec4::X * zoom / aspect, Vec4::Y * zoom, z_axis, w_axis)
    }
}

impl Default for Projection {
    fn default() -> Self {
        Self::Orthographic { height: 10.0, near: -1.0, far: 1.0 }
    }
}
