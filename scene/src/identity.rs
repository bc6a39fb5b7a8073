//! Entities' names, and the stable ids that identify them across runs.

use std::fmt;

use filbert_ecs::reflect::{DecodeError, Decoder, Encoder, Reflect, ReflectError, Shape, Value};
use filbert_ecs::{Entity, Hook, World};
use rustc_hash::FxHashMap;

/// An entity's display name. It need not be unique.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Reflect)]
pub struct Name(pub String);

impl Name {
    /// A name with this text.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }
}

/// An entity's id in files, edits and scripts. Having one makes an entity part of the scene.
///
/// To change it, insert a new one: [`StableIds`] does not notice a write in place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
pub struct StableId(pub u64);

impl StableId {
    /// A random id, never zero, for an entity that is made in the editor. In play, use
    /// [`StableIds::next_id`], which is the same on every run.
    pub fn random() -> Self {
        let (high, low) = uuid::Uuid::new_v4().as_u64_pair();
        Self((high ^ low).max(1))
    }
}

impl fmt::Display for StableId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Formats an entity for a message, so that the reader can find it in its scene file.
///
/// It shows the [`StableId`] and the [`Name`]. An entity with no id shows its handle instead.
///
/// ```
/// use filbert_scene::{EntityDisplay, Name, StableId};
///
/// let mut world = filbert_ecs::World::new();
/// let entity = world.spawn((StableId(7), Name::new("Crate")));
/// assert_eq!(EntityDisplay::of(&world, entity).to_string(), r#"entity 7 ("Crate")"#);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct EntityDisplay<'a> {
    entity: Entity,
    id: Option<&'a StableId>,
    name: Option<&'a Name>,
}

impl<'a> EntityDisplay<'a> {
    /// Takes an id and a name that the caller has already looked up, as a system does.
    pub fn new(entity: Entity, id: Option<&'a StableId>, name: Option<&'a Name>) -> Self {
        Self { entity, id, name }
    }

    /// Looks the entity's id and name up in `world`.
    pub fn of(world: &'a World, entity: Entity) -> Self {
        Self::new(entity, world.get(entity), world.get(entity))
    }
}

impl fmt::Display for EntityDisplay<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.id {
            Some(id) => write!(f, "entity {id}")?,
            None => write!(f, "entity {}", self.entity)?,
        }
        self.name.map_or(Ok(()), |Name(name)| write!(f, " ({name:?})"))
    }
}

/// Finds entities by [`StableId`], and makes new ids.
#[derive(Clone, Debug, Default, Reflect)]
pub struct StableIds {
    issued: u64,
    entities: EntityIndex,
}

impl StableIds {
    /// The entity with this id. If several have it, the one that got it first.
    pub fn entity(&self, id: StableId) -> Option<Entity> {
        self.entities.0.get(&id.0).copied()
    }

    /// An id that no entity has, from a counter that is part of the world's state.
    pub fn next_id(&mut self) -> StableId {
        loop {
            self.issued += 1;
            // Multiplying by an odd number never repeats a value. It scatters the ids, so that they
            // stay clear of the small ones that people write by hand.
            let id = self.issued.wrapping_mul(0x9E37_79B9_7F4A_7C15);
            if !self.entities.0.contains_key(&id) {
                return StableId(id);
            }
        }
    }
}

/// A map from stable id to entity, which is reflected as a sorted list of pairs.
#[derive(Clone, Debug, Default)]
struct EntityIndex(FxHashMap<u64, Entity>);

impl EntityIndex {
    /// The entries in sorted order, so that the hash map's own order never affects a hash or a
    /// file.
    fn pairs(&self) -> Vec<[u64; 2]> {
        let mut pairs: Vec<_> = self.0.iter().map(|(&id, entity)| [id, entity.to_bits()]).collect();
        pairs.sort_unstable();
        pairs
    }

    fn from_pairs(pairs: Vec<[u64; 2]>) -> Self {
        let entries =
            pairs.into_iter().filter_map(|[id, bits]| Some((id, Entity::from_bits(bits)?)));
        Self(entries.collect())
    }
}

impl Reflect for EntityIndex {
    fn shape() -> Shape {
        <Vec<[u64; 2]>>::shape()
    }

    fn to_value(&self) -> Value {
        self.pairs().to_value()
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        Reflect::from_value(value).map(|pairs| *self = Self::from_pairs(pairs))
    }

    fn encode(&self, out: &mut Encoder) {
        self.pairs().encode(out);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Reflect::decode(input).map(Self::from_pairs)
    }
}

pub(crate) fn install(world: &mut World) {
    fn remember(entity: Entity, id: Option<StableId>, ids: Option<&mut StableIds>) {
        if let (Some(id), Some(ids)) = (id, ids) {
            ids.entities.0.entry(id.0).or_insert(entity);
        }
    }
    fn forget(hook: &mut Hook<'_>, entity: Entity) {
        if let (Some(&id), Some(ids)) = (hook.get::<StableId>(entity), hook.resource::<StableIds>())
            && ids.entity(id) == Some(entity)
            && let Some(ids) = hook.resource_mut::<StableIds>()
        {
            ids.entities.0.remove(&id.0);
        }
    }
    world.register::<Name>();
    world.register_state::<StableId>();
    world.register_state::<StableIds>();
    world.insert_resource(StableIds::default());
    world.on_add::<StableId>(|hook, entity| {
        remember(entity, hook.get(entity).copied(), hook.resource_mut());
    });
    world.on_remove::<StableId>(forget);
    world.on_replace::<StableId>(|hook, entity| {
        forget(hook, entity);
        hook.commands().queue(move |world| {
            remember(entity, world.get(entity).copied(), world.resource_mut());
        });
    });
}
