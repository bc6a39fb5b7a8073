//! What the compiler found out about a script class.

use std::mem::discriminant;

use filbert_ecs::reflect::{Field, Shape, StructShape, Value};

use crate::{fields, host::wire::Reader};

/// A class that derives from `Entity`, and its saved fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScriptClass {
    /// The name that script slots use: with its namespace, and a `+` after an outer class.
    pub name: String,
    /// A [`Shape::Struct`] of the fields, with their labels, ranges and tooltips.
    pub shape: Shape,
    /// A [`Value::Struct`] of each field's initial value. One that only running the script could
    /// tell is given as its type's zero.
    pub defaults: Value,
    /// Its other properties, whose values only a running script can tell.
    pub properties: Vec<ScriptProperty>,
}

impl ScriptProperty {
    /// A value as exactly the kind that the property has, if it fits.
    pub fn fit(&self, value: &Value) -> Option<Value> {
        fields::fit(value, &self.field.shape, &self.zero, &|_| None)
    }
}

/// A property that is read-only or has code of its own.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScriptProperty {
    /// Its name and type, and how to show it.
    pub field: Field,
    /// Whether a value that a slot holds for it is given to its setter.
    pub is_writable: bool,
    zero: Value,
}

impl ScriptClass {
    /// What an inspector shows for a slot's saved `fields`: every field of the class, with the
    /// saved value where there is one that fits, and otherwise the default.
    pub fn values(&self, saved: &Value) -> Value {
        let value = |(field, default): (&Field, &Value)| {
            let fitted = fields::saved(field, saved)
                .and_then(|v| fields::fit(v, &field.shape, default, &|_| None));
            (field.name.clone(), fitted.unwrap_or_else(|| default.clone()))
        };
        Value::Struct(self.fields().map(value).collect())
    }

    /// Each field and its default.
    pub(crate) fn fields(&self) -> impl Iterator<Item = (&Field, &Value)> {
        let fields = if let Shape::Struct(shape) = &self.shape { &shape.fields[..] } else { &[] };
        fields.iter().zip(self.defaults.fields().iter().map(|(_, default)| default))
    }

    /// Whether the member that is saved under `name` carries its value over from older code.
    pub(crate) fn inherits(&self, older: &Self, name: &str) -> bool {
        let kind = |class: &Self| {
            let is_named =
                |it: &&Field| it.name == name || it.former_names.iter().any(|n| n == name);
            class.settable().map(|(field, _)| field).find(is_named).map(|field| match field.shape {
                // One kind of number is converted to another.
                Shape::Int(_) | Shape::F64 => discriminant(&Shape::F32),
                ref other => discriminant(other),
            })
        };
        kind(self) == kind(older)
    }

    /// Whether a name differs from this one only in namespace or letter case.
    pub(crate) fn resembles(&self, name: &str) -> bool {
        let last = |name: &str| name.rsplit(['.', '+']).next().map(str::to_lowercase);
        last(name) == last(&self.name)
    }

    /// Each member that a slot's value can be put into, and what it holds otherwise.
    pub(crate) fn settable(&self) -> impl Iterator<Item = (&Field, &Value)> {
        let writable = self.properties.iter().filter(|property| property.is_writable);
        self.fields().chain(writable.map(|property| (&property.field, &property.zero)))
    }

    /// Reads what `ScriptClasses.cs` wrote.
    pub(crate) fn read(reader: &mut Reader) -> Self {
        let name = reader.text();
        let stored = reader.list(|reader| {
            let field = fields::read_field(reader);
            let default = (field.name.clone(), fields::read_value(reader, &field.shape));
            (field, default)
        });
        let (fields, defaults) = stored.into_iter().unzip();
        let properties = reader.list(|reader| {
            let field = fields::read_field(reader);
            ScriptProperty { zero: fields::zero(&field.shape), field, is_writable: reader.flag() }
        });
        let shape = Shape::Struct(StructShape::new(name.clone(), fields));
        Self { name, shape, defaults: Value::Struct(defaults), properties }
    }
}
