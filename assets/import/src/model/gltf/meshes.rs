//! glTF's primitives as plain lists of triangles, lines or points.
//!
//! A mesh's bounds cover its whole list of positions, even those that no index uses.

use filbert_assets::model::{Mesh, MeshPart, Topology};
use filbert_assets::{Error, Result};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked;
use rustc_hash::FxHashMap;

use super::accessor::Accessor;
use super::document::{Document, known, lookup};
use crate::limits::{self, Budget};
use crate::sources::Sources;

/// What a file's meshes share while they are read.
pub struct Meshes {
    triangles: Budget,
    /// Maps an accessor's index to the index of its pool.
    pool_of: FxHashMap<usize, usize>,
    pub pools: Vec<Vec<[f32; 3]>>,
}

impl Meshes {
    pub fn new() -> Self {
        let triangles = Budget::new(limits::TRIANGLES, "triangles");
        Self { triangles, pool_of: FxHashMap::default(), pools: Vec::new() }
    }

    pub fn read(
        &mut self,
        document: &Document<'_>,
        from: &gltf_json::Mesh,
        sources: &mut Sources,
    ) -> Result<Mesh> {
        let (mut parts, mut pools) = (Vec::new(), Vec::new());
        for primitive in &from.primitives {
            let Some(&index) = primitive.attributes.get(&Checked::Valid(Semantic::Positions))
            else {
                sources.warn(0, "a primitive with no positions is left out");
                continue;
            };
            let positions = Accessor::new(document, index, &[3])?;
            let part = part(document, primitive, &positions, &mut self.triangles)?;
            if part.positions.len() < positions.count {
                pools.push(self.pool(index.value(), &positions)?);
            }
            parts.push(part);
        }
        pools.sort_unstable();
        pools.dedup();
        let mut mesh = Mesh::new(from.name.clone().unwrap_or_default(), parts);
        mesh.pools = pools;
        Ok(mesh)
    }

    fn pool(&mut self, accessor: usize, positions: &Accessor<'_>) -> Result<usize> {
        let pool = *self.pool_of.entry(accessor).or_insert(self.pools.len());
        if pool == self.pools.len() {
            self.triangles.spend(positions.count as u64 / 3)?;
            let all = (0..positions.count).map(|index| positions.get(index).map(|n| n as f32));
            self.pools.push(all.filter(|point| point.iter().all(|n| n.is_finite())).collect());
        }
        Ok(pool)
    }
}

fn part(
    document: &Document<'_>,
    from: &Primitive,
    positions: &Accessor<'_>,
    triangles: &mut Budget,
) -> Result<MeshPart> {
    let attribute = |semantic, widths: &[usize]| {
        let index = from.attributes.get(&Checked::Valid(semantic));
        index.map(|&index| Accessor::new(document, index, widths)).transpose()
    };
    from.material.map(|index| lookup(&document.root.materials, index, "material")).transpose()?;
    let mode = known(&from.mode, "primitive's mode")?;
    let listed = from.indices.map(|index| Accessor::new(document, index, &[1])).transpose()?;
    let count = listed.as_ref().unwrap_or(positions).count;
    let is_list = matches!(mode, Mode::Triangles | Mode::Lines | Mode::Points);
    triangles.spend(if is_list { count.div_ceil(3) } else { count } as u64)?;

    let index = |at: usize| listed.as_ref().map_or(at as u32, |list| list.get::<1>(at)[0] as u32);
    let (topology, mut indices) = unroll(mode, (0..count).map(index).collect());
    // Primitives often share one long list of vertices; each keeps only those that it uses.
    let mut used = indices.clone();
    used.sort_unstable();
    used.dedup();
    if used.last().is_some_and(|&last| last as usize >= used.len()) {
        indices.iter_mut().for_each(|index| *index = used.partition_point(|u| u < index) as u32);
    }
    Ok(MeshPart {
        topology,
        positions: gather(Some(positions), &used, "positions")?,
        normals: gather(attribute(Semantic::Normals, &[3])?.as_ref(), &used, "normals")?,
        tangents: gather(attribute(Semantic::Tangents, &[4, 3])?.as_ref(), &used, "tangents")?,
        uvs: gather(attribute(Semantic::TexCoords(0), &[2])?.as_ref(), &used, "coordinates")?,
        second_uvs: gather(
            attribute(Semantic::TexCoords(1), &[2])?.as_ref(),
            &used,
            "coordinates",
        )?,
        colors: gather(attribute(Semantic::Colors(0), &[4, 3])?.as_ref(), &used, "colours")?,
        indices,
        material: from.material.map(|index| index.value() as u32),
    })
}

fn gather<const N: usize>(
    from: Option<&Accessor<'_>>,
    used: &[u32],
    what: &str,
) -> Result<Vec<[f32; N]>> {
    let Some(from) = from else { return Ok(Vec::new()) };
    if let Some(last) = used.last().filter(|&&last| last as usize >= from.count) {
        return Err(Error::new(format!("it uses vertex {last}, but has {} {what}", from.count)));
    }
    Ok(used.iter().map(|&index| from.get(index as usize).map(|number| number as f32)).collect())
}

/// Turns strips, fans and loops into lists.
fn unroll(mode: Mode, mut list: Vec<u32>) -> (Topology, Vec<u32>) {
    let count = list.len();
    match mode {
        Mode::Points => (Topology::Points, list),
        Mode::Lines => {
            list.truncate(count - count % 2);
            (Topology::Lines, list)
        }
        Mode::LineStrip | Mode::LineLoop => {
            list.extend(list.first().copied().filter(|_| mode == Mode::LineLoop));
            (Topology::Lines, list.windows(2).flatten().copied().collect())
        }
        Mode::Triangles => {
            list.truncate(count - count % 3);
            (Topology::Triangles, list)
        }
        Mode::TriangleStrip => {
            let triangle = |at: usize| [list[at], list[at + 1 + at % 2], list[at + 2 - at % 2]];
            (Topology::Triangles, (0..count.saturating_sub(2)).flat_map(triangle).collect())
        }
        Mode::TriangleFan => {
            let triangle = |last: usize| [list[0], list[last - 1], list[last]];
            (Topology::Triangles, (2..count).flat_map(triangle).collect())
        }
    }
}
