//! Patches: changes to a reflected value that can be applied to the same component on many
//! entities.

use filbert::ecs::reflect::{Step, Value};

/// A change at a path within a value.
#[derive(Clone, Debug)]
pub(super) struct Patch {
    pub path: Vec<Step>,
    pub op: PatchOp,
}

#[derive(Clone, Debug)]
pub(super) enum PatchOp {
    Set(Value),
    /// Sets a field only if it is missing, so that a later patch can set a part of it.
    SetIfMissing(Value),
    /// Adds an item to a list.
    Push(Value),
    /// Removes a list item or a field. A removed field gets its default from its type.
    Remove,
}

impl Patch {
    /// Applies the patch. It does nothing if the value has no such path.
    pub fn apply(&self, whole: &mut Value) {
        match (&self.op, whole.at_mut(&self.path)) {
            (PatchOp::Set(new), Some(old)) => old.clone_from(new),
            (PatchOp::Push(new), Some(Value::List(items))) => items.push(new.clone()),
            (PatchOp::Push(_), _)
            | (PatchOp::SetIfMissing(_), Some(_))
            | (PatchOp::Remove, None) => {}
            (PatchOp::Set(new) | PatchOp::SetIfMissing(new), None) => {
                if let Some((Step::Field(name), outer)) = self.path.split_last()
                    && let Some(Value::Struct(fields)) = whole.at_mut(outer)
                {
                    fields.push((name.clone(), new.clone()));
                }
            }
            (PatchOp::Remove, Some(_)) => {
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

/// A copy of `value` with every patch applied.
pub(super) fn patched(value: &Value, patches: &[Patch]) -> Value {
    let mut value = value.clone();
    patches.iter().for_each(|patch| patch.apply(&mut value));
    value
}
