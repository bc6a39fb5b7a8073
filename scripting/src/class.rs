//! The description of a script class and its saved fields.

use std::mem::discriminant;

use filbert_ecs::reflect::{Field, Shape, StructShape, Value};
use filbert_scene::{AssetId, DataAsset, ScriptShapes};

use crate::{fields, messages::ClassInfo};

/// A class that derives from `Entity` or is marked `[DataAsset]`, and its saved fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScriptClass {
    /// The name that script slots use: with its namespace, and a `+` after an outer class.
    pub name: String,
    /// The names that older slots may use.
    pub former_names: Vec<String>,
    /// The names of its base classes, other than the engine's.
    pub bases: Vec<String>,
    /// A [`Shape::Struct`] of the fields, with their labels, ranges and tooltips.
    pub shape: Shape,
    /// A [`Value::Struct`] of each field's initial value. An initialiser that can't be evaluated
    /// without running the script is given as its type's zero.
    pub defaults: Value,
    /// Its other properties, whose values are known only while a script is running.
    pub properties: Vec<ScriptProperty>,
}

impl ScriptProperty {
    /// Converts a value to the property's type, or returns `None` if it doesn't fit.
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
    /// Whether it has a setter, which receives any value that a slot has saved for it.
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

    /// Lists the saved values that are not used because their fields' types have changed. Each is
    /// given by its path, such as `Waves.Count`.
    pub fn misfits(&self, saved: &Value) -> Vec<String> {
        let mut paths = Vec::new();
        fields::find_mismatches(saved, self.settable().map(|(field, _)| field), "", &mut paths);
        paths
    }

    /// Whether this is the named class, or derives from it.
    pub fn is_a(&self, class: &str) -> bool {
        self.name == class || self.bases.iter().any(|base| base == class)
    }

    /// Whether a value that is saved under this name, which may be a former one, sets a member.
    pub fn has_member(&self, name: &str) -> bool {
        self.member(name).is_some()
    }

    /// The saved values, with each that has a field's former name under the current one.
    pub fn with_current_names(&self, saved: &Value) -> Value {
        let mut fields = saved.fields().to_vec();
        for (field, _) in self.settable() {
            let mut names = [&field.name].into_iter().chain(&field.former_names);
            let found = names.find_map(|name| fields.iter().position(|it| it.0 == *name));
            // A former name may be another field's current one.
            let is_own = |&at: &usize| self.member(&fields[at].0).is_some_and(|it| it == field);
            if let Some(at) = found.filter(is_own) {
                fields[at].0.clone_from(&field.name);
            }
        }
        Value::Struct(fields)
    }

    /// Lists the assets that the saved values refer to. Each comes with its path, such as
    /// `Waves.Boss`, and the kind of asset that its field accepts.
    pub fn assets_in(&self, saved: &Value) -> Vec<(String, &'static str, AssetId)> {
        let mut found = Vec::new();
        for (field, _) in self.settable() {
            if let Some(value) = fields::saved(field, saved) {
                fields::find_assets(value, &field.shape, &field.name, &mut found);
            }
        }
        found
    }

    /// Returns the value to save for a field, given the edited value `shown`. Saved struct members
    /// that don't fit the field's current type are carried over, so that the edit doesn't lose
    /// them.
    pub fn with_unused(&self, field: &Field, shown: &Value, saved: &Value) -> Value {
        let mut value = shown.clone();
        if let Some(saved) = fields::saved(field, saved) {
            fields::keep_unused(&mut value, saved, &field.shape);
        }
        value
    }

    /// A struct shape with a field for each member that a slot may hold a value for.
    pub(crate) fn saved_shape(&self) -> Shape {
        let fields = self.settable().map(|(field, _)| field.clone()).collect();
        Shape::Struct(StructShape::new(self.name.clone(), fields))
    }

    /// Each field and its default.
    pub(crate) fn fields(&self) -> impl Iterator<Item = (&Field, &Value)> {
        let fields = if let Shape::Struct(shape) = &self.shape { &shape.fields[..] } else { &[] };
        fields.iter().zip(self.defaults.fields().iter().map(|(_, default)| default))
    }

    /// Whether a reload from the `older` class keeps the running value of the member saved as
    /// `name`.
    pub(crate) fn inherits(&self, older: &Self, name: &str) -> bool {
        let kind = |class: &Self| {
            class.member(name).map(|field| match field.shape {
                // All number types count as one, since a reload converts between them.
                Shape::Int(_) | Shape::F64 => (discriminant(&Shape::F32), None),
                // An object doesn't outlive its class's name, so a data asset is loaded again.
                ref other => (discriminant(other), data_class_in(other)),
            })
        };
        kind(self) == kind(older)
    }

    /// The member that a slot can set under this current or former name.
    fn member(&self, name: &str) -> Option<&Field> {
        let all = || self.settable().map(|(field, _)| field);
        let renamed = || all().find(|it| it.former_names.iter().any(|former| former == name));
        all().find(|it| it.name == name).or_else(renamed)
    }

    /// Whether a name differs from this one only in namespace or letter case.
    pub(crate) fn resembles(&self, name: &str) -> bool {
        let last = |name: &str| name.rsplit(['.', '+']).next().map(str::to_lowercase);
        last(name) == last(&self.name)
    }

    /// Each member that a slot can set, and its default value.
    pub(crate) fn settable(&self) -> impl Iterator<Item = (&Field, &Value)> {
        let writable = self.properties.iter().filter(|property| property.is_writable);
        self.fields().chain(writable.map(|property| (&property.field, &property.zero)))
    }

    pub(crate) fn new(info: &ClassInfo) -> Self {
        let saved = info.fields.iter().map(|it| (fields::to_field(&it.field), &it.default));
        let (defaults, saved) =
            saved.map(|(field, default)| ((field.name.clone(), default.clone()), field)).unzip();
        let properties = info.properties.iter().map(|it| {
            let field = fields::to_field(&it.field);
            ScriptProperty { zero: fields::zero(&field.shape), field, is_writable: it.is_writable }
        });
        Self {
            name: info.name.clone(),
            former_names: info.former_names.clone(),
            bases: info.bases.clone(),
            shape: Shape::Struct(StructShape::new(info.name.clone(), saved)),
            defaults: Value::Struct(defaults),
            properties: properties.collect(),
        }
    }
}

/// The class of the data assets in a field or in its list, if it holds any.
fn data_class_in(shape: &Shape) -> Option<&'static str> {
    match shape {
        Shape::Asset(kind) => DataAsset::class_in_kind(kind),
        Shape::List(item) => data_class_in(item),
        _ => None,
    }
}

pub(crate) fn shapes(classes: &[ScriptClass]) -> ScriptShapes {
    let mut shapes = ScriptShapes::default();
    for class in classes {
        shapes.add(&class.name, &class.former_names, class.saved_shape());
    }
    shapes
}
