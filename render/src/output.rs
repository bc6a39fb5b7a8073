//! Where a world is drawn, and the label of the system that draws it.

use crate::{RenderTarget, Viewpoint};

/// The resource that says where the world is drawn, and from where.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// Where to draw. While this is `None` the renderer does nothing, and it rebuilds its state
    /// when it next has a target.
    pub target: Option<RenderTarget>,
    /// A camera that replaces the scene's own cameras on the screen.
    pub camera: Option<Viewpoint>,
}

/// Labels the system that draws the frame. Systems that draw over it go after this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, filbert_ecs::SystemSet)]
pub struct Draw;
