//! The device, its render targets, and helpers for buffers and pipelines. Nothing here uses a
//! world.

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

pub(crate) use attachments::{AttachmentPool, color_attachment, create_attachment};
pub(crate) use bindings::{bind_group, sampler_entry, texture_entry};
pub(crate) use buffer::{GrowingBuffer, MirroredBuffer};
pub use device::Gpu;
pub(crate) use idle::IdleTimer;
pub use picture::Picture;
pub(crate) use pipeline::{
    Cache, DEPTH_FORMAT, PassKey, Phase, Pipeline, ScenePipelineDescriptor, buffer_entry,
};
pub use surface::{WindowFrame, WindowSurface};
pub use target::RenderTarget;
pub(crate) use target::read_texels;
