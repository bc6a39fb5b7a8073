//! `.mesh`: a header, vertices and 16-bit indices, in three layouts.

use filbert_assets::model::{Material, Model, PartBuilder, Shading, Vertex};
use filbert_assets::{Error, Result};

use super::material::linear;
use crate::sources::Sources;

const NAME_BYTES: usize = 32;
const PLAIN_VERTEX: usize = 36;
const VERTEX_WITH_NORMAL: usize = 48;

pub fn read(sources: &mut Sources) -> Result<Model> {
    let bytes = sources.read()?;
    let cut_short = || Error::new("the mesh is cut short within its header");
    let (name, rest, strides) = match bytes.split_first_chunk() {
        Some((b"mesh", rest)) => (&[][..], rest, &[PLAIN_VERTEX][..]),
        Some((b"Mesh", rest)) => {
            let (name, rest) = rest.split_at_checked(NAME_BYTES).ok_or_else(cut_short)?;
            (name, rest, &[PLAIN_VERTEX, VERTEX_WITH_NORMAL][..])
        }
        _ => {
            return Err(Error::new(
                "this is not a .mesh: it starts with neither `mesh` nor `Mesh`",
            ));
        }
    };
    let (&[a, b, c, d], body) = rest.split_first_chunk().ok_or_else(cut_short)?;
    let [vertices, indices] = [[a, b], [c, d]].map(|count| usize::from(u16::from_le_bytes(count)));
    let header = bytes.len() - body.len();
    let length = |stride: &usize| header + vertices * stride + indices * 2;
    let stride = *strides.iter().find(|stride| length(stride) == bytes.len()).ok_or_else(|| {
        let lengths: Vec<_> = strides.iter().map(|stride| length(stride).to_string()).collect();
        Error::new(format!(
            "{vertices} vertices and {indices} indices take {} bytes, but the file has {}",
            lengths.join(" or "),
            bytes.len()
        ))
    })?;
    if indices % 3 != 0 {
        return Err(Error::new(format!("{indices} indices do not make whole triangles")));
    }

    let (vertex_bytes, index_bytes) = body.split_at(vertices * stride);
    let mut builder = PartBuilder::new(Some(0));
    for (place, &index) in index_bytes.as_chunks().0.iter().enumerate() {
        let index = usize::from(u16::from_le_bytes(index));
        let record = vertex_bytes.get(index * stride..(index + 1) * stride).ok_or_else(|| {
            Error::new(format!("index {place} is {index}, but there are {vertices} vertices"))
        })?;
        builder.push(vertex(record));
    }
    let name = String::from_utf8_lossy(name.split(|&byte| byte == 0).next().unwrap_or_default());
    let mut model = Model::default();
    model.materials.push(Material { shading: Shading::Unlit, ..Material::plain("") });
    let name = if name.is_empty() { sources.stem() } else { name.into_owned() };
    model.add_object(name, vec![builder.finish()]);
    Ok(model)
}

fn vertex(record: &[u8]) -> Vertex {
    let number = |index: usize| f32::from_le_bytes(record.as_chunks().0[index]);
    Vertex {
        position: [0, 1, 2].map(number),
        color: Some(linear([3, 4, 5, 6].map(number))),
        uv: Some([number(7), 1.0 - number(8)]),
        normal: (record.len() == VERTEX_WITH_NORMAL).then(|| [9, 10, 11].map(number)),
        ..Vertex::default()
    }
}
