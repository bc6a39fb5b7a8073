//! The `SystemParam` trait, and its implementations for queries, the world, the pool and tuples.

use super::{BoxError, Context, ParamError, Setup};
use crate::access::{Access, AccessTarget, Mode};
use crate::profile::Scopes;
use crate::query::{Query, QueryCache, QueryData, QueryFilter, new_cache};
use crate::storage::Slots;
use crate::{Entity, Pool, World};

/// Something that a system can take as a parameter.
///
/// | Parameter | Gives |
/// |---|---|
/// | [`Query`] | Components |
/// | [`Single`](super::Single), or an `Option` of one | The components of the only match |
/// | [`Res`](super::Res), [`ResMut`](super::ResMut), or an `Option` of one | A resource |
/// | [`NonSend`](super::NonSend), [`NonSendMut`](super::NonSendMut) | A resource tied to the main thread |
/// | [`Local`](super::Local), [`Scratch`](super::Scratch) | The system's own state, or its cache |
/// | [`Commands`](super::Commands) | Deferred changes |
/// | [`EventReader`](super::EventReader), [`EventWriter`](super::EventWriter) | Events |
/// | [`Removed`](super::Removed) | Entities that lost a component |
/// | [`EntityIds`] | New entities' ids, at once |
/// | `&Pool` | The world's threads |
/// | [`&Scopes`](Scopes) | Named parts of the system, for the profiler |
/// | `&World` | Everything, read-only; no other system runs beside it |
/// | [`ParamSet`](super::ParamSet) | Several that conflict, one at a time |
/// | a tuple, or a struct that derives `SystemParam` | Several of these |
///
/// # Deriving it
///
/// The derive gives a group of parameters a name, and a place for methods. The struct declares
/// the same access, holds the same state and costs the same as a tuple of its fields.
///
/// ```
/// use filbert_ecs::prelude::*;
///
/// struct Health(u32);
/// struct Armour(u32);
///
/// #[derive(SystemParam)]
/// struct Combat<'w> {
///     targets: Query<'w, (Entity, &'static mut Health)>,
///     armour: Option<Res<'w, Armour>>,
///     commands: Commands<'w>,
/// }
///
/// impl Combat<'_> {
///     fn hit_all(&mut self, damage: u32) {
///         let damage = damage.saturating_sub(self.armour.as_ref().map_or(0, |armour| armour.0));
///         for (entity, health) in &mut self.targets {
///             health.0 = health.0.saturating_sub(damage);
///             if health.0 == 0 {
///                 self.commands.despawn(entity);
///             }
///         }
///     }
/// }
///
/// fn explode(mut combat: Combat) {
///     combat.hit_all(5);
/// }
///
/// let mut world = World::new();
/// let [weak, strong] = [3, 8].map(|points| world.spawn((Health(points),)));
/// world.run_system(explode)?;
/// assert!(!world.contains(weak) && world.contains(strong));
/// # Ok::<(), ScheduleError>(())
/// ```
///
/// - The struct has named fields, and each is a parameter. A field may be another derived struct.
/// - The struct's lifetime, `'w` above, stands for one run of the system.
/// - References in a query's data are written `&'static`. They only name the components: the
///   items that the query gives are borrowed from it as usual.
/// - The struct may be generic, as in `Res<'w, T>`, but a field cannot be a bare `T`.
/// - `#[system_param(crate = path)]` says where this crate is, if the derive cannot tell.
///
/// # Safety
/// `init` must declare everything that `get` borrows. Only this crate and the derive implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system parameter",
    note = "use `Res<T>` for a resource and `Query<&T>` for components, or derive `SystemParam` for a struct of parameters",
    note = "the `T` of a `Local<T>` needs `#[derive(Clone, Default, Reflect)]`, and `&mut World` must be a system's only parameter"
)]
pub unsafe trait SystemParam {
    #[doc(hidden)]
    type State: Send + 'static;
    /// This type, with the lifetime of one run.
    type Item<'w>: SystemParam<State = Self::State>;

    /// Whether it holds a [`Query`]. A system that has one is compiled for each
    /// [`SimdLevel`](crate::SimdLevel).
    const HAS_QUERY: bool = false;

    #[doc(hidden)]
    fn init(setup: &mut Setup<'_>) -> Result<Self::State, ParamError>;

    /// Fetches the parameter for one run of its system.
    ///
    /// # Safety
    /// `init` made the state for this world, and the caller holds the declared access for `'w`.
    #[doc(hidden)]
    unsafe fn get<'w>(
        state: &'w mut Self::State,
        cx: &Context<'w>,
    ) -> Result<Self::Item<'w>, ParamError>;

    #[doc(hidden)]
    fn apply(_: &mut Self::State, _: &mut World, _report: &mut dyn FnMut(BoxError)) {}
}

// SAFETY: `init` declares the query's access, and `get` borrows only through the query.
unsafe impl<D: QueryData, F: QueryFilter> SystemParam for Query<'_, D, F> {
    type State = QueryCache<D, F>;
    type Item<'w> = Query<'w, D, F>;

    const HAS_QUERY: bool = true;

    fn init(setup: &mut Setup<'_>) -> Result<Self::State, ParamError> {
        let (cache, access) = new_cache::<D, F>(setup.world);
        setup.add_query(access).map(|()| cache)
    }

    #[inline]
    unsafe fn get<'w>(
        cache: &'w mut Self::State,
        cx: &Context<'w>,
    ) -> Result<Self::Item<'w>, ParamError> {
        // SAFETY: `init` made the cache for this world, and the caller holds the query's access for
        // `'w`.
        Ok(unsafe { Query::new(cache, cx) })
    }
}

// SAFETY: `init` declares a read of the whole world, which conflicts with every writer.
unsafe impl SystemParam for &World {
    type State = ();
    type Item<'w> = &'w World;

    fn init(setup: &mut Setup<'_>) -> Result<(), ParamError> {
        setup.add(Access { reads_world: true, main_thread: true, ..Access::default() })
    }

    unsafe fn get<'w>((): &'w mut (), cx: &Context<'w>) -> Result<&'w World, ParamError> {
        Ok(cx.world)
    }
}

// SAFETY: `get` borrows only the pool, which needs no declared access. Changing the pool needs
// `&mut World`, which no system has while this one runs.
unsafe impl SystemParam for &Pool {
    type State = ();
    type Item<'w> = &'w Pool;

    fn init(_: &mut Setup<'_>) -> Result<(), ParamError> {
        Ok(())
    }

    unsafe fn get<'w>((): &'w mut (), cx: &Context<'w>) -> Result<&'w Pool, ParamError> {
        Ok(cx.world.pool())
    }
}

// SAFETY: `get` borrows only the parameter's own state, and nothing from the world.
unsafe impl SystemParam for &Scopes {
    type State = Scopes;
    type Item<'w> = &'w Scopes;

    fn init(setup: &mut Setup<'_>) -> Result<Scopes, ParamError> {
        setup.add(Access { has_scopes: true, ..Access::default() }).map(|()| setup.scopes.clone())
    }

    #[inline]
    unsafe fn get<'w>(scopes: &'w mut Scopes, _: &Context<'w>) -> Result<&'w Scopes, ParamError> {
        Ok(scopes)
    }
}

/// Gives a system the ids of new entities immediately, whereas [`Commands`](super::Commands) gives
/// only placeholders.
///
/// Systems that take it run one after another, which keeps the ids the same at any thread count.
pub struct EntityIds<'w>(&'w Slots);

impl EntityIds<'_> {
    /// The id of an entity that will exist, with no components, before any command is applied.
    pub fn reserve(&mut self) -> Entity {
        self.0.reserve_id()
    }
}

// SAFETY: `init` declares a write of the entity id allocator, and `EntityIds` uses the slots only
// to reserve ids.
unsafe impl SystemParam for EntityIds<'_> {
    type State = ();
    type Item<'w> = EntityIds<'w>;

    fn init(setup: &mut Setup<'_>) -> Result<(), ParamError> {
        setup.add_shared(AccessTarget::Ids, Mode::Write)
    }

    unsafe fn get<'w>((): &'w mut (), cx: &Context<'w>) -> Result<EntityIds<'w>, ParamError> {
        Ok(EntityIds(&cx.world.state.slots))
    }
}

macro_rules! impl_param_tuple {
    ($($T:ident $index:tt),*) => {
        // SAFETY: `init` declares every part's access, and `get` borrows only through the parts.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<$($T: SystemParam),*> SystemParam for ($($T,)*) {
            type State = ($($T::State,)*);
            type Item<'w> = ($($T::Item<'w>,)*);

            const HAS_QUERY: bool = false $(|| $T::HAS_QUERY)*;

            fn init(setup: &mut Setup<'_>) -> Result<Self::State, ParamError> {
                Ok(($($T::init(setup)?,)*))
            }

            #[inline]
            unsafe fn get<'w>(state: &'w mut Self::State, cx: &Context<'w>) -> Result<Self::Item<'w>, ParamError> {
                // SAFETY: each part's state was made for this world, and the caller holds the
                // access of all the parts, which `init` checked for conflicts.
                Ok(unsafe { ($($T::get(&mut state.$index, cx)?,)*) })
            }

            fn apply(state: &mut Self::State, world: &mut World, report: &mut dyn FnMut(BoxError)) {
                $($T::apply(&mut state.$index, world, report);)*
            }
        }
    };
}

for_each_tuple!(impl_param_tuple);
