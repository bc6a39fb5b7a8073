//! Resources: values of which a world has at most one for each type.
#![allow(unsafe_code)]

mod changes;

pub(crate) use changes::ResourceChanges;

use std::ptr::NonNull;
use std::thread::{self, ThreadId};

use super::{SerializationError, World, WorldReader, WorldWriter};
use crate::component::{Component, ComponentId, ComponentInfo};
use crate::misuse::{self, checked};
use crate::reflect::DecodeError;
use crate::storage::BlobVec;
use crate::system::ParamErrorKind;
use crate::{Tick, WorldError};
use changes::{ResourceTicks, SharedChanges};

/// One resource.
pub(crate) struct Resource {
    value: BlobVec,
    changes: SharedChanges,
    transient: bool,
    /// The only thread that may touch a value that is not `Send + Sync`.
    thread: Option<ThreadId>,
}

impl Resource {
    fn new(value: BlobVec, ticks: ResourceTicks, transient: bool) -> Self {
        Self { value, changes: SharedChanges::new(ticks), transient, thread: None }
    }

    /// A transient value that only the calling thread can reach.
    pub fn non_send<T: 'static>(info: &ComponentInfo, value: T) -> Self {
        Self {
            value: BlobVec::one(info, value),
            changes: SharedChanges::new(ResourceTicks::default()),
            transient: true,
            thread: Some(thread::current().id()),
        }
    }

    fn is_reachable(&self) -> bool {
        self.thread.is_none_or(|thread| thread == thread::current().id())
    }

    pub fn get<T: 'static>(&self) -> Option<&T> {
        self.is_reachable().then(|| &self.value.as_slice()[0])
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        if !self.is_reachable() {
            self.value.leak();
        }
    }
}

/// A world's resources, indexed by component id.
#[derive(Default)]
pub(crate) struct Resources(Vec<Option<Resource>>);

impl Resources {
    /// A resource. Unless `check_thread` is set, its type must be `Send + Sync`.
    #[inline]
    pub fn find(&self, id: ComponentId, check_thread: bool) -> Result<&Resource, ParamErrorKind> {
        match self.0.get(id.index()) {
            Some(Some(resource)) if check_thread && !resource.is_reachable() => {
                Err(ParamErrorKind::WrongThread(id))
            }
            Some(Some(resource)) => Ok(resource),
            _ => Err(ParamErrorKind::MissingResource(id)),
        }
    }

    #[inline]
    fn get_mut(&mut self, id: ComponentId) -> Option<&mut Resource> {
        self.0.get_mut(id.index())?.as_mut()
    }

    /// Adds or replaces a resource. Replacing one changes it, but does not add it.
    fn insert(&mut self, mut resource: Resource, now: Tick) {
        let old = self.find(resource.value.id(), false);
        let added = old.map_or(now, |old| old.changes.ticks().added);
        *resource.changes.ticks_mut() = ResourceTicks { added, changed: now };
        self.set(resource);
    }

    fn set(&mut self, resource: Resource) {
        let index = resource.value.id().index();
        self.0.resize_with(self.0.len().max(index + 1), || None);
        self.0[index] = Some(resource);
    }

    fn in_state(&self) -> impl Iterator<Item = &Resource> {
        self.0.iter().flatten().filter(|resource| !resource.transient)
    }

    /// The resources that are part of the state.
    pub(crate) fn non_transient(&self) -> impl Iterator<Item = &BlobVec> {
        self.in_state().map(|resource| &resource.value)
    }

    pub(super) fn copy_with(
        &self,
        copy: impl Fn(&BlobVec) -> Result<BlobVec, WorldError>,
    ) -> Result<Self, WorldError> {
        let mut copies = Self::default();
        for resource in self.in_state() {
            copies.set(Resource::new(copy(&resource.value)?, resource.changes.ticks(), false));
        }
        Ok(copies)
    }

    pub(super) fn serialize(&self, out: &mut WorldWriter<'_>) -> Result<(), SerializationError> {
        out.bytes.length(self.non_transient().count());
        self.non_transient().try_for_each(|value| out.single(value))
    }

    /// Each resource counts as old, but as changed at `now`, until its own ticks are read.
    pub(super) fn deserialize(input: &mut WorldReader<'_>, now: Tick) -> Result<Self, DecodeError> {
        let (mut new, ticks) = (Self::default(), ResourceTicks { added: Tick(1), changed: now });
        for _ in 0..input.bytes.length()? {
            new.set(Resource::new(input.single()?, ticks, false));
        }
        Ok(new)
    }

    /// A restore may turn time back to `now`. A tick past that would count as new again and again.
    pub(super) fn take_transient_from(&mut self, other: &mut Self, now: Tick) {
        let transient =
            other.0.iter_mut().filter_map(|slot| slot.take_if(|resource| resource.transient));
        for mut resource in transient {
            let ticks = resource.changes.ticks_mut();
            (ticks.added, ticks.changed) = (ticks.added.min(now), ticks.changed.min(now));
            self.set(resource);
        }
    }
}

impl World {
    fn set_resource<R: Component>(&mut self, value: R, transient: bool) {
        let (id, now) = (self.components.id_or_add::<R>(), self.state.tick);
        match self.state.resources.get_mut(id) {
            // Replacing a value in place allocates nothing.
            Some(old) => {
                (old.transient, old.thread, old.changes.ticks_mut().changed) =
                    (transient, None, now);
                old.value.as_mut_slice()[0] = value;
            }
            None => {
                let value = BlobVec::one(&self.components[id], value);
                self.state.resources.set(Resource::new(value, ResourceTicks::new(now), transient));
            }
        }
    }

    /// Adds or replaces a resource that is part of the state. For snapshots and hashes, also
    /// [`register_state`](Self::register_state) its type.
    pub fn insert_resource<R: Component>(&mut self, value: R) {
        self.set_resource(value, false);
    }

    /// Inserts the default `R`, unless the world has an `R` already. Says whether it inserted one.
    pub fn init_resource<R: Component + Default>(&mut self) -> bool {
        let is_missing = self.resource::<R>().is_none();
        if is_missing {
            self.insert_resource(R::default());
        }
        is_missing
    }

    /// Adds or replaces a resource that is outside the state, such as a cache or a GPU device.
    /// Hashes skip it, a restore leaves it as it is, and a fork lacks it.
    pub fn insert_transient<R: Component>(&mut self, value: R) {
        self.set_resource(value, true);
    }

    /// Adds or replaces a transient resource that only this thread can reach. If the world is
    /// dropped on another thread, the value leaks.
    pub fn insert_non_send<R: 'static>(&mut self, value: R) {
        let id = self.components.id_or_add::<R>();
        self.state
            .resources
            .insert(Resource::non_send(&self.components[id], value), self.state.tick);
    }

    #[inline]
    fn resource_pointer<R: 'static>(&self, check_thread: bool) -> Option<NonNull<R>> {
        Some(self.state.resources.find(self.components.id::<R>()?, check_thread).ok()?.value.base())
    }

    /// Borrows a resource, and counts it as changed. Unless `check_thread` is set, `R` must be
    /// `Send + Sync`.
    #[inline]
    fn change_resource<R: 'static>(&mut self, check_thread: bool) -> Option<&mut R> {
        let resource = self.state.resources.get_mut(self.components.id::<R>()?);
        let resource = resource.filter(|resource| !check_thread || resource.is_reachable())?;
        resource.changes.ticks_mut().changed = self.state.tick;
        resource.value.as_mut_slice().first_mut()
    }

    /// A resource.
    #[inline]
    pub fn resource<R: Component>(self: checked!(&Self, misuse::Resource<R>)) -> Option<&R> {
        // SAFETY: `resource_pointer` checked that the value is an `R`. Nothing writes it meanwhile:
        // the caller either shares the whole world, or is a dynamic query that declared a read of
        // `R`.
        self.resource_pointer(false).map(|pointer| unsafe { pointer.as_ref() })
    }

    /// A resource, counted as changed.
    #[inline]
    pub fn resource_mut<R: Component>(
        self: checked!(&mut Self, misuse::Resource<R>),
    ) -> Option<&mut R> {
        self.change_resource(false)
    }

    /// A resource that is tied to a thread; `None` on any other.
    pub fn non_send<R: 'static>(&self) -> Option<&R> {
        // SAFETY: `resource_pointer` checked that the value is an `R` that this thread may use, and
        // `&self` rules out writers.
        self.resource_pointer(true).map(|pointer| unsafe { pointer.as_ref() })
    }

    /// A resource that is tied to a thread, counted as changed; `None` on any other.
    pub fn non_send_mut<R: 'static>(&mut self) -> Option<&mut R> {
        self.change_resource(true)
    }

    /// Takes a resource out.
    pub fn remove_resource<R: Component>(
        self: checked!(&mut Self, misuse::Resource<R>),
    ) -> Option<R> {
        self.remove_non_send()
    }

    /// Takes out a resource that is tied to a thread; `None` on any other.
    pub fn remove_non_send<R: 'static>(&mut self) -> Option<R> {
        self.take_resource::<R>()?.value.pop()
    }

    fn take_resource<R: 'static>(&mut self) -> Option<Resource> {
        let slot = self.state.resources.0.get_mut(self.components.id::<R>()?.index())?;
        slot.take_if(|resource| resource.is_reachable())
    }

    /// Calls `work` with both a resource, of any kind, and the world. The resource is out of the
    /// world during the call, and then counts as changed. Returns `None` if it is missing.
    pub fn with_resource<R: 'static, T>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut R) -> T,
    ) -> Option<T> {
        /// Puts the resource back, even if `work` panics or swaps the world for another.
        struct ReinsertOnDrop<'w, R: 'static>(
            &'w mut World,
            Option<Resource>,
            std::marker::PhantomData<R>,
        );

        impl<R> Drop for ReinsertOnDrop<'_, R> {
            fn drop(&mut self) {
                let (id, mut resource) =
                    (self.0.components.id_or_add::<R>(), self.1.take().expect("lent"));
                if resource.value.id() != id {
                    let value: R = resource.value.pop().expect("a resource has one value");
                    resource.value = BlobVec::one(&self.0.components[id], value);
                }
                // `work` may also have restored the world to before the resource was added.
                let (ticks, now) = (resource.changes.ticks_mut(), self.0.state.tick);
                (ticks.added, ticks.changed) = (ticks.added.min(now), now);
                self.0.state.resources.set(resource);
            }
        }

        let resource = self.take_resource::<R>()?;
        let mut guard = ReinsertOnDrop::<R>(self, Some(resource), std::marker::PhantomData);
        Some(work(guard.0, &mut guard.1.as_mut()?.value.as_mut_slice()[0]))
    }
}
