//! Meshes.

use filbert_ecs::Reflect;

use crate::{AssetRef, Color, kind};

/// Draws a mesh with a material.
///
/// Normals and winding stay correct under any transform, even one that stretches, shears or
/// mirrors. Vertex colours multiply the material's colour, as `color` does. A built-in shape with
/// no material is double-sided. A model's lines and points are one pixel wide, and are unlit
/// unless they have normals.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct MeshRenderer {
    /// The shape.
    pub mesh: Mesh,
    /// With none, a model has its own materials, and a built-in shape is white and matte.
    pub material: AssetRef<kind::Material>,
    /// Multiplies the material's colour. Its alpha counts unless the material is opaque.
    pub color: Color,
    /// Whether it is drawn.
    pub visible: bool,
    /// Whether it blocks lights that have shadows.
    pub casts_shadows: bool,
    /// Whether shadows darken it.
    pub receives_shadows: bool,
}

impl MeshRenderer {
    /// This shape, with no material of its own.
    pub const fn new(mesh: Mesh) -> Self {
        Self {
            mesh,
            material: AssetRef::NONE,
            color: Color::WHITE,
            visible: true,
            casts_shadows: true,
            receives_shadows: true,
        }
    }
}

impl Default for MeshRenderer {
    fn default() -> Self {
        Self::new(Mesh::default())
    }
}

/// A shape. The built-in ones are centred on the entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[non_exhaustive]
pub enum Mesh {
    /// One unit a side.
    #[default]
    Cube,
    /// A unit square in the XZ plane, like a floor.
    Plane,
    /// One unit across.
    Sphere,
    /// One unit across, and one tall along Y.
    Cylinder,
    /// One mesh of a model, with all of its parts.
    Model {
        /// The model.
        model: AssetRef<kind::Model>,
        /// Which of its meshes, from 0.
        index: u32,
    },
}
