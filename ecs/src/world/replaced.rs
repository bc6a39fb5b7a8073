//! Hooks that see both the old and the new value of a component that an insertion has replaced.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::sync::Arc;

use super::{Hook, World};
use crate::misuse::{LookedUp, checked};
use crate::storage::BlobVec;
use crate::{Component, Entity};

/// Takes the addresses of the old and the new value.
pub(super) type ReplacedHook =
    Arc<dyn Fn(&mut Hook<'_>, Entity, *const u8, *const u8) + Send + Sync>;

/// The values that an insertion has taken out of a row.
///
/// # Safety
/// Each address that `for_each` gives holds a value of the type that comes with it, and is borrowed
/// from `self`.
pub unsafe trait OldValues {
    /// Visits each value that has a Rust type.
    fn for_each(&self, visit: &mut impl FnMut(TypeId, *const u8));
}

// SAFETY: the address is that of the option's own `T`.
unsafe impl<T: 'static> OldValues for Option<T> {
    #[inline]
    fn for_each(&self, visit: &mut impl FnMut(TypeId, *const u8)) {
        if let Some(value) = self {
            visit(TypeId::of::<T>(), (&raw const *value).cast());
        }
    }
}

// SAFETY: the address is that of the vector's first value, which has the vector's type.
unsafe impl OldValues for BlobVec {
    fn for_each(&self, visit: &mut impl FnMut(TypeId, *const u8)) {
        if let Some(type_id) = self.value_type().filter(|_| self.len() != 0) {
            visit(type_id, self.item(0));
        }
    }
}

macro_rules! impl_old_values {
    ($($T:ident $index:tt),*) => {
        // SAFETY: it gives only what its parts give.
        #[allow(unused_variables)]
        unsafe impl<$($T: OldValues),*> OldValues for ($($T,)*) {
            #[inline]
            fn for_each(&self, visit: &mut impl FnMut(TypeId, *const u8)) {
                $(self.$index.for_each(visit);)*
            }
        }
    };
}

for_each_tuple!(impl_old_values);

impl World {
    /// Runs `hook` with the old and the new value, just after an insertion has replaced an entity's
    /// `T`. A write in place runs no hook.
    ///
    /// The hook has the new value borrowed, so [`Hook::get_mut`] panics if asked for that one.
    ///
    /// ```
    /// use filbert_ecs::prelude::*;
    ///
    /// struct Health(i32);
    /// struct Hurt(i32);
    ///
    /// let mut world = World::new();
    /// world.on_replaced::<Health>(|hook, _, old, new| hook.send(Hurt(old.0 - new.0)));
    /// let hero = world.spawn((Health(10),));
    /// world.insert_one(hero, Health(7)).unwrap();
    /// assert_eq!(world.events::<Hurt>()[0].0, 3);
    /// ```
    pub fn on_replaced<T: Component>(
        self: checked!(&mut Self, LookedUp<T>),
        hook: impl Fn(&mut Hook<'_>, Entity, &T, &T) + Send + Sync + 'static,
    ) {
        let id = self.components.id_or_add::<T>();
        self.hooks.on_replaced_ids.insert(TypeId::of::<T>(), id);
        self.hooks.hooks_of_mut(id).on_replaced.push(Arc::new(move |context, entity, old, new| {
            // SAFETY: `run_on_replaced` is the only caller, and passes two values of the
            // type that has this id. Nothing reaches the old one mutably. A `Hook` cannot move
            // rows, and once `lent` is set it refuses to give the new one mutably.
            let (old, new) = unsafe { (&*old.cast::<T>(), &*new.cast::<T>()) };
            context.lent = Some((entity, TypeId::of::<T>()));
            hook(context, entity, old, new);
        }));
    }

    #[inline]
    pub(super) fn trigger_on_replaced(&mut self, entity: Entity, replaced: &impl OldValues) {
        if !self.hooks.on_replaced_ids.is_empty() {
            replaced.for_each(&mut |type_id, old| self.run_on_replaced(entity, type_id, old));
        }
    }

    /// `old` is the address of a value of this type, which is outside the world.
    fn run_on_replaced(&mut self, entity: Entity, type_id: TypeId, old: *const u8) {
        let Some(&id) = self.hooks.on_replaced_ids.get(&type_id) else { return };
        let Some((column, row)) = self.cell(entity, id) else { return };
        let new = column.item(row).cast_const();
        self.run_hooks(
            |hooks| &hooks.hooks_of(id).expect("it has a hook").on_replaced,
            |run, hook| run(hook, entity, old, new),
        );
    }
}
