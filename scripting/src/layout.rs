//! How generated C# and the engine check that they agree on a component's layout.

use std::hash::BuildHasher;

use filbert_ecs::{ComponentInfo, reflect::Shape};
use rustc_hash::FxBuildHasher;

/// Identifies a component's fields and their offsets, so that C# which was generated for one build
/// never reads another's. It is never 0.
pub(crate) fn layout_hash(info: &ComponentInfo) -> u64 {
    FxBuildHasher.hash_one((info.shape().map(Shape::fingerprint), info.placement())) | 1
}
