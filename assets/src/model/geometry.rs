//! A mesh's vertices and indices. This builds them from triangles' corners, and generates missing
//! normals and tangents.

use std::hash::{Hash, Hasher};

use glam::Vec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::TextureSlot;

/// The geometry of a mesh that is drawn with one material. Each list of attributes is either empty
/// or as long as `positions`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MeshPart {
    /// The kind of primitive that the indices form.
    pub topology: Topology,
    /// The vertices' positions. Each is used by at least one index.
    pub positions: Vec<[f32; 3]>,
    /// The vertices' unit normals. Triangles always have them.
    pub normals: Vec<[f32; 3]>,
    /// Each vertex's tangent along u, followed by the sign of its bitangent. Triangles always have
    /// tangents if they have a normal map and texture coordinates for it.
    pub tangents: Vec<[f32; 4]>,
    /// Texture coordinates, from the top left.
    pub uvs: Vec<[f32; 2]>,
    /// A second set of texture coordinates.
    pub second_uvs: Vec<[f32; 2]>,
    /// The vertices' colours, as linear red, green, blue and alpha.
    pub colors: Vec<[f32; 4]>,
    /// Indices of the vertices.
    pub indices: Vec<u32>,
    /// Its material, as an index into [`Model::materials`](super::Model::materials).
    pub material: Option<u32>,
}

/// The kind of primitive that a part's indices form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Topology {
    /// Every three indices form a triangle.
    #[default]
    Triangles,
    /// Every two indices form a line.
    Lines,
    /// Every index is a point.
    Points,
}

impl MeshPart {
    /// A part made of triangles, for building a model in code. If `normals` is empty,
    /// [`Model::from_parts`](super::Model::from_parts) generates flat ones.
    pub fn from_triangles(
        positions: Vec<[f32; 3]>,
        normals: Vec<[f32; 3]>,
        indices: Vec<u32>,
    ) -> Self {
        Self { positions, normals, indices, ..Self::default() }
    }

    /// Whether the indices are in range and form whole primitives, and every list of attributes is
    /// empty or has an item for each vertex.
    pub(super) fn is_consistent(&self) -> bool {
        let count = self.positions.len();
        let corners = match self.topology {
            Topology::Triangles => 3,
            Topology::Lines => 2,
            Topology::Points => 1,
        };
        let Self { normals, tangents, uvs, second_uvs, colors, .. } = self;
        let lengths = [normals.len(), tangents.len(), uvs.len(), second_uvs.len(), colors.len()];
        lengths.iter().all(|&length| length == 0 || length == count)
            && self.indices.len().is_multiple_of(corners)
            && self.indices.iter().all(|&index| (index as usize) < count)
    }

    /// How many triangles the part has. It is 0 for lines and points.
    pub fn triangles(&self) -> usize {
        if self.topology == Topology::Triangles { self.indices.len() / 3 } else { 0 }
    }

    /// Gives triangles flat normals if theirs are missing, and tangents if they need them.
    pub(super) fn complete(&mut self, normal_map: Option<&TextureSlot>) {
        let mut lacks_normals = self.normals.is_empty();
        for normal in &mut self.normals {
            *normal = Vec3::from(*normal).normalize_or_zero().into();
            lacks_normals |= *normal == [0.0; 3];
        }
        if self.topology != Topology::Triangles {
            return;
        }
        if lacks_normals {
            self.rebuild(|part, corner, vertex| {
                let triangle = &part.indices[corner - corner % 3..][..3];
                let corners = triangle.iter().map(|&index| part.positions[index as usize].into());
                let flat = || area_normal(corners).normalize_or(Vec3::Y).into();
                vertex.normal = vertex.normal.filter(|&n| n != [0.0; 3]).or_else(|| Some(flat()));
            });
        }
        let uvs = normal_map.map(|map| if map.second_uvs { &self.second_uvs } else { &self.uvs });
        if let Some(uvs) = uvs.filter(|uvs| !uvs.is_empty() && self.tangents.is_empty()) {
            let mut job = Tangents { part: self, uvs, corners: vec![None; self.indices.len()] };
            // If MikkTSpace finds no tangent for a corner, that corner gets any direction along the
            // surface.
            _ = bevy_mikktspace::generate_tangents(&mut job);
            let corners = job.corners;
            self.rebuild(|_, corner, vertex| {
                let normal = vertex.normal.map_or(Vec3::Y, Vec3::from);
                let any = || normal.any_orthonormal_vector().extend(1.0).into();
                vertex.tangent = Some(corners[corner].unwrap_or_else(any));
            });
        }
    }

    /// Applies `change` to each corner's vertex. A shared vertex is split if its corners then
    /// differ.
    fn rebuild(&mut self, change: impl Fn(&Self, usize, &mut Vertex)) {
        let mut builder = PartBuilder::new(self.material);
        for (corner, &index) in self.indices.iter().enumerate() {
            let index = index as usize;
            let mut vertex = Vertex {
                position: self.positions[index],
                normal: self.normals.get(index).copied(),
                tangent: self.tangents.get(index).copied(),
                uv: self.uvs.get(index).copied(),
                second_uv: self.second_uvs.get(index).copied(),
                color: self.colors.get(index).copied(),
            };
            change(self, corner, &mut vertex);
            builder.push(vertex);
        }
        *self = builder.finish();
    }
}

/// One corner of a triangle. Any attribute but the position may be absent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vertex {
    /// Its position.
    pub position: [f32; 3],
    /// Its normal, of any length.
    pub normal: Option<[f32; 3]>,
    /// Its tangent along u, and then the sign of the bitangent.
    pub tangent: Option<[f32; 4]>,
    /// Its texture coordinates, from the top left.
    pub uv: Option<[f32; 2]>,
    /// Its second set of texture coordinates.
    pub second_uv: Option<[f32; 2]>,
    /// Its linear red, green, blue and alpha.
    pub color: Option<[f32; 4]>,
}

impl Vertex {
    fn bits(&self) -> impl Iterator<Item = u32> {
        fn numbers<const N: usize>(attribute: &Option<[f32; N]>) -> &[f32] {
            attribute.as_ref().map_or(&[f32::NAN], |numbers| numbers)
        }
        let Self { position, normal, tangent, uv, second_uv, color } = self;
        [
            position,
            numbers(normal),
            numbers(tangent),
            numbers(uv),
            numbers(second_uv),
            numbers(color),
        ]
        .into_iter()
        .flatten()
        // Adding zero makes -0 the same as 0.
        .map(|number| (number + 0.0).to_bits())
    }
}

impl PartialEq for Vertex {
    fn eq(&self, other: &Self) -> bool {
        self.bits().eq(other.bits())
    }
}

impl Eq for Vertex {}

impl Hash for Vertex {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bits().for_each(|bits| state.write_u32(bits));
    }
}

/// Makes a part from its triangles' corners, sharing the vertices that are equal.
#[derive(Debug)]
pub struct PartBuilder {
    part: MeshPart,
    known: FxHashMap<Vertex, u32>,
}

impl PartBuilder {
    /// Starts a part. `material` is an index into [`Model::materials`](super::Model::materials).
    pub fn new(material: Option<u32>) -> Self {
        Self { part: MeshPart { material, ..MeshPart::default() }, known: FxHashMap::default() }
    }

    /// Adds a corner. Every three corners make a triangle.
    pub fn push(&mut self, vertex: Vertex) {
        /// Appends a vertex's attribute. The list stays empty until some vertex has that attribute.
        fn add<T: Copy>(list: &mut Vec<T>, index: usize, value: Option<T>, default: T) {
            if value.is_some() || !list.is_empty() {
                list.resize(index, default);
                list.push(value.unwrap_or(default));
            }
        }
        let part = &mut self.part;
        let index = *self.known.entry(vertex).or_insert_with(|| {
            let index = part.positions.len();
            part.positions.push(vertex.position);
            add(&mut part.normals, index, vertex.normal, [0.0; 3]);
            add(&mut part.tangents, index, vertex.tangent, [1.0, 0.0, 0.0, 1.0]);
            add(&mut part.uvs, index, vertex.uv, [0.0; 2]);
            add(&mut part.second_uvs, index, vertex.second_uv, [0.0; 2]);
            add(&mut part.colors, index, vertex.color, [1.0; 4]);
            index as u32
        });
        part.indices.push(index);
    }

    /// Returns the finished part.
    pub fn finish(self) -> MeshPart {
        self.part
    }
}

/// A polygon's normal, whose length is twice its area.
pub fn area_normal(mut corners: impl Iterator<Item = Vec3>) -> Vec3 {
    let first = corners.next().unwrap_or_default();
    let step = |(sum, last): (Vec3, Vec3), corner: Vec3| {
        (sum + last.cross(corner - first), corner - first)
    };
    corners.fold((Vec3::ZERO, Vec3::ZERO), step).0
}

struct Tangents<'a> {
    part: &'a MeshPart,
    uvs: &'a [[f32; 2]],
    corners: Vec<Option<[f32; 4]>>,
}

impl Tangents<'_> {
    fn index(&self, face: usize, corner: usize) -> usize {
        self.part.indices[face * 3 + corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Tangents<'_> {
    fn num_faces(&self) -> usize {
        self.part.triangles()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.part.positions[self.index(face, corner)]
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.part.normals[self.index(face, corner)]
    }

    /// Flips v, which runs up the image in MikkTSpace.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let [u, v] = self.uvs[self.index(face, corner)];
        [u, 1.0 - v]
    }

    fn set_tangent(
        &mut self,
        space: Option<bevy_mikktspace::TangentSpace>,
        face: usize,
        at: usize,
    ) {
        let tangent = space.map(|space| space.tangent_encoded());
        self.corners[face * 3 + at] = tangent.filter(|t| t.iter().all(|n| n.is_finite()));
    }
}
