//! The device, its render targets, and helpers for buffers and pipelines. Nothing here uses a
//! world.

mod adapters;
mod attachments;
mod bindings;
mod buffer;
mod cache;
mod device;
mod idle;
mod loss;
mod picture;
mod pipeline;
mod surface;
mod target;

pub(crate) use attachments::{AttachmentPool, color_attachment, create_attachment};
pub(crate) use bindings::{bind_group, buffer_entry, sampler_entry, texture_entry};
pub(crate) use buffer::{GrowingBuffer, MirroredBuffer};
pub(crate) use cache::Cache;
pub use device::Gpu;
pub(crate) use idle::IdleTimer;
pub use picture::Picture;
pub(crate) use pipeline::{DEPTH_FORMAT, PassKey, Phase, Pipeline, ScenePipelineDescriptor};
pub use surface::{WindowFrame, WindowSurface};
pub use target::RenderTarget;
pub(crate) use target::read_texels;
