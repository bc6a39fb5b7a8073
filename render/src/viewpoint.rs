//! Cameras that are not entities.

use filbert_scene::{Color, Projection};
use glam::{Affine3A, Mat4};

/// A camera that need not be an entity, such as the editor's. It takes its MSAA and
/// post-processing from the scene's first camera on the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewpoint {
    /// From camera space to world space. The camera looks down its -Z axis, with +Y up.
    pub transform: Affine3A,
    /// The camera's projection.
    pub projection: Projection,
    /// The colour that the view is cleared to.
    pub clear_color: Color,
}

impl Viewpoint {
    /// Makes a viewpoint from its three fields.
    pub const fn new(transform: Affine3A, projection: Projection, clear_color: Color) -> Self {
        Self { transform, projection, clear_color }
    }

    /// From world space to camera space. Not finite if the transform has a zero scale.
    pub fn view_matrix(&self) -> Mat4 {
        self.transform.inverse().into()
    }

    /// From camera space to clip space: see [`Projection::matrix`].
    pub fn projection_matrix(&self, aspect: f32) -> Mat4 {
        self.projection.matrix(aspect)
    }

    /// From world space to clip space.
    pub fn view_projection(&self, aspect: f32) -> Mat4 {
        self.projection_matrix(aspect) * self.view_matrix()
    }
}
