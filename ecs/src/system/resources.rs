//! Resources as system parameters.

use std::ops::{Deref, DerefMut};

use super::{Context, ParamError, Setup, SystemParam};
use crate::access::{AccessTarget, Mode};
use crate::component::{Component, ComponentId};

/// Reads a resource. If the resource is missing, the system is skipped with an error. Take
/// `Option<Res<T>>` to run without it.
pub struct Res<'w, T>(&'w T);

/// Writes a resource. If the resource is missing, the system is skipped with an error. Take
/// `Option<ResMut<T>>` to run without it.
pub struct ResMut<'w, T>(&'w mut T);

/// Reads a resource that is tied to its thread. The system runs on the schedule's calling thread.
pub struct NonSend<'w, T>(&'w T);

/// Writes a resource that is tied to its thread. The system runs on the schedule's calling thread.
pub struct NonSendMut<'w, T>(&'w mut T);

macro_rules! impl_resource_param {
    ($Param:ident: $bound:tt, $mode:ident, $borrow:ident, main_thread: $main_thread:literal) => {
        // SAFETY: `init` declares the access to the one resource that `get` borrows, and `pointer`
        // checks the thread of a resource that is not `Send + Sync`.
        unsafe impl<T: $bound> SystemParam for $Param<'_, T> {
            type State = ComponentId;
            type Item<'w> = $Param<'w, T>;

            fn init(setup: &mut Setup<'_>) -> Result<ComponentId, ParamError> {
                let id = setup.world.components.id_or_add::<T>();
                setup.access.main_thread |= $main_thread;
                setup.add_shared(AccessTarget::Resource(id), Mode::$mode).map(|()| id)
            }

            #[inline]
            unsafe fn get<'w>(
                id: &'w mut ComponentId,
                cx: &Context<'w>,
            ) -> Result<Self::Item<'w>, ParamError> {
                #[allow(unused_mut)]
                let mut pointer =
                    cx.world.state.resources.pointer::<T>(*id, $main_thread).map_err(ParamError)?;
                // SAFETY: the pointer is to this world's `T`, and the caller holds the access to it
                // that `init` declared.
                Ok($Param(unsafe { pointer.$borrow() }))
            }
        }

        // SAFETY: `init` declares the inner parameter's access, and `get` borrows only through that
        // parameter.
        unsafe impl<T: $bound> SystemParam for Option<$Param<'_, T>> {
            type State = ComponentId;
            type Item<'w> = Option<$Param<'w, T>>;

            fn init(setup: &mut Setup<'_>) -> Result<ComponentId, ParamError> {
                $Param::<T>::init(setup)
            }

            #[inline]
            unsafe fn get<'w>(
                id: &'w mut ComponentId,
                cx: &Context<'w>,
            ) -> Result<Self::Item<'w>, ParamError> {
                // SAFETY: the inner parameter made `id` for this world, and the caller holds its
                // access.
                Ok(unsafe { $Param::<T>::get(id, cx) }.ok())
            }
        }

        impl<T> Deref for $Param<'_, T> {
            type Target = T;

            #[inline]
            fn deref(&self) -> &T {
                self.0
            }
        }
    };
}

impl_resource_param!(Res: Component, Read, as_ref, main_thread: false);
impl_resource_param!(ResMut: Component, Write, as_mut, main_thread: false);
impl_resource_param!(NonSend: 'static, Read, as_ref, main_thread: true);
impl_resource_param!(NonSendMut: 'static, Write, as_mut, main_thread: true);

impl<T> DerefMut for ResMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.0
    }
}

impl<T> DerefMut for NonSendMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.0
    }
}
