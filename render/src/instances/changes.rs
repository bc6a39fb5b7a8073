//! Finds the drawn entities that were added, changed or removed since a system last ran.

use filbert_animation::SheetFrame;
use filbert_ecs::prelude::*;
use filbert_scene::{RenderLayer, SpriteMaterial, WorldTransform};

use crate::Output;

/// The components that an entity's instances are made from.
pub(crate) type InstanceData<D> =
    (Entity, &'static D, &'static WorldTransform, Option<&'static RenderLayer>);

/// Selects the entities whose instances are out of date.
type InstanceChanged<D> = (
    With<D>,
    With<WorldTransform>,
    Or<(
        Changed<D>,
        Changed<WorldTransform>,
        Changed<RenderLayer>,
        Changed<SheetFrame>,
        Changed<SpriteMaterial>,
    )>,
);

/// The entities that have a `D` to draw, and what has happened to them since the system last ran.
#[derive(SystemParam)]
pub(crate) struct DrawnEntities<'w, D: Send + Sync + 'static> {
    pub all: Query<'w, InstanceData<D>>,
    /// The entities that are new, or whose drawn components have changed.
    pub changed: Query<'w, Entity, InstanceChanged<D>>,
    removed: Removed<'w, D>,
    enabled: Removed<'w, Disabled>,
    removed_layers: Removed<'w, RenderLayer>,
    /// Whether the system has seen every change so far. Restoring a snapshot resets it.
    is_up_to_date: Scratch<'w, bool>,
}

impl<D: Send + Sync + 'static> DrawnEntities<'_, D> {
    /// Returns whether the system has seen all earlier changes. If it hasn't, it must visit every
    /// entity again. Call this in every run of the system, even if `output` has no target.
    pub fn begin_frame(&mut self, output: &Output) -> bool {
        std::mem::replace(&mut *self.is_up_to_date, output.target.is_some())
    }

    /// The entities that lost their `D` or their render layer, or were enabled. `changed` doesn't
    /// report these.
    pub fn structural_changes(&self) -> impl Iterator<Item = Entity> {
        self.removed.iter().chain(self.enabled.iter()).chain(self.removed_layers.iter())
    }
}
