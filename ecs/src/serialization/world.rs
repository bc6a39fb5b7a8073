//! serde for a whole world.
//!
//! The readable form is the world's [image](World::image) with every reflected value taken out and
//! written by name. What remains is bookkeeping, such as free ids and change ticks, and stays bytes.
//! So whatever an image holds, this holds too.

use std::collections::VecDeque;
use std::fmt::Write;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::tree::Tree;
use super::{VERSION, envelope, readable};
use crate::component::{ComponentId, ComponentInfo, Components};
use crate::reflect::{Decoder, Encoder, Name, Reflect, ReflectError, Value};
use crate::storage::Table;
use crate::world::State;
use crate::{Entity, SerializationError, SerializedType, SerializedWorld, World};

const _: () = assert!(SerializedWorld::VERSION == 1, "a new world layout is a new `VERSION`");

/// What the envelope of a world's bytes says that they are.
const KIND: &str = "World";

/// The only key of a value that is written as its bytes, because its fields don't give it back.
const BYTES: &str = "#bytes";

const PARTS: [&str; 6] =
    ["version", "tables", "resources", "locals_and_events", "types", "bookkeeping"];

/// A world's types, each with its name and fingerprint, and its bytes.
type Image = (Vec<(String, String)>, Vec<u8>);

/// A world as serde has read it. Give it to [`World::restore_data`].
#[derive(Clone, Debug)]
pub struct WorldData(Form);

#[derive(Clone, Debug)]
enum Form {
    Readable(Value),
    Binary(SerializedWorld),
}

/// Writes all that [`World::image`] does, and fails where that would.
impl Serialize for World {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return Tree(&self.to_tree().map_err(ser::Error::custom)?).serialize(serializer);
        }
        let (image, mut out) = (self.image().map_err(ser::Error::custom)?, Encoder::new());
        let types = image.types.into_iter().map(|it| (it.name, it.fingerprint));
        Image::encode(&(types.collect(), image.bytes), &mut out);
        envelope::seal(KIND, out.as_bytes()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for WorldData {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            let Tree(tree) = Tree::<Value>::deserialize(deserializer)?;
            let version = tree.field("version").and_then(Value::as_integer);
            let version = version.ok_or_else(|| "it is not a world: it has no `version`".into());
            version.and_then(envelope::check_version).map_err(de::Error::custom)?;
            return Ok(Self(Form::Readable(tree)));
        }
        let sealed = Vec::<u8>::deserialize(deserializer)?;
        let bytes = envelope::open(KIND, &sealed).map_err(de::Error::custom)?;
        let (types, bytes) = Image::decode(&mut Decoder::new(bytes)).map_err(de::Error::custom)?;
        let types =
            types.into_iter().map(|(name, fingerprint)| SerializedType { name, fingerprint });
        Ok(Self(Form::Binary(SerializedWorld { types: types.collect(), bytes })))
    }
}

fn to_hex(bytes: &[u8]) -> Value {
    let mut text = String::with_capacity(2 * bytes.len());
    bytes.iter().for_each(|byte| _ = write!(text, "{byte:02x}"));
    Value::String(text)
}

fn from_hex(tree: &Value) -> Result<Vec<u8>, ReflectError> {
    let digit = |digit: &u8| char::from(*digit).to_digit(16);
    let byte = |pair: &[u8]| Some((digit(&pair[0])? << 4 | digit(pair.get(1)?)?) as u8);
    let bytes = String::from_value(tree)?.as_bytes().chunks(2).map(byte).collect::<Option<_>>();
    bytes.ok_or_else(|| ReflectError::expected("hexadecimal bytes", tree))
}

fn occupied(state: &State) -> impl Iterator<Item = &Table> {
    state.tables.as_slice().iter().filter(|table| table.len() != 0)
}

fn entity_list(table: &Table) -> Value {
    Value::List(table.entities().iter().map(Entity::to_string).map(Value::String).collect())
}

/// The bytes of the value that a tree stands for.
fn encode_tree(info: &ComponentInfo, tree: &Value) -> Result<Vec<u8>, ReflectError> {
    let unreflected = || ReflectError::new("the type has no reflection");
    match tree.field(BYTES) {
        Some(bytes) => from_hex(bytes),
        None => info.encode_value(&readable::read(info.shape().ok_or_else(unreflected)?, tree)?),
    }
}

impl World {
    fn to_tree(&self) -> Result<Value, SerializationError> {
        let mut values = Vec::new();
        let image = self.write_image(Some(&mut values))?;
        // Each type's values are in the image's order: components, a resource, and then the rest.
        let mut queues = FxHashMap::<ComponentId, VecDeque<Value>>::default();
        for (id, value, bytes) in values {
            let info = &self.components[id];
            let tree = info.shape().map(|shape| readable::write(shape, &value));
            let tree = tree.filter(|tree| encode_tree(info, tree).is_ok_and(|it| it == bytes));
            let as_bytes = || Value::with_field(BYTES, to_hex(&bytes));
            queues.entry(id).or_default().push_back(tree.unwrap_or_else(as_bytes));
        }
        let mut take = |id, count: usize| {
            let queue = queues.get_mut(&id).filter(|queue| !queue.is_empty())?;
            let name = Name::from(self.components[id].name().to_owned());
            Some((name, Vec::from_iter(queue.drain(..count.min(queue.len())))))
        };
        let as_list = |(name, values)| (name, Value::List(values));

        let tables = Vec::from_iter(occupied(&self.state).map(|table| {
            let columns = table.components().iter().filter_map(|&id| take(id, table.len()));
            let components = ("components".into(), Value::Struct(columns.map(as_list).collect()));
            Value::Struct(vec![("entities".into(), entity_list(table)), components])
        }));
        let resources = self.state.resources.non_transient().filter_map(|it| take(it.id(), 1));
        let resources = resources.map(|(name, mut one)| (name, one.remove(0))).collect();
        let rest = self.components.iter().filter_map(|info| take(info.id(), usize::MAX));
        let rest = rest.map(as_list).collect();
        let types = image.types.into_iter().map(|it| vec![it.name, it.fingerprint].to_value());
        let parts = [
            VERSION.to_value(),
            Value::List(tables),
            Value::Struct(resources),
            Value::Struct(rest),
            Value::List(types.collect()),
            to_hex(&image.bytes),
        ];
        Ok(Value::Struct(PARTS.map(Name::from).into_iter().zip(parts).collect()))
    }

    /// Replaces the state with one that serde has read, as [`restore_image`](Self::restore_image)
    /// does. After an error, the world is as it was.
    ///
    /// In a format that people read, values are matched to today's types by name. So a type may
    /// have gained fields, and a value may have been edited.
    pub fn restore_data(&mut self, data: &WorldData) -> Result<(), SerializationError> {
        let tree = match &data.0 {
            Form::Binary(image) => return self.restore_image(image),
            Form::Readable(tree) => tree,
        };
        if let Some((name, _)) = tree.fields().iter().find(|(name, _)| !PARTS.contains(&&**name)) {
            return Err(ReflectError::new("a world has no such part")
                .in_field(name.clone())
                .into());
        }
        let mut components = self.components.clone();
        // Logs of removals hold these, and reading the image registers the type in the same way.
        components.register_if_new::<Entity>();
        let types = part(tree, "types", Vec::<[String; 2]>::from_value)?;
        let mut values = Values { components: &components, by_type: FxHashMap::default() };
        let entities = part(tree, "tables", |all| each(all, |table| values.add_table(table)))?;
        part(tree, "resources", |all| values.add_all(all, Values::add))?;
        part(tree, "locals_and_events", |all| {
            values
                .add_all(all, |values, info, list| each(list, |it| values.add(info, it)).map(drop))
        })?;

        let types = types.into_iter().map(|[name, fingerprint]| values.today(name, fingerprint));
        let image =
            SerializedWorld { types: types.collect(), bytes: part(tree, "bookkeeping", from_hex)? };
        let inputs = values.by_type.iter().map(|(&id, it)| (id, Decoder::new(&it.bytes)));
        let (components, state) = self.read_image(&image, Some(inputs.collect()))?;
        if !occupied(&state).map(entity_list).eq(entities) {
            let cause =
                "the entities differ from those in `bookkeeping`; only values may be edited";
            return Err(ReflectError::new(cause).in_field("tables").into());
        }
        self.install_image(components, state);
        Ok(())
    }
}

fn part<T>(
    tree: &Value,
    name: &'static str,
    read: impl FnOnce(&Value) -> Result<T, ReflectError>,
) -> Result<T, ReflectError> {
    let part = tree.field(name).ok_or_else(|| ReflectError::new("it is missing"));
    part.and_then(read).map_err(|error| error.in_field(name))
}

fn each<T>(
    list: &Value,
    mut read: impl FnMut(&Value) -> Result<T, ReflectError>,
) -> Result<Vec<T>, ReflectError> {
    let Value::List(items) = list else { return Err(ReflectError::expected("a list", list)) };
    items.iter().enumerate().map(|(index, it)| read(it).map_err(|it| it.in_item(index))).collect()
}

/// The values of one type, encoded in order.
#[derive(Default)]
struct Encoded {
    bytes: Vec<u8>,
    /// Whether any was written as bytes, which only a type with the same fields can decode.
    has_raw_bytes: bool,
}

struct Values<'a> {
    components: &'a Components,
    by_type: FxHashMap<ComponentId, Encoded>,
}

impl Values<'_> {
    fn add(&mut self, info: &ComponentInfo, tree: &Value) -> Result<(), ReflectError> {
        let encoded = self.by_type.entry(info.id()).or_default();
        encoded.has_raw_bytes |= tree.field(BYTES).is_some();
        encode_tree(info, tree).map(|bytes| encoded.bytes.extend(bytes))
    }

    /// Calls `add` for each entry of a map whose keys are the names of types.
    fn add_all(
        &mut self,
        map: &Value,
        add: impl Fn(&mut Self, &ComponentInfo, &Value) -> Result<(), ReflectError>,
    ) -> Result<(), ReflectError> {
        let components = self.components;
        map.expect_struct()?.iter().try_for_each(|(name, tree)| {
            let unknown = || ReflectError::new("this program has not registered that type");
            let info = components.by_name(name).ok_or_else(unknown);
            info.and_then(|info| add(self, info, tree)).map_err(|it| it.in_field(name.clone()))
        })
    }

    /// Returns the table's list of entities.
    fn add_table(&mut self, table: &Value) -> Result<Value, ReflectError> {
        let entities = part(table, "entities", Vec::<String>::from_value)?;
        let add_column = |values: &mut Self, info: &ComponentInfo, column: &Value| {
            let count = each(column, |tree| values.add(info, tree))?.len();
            let wrong = || ReflectError::expected("a value for each entity", column);
            (count == entities.len()).then_some(()).ok_or_else(wrong)
        };
        part(table, "components", |all| self.add_all(all, add_column))?;
        Ok(entities.to_value())
    }

    /// A saved type, with today's fingerprint if all of its values have been encoded afresh.
    fn today(&self, name: String, fingerprint: String) -> SerializedType {
        let mut saved = SerializedType { name, fingerprint };
        if let Some(info) = self.components.by_name(&saved.name).filter(|_| saved.has_fields())
            && let Some(shape) = info.shape()
            && self.by_type.get(&info.id()).is_none_or(|encoded| !encoded.has_raw_bytes)
        {
            saved.fingerprint = shape.fingerprint();
        }
        saved
    }
}
