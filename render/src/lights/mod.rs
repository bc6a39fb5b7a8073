//! Lights: packing them, finding those that reach a pixel, and the WGSL that shades with them.
//!
//! A lit shader is `common.wgsl`, [`LightingKey::source`] and its own text. It makes a `Surface`
//! and calls `shade`. Its group 2 has [`layout`], and is set by [`ViewLighting::bind`].

mod casters;
mod clusters;
mod pack;
mod shader;
mod views;

pub(crate) use casters::{Caster, Shape};
pub(crate) use pack::{Lights, pack_lights};
pub(crate) use shader::{LightingKey, layout};
pub(crate) use views::{Lighting, ViewLighting, light_views};
