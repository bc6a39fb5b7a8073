//! What a world knows about one type.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::any::TypeId;
use std::mem::MaybeUninit;
use std::sync::Arc;

use super::Usage;
use super::cloned::Cloner;
use super::reflector::Reflector;
use crate::names::short_type_name;
use crate::reflect::{Encoder, Name, Placement, ReflectError, Shape, Value};
use crate::storage::Tracking;

/// Drops a number of values that start at an address.
pub(crate) type DropFn = unsafe fn(*mut u8, usize);

/// The number that one world gives a type of component, resource or event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComponentId(pub(super) u32);

impl ComponentId {
    /// Every world registers [`Disabled`](crate::Disabled) first.
    pub(crate) const DISABLED: Self = Self(0);
    /// Stands for a type that the world has never seen. No table has it.
    pub(crate) const UNKNOWN: Self = Self(u32::MAX);

    /// Small and dense, so it suits side tables.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// How scene files, inspectors, snapshots and hashes treat a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Edited by people. It is in scene files, inspectors, snapshots and hashes.
    Authored,
    /// Produced at run time. It is in snapshots and hashes.
    State,
    /// Computed from other state, or only cosmetic. It is in snapshots, but not in hashes.
    Derived,
    /// Outside the state: a snapshot holds its default value.
    Transient,
    /// Has no reflection. Snapshots clone it, checkpoints refuse it, and so do hashes unless it has
    /// a function for them.
    Cloned,
    /// Never registered. A snapshot or hash that meets one fails, and names it.
    Undescribed,
}

/// How values are copied into a snapshot.
#[derive(Clone)]
pub(super) enum Copier {
    Unknown,
    /// Writes a default value at an address.
    Reset(unsafe fn(*mut u8)),
    Reflected(Arc<dyn Reflector>),
    Cloned(Arc<dyn Cloner>),
}

/// The description of a type of component, resource or event.
#[derive(Clone)]
pub struct ComponentInfo {
    pub(super) id: ComponentId,
    pub(super) name: Name,
    pub(super) type_id: Option<TypeId>,
    pub(super) layout: Layout,
    pub(super) drop: Option<DropFn>,
    pub(super) role: Role,
    pub(super) usage: Usage,
    pub(super) copier: Copier,
    /// Whether copying a value's bytes clones it.
    pub(super) is_bitwise: bool,
    pub(super) tracking: [bool; 2],
    pub(super) required: Vec<(ComponentId, Arc<[MaybeUninit<u8>]>)>,
}

impl ComponentInfo {
    pub(super) fn new(id: ComponentId, name: Name, layout: Layout) -> Self {
        let (role, copier, required) = (Role::Undescribed, Copier::Unknown, Vec::new());
        let (usage, tracking) = (Usage::Undecided, [false; 2]);
        Self {
            id,
            name,
            type_id: None,
            layout,
            drop: None,
            role,
            usage,
            copier,
            is_bitwise: false,
            tracking,
            required,
        }
    }

    pub(super) fn of<T: 'static>(id: ComponentId) -> Self {
        unsafe fn drop_values<T>(first: *mut u8, count: usize) {
            // SAFETY: the caller owns `count` initialised values of `T` at `first`, and does not
            // use them again.
            unsafe { std::ptr::slice_from_raw_parts_mut(first.cast::<T>(), count).drop_in_place() }
        }
        Self {
            type_id: Some(TypeId::of::<T>()),
            drop: std::mem::needs_drop::<T>().then_some(drop_values::<T>),
            ..Self::new(id, short_type_name::<T>().into(), Layout::new::<T>())
        }
    }

    pub(super) fn set_transient<T: Default + 'static>(&mut self) {
        unsafe fn write_default<T: Default>(target: *mut u8) {
            // SAFETY: the caller passes an address that is aligned for a `T` and has room for one.
            unsafe { target.cast::<T>().write(T::default()) }
        }
        assert_eq!(self.type_id, Some(TypeId::of::<T>()));
        self.role = Role::Transient;
        (self.copier, self.is_bitwise) = (Copier::Reset(write_default::<T>), false);
    }

    /// Makes inserting this component add `value` too. `id` is that of `T`.
    pub(super) fn require<T: Copy>(&mut self, id: ComponentId, value: T) {
        // SAFETY: any value can be viewed as bytes that may be uninitialised.
        let bytes = unsafe {
            std::slice::from_raw_parts((&raw const value).cast::<MaybeUninit<u8>>(), size_of::<T>())
        };
        self.required.retain(|(other, _)| *other != id);
        self.required.push((id, bytes.into()));
    }

    /// Its number in this world.
    pub fn id(&self) -> ComponentId {
        self.id
    }

    /// The stable name if it is reflected, and otherwise its Rust name without modules.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its Rust type, unless it was described at run time.
    pub fn type_id(&self) -> Option<TypeId> {
        self.type_id
    }

    /// The size and alignment of one value.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// How it was registered.
    pub fn role(&self) -> Role {
        self.role
    }

    /// Its structure, if it is reflected.
    pub fn shape(&self) -> Option<&Shape> {
        self.reflector().map(Reflector::shape)
    }

    /// Whether all of its bytes are initialised and any bytes make a valid value: it was described
    /// at run time, or has a [`PlainData`](crate::reflect::PlainData).
    pub fn is_plain_data(&self) -> bool {
        self.reflector().is_some_and(Reflector::is_plain_data)
    }

    /// Whether one value's bytes may be written over another's: it is plain data, or its
    /// [`placement`](Self::placement) is replaceable.
    pub fn is_replaceable(&self) -> bool {
        self.is_plain_data() || self.placement().is_some_and(|it| it.is_replaceable())
    }

    /// Where its fields lie in memory, if its Rust type has an [`InPlace`](crate::reflect::InPlace).
    pub fn placement(&self) -> Option<Placement> {
        self.reflector()?.placement()
    }

    /// The bytes of its default value, with zeros wherever its [`placement`](Self::placement) has
    /// no field.
    pub fn default_bytes(&self) -> Option<Vec<u8>> {
        let (placement, values) = (self.placement()?, self.reflector()?.new_default(self));
        let mut bytes = vec![0; self.layout.size()];
        // SAFETY: `values` holds one value of this type, which nothing else sees, and the placement
        // came with the proof that it is true of this type.
        unsafe { placement.copy_known_bytes(values.item(0), &mut bytes) };
        Some(bytes)
    }

    /// Its default value, if it is reflected.
    pub fn default_value(&self) -> Option<Value> {
        let reflector = self.reflector()?;
        let values = reflector.new_default(self);
        // SAFETY: `new_default` returned one initialised value of this type, which nothing else can
        // reach.
        Some(unsafe { reflector.to_value(values.item(0)) })
    }

    /// What a new component would hold after `value` was applied to it, if it is reflected.
    pub fn complete(&self, value: &Value) -> Option<Result<Value, ReflectError>> {
        let reflector = self.reflector()?;
        let values = reflector.new_default(self);
        // SAFETY: `values` holds one value of this type, which nothing else sees.
        Some(unsafe {
            reflector.apply(values.item(0), value).map(|()| reflector.to_value(values.item(0)))
        })
    }

    /// The bytes of a new value, after `value` is applied to it. Panics unless it is reflected.
    #[cfg(feature = "serde")]
    pub(crate) fn encode_value(&self, value: &Value) -> Result<Vec<u8>, ReflectError> {
        let reflector = self.reflector().expect("the type is reflected");
        let (values, mut out) = (reflector.new_default(self), Encoder::new());
        // SAFETY: `values` holds one value of this type, which nothing else sees.
        unsafe {
            reflector.apply(values.item(0), value)?;
            reflector.encode(values.item(0), &mut out);
        }
        Ok(out.into_bytes())
    }

    /// The components that inserting this one adds too.
    pub fn requires(&self) -> impl Iterator<Item = ComponentId> {
        self.required.iter().map(|(id, _)| *id)
    }

    pub(crate) fn reflector(&self) -> Option<&dyn Reflector> {
        match &self.copier {
            Copier::Reflected(reflector) => Some(&**reflector),
            _ => None,
        }
    }

    /// Whether hashes cover its values.
    pub(crate) fn is_hashed(&self) -> bool {
        matches!(self.role, Role::Authored | Role::State | Role::Cloned)
    }

    /// Encodes what a hash or a serialised world holds of `count` values.
    ///
    /// # Safety
    /// `first` points to `count` initialised values of this type, which nothing is writing.
    pub(crate) unsafe fn encode_values(&self, first: *const u8, count: usize, out: &mut Encoder) {
        // SAFETY: the copier was made for this type, and the caller passes `count` values that
        // nothing is writing.
        unsafe {
            match &self.copier {
                Copier::Reflected(reflector) => reflector.encode_values(first, count, out),
                Copier::Cloned(cloner) => cloner.encode_values(first, count, out),
                Copier::Reset(_) | Copier::Unknown => {}
            }
        }
    }

    pub(crate) fn drop_fn(&self) -> Option<DropFn> {
        self.drop
    }

    pub(crate) fn tracks(&self, tracking: Tracking) -> bool {
        self.tracking[tracking as usize]
    }

    pub(crate) fn required(&self) -> &[(ComponentId, Arc<[MaybeUninit<u8>]>)] {
        &self.required
    }

    /// Writes what a snapshot holds of `count` values. Panics if the type is undescribed.
    ///
    /// # Safety
    /// `target` has room for `count` values of this type. Unless the type is transient, `source`
    /// points to that many values, which don't overlap `target`.
    pub(crate) unsafe fn copy_values(&self, source: *const u8, target: *mut u8, count: usize) {
        // SAFETY: the copier was made for this type, and the caller guarantees room for `count`
        // values at `target`. A transient type does not read `source`, and for any other the
        // caller guarantees `count` values there.
        unsafe {
            match &self.copier {
                Copier::Reflected(reflector) => reflector.clone_values(source, target, count),
                Copier::Cloned(cloner) => cloner.clone_values(source, target, count),
                Copier::Reset(write) => {
                    (0..count).for_each(|i| write(target.add(i * self.layout.size())))
                }
                Copier::Unknown => panic!("`{}` cannot be copied", self.name),
            }
        }
    }

    /// Like [`copy_values`](Self::copy_values), for one value.
    ///
    /// # Safety
    /// As there, with a count of 1.
    #[inline(always)]
    pub(crate) unsafe fn copy_value(&self, source: *const u8, target: *mut u8) {
        // SAFETY: the caller passes a value and separate room for another, and a bitwise type owns
        // nothing that a copy of its bytes would share.
        unsafe {
            match self.is_bitwise {
                true => crate::storage::copy_values([(source, target)], self.layout.size()),
                false => self.copy_values(source, target, 1),
            }
        }
    }
}

impl std::fmt::Debug for ComponentInfo {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ComponentInfo")
            .field("name", &self.name)
            .field("role", &self.role)
            .finish_non_exhaustive()
    }
}
