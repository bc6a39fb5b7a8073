//! Resources: values of which a world has at most one for each type.
#![allow(unsafe_code)]

use std::ptr::NonNull;
use std::thread::{self, ThreadId};

use super::{SerializationError, World, WorldReader, WorldWriter};
use crate::WorldError;
use crate::component::{Component, ComponentId, ComponentInfo};
use crate::reflect::DecodeError;
use crate::storage::BlobVec;
use crate::system::ParamErrorKind;

/// One resource.
pub(super) struct Resource {
    value: BlobVec,
    transient: bool,
    /// The only thread that may touch a value that is not `Send + Sync`.
    thread: Option<ThreadId>,
}

impl Resource {
    /// A transient value that only the calling thread can reach.
    pub fn non_send<T: 'static>(info: &ComponentInfo, value: T) -> Self {
        Self {
            value: BlobVec::one(info, value),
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
    /// A resource's address. Unless `check_thread` is set, `T` must be `Send + Sync`.
    #[inline]
    pub fn pointer<T: 'static>(
        &self,
        id: ComponentId,
        check_thread: bool,
    ) -> Result<NonNull<T>, ParamErrorKind> {
        match self.0.get(id.index()) {
            Some(Some(resource)) if check_thread && !resource.is_reachable() => {
                Err(ParamErrorKind::WrongThread(id))
            }
            Some(Some(resource)) => Ok(resource.value.base()),
            _ => Err(ParamErrorKind::MissingResource(id)),
        }
    }

    fn set(&mut self, resource: Resource) {
        let index = resource.value.id().index();
        self.0.resize_with(self.0.len().max(index + 1), || None);
        self.0[index] = Some(resource);
    }

    /// The resources that are part of the state.
    pub(crate) fn non_transient(&self) -> impl Iterator<Item = &BlobVec> {
        self.0
            .iter()
            .flatten()
            .filter(|resource| !resource.transient)
            .map(|resource| &resource.value)
    }

    pub(super) fn copy_with(
        &self,
        copy: impl Fn(&BlobVec) -> Result<BlobVec, WorldError>,
    ) -> Result<Self, WorldError> {
        let mut copies = Self::default();
        for value in self.non_transient() {
            copies.set(Resource { value: copy(value)?, transient: false, thread: None });
        }
        Ok(copies)
    }

    pub(super) fn serialize(&self, out: &mut WorldWriter<'_>) -> Result<(), SerializationError> {
        out.bytes.length(self.non_transient().count());
        self.non_transient().try_for_each(|value| out.single(value))
    }

    pub(super) fn deserialize(input: &mut WorldReader<'_>) -> Result<Self, DecodeError> {
        let mut new = Self::default();
        for _ in 0..input.bytes.length()? {
            new.set(Resource { value: input.single()?, transient: false, thread: None });
        }
        Ok(new)
    }

    pub(super) fn take_transient_from(&mut self, other: &mut Self) {
        let transient =
            other.0.iter_mut().filter_map(|slot| slot.take_if(|resource| resource.transient));
        transient.for_each(|resource| self.set(resource));
    }
}

impl World {
    fn set_resource<R: Component>(&mut self, value: R, transient: bool) {
        let id = self.components.id_or_add::<R>();
        let value = BlobVec::one(&self.components[id], value);
        self.state.resources.set(Resource { value, transient, thread: None });
    }

    /// Adds or replaces a resource that is part of the state. For snapshots and hashes, also
    /// [`register_state`](Self::register_state) its type.
    pub fn insert_resource<R: Component>(&mut self, value: R) {
        self.set_resource(value, false);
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
        self.state.resources.set(Resource::non_send(&self.components[id], value));
    }

    #[inline]
    fn resource_pointer<R: 'static>(&self, check_thread: bool) -> Option<NonNull<R>> {
        self.state.resources.pointer(self.components.id::<R>()?, check_thread).ok()
    }

    /// A resource.
    #[inline]
    pub fn resource<R: Component>(&self) -> Option<&R> {
        // SAFETY: `resource_pointer` checked that the value is an `R`. Nothing writes it meanwhile:
        // the caller either shares the whole world, or is a dynamic query that declared a read of
        // `R`.
        self.resource_pointer(false).map(|pointer| unsafe { pointer.as_ref() })
    }

    /// A resource, for writing.
    #[inline]
    pub fn resource_mut<R: Component>(&mut self) -> Option<&mut R> {
        // SAFETY: `resource_pointer` checked that the value is an `R`, and `&mut self` rules out
        // other borrows.
        self.resource_pointer(false).map(|mut pointer| unsafe { pointer.as_mut() })
    }

    /// A resource that is tied to a thread; `None` on any other.
    pub fn non_send<R: 'static>(&self) -> Option<&R> {
        // SAFETY: `resource_pointer` checked that the value is an `R` that this thread may use, and
        // `&self` rules out writers.
        self.resource_pointer(true).map(|pointer| unsafe { pointer.as_ref() })
    }

    /// A resource that is tied to a thread, for writing; `None` on any other.
    pub fn non_send_mut<R: 'static>(&mut self) -> Option<&mut R> {
        // SAFETY: `resource_pointer` checked that the value is an `R` that this thread may use, and
        // `&mut self` rules out other borrows.
        self.resource_pointer(true).map(|mut pointer| unsafe { pointer.as_mut() })
    }

    /// Takes a resource out.
    pub fn remove_resource<R: Component>(&mut self) -> Option<R> {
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
    /// world during the call. Returns `None` if it is missing.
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
                self.0.state.resources.set(resource);
            }
        }

        let resource = self.take_resource::<R>()?;
        let mut guard = ReinsertOnDrop::<R>(self, Some(resource), std::marker::PhantomData);
        Some(work(guard.0, &mut guard.1.as_mut()?.value.as_mut_slice()[0]))
    }
}
