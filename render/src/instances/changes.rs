//! Finds the drawn entities that were added, changed or removed since a system last ran.

use filbert_animation::SheetFrame;
use filbert_ecs::prelude::*;
use filbert_scene::{RenderLayer, SpriteMaterial, WorldTransform};

/// Whether the system has seen every change so far. A restored snapshot resets it.
#[derive(Default)]
pub(crate) struct UpToDate(pub bool);

/// The components that an entity's instances are made from.
pub(crate) type InstanceData<D> =
    (Entity, &'static D, &'static WorldTransform, Option<&'static RenderLayer>);

/// Selects the entities whose instances are out of date.
pub(crate) type InstanceChanged<D> = (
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
