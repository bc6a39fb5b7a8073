//! Converts [`Data`] to a [`Value`] in the memory of an earlier one. A scene's components of one
//! type are nearly always written alike, so after the first they need no allocation.

use filbert_ecs::Entity;
use filbert_ecs::reflect::{Fields, Value};
use filbert_scene::{AssetId, StableId};

use super::{AssetLink, Data, DataFields};

impl Data {
    /// Sets `value` to what [`attach`](Self::attach) would return. If it returns true, every field
    /// and variant that `value` now holds was there before, in the same place.
    #[inline]
    pub(crate) fn attach_over(
        &self,
        value: &mut Value,
        entity: &impl Fn(StableId) -> Option<Entity>,
        asset: &mut impl FnMut(&AssetLink) -> Option<AssetId>,
    ) -> bool {
        match (self, &mut *value) {
            (Self::Bool(new), Value::Bool(old)) => *old = *new,
            (Self::Int(new), Value::Int(old)) => *old = *new,
            (Self::F32(new), Value::F32(old)) => *old = *new,
            (Self::F64(new), Value::F64(old)) => *old = *new,
            _ => return self.attach_tree_over(value, entity, asset),
        }
        true
    }

    fn attach_tree_over(
        &self,
        value: &mut Value,
        entity: &impl Fn(StableId) -> Option<Entity>,
        asset: &mut impl FnMut(&AssetLink) -> Option<AssetId>,
    ) -> bool {
        let mut is_alike = true;
        match (self, &mut *value) {
            (Self::String(new), Value::String(old)) => old.clone_from(new),
            (Self::List(new), Value::List(old)) => {
                old.resize(new.len(), Value::Option(None));
                for (new, old) in new.iter().zip(old) {
                    is_alike &= new.attach_over(old, entity, asset);
                }
            }
            (Self::Struct(new), Value::Struct(old)) => {
                is_alike = attach_fields_over(new, old, entity, asset);
            }
            (Self::Variant(name, new), Value::Variant(was, old)) if is_same_name(name, was) => {
                is_alike = attach_fields_over(new, old, entity, asset);
            }
            _ => {
                *value = self.attach(entity, asset);
                is_alike = !matches!(
                    self.unwrapped(),
                    Self::List(_) | Self::Struct(_) | Self::Variant(..)
                );
            }
        }
        is_alike
    }
}

#[inline]
fn attach_fields_over(
    new: &DataFields,
    old: &mut Fields,
    entity: &impl Fn(StableId) -> Option<Entity>,
    asset: &mut impl FnMut(&AssetLink) -> Option<AssetId>,
) -> bool {
    let mut is_alike = new.len() <= old.len();
    old.resize_with(new.len(), Default::default);
    for ((name, data), (was, value)) in new.iter().zip(old) {
        if !is_same_name(name, was) {
            (*was, is_alike) = (name.clone(), false);
        }
        is_alike &= data.attach_over(value, entity, asset);
    }
    is_alike
}

/// Names that were read from text are usually shared, so their addresses are compared first.
#[inline]
fn is_same_name(a: &str, b: &str) -> bool {
    std::ptr::eq(a, b) || a == b
}
