//! The parts of a type's structure that its binary form depends on.

use super::{Field, Shape};

impl Shape {
    /// The names, types and order of the fields and variants, as text: `{ mass: f32, on: bool }`.
    ///
    /// Types with the same fingerprint can decode each other's bytes. Labels, tooltips, ranges,
    /// offsets and the names of the types themselves are left out.
    pub fn fingerprint(&self) -> String {
        match self {
            Self::Bool => "bool".into(),
            Self::Int(kind) => format!("{kind:?}").to_lowercase(),
            Self::F32 => "f32".into(),
            Self::F64 => "f64".into(),
            Self::String => "String".into(),
            Self::Vector(vector) => format!("{vector:?}"),
            Self::Entity => "Entity".into(),
            Self::Asset(kind) => format!("Asset<{kind}>"),
            Self::Option(inner) => format!("Option<{}>", inner.fingerprint()),
            Self::List(item) => format!("Vec<{}>", item.fingerprint()),
            Self::Array(item, count) => format!("[{}; {count}]", item.fingerprint()),
            Self::Struct(shape) => of_fields(&shape.fields),
            Self::Enum(shape) => {
                let variants = shape.variants.iter().map(|variant| match &variant.fields[..] {
                    [] => variant.name.to_string(),
                    fields => format!("{} {}", variant.name, of_fields(fields)),
                });
                format!("enum({})", variants.collect::<Vec<_>>().join(" | "))
            }
            Self::Dynamic => "Value".into(),
        }
    }
}

fn of_fields(fields: &[Field]) -> String {
    let fields = fields.iter().map(|f| format!("{}: {}", f.name, f.shape.fingerprint()));
    format!("{{ {} }}", fields.collect::<Vec<_>>().join(", "))
}
