//! Flattens a reflected type into columns, and its values into cells.

use filbert_ecs::Reflect;
use filbert_ecs::reflect::{Shape, Step, Value, VectorShape};

use crate::Error;

/// The name of each column, and the path to its value.
pub(crate) struct Columns(Vec<(String, Vec<Step>)>);

impl Columns {
    pub fn of<Row: Reflect>() -> Result<Self, Error> {
        let (mut columns, shape) = (Self(Vec::new()), Row::shape());
        // A bare value has no field to name it.
        let name = match shape {
            Shape::Struct(_) => "",
            _ => "value",
        };
        columns.add(&shape, name.into(), Vec::new()).map_err(|name| {
            Error::Invalid(format!(
                "`{}` does not fit a table: `{name}` has no fixed set of columns",
                Row::name()
            ))
        })?;
        Ok(columns)
    }

    /// Adds the columns of `shape`. It fails with the name of any part that has no fixed set of
    /// columns.
    fn add(&mut self, shape: &Shape, name: String, path: Vec<Step>) -> Result<(), String> {
        let then = |step| [&path[..], &[step]].concat();
        let mut part = |shape: &Shape, part: &str, step| {
            let dot = if name.is_empty() { "" } else { "." };
            self.add(shape, format!("{name}{dot}{part}"), then(step))
        };
        match shape {
            Shape::Struct(shape) => (shape.fields.iter())
                .try_for_each(|f| part(&f.shape, &f.name, Step::Field(f.name.clone()))),
            Shape::Vector(vector) => (0..vector.count())
                .try_for_each(|i| part(&vector.element(), &item_name(*vector, i), Step::Index(i))),
            Shape::Array(item, count) => {
                (0..*count).try_for_each(|i| part(item, &i.to_string(), Step::Index(i)))
            }
            Shape::Option(inner) => self.add(inner, name, then(Step::Index(0))),
            Shape::Enum(shape) if shape.variants.iter().any(|v| !v.fields.is_empty()) => Err(name),
            Shape::List(_) | Shape::Dynamic => Err(name),
            _ => {
                self.0.push((name, path));
                Ok(())
            }
        }
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter().map(|(name, _)| &**name)
    }

    /// The cells of a header, whose names must differ.
    pub fn header<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<Vec<String>, Error> {
        let mut header = Vec::new();
        for name in names.into_iter().map(text_cell) {
            if header.contains(&name) {
                return Err(Error::Invalid(format!(
                    "two columns are named `{name}`; rename a field"
                )));
            }
            header.push(name);
        }
        Ok(header)
    }

    pub fn push_cells(&self, row: &Value, cells: &mut Vec<String>) {
        cells.extend(self.0.iter().map(|(_, path)| match row.at(path) {
            Some(Value::String(text)) => text_cell(text),
            Some(value) => value_text(value),
            None => String::new(),
        }));
    }
}

fn item_name(vector: VectorShape, index: usize) -> String {
    match vector {
        VectorShape::Color => "rgba"[index..=index].into(),
        _ if vector == VectorShape::Mat2 || vector.count() > 4 => index.to_string(),
        _ => "xyzw"[index..=index].into(),
    }
}

/// Puts `'` before text that a spreadsheet would take for a formula. Text that starts with `'` gets
/// one too, so that the escaping can be undone.
pub(crate) fn text_cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let quote = if is_formula || text.starts_with(['\'', '\t', '\r', '\n']) { "'" } else { "" };
    format!("{quote}{text}")
}

/// A value as text. Floats have the fewest digits that read back the same.
pub(crate) fn value_text(value: &Value) -> String {
    let fields = || {
        let all =
            value.fields().iter().map(|(name, field)| format!("{name}: {}", value_text(field)));
        format!("{{ {} }}", all.collect::<Vec<_>>().join(", "))
    };
    match value {
        Value::Bool(value) => value.to_string(),
        Value::Int(value) => value.to_string(),
        Value::UInt(value) => value.to_string(),
        Value::F32(value) => format!("{value:?}"),
        Value::F64(value) => format!("{value:?}"),
        Value::String(text) => format!("{text:?}"),
        Value::Entity(entity) => entity.to_string(),
        Value::Asset(id) => format!("{id:#034x}"),
        Value::Option(None) => "None".into(),
        Value::Option(Some(inner)) => format!("Some({})", value_text(inner)),
        Value::List(items) => {
            format!("[{}]", items.iter().map(value_text).collect::<Vec<_>>().join(", "))
        }
        Value::Struct(_) => fields(),
        Value::Variant(name, none) if none.is_empty() => name.to_string(),
        Value::Variant(name, _) => format!("{name} {}", fields()),
    }
}
