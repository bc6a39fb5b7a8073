//! Lights: their GPU buffers, clustering, and the WGSL that shades with them.
//!
//! A lit shader consists of `common.wgsl`, [`LightingKey::source`] and its own code, which makes a
//! `Surface` and calls `shade`. Its group 2 has the [`layout`], and is set by
//! [`ViewLighting::bind`].

mod clusters;
mod pack;
mod shader;
mod shadow_lights;
mod shadow_maps;
mod views;

pub(crate) use pack::{Lights, prepare_lights};
pub(crate) use shader::{LightingKey, layout};
pub(crate) use shadow_lights::{LightKind, ShadowLight};
pub(crate) use shadow_maps::{ShadowBindings, ShadowMap};
pub(crate) use views::{Lighting, ViewLighting, prepare_view_lighting};
