//! A world's state as bytes that another process can continue from.
//!
//! Each part of the state has its own `serialize` and `deserialize`. The bytes hold no fact twice,
//! so they cannot contradict themselves: the slots' locations come from the tables, for example.

mod streams;

pub(crate) use streams::{WorldReader, WorldWriter};

use rustc_hash::FxHashMap;

use super::{State, World};
use crate::Entity;
use crate::component::{ComponentId, ComponentInfo, Components, Role, Usage};
use crate::reflect::{DecodeError, Decoder, Encoder, Reflect, ReflectError, Value};
use crate::schedule::AMBIGUOUS_LOCALS;
use crate::storage::{Slots, Tables, Tracking};
use crate::system::{Channels, SystemRecords};
use crate::world::resources::Resources;
use streams::SavedType;

/// What a flag has for a fingerprint.
const FLAG: &str = "flag";
/// What types with no reflection have for fingerprints.
const TRANSIENT: &str = "transient";
const CLONED: &str = "cloned";

const WRONG_COUNT: DecodeError = DecodeError::Invalid("number of values");

const TRACKING: [Tracking; 2] = [Tracking::Changed, Tracking::Added];

/// All that a [`Snapshot`](crate::Snapshot) holds, in a form that can be stored.
///
/// Unlike a snapshot it has only what reflection sees: `#[reflect(skip)]` fields and transient
/// types come back as their defaults. It has no checksum; that is up to the file that holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SerializedWorld {
    /// The types that `bytes` refers to, by their place in this list.
    pub types: Vec<SerializedType>,
    /// The state, in the layout of [`VERSION`](Self::VERSION).
    pub bytes: Vec<u8>,
}

impl SerializedWorld {
    /// Changes whenever the meaning of older bytes does. An optional section at their end has a
    /// version of its own.
    pub const VERSION: u32 = 1;
}

/// A type of component, resource, event or local in a [`SerializedWorld`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SerializedType {
    /// Its stable name.
    pub name: String,
    /// Its [`Shape::fingerprint`](crate::reflect::Shape::fingerprint), `transient`, `cloned` or
    /// `flag`.
    pub fingerprint: String,
}

#[cfg(feature = "serde")]
impl SerializedType {
    /// Whether the fingerprint is that of a shape.
    pub(crate) fn has_fields(&self) -> bool {
        ![FLAG, TRANSIENT, CLONED].contains(&&*self.fingerprint)
    }
}

/// Reflected values that are written apart from an image, each with its type and its bytes.
type ValuesApart = Vec<(ComponentId, Value, Vec<u8>)>;

/// For each type, the bytes of the values that were written apart from an image.
type InputsApart<'a> = FxHashMap<ComponentId, Decoder<'a>>;

/// Why a [`SerializedWorld`] could not be made or restored. The world is unchanged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SerializationError {
    #[error("`{0}` cannot be saved; derive Reflect and register it, or declare it transient")]
    Undescribed(String),
    #[error(
        "`{0}` is only cloned, so it cannot be saved; give it a type to be saved as, with \
         `register_cloned_as` or #[reflect(saved_as = …)]"
    )]
    CloneOnly(String),
    #[error("two transient or cloned types are named `{0}`; rename one")]
    AmbiguousName(String),
    #[error("it holds `{0}`, which this program has not registered")]
    UnknownType(String),
    #[error("the fields of `{name}` have changed: it was saved as `{saved}` and is now `{now}`")]
    ChangedType { name: String, saved: String, now: String },
    #[error("the system `{0}` {AMBIGUOUS_LOCALS}")]
    AmbiguousSystem(String),
    #[error(
        "the observer `{0}` looks like another, so there is no telling whose the saved `Local`s \
         are; make each a function with a name of its own"
    )]
    AmbiguousObserver(String),
    #[error(transparent)]
    Damaged(#[from] DecodeError),
    #[error(transparent)]
    BadValue(#[from] ReflectError),
}

impl World {
    /// Serialises the world's state. Call it between frames, since queued commands are not
    /// included.
    ///
    /// Every type that any entity has had must be registered, since even an empty table has its
    /// place in the order of iteration.
    #[doc(alias = "serialize")]
    pub fn image(&self) -> Result<SerializedWorld, SerializationError> {
        self.write_image(None)
    }

    /// Makes an image. With `apart`, the reflected values go there instead.
    pub(crate) fn write_image(
        &self,
        apart: Option<&mut ValuesApart>,
    ) -> Result<SerializedWorld, SerializationError> {
        let (state, components) = (&self.state, &self.components);
        let mut out = WorldWriter { bytes: Encoder::new(), components, types: Vec::new(), apart };
        out.tick(state.tick);
        state.slots.serialize(&mut out.bytes);
        state.tables.serialize(&mut out)?;
        state.tables.serialize_flags(&mut out)?;
        state.resources.serialize(&mut out)?;
        state.records.serialize(&mut out)?;
        state.channels.serialize(&mut out)?;
        state.resources.serialize_changes(&state.records, &mut out)?;
        state.records.serialize_watches(&mut out)?;
        state.records.serialize_identities(&mut out.bytes);
        if let Some(name) = out.bytes.take_left_out() {
            return Err(SerializationError::CloneOnly(name.into()));
        }

        let infos = || out.types.iter().map(|&id| &self.components[id]);
        // The tracking flags come last, because only now is the list of types complete.
        for info in infos() {
            TRACKING.map(|tracking| info.tracks(tracking)).encode(&mut out.bytes);
        }
        let types = infos().map(|info| SerializedType {
            name: info.name().into(),
            fingerprint: fingerprint(info),
        });
        Ok(SerializedWorld { types: types.collect(), bytes: out.bytes.into_bytes() })
    }

    /// Replaces the state with a serialised one, as [`restore`](Self::restore) does with a
    /// snapshot.
    ///
    /// Types are matched by name. So first register them, in any order, and
    /// [`prepare`](crate::Schedule::prepare) the schedule, which registers its systems' locals.
    /// Systems find their locals by their own names. Damaged bytes give either an error or a
    /// consistent world.
    #[doc(alias = "deserialize")]
    pub fn restore_image(
        &mut self,
        serialized: &SerializedWorld,
    ) -> Result<(), SerializationError> {
        self.restore_image_if(serialized, |_| Ok(()))
    }

    /// Like `restore_image`, but `check` may refuse the systems' records before anything changes.
    pub(crate) fn restore_image_if(
        &mut self,
        serialized: &SerializedWorld,
        check: impl FnOnce(&SystemRecords) -> Result<(), SerializationError>,
    ) -> Result<(), SerializationError> {
        let (components, state) = self.read_image(serialized, None)?;
        check(&state.records)?;
        self.install_image(components, state);
        Ok(())
    }

    /// Reads an image, and changes nothing. With `apart`, the reflected values come from there.
    pub(crate) fn read_image(
        &self,
        serialized: &SerializedWorld,
        apart: Option<InputsApart<'_>>,
    ) -> Result<(Components, State), SerializationError> {
        let mut components = self.components.clone();
        let removal_item = components.register_if_new::<Entity>();
        let body_len = serialized.bytes.len().checked_sub(serialized.types.len() * TRACKING.len());
        let (body, flags) = serialized.bytes.split_at(body_len.ok_or(DecodeError::Truncated)?);

        let (mut flags, mut types) = (Decoder::new(flags), Vec::new());
        for saved in &serialized.types {
            let id = find(&components, saved)?;
            components.use_as(id, usage(saved));
            let tracked = <[bool; 2]>::decode(&mut flags)?;
            for (tracking, _) in TRACKING.into_iter().zip(tracked).filter(|&(_, on)| on) {
                components.track(id, tracking);
            }
            types.push(SavedType { id, tracked });
        }

        let mut input =
            WorldReader { bytes: Decoder::new(body), components: &components, types, apart };
        let tick = input.tick()?;
        let mut slots = Slots::deserialize(&mut input.bytes)?;
        let mut tables = Tables::deserialize(&mut input, &mut slots, tick)?;
        for _ in serialized.types.iter().filter(|saved| usage(saved) == Usage::Flag) {
            tables.deserialize_flag(&mut input)?;
        }
        let mut resources = Resources::deserialize(&mut input, tick)?;
        let mut records = SystemRecords::deserialize(&mut input)?;
        let channels = Channels::deserialize(&mut input, &records, removal_item)?;
        resources.deserialize_changes(&records, &mut input)?;
        records.deserialize_watches(&mut input)?;
        records.deserialize_identities(&mut input.bytes)?;
        if input.bytes.remaining() != 0 {
            return Err(DecodeError::Invalid("ending").into());
        }
        if input.apart.iter().flatten().any(|(_, values)| values.remaining() != 0) {
            return Err(WRONG_COUNT.into());
        }
        let observers = self.hooks.observers.claims();
        let outcome = records.check_claims(&observers, false);
        outcome.map_err(|name| SerializationError::AmbiguousObserver(name.into()))?;
        Ok((components, State { slots, tables, resources, channels, records, tick }))
    }

    /// Takes on what [`read_image`](Self::read_image) gave.
    pub(crate) fn install_image(&mut self, components: Components, state: State) {
        self.components = components;
        self.replace_state(state);
        self.rebuild_outside_state();
    }
}

fn usage(saved: &SerializedType) -> Usage {
    if saved.fingerprint == FLAG { Usage::Flag } else { Usage::Value }
}

fn fingerprint(info: &ComponentInfo) -> String {
    if info.is_flag() {
        return FLAG.into();
    }
    let unreflected = if info.role() == Role::Cloned { CLONED } else { TRANSIENT };
    info.shape().map_or_else(|| unreflected.into(), |shape| shape.fingerprint())
}

fn unreflected_named<'a>(
    components: &'a Components,
    name: &str,
) -> Result<Option<&'a ComponentInfo>, SerializationError> {
    let named = components.iter().filter(|info| info.name() == name);
    let mut all = named.filter(|info| matches!(info.role(), Role::Transient | Role::Cloned));
    match (all.next(), all.next()) {
        (first, None) => Ok(first),
        _ => Err(SerializationError::AmbiguousName(name.into())),
    }
}

fn find(
    components: &Components,
    saved: &SerializedType,
) -> Result<ComponentId, SerializationError> {
    let named = [components.by_name(&saved.name), unreflected_named(components, &saved.name)?];
    let mut named = named.into_iter().flatten();
    let fits = |info: &&ComponentInfo| match usage(saved) {
        Usage::Flag => info.allows(Usage::Flag),
        _ => fingerprint(info) == saved.fingerprint,
    };
    if let Some(info) = named.clone().find(fits) {
        return Ok(info.id());
    }
    let (name, saved) = (saved.name.clone(), saved.fingerprint.clone());
    Err(match named.next() {
        Some(info) => SerializationError::ChangedType { name, saved, now: fingerprint(info) },
        None => SerializationError::UnknownType(name),
    })
}
