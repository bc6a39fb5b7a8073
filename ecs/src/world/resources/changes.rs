//! When each resource was added and last written, and what a system is told about that.

use std::cell::UnsafeCell;
use std::ptr::NonNull;

use super::{Resource, Resources};
use crate::component::{Component, ComponentId};
use crate::misuse::checked;
use crate::reflect::{DecodeError, Reflect};
use crate::system::{Context, SystemId, SystemRecords};
use crate::world::{SerializationError, WorldReader, WorldWriter};
use crate::{Tick, World, misuse};

/// Starts the optional section of a serialised world. The last byte is its version.
const SECTION: u32 = u32::from_le_bytes(*b"res1");

/// When a resource was added, and when it was last borrowed mutably.
#[derive(Clone, Copy, Default)]
pub(crate) struct ResourceTicks {
    pub added: Tick,
    pub changed: Tick,
}

impl ResourceTicks {
    pub fn new(now: Tick) -> Self {
        Self { added: now, changed: now }
    }
}

/// A resource's ticks, as one run of a system sees them.
#[derive(Clone, Copy, Default)]
pub(crate) struct ResourceChanges {
    ticks: ResourceTicks,
    since: Tick,
    now: Tick,
    /// The system that was last lent the resource. The pointer is valid only during that run.
    borrower: Option<(NonNull<SystemRecords>, SystemId)>,
}

// SAFETY: the pointer is used only as a shared reference to the records, which are `Sync`.
unsafe impl Send for ResourceChanges where SystemRecords: Sync {}
// SAFETY: the pointer is used only as a shared reference to the records, which are `Sync`.
unsafe impl Sync for ResourceChanges where SystemRecords: Sync {}

impl ResourceChanges {
    #[inline]
    fn new(ticks: ResourceTicks, system: SystemId, cx: &Context<'_>) -> Self {
        let borrower = Some((NonNull::from(&cx.world.state.records), system));
        Self { ticks, since: cx.since, now: cx.now, borrower }
    }

    #[inline]
    pub fn set_changed(&mut self) {
        self.ticks.changed = self.now;
    }

    /// Whether the tick that `which` picks is later than the system's previous run.
    ///
    /// # Safety
    /// The run for which this was lent has not ended.
    #[inline]
    pub unsafe fn is_new(&self, which: impl FnOnce(ResourceTicks) -> Tick) -> bool {
        if let Some((records, system)) = self.borrower {
            // SAFETY: the world that holds the records stays borrowed until the run ends.
            unsafe { records.as_ref() }.note_asks_about_resources(system);
        }
        which(self.ticks) > self.since
    }
}

/// A resource's ticks. Whoever may write the resource may write them too.
pub(super) struct SharedChanges(UnsafeCell<ResourceChanges>);

// SAFETY: the cell is written only by the holder of exclusive access to its resource, and is read
// only by holders of some access to it.
unsafe impl Sync for SharedChanges {}

impl SharedChanges {
    pub fn new(ticks: ResourceTicks) -> Self {
        Self(ResourceChanges { ticks, ..ResourceChanges::default() }.into())
    }

    /// The caller must have access to the resource, as a shared world gives.
    #[inline]
    pub fn ticks(&self) -> ResourceTicks {
        // SAFETY: the caller's access to the resource rules out a writer of the cell.
        unsafe { (*self.0.get()).ticks }
    }

    #[inline]
    pub fn ticks_mut(&mut self) -> &mut ResourceTicks {
        &mut self.0.get_mut().ticks
    }
}

impl Resource {
    /// Lends the value to a system. `copy` is where its view of the ticks is kept.
    ///
    /// # Safety
    /// This thread may use the resource, and the caller holds read access to it for `'w`.
    #[inline]
    pub unsafe fn read<'w, T: 'static>(
        &'w self,
        system: SystemId,
        cx: &Context<'w>,
        copy: &'w mut ResourceChanges,
    ) -> (&'w T, &'w ResourceChanges) {
        *copy = ResourceChanges::new(self.changes.ticks(), system, cx);
        // SAFETY: `base` checks the type, and the caller's access rules out writers.
        (unsafe { self.value.base().as_ref() }, copy)
    }

    /// Lends the value and its ticks to a system, for writing. Nothing is marked as changed yet.
    ///
    /// # Safety
    /// This thread may use the resource, and the caller holds exclusive access to it for `'w`.
    #[inline]
    pub unsafe fn write<'w, T: 'static>(
        &'w self,
        system: SystemId,
        cx: &Context<'w>,
        _: &mut ResourceChanges,
    ) -> (&'w mut T, &'w mut ResourceChanges) {
        // SAFETY: `base` checks the type, and the caller's access rules out any other use of the
        // value or of its ticks.
        let (value, changes) = unsafe { (self.value.base().as_mut(), &mut *self.changes.0.get()) };
        *changes = ResourceChanges::new(changes.ticks, system, cx);
        (value, changes)
    }
}

impl Resources {
    /// The ticks of a resource that is part of the state.
    pub fn state_ticks(&self, id: ComponentId) -> Option<ResourceTicks> {
        let resource = self.find(id, false).ok().filter(|resource| !resource.transient)?;
        Some(resource.changes.ticks())
    }

    /// Writes the optional section with each resource's ticks, and with the systems that ask about
    /// them. It writes nothing for a world that has neither.
    pub fn serialize_changes(
        &self,
        records: &SystemRecords,
        out: &mut WorldWriter<'_>,
    ) -> Result<(), SerializationError> {
        if self.in_state().next().is_none() && !records.any_asks_about_resources() {
            return Ok(());
        }
        SECTION.encode(&mut out.bytes);
        out.bytes.length(self.in_state().count());
        for resource in self.in_state() {
            out.type_of(resource.value.id())?;
            out.tick(resource.changes.ticks().added);
            out.tick(resource.changes.ticks().changed);
        }
        records.serialize_resource_watches(out)
    }

    /// Reads the section if the input goes on with it.
    pub fn deserialize_changes(
        &mut self,
        records: &SystemRecords,
        input: &mut WorldReader<'_>,
    ) -> Result<(), DecodeError> {
        if !input.bytes.take_prefix(&SECTION.to_le_bytes()) {
            return Ok(());
        }
        for _ in 0..input.bytes.length()? {
            let resource = self.get_mut(input.saved_type()?.id);
            let ticks = resource.ok_or(DecodeError::Invalid("resource"))?.changes.ticks_mut();
            *ticks = ResourceTicks { added: input.tick()?, changed: input.tick()? };
        }
        records.deserialize_resource_watches(input)
    }
}

impl World {
    /// Whether the resource `R` exists, and was inserted or borrowed mutably since the exclusive
    /// system that calls this last ran. Anywhere else, every resource counts as changed.
    pub fn is_resource_changed<R: Component>(self: checked!(&Self, misuse::Resource<R>)) -> bool {
        self.watch_resource::<R>().is_some_and(|ticks| ticks.changed > self.since)
    }

    /// Like [`is_resource_changed`](Self::is_resource_changed), for whether the world gained it.
    pub fn is_resource_added<R: Component>(self: checked!(&Self, misuse::Resource<R>)) -> bool {
        self.watch_resource::<R>().is_some_and(|ticks| ticks.added > self.since)
    }

    fn watch_resource<R: Component>(&self) -> Option<ResourceTicks> {
        let id = self.components.id::<R>()?;
        if let Some(system) = self.exclusive_system {
            self.state.records.note_takes_resource(system, id);
            self.state.records.note_asks_about_resources(system);
        }
        Some(self.state.resources.find(id, false).ok()?.changes.ticks())
    }
}
