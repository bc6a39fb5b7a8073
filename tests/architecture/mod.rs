//! The code has the shape that `docs/architecture.md` describes.

mod crates;
mod frame;
mod modules;
