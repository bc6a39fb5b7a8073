//! Reflection of maps, as lists of entries with a `key` and a `value`, and of sets, as lists.
//!
//! A hash map's own order differs between processes, so its entries go in the order of their bytes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::convert::identity;
use std::hash::{BuildHasher, Hash};

use xxhash_rust::xxh3::xxh3_64;

use super::field::remapped;
use super::{
    DecodeError, Decoder, Encoder, Field, Reflect, ReflectError, ReflectField, Shape, StructShape,
    Value,
};
use crate::names::short_type_name;
use crate::{Component, Entity};

/// A map, or a set, whose values are `()`.
trait Keyed: Default {
    type Key: ReflectField;
    type Item: ReflectField;
    const IS_SET: bool;
    const IS_SORTED: bool;

    fn entries(&self) -> impl ExactSizeIterator<Item = (&Self::Key, &Self::Item)>;
    /// Adds an entry unless its key is there already, and says whether it did.
    fn add(&mut self, key: Self::Key, item: Self::Item) -> bool;

    fn entry_shape() -> Shape {
        let (key, item) = (Self::Key::field_shape(), Self::Item::field_shape());
        if Self::IS_SET {
            return key;
        }
        let names = [short_type_name::<Self::Key>(), short_type_name::<Self::Item>()];
        let fields = vec![Field::new("key", key), Field::new("value", item)];
        Shape::Struct(StructShape::new(format!("Entry<{}>", names.join(", ")), fields))
    }

    fn entry_to_value((key, item): (&Self::Key, &Self::Item)) -> Value {
        let (key, item) = (Self::Key::field_to_value(key), Self::Item::field_to_value(item));
        match Self::IS_SET {
            true => key,
            false => Value::Struct(vec![("key".into(), key), ("value".into(), item)]),
        }
    }

    fn add_value(&mut self, entry: &Value) -> Result<(), ReflectError> {
        let (mut key, mut item) = (Self::Key::field_default(), Self::Item::field_default());
        if Self::IS_SET {
            Self::Key::field_apply(&mut key, entry)?;
        } else {
            for (name, value) in entry.expect_struct()? {
                let applied = match &**name {
                    "key" => Self::Key::field_apply(&mut key, value),
                    "value" => Self::Item::field_apply(&mut item, value),
                    _ => Err(ReflectError::new("an entry has only a `key` and a `value`")),
                };
                applied.map_err(|error| error.in_field(name.clone()))?;
            }
        }
        let key_value = entry.field("key").filter(|_| !Self::IS_SET).unwrap_or(entry);
        let twice = || ReflectError::expected("a key that no earlier entry has", key_value);
        self.add(key, item).then_some(()).ok_or_else(twice)
    }

    fn encode_entry((key, item): (&Self::Key, &Self::Item), out: &mut Encoder) {
        Self::Key::field_encode(key, out);
        Self::Item::field_encode(item, out);
    }

    /// The entries, in an order that depends only on what they hold.
    fn in_order(&self) -> Vec<(&Self::Key, &Self::Item)> {
        if Self::IS_SORTED {
            return self.entries().collect();
        }
        let mut out = Encoder::new();
        let mut encoded = Vec::from_iter(self.entries().map(|entry| {
            let start = out.as_bytes().len();
            Self::encode_entry(entry, &mut out);
            (start..out.as_bytes().len(), entry)
        }));
        encoded.sort_unstable_by_key(|(bytes, _)| &out.as_bytes()[bytes.clone()]);
        encoded.into_iter().map(|(_, entry)| entry).collect()
    }

    fn encode_entries(&self, out: &mut Encoder) {
        out.length(self.entries().len());
        if Self::IS_SORTED {
            self.entries().for_each(|entry| Self::encode_entry(entry, out));
        } else if out.is_for_hash() {
            // A sum has no order either, and needs no sort.
            let sum = out.aside(|out| {
                self.entries().fold(0, |sum: u64, entry| {
                    out.clear();
                    Self::encode_entry(entry, out);
                    sum.wrapping_add(xxh3_64(out.as_bytes()))
                })
            });
            sum.encode(out);
        } else {
            self.in_order().into_iter().for_each(|entry| Self::encode_entry(entry, out));
        }
    }
}

macro_rules! reflect_keyed {
    ($([$($generics:tt)*] $type:ty, $Item:ty, set: $is_set:literal, sorted: $is_sorted:literal,
        $entry:expr, |$this:ident, $key:ident, $item:pat_param| $add:expr;)*) => {$(
        impl<$($generics)*> Keyed for $type {
            type Key = K;
            type Item = $Item;
            const IS_SET: bool = $is_set;
            const IS_SORTED: bool = $is_sorted;

            fn entries(&self) -> impl ExactSizeIterator<Item = (&K, &$Item)> {
                self.iter().map($entry)
            }

            fn add(&mut self, $key: K, $item: $Item) -> bool {
                let $this = self;
                $add
            }
        }

        impl<$($generics)*> Reflect for $type {
            fn shape() -> Shape {
                Shape::List(Box::new(Self::entry_shape()))
            }

            fn to_value(&self) -> Value {
                Value::List(self.in_order().into_iter().map(Self::entry_to_value).collect())
            }

            fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
                from_list(value).map(|new| *self = new)
            }

            fn encode(&self, out: &mut Encoder) {
                self.encode_entries(out);
            }

            fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                decode_entries(input)
            }

            fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
                map_entries(self, map);
            }
        }
    )*};
}

reflect_keyed! {
    [K: ReflectField + Ord, V: ReflectField] BTreeMap<K, V>, V, set: false, sorted: true,
        identity, |map, key, item| !map.contains_key(&key) && map.insert(key, item).is_none();
    [K: ReflectField + Ord] BTreeSet<K>, (), set: true, sorted: true,
        |key| (key, &()), |set, key, ()| set.insert(key);
    [K: ReflectField + Eq + Hash, V: ReflectField, S: BuildHasher + Clone + Default + Component]
        HashMap<K, V, S>, V, set: false, sorted: false,
        identity, |map, key, item| !map.contains_key(&key) && map.insert(key, item).is_none();
    [K: ReflectField + Eq + Hash, S: BuildHasher + Clone + Default + Component]
        HashSet<K, S>, (), set: true, sorted: false,
        |key| (key, &()), |set, key, ()| set.insert(key);
}

/// An error's path stops at the entry. A caller that sets aside the field at the end of the path
/// then keeps the whole map as written, rather than making up a key or a value.
fn from_list<M: Keyed>(value: &Value) -> Result<M, ReflectError> {
    let Value::List(entries) = value else { return Err(ReflectError::expected("a list", value)) };
    let mut new = M::default();
    for (index, entry) in entries.iter().enumerate() {
        new.add_value(entry)
            .map_err(|error| ReflectError::new(error.to_string()).in_item(index))?;
    }
    Ok(new)
}

fn decode_entries<M: Keyed>(input: &mut Decoder<'_>) -> Result<M, DecodeError> {
    let mut new = M::default();
    for _ in 0..input.length()? {
        if !new.add(M::Key::field_decode(input)?, M::Item::field_decode(input)?) {
            return Err(DecodeError::Invalid("map or set, with a key twice"));
        }
    }
    Ok(new)
}

/// If two keys become equal, the entry that came first stays.
fn map_entries<M: Keyed>(old: &mut M, map: &mut dyn FnMut(Entity) -> Entity) {
    let copy = || old.in_order().into_iter().map(|(key, item)| (key.clone(), item.clone())).unzip();
    if let Some((keys, items)) = remapped::<(Vec<M::Key>, Vec<M::Item>)>(copy, map) {
        *old = M::default();
        keys.into_iter().zip(items).for_each(|(key, item)| _ = old.add(key, item));
    }
}
