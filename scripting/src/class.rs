//! What the compiler found out about a script class.

use std::mem::discriminant;

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Field, Shape, StructShape, Value};
use filbert_scene::{ScriptShapes, Scripts};

use crate::{fields, host::wire::Reader};

/// A class that derives from `Entity`, and its saved fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScriptClass {
    /// The name that script slots use: with its namespace, and a `+` after an outer class.
    pub name: String,
    /// The names that older slots may use.
    pub former_names: Vec<String>,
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

    /// The saved values that are not used because their fields' types have changed, each as its
    /// path, such as `Waves.Count`.
    pub fn misfits(&self, saved: &Value) -> Vec<String> {
        let mut paths = Vec::new();
        fields::find_misfits(saved, self.settable().map(|(field, _)| field), "", &mut paths);
        paths
    }

    /// What to save for a field, given the value on show, so that editing one member of a struct
    /// keeps the saved members that its type has no place for.
    pub fn with_unused(&self, field: &Field, shown: &Value, saved: &Value) -> Value {
        let mut value = shown.clone();
        if let Some(saved) = fields::saved(field, saved) {
            fields::keep_unused(&mut value, saved, &field.shape);
        }
        value
    }

    /// A struct of each member that a slot may hold a value for.
    pub(crate) fn saved_shape(&self) -> Shape {
        let fields = self.settable().map(|(field, _)| field.clone()).collect();
        Shape::Struct(StructShape::new(self.name.clone(), fields))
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
        let (name, former_names) = (reader.text(), reader.list(Reader::text));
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
        Self { name, former_names, shape, defaults: Value::Struct(defaults), properties }
    }
}

pub(crate) fn shapes(classes: &[ScriptClass]) -> ScriptShapes {
    let mut shapes = ScriptShapes::default();
    for class in classes {
        shapes.add(&class.name, &class.former_names, class.saved_shape());
    }
    shapes
}

/// Describes the classes to the loading of scenes, and gives slots their classes' present names.
pub(crate) fn install_shapes(world: &mut World, classes: &[ScriptClass]) {
    let shapes = shapes(classes);
    let present = |name: &str| shapes.class(name).map(|it| it.0).filter(|present| *present != name);
    let scripted = crate::roster::scripted(world).filter(|_| shapes.has_former_names());
    let outdated =
        scripted.filter(|it| it.1.slots.iter().any(|slot| present(&slot.class).is_some()));
    for entity in Vec::from_iter(outdated.map(|(entity, ..)| entity)) {
        for slot in world.get_mut::<Scripts>(entity).into_iter().flat_map(|it| &mut it.slots) {
            slot.class = present(&slot.class).unwrap_or(&slot.class).to_owned();
        }
    }
    world.insert_transient(shapes);
}
