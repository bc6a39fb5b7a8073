//! Sprites, shapes, text and particles, which are drawn as quads in one back-to-front order.
//!
//! Quads come from three buffers: the sprites' instances, the circles' instances, and
//! [`SourceQuads`] for components that write many. [`sort_quads`] orders them, together with the
//! [`ExternalItems`] that other pipelines draw, and splits the result into draw calls.

mod batches;
mod draw;
mod external;
mod instance;
mod layers;
mod material;
mod overlay;
mod particles;
mod pipeline;
mod prepare;
mod sort;
mod source_quads;
mod sources;

pub(crate) use batches::QuadOrigin;
pub(crate) use draw::QuadDrawLists;
pub(crate) use external::{ExternalItem, ExternalItems, ExternalKind};
pub(crate) use overlay::{Overlay, upload_overlay};
pub(crate) use particles::extract_particles;
pub(crate) use prepare::sort_quads;
pub(crate) use source_quads::{SourceQuads, UploadSourceQuads, upload_source_quads};
pub(crate) use sources::{QuadExtractor, extract_debug_lines};
pub use sources::{QuadSource, QuadWriter, add_quad_source};
