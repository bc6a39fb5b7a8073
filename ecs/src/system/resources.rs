//! Resources as system parameters.

use std::fmt;
use std::ops::{Deref, DerefMut};

use super::{Context, ParamError, Setup, SystemId, SystemParam};
use crate::access::{AccessTarget, Mode};
use crate::component::{Component, ComponentId};
use crate::world::ResourceChanges;

// Each of these is two words, so that it is passed in registers and the optimiser knows that the
// value aliases nothing else.

/// Reads a resource. If the resource is missing, the system is skipped with an error. Take
/// `Option<Res<T>>` to run without it.
pub struct Res<'w, T>(&'w T, &'w ResourceChanges);

/// Writes a resource, which counts as changed once it is borrowed mutably. If the resource is
/// missing, the system is skipped with an error. Take `Option<ResMut<T>>` to run without it.
pub struct ResMut<'w, T>(&'w mut T, &'w mut ResourceChanges);

/// Reads a resource that is tied to its thread. The system runs on the schedule's calling thread.
pub struct NonSend<'w, T>(&'w T, &'w ResourceChanges);

/// Writes a resource that is tied to its thread. The system runs on the schedule's calling thread.
pub struct NonSendMut<'w, T>(&'w mut T, &'w mut ResourceChanges);

/// Which resource a parameter lends, to which system, and what a reader is told of its changes.
pub struct ResourceState(ComponentId, SystemId, ResourceChanges);

macro_rules! impl_resource_param {
    ($Param:ident: $bound:tt, $mode:ident, $borrow:ident, main_thread: $main_thread:literal) => {
        // SAFETY: `init` declares the access to the one resource that `get` borrows, and `find`
        // checks the thread of a resource that is not `Send + Sync`.
        unsafe impl<T: $bound> SystemParam for $Param<'_, T> {
            type State = ResourceState;
            type Item<'w> = $Param<'w, T>;

            fn init(setup: &mut Setup<'_>) -> Result<Self::State, ParamError> {
                let id = setup.world.components.id_or_add::<T>();
                setup.access.main_thread |= $main_thread;
                setup.add_shared(AccessTarget::Resource(id), Mode::$mode)?;
                setup.world.state.records.note_takes_resource(setup.system_id, id);
                Ok(ResourceState(id, setup.system_id, ResourceChanges::default()))
            }

            #[inline]
            unsafe fn get<'w>(
                ResourceState(id, system, changes): &'w mut Self::State,
                cx: &Context<'w>,
            ) -> Result<Self::Item<'w>, ParamError> {
                let resource =
                    cx.world.state.resources.find(*id, $main_thread).map_err(ParamError)?;
                // SAFETY: this thread may use the resource, and the caller holds the access to it
                // that `init` declared.
                let (value, changes) = unsafe { resource.$borrow(*system, cx, changes) };
                Ok($Param(value, changes))
            }
        }

        impl_optional_param!([T: $bound] $Param<T>, ResourceState);

        impl<T> $Param<'_, T> {
            /// Whether the resource was inserted or borrowed mutably since this system last ran.
            #[inline]
            pub fn is_changed(&self) -> bool {
                // SAFETY: a parameter does not outlive the run that it was lent for.
                unsafe { self.1.is_new(|ticks| ticks.changed) }
            }

            /// Whether the world gained the resource since this system last ran. Replacing its
            /// value is not gaining it.
            #[inline]
            pub fn is_added(&self) -> bool {
                // SAFETY: a parameter does not outlive the run that it was lent for.
                unsafe { self.1.is_new(|ticks| ticks.added) }
            }
        }

        impl<T> Deref for $Param<'_, T> {
            type Target = T;

            #[inline]
            fn deref(&self) -> &T {
                self.0
            }
        }

        impl<T: fmt::Debug> fmt::Debug for $Param<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

impl_resource_param!(Res: Component, Read, read, main_thread: false);
impl_resource_param!(ResMut: Component, Write, write, main_thread: false);
impl_resource_param!(NonSend: 'static, Read, read, main_thread: true);
impl_resource_param!(NonSendMut: 'static, Write, write, main_thread: true);

impl<'w, T> Res<'w, T> {
    /// The value, for the whole run of the system.
    #[inline]
    pub fn into_inner(self) -> &'w T {
        self.0
    }
}

macro_rules! impl_writes {
    ($($Param:ident),*) => {$(
        impl<'w, T> $Param<'w, T> {
            /// Writes `value` only if it differs, and says whether it did.
            #[inline]
            pub fn set_if_different(&mut self, value: T) -> bool
            where
                T: PartialEq,
            {
                let differs = *self.0 != value;
                if differs {
                    **self = value;
                }
                differs
            }

            /// Counts the resource as changed, without writing it.
            #[inline]
            pub fn set_changed(&mut self) {
                self.1.set_changed();
            }

            /// The value, for a write that should not count as a change.
            #[inline]
            pub fn bypass_change_detection(&mut self) -> &mut T {
                self.0
            }

            /// The value, counted as changed, for the whole run of the system.
            #[inline]
            pub fn into_inner(self) -> &'w mut T {
                self.1.set_changed();
                self.0
            }
        }

        impl<T> DerefMut for $Param<'_, T> {
            #[inline]
            fn deref_mut(&mut self) -> &mut T {
                self.1.set_changed();
                self.0
            }
        }
    )*};
}

impl_writes!(ResMut, NonSendMut);
