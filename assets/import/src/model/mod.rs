//! The readers of models and their materials. Each converts to the conventions of
//! [`Model`](filbert_assets::model::Model).

#[cfg(feature = "fbx")]
pub(crate) mod fbx;
pub(crate) mod gltf;
pub(crate) mod mat;
mod material;
pub(crate) mod mesh;
mod mtl;
pub(crate) mod obj;
mod triangulate;
