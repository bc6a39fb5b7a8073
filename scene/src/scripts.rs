//! Which C# scripts an entity has, and the values saved for their fields.

use filbert_ecs::reflect::{Name, Reflect, Value};

/// The C# scripts on an entity.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub struct Scripts {
    /// One for each script.
    pub slots: Vec<ScriptSlot>,
}

impl Scripts {
    /// Just one script.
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
    /// A struct of the fields that were given a value here; the rest keep the class's own.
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
