//! Models: a tree of nodes with meshes, materials, cameras and lights.
//!
//! Whatever the format, a model follows glTF's conventions: metres, Y up, right-handed,
//! anticlockwise front faces, linear colours, and texture coordinates from the top left.

mod asset;
mod geometry;
mod material;

use std::sync::OnceLock;

use filbert_ecs::Reflect;
use glam::{DMat4, DVec3, Mat4, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, excerpt};
use crate::limits;
use crate::references::ImageSource;

pub use geometry::{MeshPart, PartBuilder, Topology, Vertex, area_normal};
pub use material::{Alpha, Material, Shading, TextureSlot};

/// An imported model, which holds its file's default scene. Every index in it is valid.
///
/// As a prefab or a read-only scene, it has an entity for each node, under a root that is named
/// after the file. A node's id comes from its own name and its ancestors' names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// The nodes, with each parent before its children.
    pub nodes: Vec<Node>,
    /// The meshes. Several nodes may share one.
    pub meshes: Vec<Mesh>,
    /// The materials of the meshes' parts.
    pub materials: Vec<Material>,
    /// The images that the materials sample.
    pub images: Vec<ImageSource>,
    /// Shared lists of positions, of which each mesh uses only some. As in glTF, all of a list
    /// counts towards the bounds. Each list is stored once, however many meshes share it.
    pub pools: Vec<Vec<[f32; 3]>>,
}

/// A node in a model's tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// Its name, which may be empty or repeated.
    pub name: String,
    /// Its parent, as an index into [`Model::nodes`].
    pub parent: Option<u32>,
    /// Its position, relative to its parent.
    pub translation: [f32; 3],
    /// Its rotation, as a unit quaternion: x, y, z, w.
    pub rotation: [f32; 4],
    /// Its scale, which may be negative or zero.
    pub scale: [f32; 3],
    /// Whether the file marks it as visible.
    pub visible: bool,
    /// Its mesh, as an index into [`Model::meshes`].
    pub mesh: Option<u32>,
    /// A camera, which looks along -Z.
    pub camera: Option<Lens>,
    /// A light, which shines along -Z.
    pub light: Option<Light>,
}

/// A mesh, which has one part for each of its materials.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mesh {
    /// Its name, which may be empty or repeated.
    pub name: String,
    /// Its parts. None of them is empty.
    pub parts: Vec<MeshPart>,
    /// The shared lists of positions that count towards its bounds, as indices into
    /// [`Model::pools`].
    pub pools: Vec<usize>,
    #[serde(skip)]
    bounds: CachedBounds,
}

/// A cache of a mesh's bounds. It is ignored when meshes are compared.
#[derive(Clone, Debug, Default)]
struct CachedBounds(OnceLock<Option<[Vec3; 2]>>);

impl PartialEq for CachedBounds {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// A camera's projection.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Lens {
    /// Far things look smaller.
    Perspective {
        /// The vertical field of view, in radians.
        fov_y: f32,
        /// The distance to the near plane.
        near: f32,
        /// The distance to the far plane, if there is one.
        far: Option<f32>,
    },
    /// Distance doesn't change size.
    Orthographic {
        /// The full height of the view.
        height: f32,
        /// The distance to the near plane.
        near: f32,
        /// The distance to the far plane.
        far: f32,
    },
}

/// A light, in glTF's units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Light {
    /// The kind of light.
    pub kind: LightKind,
    /// Linear red, green and blue.
    pub color: [f32; 3],
    /// Its brightness, in lux for a directional light and otherwise in candela.
    pub intensity: f32,
    /// The distance at which the light ends, if it has a limit.
    pub range: Option<f32>,
}

/// The kinds of light.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LightKind {
    /// Parallel rays.
    Directional,
    /// From a point, in all directions.
    Point,
    /// From a point, in a cone.
    Spot {
        /// Radians from the axis to where it starts to fade.
        inner_angle: f32,
        /// Radians from the axis to where it ends.
        outer_angle: f32,
    },
}

/// How to import a model.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[non_exhaustive]
pub struct ModelSettings {
    /// Multiplies the model's size, after its units have become metres.
    pub scale: f32,
    /// Whether to keep the file's cameras.
    pub cameras: bool,
    /// Whether to keep the file's lights.
    pub lights: bool,
}

impl Default for ModelSettings {
    fn default() -> Self {
        Self { scale: 1.0, cameras: true, lights: true }
    }
}

impl Mesh {
    /// A mesh of these parts.
    pub fn new(name: String, parts: Vec<MeshPart>) -> Self {
        Self { name, parts, pools: Vec::new(), bounds: CachedBounds::default() }
    }

    /// The minimum and maximum corners of the mesh's bounding box, or `None` if it has no vertices.
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        *self.bounds.0.get_or_init(|| {
            let points = self.parts.iter().flat_map(|part| &part.positions);
            let boxes = points.map(|&point| [Vec3::from(point); 2]);
            boxes.reduce(|[min, max], [point, _]| [min.min(point), max.max(point)])
        })
    }
}

impl Node {
    /// A visible node at the origin, with no parent, that shows nothing.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            parent: None,
            translation: [0.0; 3],
            rotation: Quat::IDENTITY.to_array(),
            scale: [1.0; 3],
            visible: true,
            mesh: None,
            camera: None,
            light: None,
        }
    }

    /// The matrix from its own space to its parent's.
    pub fn matrix(&self) -> Mat4 {
        let rotation = Quat::from_array(self.rotation);
        Mat4::from_scale_rotation_translation(self.scale.into(), rotation, self.translation.into())
    }
}

impl Model {
    /// A model of one mesh made in code, with no materials, for [`Assets::add`](crate::Assets::add).
    pub fn from_parts(mut parts: Vec<MeshPart>) -> Result<Self> {
        if let Some(index) = parts.iter().position(|part| !part.is_consistent()) {
            return Err(Error::new(format!("the lists of part {index} don't fit its positions")));
        }
        parts.iter_mut().for_each(|part| part.material = None);
        let mut model = Self::default();
        model.add_object(String::new(), parts);
        model.finish(&ModelSettings::default())
    }

    /// How many triangles are drawn, counting a mesh once for each node that shows it.
    pub fn triangles(&self) -> u64 {
        self.sum_over_nodes(|mesh| mesh.parts.iter().map(MeshPart::triangles).sum())
    }

    /// For each node, the matrix from its own space to the model's.
    pub fn world_matrices(&self) -> Vec<DMat4> {
        let mut matrices: Vec<DMat4> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let parent = node.parent.map_or(DMat4::IDENTITY, |parent| matrices[parent as usize]);
            matrices.push(parent * node.matrix().as_dmat4());
        }
        matrices
    }

    /// The minimum and maximum corners of the model's bounding box, or `None` if it has no
    /// vertices.
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        let (mut min, mut max) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        for (node, matrix) in self.nodes.iter().zip(self.world_matrices()) {
            let lists =
                node.mesh.iter().flat_map(|&mesh| self.positions(&self.meshes[mesh as usize]));
            for &position in lists.flatten() {
                let placed = matrix.transform_point3(Vec3::from(position).into());
                (min, max) = (min.min(placed), max.max(placed));
            }
        }
        (min.x <= max.x).then(|| [min, max].map(|corner| corner.as_vec3().to_array()))
    }

    fn positions<'a>(&'a self, mesh: &'a Mesh) -> impl Iterator<Item = &'a Vec<[f32; 3]>> {
        let pools = mesh.pools.iter().map(|&pool| &self.pools[pool]);
        mesh.parts.iter().map(|part| &part.positions).chain(pools)
    }

    fn sum_over_nodes(&self, count: impl Fn(&Mesh) -> usize) -> u64 {
        let sums: Vec<u64> = self.meshes.iter().map(|mesh| count(mesh) as u64).collect();
        self.nodes.iter().filter_map(|node| Some(sums[node.mesh? as usize])).sum()
    }

    /// Adds a mesh, and a node at the root that shows it.
    pub fn add_object(&mut self, name: String, parts: Vec<MeshPart>) {
        self.nodes.push(Node { mesh: Some(self.meshes.len() as u32), ..Node::new(&name) });
        self.meshes.push(Mesh::new(name, parts));
    }

    /// The index of an image, which is added if it is new.
    pub fn add_image(&mut self, image: ImageSource) -> u32 {
        let known = self.images.iter().position(|known| *known == image);
        known.unwrap_or_else(|| {
            self.images.push(image);
            self.images.len() - 1
        }) as u32
    }

    /// An importer's last step. It checks the limits, applies the settings, and generates the
    /// normals and tangents that the file lacks.
    ///
    /// # Panics
    /// If any index in the model is out of range.
    pub fn finish(mut self, settings: &ModelSettings) -> Result<Self> {
        if !(settings.scale.is_finite() && settings.scale > 0.0) {
            return Err(Error::new(format!("the scale must be above 0, not {}", settings.scale)));
        }
        limits::check(self.nodes.len() as u64, limits::NODES, "nodes")?;
        let vertices = self.sum_over_nodes(|mesh| self.positions(mesh).map(Vec::len).sum());
        let placed = self.triangles().max(vertices / 3);
        limits::check(placed, limits::PLACED_TRIANGLES, "placed triangles")?;
        for node in &mut self.nodes {
            if node.parent.is_none() {
                node.translation = node.translation.map(|length| length * settings.scale);
                node.scale = node.scale.map(|factor| factor * settings.scale);
            }
            node.rotation =
                filbert_scene::portable::normalize(Quat::from_array(node.rotation)).into();
            node.camera = node.camera.filter(|_| settings.cameras);
            node.light = node.light.filter(|_| settings.lights);
            if !node.matrix().is_finite() {
                let name = excerpt(&node.name);
                return Err(Error::new(format!("the transform of the node {name} is not finite")));
            }
        }
        for mesh in &mut self.meshes {
            mesh.parts.retain(|part| !part.indices.is_empty());
            for part in &mut mesh.parts {
                if !part.positions.as_flattened().iter().all(|number| number.is_finite()) {
                    let name = excerpt(&mesh.name);
                    return Err(Error::new(format!("a position in the mesh {name} is not finite")));
                }
                let material = part.material.map(|index| &self.materials[index as usize]);
                part.complete(material.and_then(|material| material.normal_map.as_ref()));
            }
        }
        Ok(self)
    }
}
