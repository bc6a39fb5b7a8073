//! Registers the scripts' `[Component]` structs with a world.

use std::ops::Range;

use filbert_ecs::{
    ComponentId, ComponentInfo, PlainComponent, World,
    reflect::{Shape, Value},
};

use crate::{fields, messages::StructInfo};

/// A struct marked `[Component]`, or one marked `[RustComponent]`, which mirrors a Rust component.
#[derive(Debug, PartialEq)]
pub(crate) struct ScriptStruct {
    pub name: String,
    is_mirror: bool,
    pub former_names: Vec<String>,
    pub size: usize,
    align: usize,
    shape: Shape,
    default: Value,
}

impl ScriptStruct {
    pub fn new(info: &StructInfo) -> Self {
        Self {
            name: info.name.clone(),
            is_mirror: info.is_mirror,
            former_names: info.former_names.clone(),
            size: info.size as usize,
            align: info.align as usize,
            shape: fields::to_shape(&info.field_type),
            default: info.default.clone(),
        }
    }

    /// Defines the component, or finds the Rust one that it mirrors. Systems may take that
    /// component's columns as spans of this struct.
    pub fn register(&self, world: &mut World, all: &[Self]) -> Result<ComponentId, String> {
        let name = &self.name;
        if self.is_mirror {
            let info = world.components().by_name(name);
            let info = info.ok_or_else(|| format!("there is no Rust component named {name}"))?;
            return self.mirrors(info).then_some(info.id()).ok_or_else(|| {
                format!(
                    "the C# struct for {name} must have the same numbers at the same offsets, \
                     and the Rust one must hold nothing else (is it #[repr(C)], with a derived Reflect?)"
                )
            });
        }
        let fields = if let Shape::Struct(shape) = &self.shape { &shape.fields[..] } else { &[] };
        let plain = PlainComponent::new(name, self.size, self.align, fields.to_vec());
        // Skip former names that another struct now has as its current name.
        let free = self.former_names.iter().filter(|name| all.iter().all(|it| it.name != **name));
        let plain = plain.with_former_names(free.cloned().collect());
        world.redefine_plain(plain.with_default(self.default.clone())).map_err(|e| e.to_string())
    }

    /// Whether the Rust component has the same layout, and stays valid whatever bytes C# writes.
    fn mirrors(&self, info: &ComponentInfo) -> bool {
        let (Some(ours), Some(theirs)) =
            (number_layout(&self.shape), info.shape().and_then(number_layout))
        else {
            return false;
        };
        let covered: usize = theirs.iter().map(|(bytes, _)| bytes.len()).sum();
        info.is_plain_data()
            && ours == theirs
            && covered == self.size
            && info.layout().size() == self.size
    }
}

/// The byte range and type of each number in a shape, or `None` if it holds anything but numbers.
fn number_layout(shape: &Shape) -> Option<Vec<(Range<usize>, Shape)>> {
    let shifted = |at: usize, shape: &Shape| {
        let shift =
            move |(bytes, shape): (Range<usize>, _)| (at + bytes.start..at + bytes.end, shape);
        Some(number_layout(shape)?.into_iter().map(shift).collect::<Vec<_>>())
    };
    let repeated = |item: &Shape, count: usize| {
        let size = number_layout(item)?.last()?.0.end;
        (0..count).map(|index| shifted(index * size, item)).collect::<Option<Vec<_>>>()
    };
    let mut all = match shape {
        Shape::Int(kind) => vec![(0..kind.size(), shape.clone())],
        Shape::F32 => vec![(0..4, Shape::F32)],
        Shape::F64 => vec![(0..8, Shape::F64)],
        Shape::Vector(vector) => repeated(&vector.element(), vector.count())?.concat(),
        Shape::Array(item, count) => repeated(item, *count)?.concat(),
        Shape::Struct(shape) => {
            let parts = shape.fields.iter().map(|field| shifted(field.offset?, &field.shape));
            parts.collect::<Option<Vec<_>>>()?.concat()
        }
        _ => return None,
    };
    all.sort_by_key(|(bytes, _)| bytes.start);
    Some(all)
}
