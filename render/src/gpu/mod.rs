//! The device, and the things that it draws to. Nothing here knows about worlds.

mod attachments;
mod bindings;
mod buffer;
mod device;
mod idle;
mod loss;
mod picture;
mod pipeline;
mod surface;
mod target;

pub(crate) use attachments::{Attachments, color_attachment, new_attachment};
pub(crate) use bindings::{bind_group, sampler_entry, texture_entry};
pub(crate) use buffer::{GrowingBuffer, MirroredBuffer};
pub use device::Gpu;
pub(crate) use idle::Idle;
pub use picture::Picture;
pub(crate) use pipeline::{
    Cache, DEPTH_FORMAT, PassKey, Phase, Pipeline, PipelineRecipe, buffer_entry,
};
pub use surface::{WindowFrame, WindowSurface};
pub use target::RenderTarget;
pub(crate) use target::read_texels;
