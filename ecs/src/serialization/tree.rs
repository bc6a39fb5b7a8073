//! What every self-describing format holds: bools, numbers, text, nothing, lists and maps.

use std::fmt;

use rustc_hash::FxHashSet;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use crate::reflect::{Fields, Value};

/// A [`Value`] of just those kinds. Nothing is `Option(None)`, and a map is a `Struct`.
pub(super) struct Tree<V>(pub V);

impl Serialize for Tree<&Value> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Bool(it) => it.serialize(serializer),
            Value::Int(it) => it.serialize(serializer),
            Value::UInt(it) => it.serialize(serializer),
            Value::F32(it) => it.serialize(serializer),
            Value::F64(it) => it.serialize(serializer),
            Value::String(it) => it.serialize(serializer),
            Value::Option(None) => serializer.serialize_none(),
            Value::List(items) => serializer.collect_seq(items.iter().map(Tree)),
            Value::Struct(all) => serializer.collect_map(all.iter().map(|it| (&it.0, Tree(&it.1)))),
            other => Err(ser::Error::custom(format!("{other:?} has no readable form"))),
        }
    }
}

impl<'de> Deserialize<'de> for Tree<Value> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue).map(Tree)
    }
}

struct AnyValue;

macro_rules! visit {
    ($($method:ident($($it:ident: $type:ty)?) => $value:expr;)*) => {$(
        fn $method<E>(self $(, $it: $type)?) -> Result<Value, E> {
            Ok($value)
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a bool, a number of up to 64 bits, text, nothing, a list or a map")
    }

    visit! {
        visit_bool(it: bool) => Value::Bool(it);
        visit_i64(it: i64) => Value::Int(it);
        visit_u64(it: u64) => Value::UInt(it);
        visit_f32(it: f32) => Value::F32(it);
        visit_f64(it: f64) => Value::F64(it);
        visit_str(it: &str) => Value::String(it.into());
        visit_none() => Value::Option(None);
        visit_unit() => Value::Option(None);
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(Tree(item)) = input.next_element()? {
            items.push(item);
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let mut fields = Fields::new();
        while let Some((name, Tree(value))) = input.next_entry::<String, _>()? {
            fields.push((name.into(), value));
        }
        let mut seen = FxHashSet::default();
        if let Some((name, _)) = fields.iter().find(|(name, _)| !seen.insert(&**name)) {
            return Err(de::Error::custom(format!("`{name}` is there twice")));
        }
        Ok(Value::Struct(fields))
    }
}
