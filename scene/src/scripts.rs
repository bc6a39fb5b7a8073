//! Which C# scripts an entity has, and the values saved for their fields.

use std::sync::Arc;

use filbert_ecs::reflect::{Field, Name, Reflect, Shape, Value};
use rustc_hash::FxHashMap;

/// The C# scripts on an entity.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub struct Scripts {
    /// One slot for each script.
    pub slots: Vec<ScriptSlot>,
}

impl Scripts {
    /// A component with just one script.
    pub fn single(slot: ScriptSlot) -> Self {
        Self { slots: vec![slot] }
    }
}

/// One script on an entity. It is plain data, so it outlives a class or field that goes missing.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct ScriptSlot {
    /// The class's name, with its namespace.
    pub class: String,
    /// Whether the script runs.
    pub enabled: bool,
    /// A struct of the fields that were given a value here; the rest keep the class's defaults.
    pub fields: Value,
}

impl Default for ScriptSlot {
    fn default() -> Self {
        Self::new("")
    }
}

impl ScriptSlot {
    /// An enabled script with no saved values.
    pub fn new(class: impl Into<String>) -> Self {
        Self { class: class.into(), enabled: true, fields: Value::default() }
    }

    /// This slot with one more saved value.
    pub fn with_field(mut self, name: impl Into<Name>, value: Value) -> Self {
        self.set_field(name, value);
        self
    }

    /// The value saved for a field.
    pub fn field(&self, name: &str) -> Option<&Value> {
        self.fields.field(name)
    }

    /// Saves a value for a field, in place of any that it had.
    pub fn set_field(&mut self, name: impl Into<Name>, value: Value) {
        let name = name.into();
        let Value::Struct(fields) = &mut self.fields else {
            self.fields = Value::with_field(name, value);
            return;
        };
        match fields.iter_mut().find(|(key, _)| *key == name) {
            Some((_, saved)) => *saved = value,
            None => fields.push((name, value)),
        }
    }
}

/// The fields of the compiled script classes, as a transient resource. With it, a scene that is
/// loaded finds classes and fields by their former names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScriptShapes {
    classes: Arc<Vec<(String, Shape)>>,
    by_name: FxHashMap<String, usize>,
    has_former_names: bool,
}

impl ScriptShapes {
    /// Adds a class, with a [`Shape::Struct`] of its saved fields. If one class's current name is
    /// another's former name, the current name wins.
    pub fn add(&mut self, name: &str, former_names: &[String], shape: Shape) {
        self.has_former_names |= !former_names.is_empty() || has_former_names(&shape);
        self.by_name.insert(name.to_owned(), self.classes.len());
        for former in former_names {
            self.by_name.entry(former.clone()).or_insert(self.classes.len());
        }
        Arc::make_mut(&mut self.classes).push((name.to_owned(), shape));
    }

    /// Whether this is a clone of `other`, and neither has changed since.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.classes, &other.classes)
    }

    /// Finds a class by its current or former name, and gives its current name and its fields.
    pub fn class(&self, name: &str) -> Option<(&str, &Shape)> {
        self.by_name.get(name).map(|&index| (&*self.classes[index].0, &self.classes[index].1))
    }

    /// The fields of every class.
    pub fn shapes(&self) -> impl Iterator<Item = &Shape> {
        self.classes.iter().map(|(_, shape)| shape)
    }

    /// The former names of the class with this current name, in no fixed order.
    pub fn former_names(&self, name: &str) -> impl Iterator<Item = &str> {
        let aliases = self.by_name.iter().filter(move |(_, index)| self.classes[**index].0 == name);
        aliases.map(|(former, _)| former.as_str()).filter(move |former| *former != name)
    }

    /// Whether any class, field or member of an enum has a former name.
    pub fn has_former_names(&self) -> bool {
        self.has_former_names
    }
}

fn has_former_names(shape: &Shape) -> bool {
    let in_field = |field: &Field| !field.former_names.is_empty() || has_former_names(&field.shape);
    match shape {
        Shape::List(item) => has_former_names(item),
        Shape::Struct(shape) => shape.fields.iter().any(in_field),
        Shape::Enum(shape) => shape.variants.iter().any(|it| !it.former_names.is_empty()),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn setting_a_field_again_keeps_its_place() {
        let slot = ScriptSlot::new("Player")
            .with_field("A", Value::Int(1))
            .with_field("B", Value::Int(2))
            .with_field("A", Value::Int(3));
        let expected = [("A".into(), Value::Int(3)), ("B".into(), Value::Int(2))];
        assert_eq!(slot.fields.fields(), expected);
    }

    #[test]
    fn a_slot_that_names_only_its_class_is_enabled() {
        let saved = Value::with_field("class", Value::String("Player".into()));
        assert_eq!(ScriptSlot::from_value(&saved).unwrap(), ScriptSlot::new("Player"));
    }
}
