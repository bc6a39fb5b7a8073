//! Typed views of glTF's buffers. Nothing is copied, so a false count costs no memory.

use filbert_assets::{Error, Result};
use gltf_json::accessor::ComponentType;
use gltf_json::{self as json, Index};

use super::document::{Document, known, lookup, slice};

pub struct Accessor<'a> {
    pub count: usize,
    /// The elements in the buffer view. If this is `None`, every element is zero unless a sparse
    /// one replaces it.
    dense: Option<Elements<'a>>,
    /// The sparse elements' indices, in ascending order, and their values.
    sparse: Option<(Vec<u32>, Elements<'a>)>,
    width: usize,
    /// The divisor of a normalised integer, which is its type's largest value. It is 1 for other
    /// numbers.
    unit: f64,
}

/// Elements that are known to lie within their bytes.
struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    kind: ComponentType,
}

impl<'a> Accessor<'a> {
    /// Opens an accessor whose elements must have one of these numbers of components.
    pub fn new(
        document: &'a Document<'_>,
        index: Index<json::Accessor>,
        widths: &[usize],
    ) -> Result<Self> {
        let from = lookup(&document.root.accessors, index, "accessor")?;
        document.in_item("accessors", index.value(), Self::open(document, from, widths))
    }

    fn open(document: &'a Document<'_>, from: &json::Accessor, widths: &[usize]) -> Result<Self> {
        let kind = known(&from.component_type, "component type")?.0;
        let width = known(&from.type_, "type")?.multiplicity();
        if !widths.contains(&width) {
            return Err(Error::new(format!("it has {width} components, not {}", widths[0])));
        }
        let elements = |view, offset: u64, count: u64, kind: ComponentType, width: usize| {
            let (bytes, stride) = document.view(view)?;
            let size = kind.size() * width;
            let stride = stride.unwrap_or(size);
            let length = count
                .checked_sub(1)
                .map_or(0, |last| last.saturating_mul(stride as u64).saturating_add(size as u64));
            Ok(Elements { bytes: slice(bytes, offset, length, "buffer view")?, stride, kind })
        };
        let (offset, count) = (from.byte_offset.map_or(0, |offset| offset.0), from.count.0);
        let dense = from.buffer_view.map(|view| elements(view, offset, count, kind, width));
        let sparse = from.sparse.as_ref().map(|sparse| {
            let (at, values, changed) = (&sparse.indices, &sparse.values, sparse.count.0);
            let index_kind = known(&at.component_type, "sparse component type")?.0;
            let at = elements(at.buffer_view, at.byte_offset.0, changed, index_kind, 1)?;
            let at: Vec<_> = (0..changed as usize).map(|index| at.get(index, 0) as u32).collect();
            if !at.is_sorted() || at.last().is_some_and(|&last| u64::from(last) >= count) {
                return Err(Error::new("its sparse indices must rise, and stay under its count"));
            }
            Ok((at, elements(values.buffer_view, values.byte_offset.0, changed, kind, width)?))
        });
        let unit = match kind {
            _ if !from.normalized => 1.0,
            ComponentType::I8 => 127.0,
            ComponentType::U8 => 255.0,
            ComponentType::I16 => 32_767.0,
            ComponentType::U16 => 65_535.0,
            ComponentType::U32 | ComponentType::F32 => 1.0,
        };
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        Ok(Self { count, dense: dense.transpose()?, sparse: sparse.transpose()?, width, unit })
    }

    /// The element at `index`, which must be below `count`. Components that it lacks, such as
    /// alpha, are 1.
    pub fn get<const N: usize>(&self, index: usize) -> [f64; N] {
        let sparse = self.sparse.as_ref().and_then(|(indices, values)| {
            Some((values, indices.binary_search(&(index as u32)).ok()?))
        });
        let source = sparse.or(self.dense.as_ref().map(|dense| (dense, index)));
        std::array::from_fn(|component| match source {
            _ if component >= self.width => 1.0,
            None => 0.0,
            Some((from, index)) if self.unit == 1.0 => from.get(index, component),
            Some((from, index)) => (from.get(index, component) / self.unit).max(-1.0),
        })
    }
}

impl Elements<'_> {
    fn get(&self, index: usize, component: usize) -> f64 {
        let bytes = &self.bytes[index * self.stride + component * self.kind.size()..];
        match self.kind {
            ComponentType::I8 => bytes[0].cast_signed().into(),
            ComponentType::U8 => bytes[0].into(),
            ComponentType::I16 => i16::from_le_bytes(bytes.as_chunks().0[0]).into(),
            ComponentType::U16 => u16::from_le_bytes(bytes.as_chunks().0[0]).into(),
            ComponentType::U32 => u32::from_le_bytes(bytes.as_chunks().0[0]).into(),
            ComponentType::F32 => f32::from_le_bytes(bytes.as_chunks().0[0]).into(),
        }
    }
}
