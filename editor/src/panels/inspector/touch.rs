//! What the user did to a value, in a form that can be done again to others like it.

use filbert::ecs::reflect::{Step, Value};

/// A change at a path within a value.
#[derive(Clone, Debug)]
pub(super) struct Touch {
    pub path: Vec<Step>,
    pub change: Change,
}

#[derive(Clone, Debug)]
pub(super) enum Change {
    Set(Value),
    /// Gives a field a value only if it has none, so that a part of it can then be set.
    Seed(Value),
    /// Adds an item to a list.
    Push(Value),
    /// Takes away an item, or a field, which its type then fills with the default.
    Remove,
}

impl Touch {
    /// Does nothing to a value that has no such place.
    pub fn apply(&self, whole: &mut Value) {
        match (&self.change, whole.at_mut(&self.path)) {
            (Change::Set(new), Some(old)) => old.clone_from(new),
            (Change::Push(new), Some(Value::List(items))) => items.push(new.clone()),
            (Change::Push(_), _) | (Change::Seed(_), Some(_)) | (Change::Remove, None) => {}
            (Change::Set(new) | Change::Seed(new), None) => {
                if let Some((Step::Field(name), outer)) = self.path.split_last()
                    && let Some(Value::Struct(fields)) = whole.at_mut(outer)
                {
                    fields.push((name.clone(), new.clone()));
                }
            }
            (Change::Remove, Some(_)) => {
                let Some((last, outer)) = self.path.split_last() else {
                    return *whole = Value::default();
                };
                match (whole.at_mut(outer), last) {
                    (Some(Value::List(items)), Step::Index(index)) => _ = items.remove(*index),
                    (
                        Some(Value::Struct(fields) | Value::Variant(_, fields)),
                        Step::Field(name),
                    ) => {
                        fields.retain(|(other, _)| other != name);
                    }
                    _ => {}
                }
            }
        }
    }
}

/// A copy of `value` with every touch applied.
pub(super) fn touched(value: &Value, touches: &[Touch]) -> Value {
    let mut value = value.clone();
    touches.iter().for_each(|touch| touch.apply(&mut value));
    value
}
