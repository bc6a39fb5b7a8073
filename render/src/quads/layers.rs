//! The sorting layers in use. A layer is flat if all of its quads are parallel to the XY plane, and
//! tilted otherwise. The two kinds are sorted and drawn differently.

use std::collections::BTreeMap;

use glam::{BVec3, Vec3};

use super::sort::DepthOrder;
use crate::cameras::View;

/// For each layer in use, whether it is tilted.
#[derive(Default)]
pub(super) struct SortingLayers(BTreeMap<i16, bool>);

/// How a view sorts flat layers and tilted layers. Each is `None` if there is no layer of that
/// kind.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ViewOrder {
    flat: Option<DepthOrder>,
    tilted: Option<DepthOrder>,
}

impl SortingLayers {
    pub fn add(&mut self, layer: i16, is_flat: bool) {
        *self.0.entry(layer).or_default() |= !is_flat;
    }

    pub fn has_multiple(&self) -> bool {
        self.0.len() > 1
    }

    pub fn is_tilted(&self, layer: i16) -> bool {
        self.0.get(&layer) == Some(&true)
    }

    pub fn order(&self, view: &View) -> ViewOrder {
        let [flat, tilted] = [false, true].map(|is_tilted| {
            let order = DepthOrder::new(&view.transform, view.camera.projection, !is_tilted);
            self.0.values().any(|&it| it == is_tilted).then_some(order)
        });
        ViewOrder { flat, tilted }
    }
}

impl ViewOrder {
    pub fn has_tilted(self) -> bool {
        self.tilted.is_some()
    }

    /// The world axes along which moving a quad can change its key.
    pub fn axes(self) -> BVec3 {
        self.flat.into_iter().chain(self.tilted).fold(BVec3::FALSE, |axes, it| axes | it.axes())
    }

    /// A depth key, which is greater for nearer positions. Only keys of the same layer can be
    /// compared.
    #[inline]
    pub fn key(self, position: Vec3, is_layer_tilted: impl FnOnce() -> bool) -> u32 {
        match (self.flat, self.tilted) {
            (Some(_), Some(tilted)) if is_layer_tilted() => tilted.key(position),
            (Some(order), _) | (None, Some(order)) => order.key(position),
            (None, None) => 0,
        }
    }
}
