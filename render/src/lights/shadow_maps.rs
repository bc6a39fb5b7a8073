//! The shadow maps as lit shaders see them. The `shadows` module fills these in.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2};

/// The `ShadowMap` of `shadows.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ShadowMap {
    pub clip_from_world: Mat4,
    pub center: Vec2,
    pub half_size: Vec2,
    pub texel_size: f32,
    pub inner_extent: f32,
    pub count: u32,
    pub padding: u32,
}

/// The resource that holds what each view's lighting binds in order to look up shadows.
pub(crate) struct ShadowBindings {
    /// The depth texture that holds every shadow map.
    pub atlas: wgpu::TextureView,
    /// For each view, the maps of each light in [`Lights::shadow_lights`](super::Lights).
    pub tables: Vec<Vec<ShadowMap>>,
}
