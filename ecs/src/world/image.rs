//! A world's state as bytes that another process can continue from.
//!
//! Each part of the state writes and reads itself, beside its `copy_with`. The bytes hold no fact
//! twice: slots' locations come from the tables, for example, so the two cannot disagree.
#![allow(unsafe_code)]

use super::{State, World};
use crate::component::{ComponentId, ComponentInfo, Components, Role};
use crate::reflect::{DecodeError, Decoder, Encoder, Reflect};
use crate::storage::{Slots, Tables, Tracking, Values};
use crate::system::{Channels, Memories};
use crate::world::resources::Resources;
use crate::{Entity, Tick};

/// Far more than a run can reach, and far from overflowing.
const MAX_TICK: u64 = 1 << 62;

const TRACKING: [Tracking; 2] = [Tracking::Changed, Tracking::Added];

/// All that a [`Snapshot`](crate::Snapshot) holds, in a form that can be stored.
///
/// Unlike a snapshot it has only what reflection sees: `#[reflect(skip)]` fields and transient
/// types come back as their defaults. It has no checksum; that is up to the file that holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// The types that `bytes` refers to, by their place in this list.
    pub types: Vec<ImageType>,
    /// The state, in the layout of [`VERSION`](Self::VERSION).
    pub bytes: Vec<u8>,
}

impl Image {
    /// Changes whenever the meaning of the bytes does.
    pub const VERSION: u32 = 1;
}

/// A type of component, resource, event or local in an [`Image`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImageType {
    /// Its stable name.
    pub name: String,
    /// Its [`Shape::fingerprint`](crate::reflect::Shape::fingerprint), or `transient`.
    pub fingerprint: String,
}

/// Why an [`Image`] could not be made or restored. The world is as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ImageError {
    #[error("`{0}` cannot be saved; derive Reflect and register it, or declare it transient")]
    Undescribed(String),
    #[error("two transient types are named `{0}`; rename one")]
    AmbiguousName(String),
    #[error("it holds `{0}`, which this program has not registered")]
    UnknownType(String),
    #[error("the fields of `{name}` have changed: it was saved as `{saved}` and is now `{now}`")]
    ChangedType { name: String, saved: String, now: String },
    #[error(transparent)]
    Damaged(#[from] DecodeError),
}

impl World {
    /// Writes the state down. Call it between frames: queued commands are not in it.
    ///
    /// Every type that any entity has had must be registered, since even an empty table has its
    /// place in the order of iteration.
    pub fn image(&self) -> Result<Image, ImageError> {
        let state = &self.state;
        let mut out =
            ImageWriter { bytes: Encoder::new(), components: &self.components, types: Vec::new() };
        out.tick(state.tick);
        state.slots.write_image(&mut out.bytes);
        state.tables.write_image(&mut out)?;
        state.resources.write_image(&mut out)?;
        state.memories.write_image(&mut out)?;
        state.channels.write_image(&mut out)?;

        let infos = || out.types.iter().map(|&id| &self.components[id]);
        // Last, because only now are the types known.
        for info in infos() {
            TRACKING.map(|tracking| info.tracks(tracking)).encode(&mut out.bytes);
        }
        let types = infos()
            .map(|info| ImageType { name: info.name().into(), fingerprint: fingerprint(info) });
        Ok(Image { types: types.collect(), bytes: out.bytes.into_bytes() })
    }

    /// Replaces the state with an image's, as [`restore`](Self::restore) does with a snapshot's.
    ///
    /// Types are matched by name, so register them first, in any order, and
    /// [`prepare`](crate::Schedule::prepare) the schedule, which registers its systems' locals.
    /// Systems find their memories by name too. Any bytes at all give a sound world or an error.
    pub fn restore_image(&mut self, image: &Image) -> Result<(), ImageError> {
        let mut components = self.components.clone();
        let removal_item = components.describe_once::<Entity>();
        let body_len = image.bytes.len().checked_sub(image.types.len() * TRACKING.len());
        let (body, flags) = image.bytes.split_at(body_len.ok_or(DecodeError::Truncated)?);

        let (mut flags, mut types) = (Decoder::new(flags), Vec::new());
        for saved in &image.types {
            let id = find(&components, saved)?;
            let tracked = <[bool; 2]>::decode(&mut flags)?;
            for (tracking, _) in TRACKING.into_iter().zip(tracked).filter(|&(_, on)| on) {
                components.track(id, tracking);
            }
            types.push(SavedType { id, tracked });
        }

        let mut input = ImageReader { bytes: Decoder::new(body), components: &components, types };
        let tick = input.tick()?;
        let mut slots = Slots::read_image(&mut input.bytes)?;
        let tables = Tables::read_image(&mut input, &mut slots, tick)?;
        let resources = Resources::read_image(&mut input)?;
        let memories = Memories::read_image(&mut input)?;
        let channels = Channels::read_image(&mut input, &memories, removal_item)?;
        if input.bytes.remaining() != 0 {
            return Err(DecodeError::Invalid("ending").into());
        }

        self.components = components;
        self.replace_state(State { slots, tables, resources, channels, memories, tick });
        self.rebuild_outside_state();
        Ok(())
    }
}

fn fingerprint(info: &ComponentInfo) -> String {
    info.shape().map_or_else(|| "transient".into(), |shape| shape.fingerprint())
}

fn transient_named<'a>(
    components: &'a Components,
    name: &str,
) -> Result<Option<&'a ComponentInfo>, ImageError> {
    let mut all = components.iter().filter(|i| i.role() == Role::Transient && i.name() == name);
    match (all.next(), all.next()) {
        (first, None) => Ok(first),
        _ => Err(ImageError::AmbiguousName(name.into())),
    }
}

fn find(components: &Components, saved: &ImageType) -> Result<ComponentId, ImageError> {
    let named = [components.by_name(&saved.name), transient_named(components, &saved.name)?];
    let mut named = named.into_iter().flatten();
    if let Some(info) = named.clone().find(|info| fingerprint(info) == saved.fingerprint) {
        return Ok(info.id());
    }
    let (name, saved) = (saved.name.clone(), saved.fingerprint.clone());
    Err(match named.next() {
        Some(info) => ImageError::ChangedType { name, saved, now: fingerprint(info) },
        None => ImageError::UnknownType(name),
    })
}

/// What the parts of the state write to. The caller holds the whole world.
pub(crate) struct ImageWriter<'w> {
    pub bytes: Encoder,
    pub components: &'w Components,
    types: Vec<ComponentId>,
}

impl ImageWriter<'_> {
    pub fn tick(&mut self, tick: Tick) {
        tick.0.encode(&mut self.bytes);
    }

    pub fn type_of(&mut self, id: ComponentId) -> Result<(), ImageError> {
        let known = self.types.iter().position(|&listed| listed == id);
        if known.is_none() {
            match &self.components[id] {
                info if info.role() == Role::Undescribed => {
                    return Err(ImageError::Undescribed(info.name().into()));
                }
                info => transient_named(self.components, info.name())?,
            };
            self.types.push(id);
        }
        (known.unwrap_or(self.types.len() - 1) as u32).encode(&mut self.bytes);
        Ok(())
    }

    /// Writes the values alone; the reader must learn their type and number otherwise.
    ///
    /// # Safety
    /// `first` points to `count` values of the type `id`.
    pub unsafe fn raw_values(&mut self, id: ComponentId, first: *const u8, count: usize) {
        let info = &self.components[id];
        if let Some(reflector) = info.reflector() {
            for index in 0..count {
                // SAFETY: by the contract.
                unsafe {
                    reflector.encode(first.add(index * info.layout().size()), &mut self.bytes)
                }
            }
        }
    }

    pub fn values(&mut self, values: &Values) {
        // SAFETY: the world's `Values` hold what their id says.
        unsafe { self.raw_values(values.id(), values.item(0), values.len()) }
    }

    /// A resource or a local, with its type.
    pub fn single(&mut self, value: &Values) -> Result<(), ImageError> {
        self.type_of(value.id()).map(|()| self.values(value))
    }
}

/// A type in an image, as this world numbers it.
#[derive(Clone, Copy)]
pub(crate) struct SavedType {
    pub id: ComponentId,
    /// By [`Tracking`]: whether the image has its stamps.
    pub tracked: [bool; 2],
}

/// What the parts of the state read from.
pub(crate) struct ImageReader<'a> {
    pub bytes: Decoder<'a>,
    pub components: &'a Components,
    types: Vec<SavedType>,
}

impl<'a> ImageReader<'a> {
    pub fn tick(&mut self) -> Result<Tick, DecodeError> {
        let tick = u64::decode(&mut self.bytes)?;
        (tick <= MAX_TICK).then_some(Tick(tick)).ok_or(DecodeError::Invalid("tick"))
    }

    pub fn saved_type(&mut self) -> Result<SavedType, DecodeError> {
        let index = u32::decode(&mut self.bytes)? as usize;
        self.types.get(index).copied().ok_or(DecodeError::Invalid("type"))
    }

    /// A length, and that many items. Each takes some bytes, so the input bounds the memory.
    pub fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<Vec<T>, DecodeError> {
        (0..self.bytes.length()?).map(|_| item(self)).collect()
    }

    /// Some values take no bytes, so the caller must have read some for each of the `count`.
    pub fn values(&mut self, id: ComponentId, count: usize) -> Result<Values, DecodeError> {
        let info = &self.components[id];
        let mut values = Values::new(info);
        for _ in 0..count {
            // SAFETY: either branch writes one value of this type. A saved type that is not
            // reflected is transient, and copying one of those reads no source.
            unsafe {
                values.extend_with(1, |target| match info.reflector() {
                    Some(reflector) => reflector.decode(target, &mut self.bytes),
                    None => {
                        info.copy_values(target, target, 1);
                        Ok(())
                    }
                })?;
            }
        }
        Ok(values)
    }

    /// What [`ImageWriter::single`] wrote.
    pub fn single(&mut self) -> Result<Values, DecodeError> {
        let id = self.saved_type()?.id;
        self.values(id, 1)
    }
}
