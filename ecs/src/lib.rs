//! An archetype ECS that gives the same bits at any thread count.
//!
//! ```
//! use filbert_ecs::prelude::*;
//!
//! struct Position(f32);
//! struct Velocity(f32);
//!
//! fn advance(mut bodies: Query<(&mut Position, &Velocity)>) {
//!     bodies.par_iter_mut().for_each(|(position, velocity)| position.0 += velocity.0);
//! }
//!
//! let mut world = World::new();
//! world.set_pool(Pool::new(4));
//! let ball = world.spawn((Position(0.0), Velocity(2.0)));
//!
//! let mut schedule = Schedule::new();
//! schedule.add(Stage::Update, advance);
//! schedule.run(&mut world)?;
//! assert_eq!(world.get::<Position>(ball).unwrap().0, 2.0);
//! # Ok::<(), ScheduleError>(())
//! ```

extern crate self as filbert_ecs;

/// Calls a macro once for each tuple of up to 16 items, with `Type index` pairs.
macro_rules! for_each_tuple {
    ($m:ident) => {
        for_each_tuple!($m [] A0 0 A1 1 A2 2 A3 3 A4 4 A5 5 A6 6 A7 7 A8 8 A9 9 A10 10 A11 11
            A12 12 A13 13 A14 14 A15 15);
    };
    ($m:ident [$($T:ident $index:tt)*]) => {
        $m!($($T $index),*);
    };
    ($m:ident [$($T:ident $index:tt)*] $next:ident $next_index:tt $($rest:tt)*) => {
        $m!($($T $index),*);
        for_each_tuple!($m [$($T $index)* $next $next_index] $($rest)*);
    };
}

mod access;
mod component;
#[doc(hidden)]
pub mod derive_support;
mod entity;
mod error;
pub mod hint;
#[cfg(feature = "legion")]
pub mod legion;
pub mod misuse;
mod names;
pub mod observer;
pub mod profile;
pub mod query;
pub mod reflect;
pub mod relation;
pub mod schedule;
#[cfg(feature = "serde")]
pub mod serialization;
pub mod state;
mod storage;
pub mod system;
mod type_map;
mod world;

pub use component::{
    And, Bundle, Component, ComponentId, ComponentInfo, Components, Disabled, PlainComponent, Role,
};
pub use entity::Entity;
pub use error::WorldError;
pub use filbert_jobs as jobs;
pub use filbert_jobs::Pool;
pub use observer::{On, TriggerError};
pub use query::SimdLevel;
pub use query::{Added, Changed, Has, IncludeDisabled, Mut, Or, Query, With, Without};
pub use query::{FlagMut, Flagged, HasFlag, Unflagged};
pub use query::{QueryData, QueryFilter};
pub use reflect::Reflect;
pub use relation::{OnTargetDespawn, Relation, Relations};
pub use schedule::common_conditions::not;
pub use schedule::{IntoSystem, Schedule, ScheduleError, Stage, SyncPoint, SystemSet};
pub use state::{State, States};
pub use storage::Tick;
pub use system::{
    CommandBuffer, Commands, EntityIds, EventReader, EventWriter, Local, NonSend, NonSendMut,
    Pending, Removed, Res, ResMut, Scratch, SystemParam,
};
pub use system::{ParamSet, Single};
pub use world::{
    EndlessCommands, Hook, LayoutVersion, Prototype, RawColumn, RawSlots, RawTicks, RowPosition,
    SerializationError, SerializedType, SerializedWorld, Snapshot, TableStats, World,
};

/// What most programs need.
///
/// [`State`], [`On`], [`Single`], [`Relation`] and other everyday words are left out, since programs
/// often have their own, and two glob imports of one name are ambiguous.
pub mod prelude {
    pub use filbert_ecs_derive::{Bundle, QueryData, QueryFilter};

    pub use crate::Bundle as _;
    pub use crate::schedule::common_conditions::{
        any_component_removed, any_match_filter, any_with_component, on_event, resource_added,
        resource_changed, resource_equals, resource_exists, resource_exists_and_equals, run_once,
    };
    pub use crate::schedule::{Condition as _, IntoSetConfig as _};
    pub use crate::state::{
        DespawnOnExit, NextState, OnEnter, OnExit, OnTransition, StateTransition, in_state,
        state_changed,
    };
    pub use crate::{
        Added, Changed, Commands, Disabled, Entity, EntityIds, EventReader, EventWriter, FlagMut,
        Flagged, Has, HasFlag, Hook, IncludeDisabled, IntoSystem, Local, Mut, NonSend, NonSendMut,
        OnTargetDespawn, Or, ParamSet, Pool, Query, Reflect, Removed, Res, ResMut, Schedule,
        ScheduleError, Scratch, Stage, SyncPoint, SystemParam, SystemSet, Unflagged, With, Without,
        World,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/ecs.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/queries.md")]
struct QueriesManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/change-detection.md")]
struct ChangeDetectionManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/flags.md")]
struct FlagsManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/coming-from-bevy.md")]
struct ComingFromBevyManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/relationships.md")]
struct RelationshipsManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/observers.md")]
struct ObserversManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/schedules.md")]
struct Schedules;

#[cfg(doctest)]
#[doc = include_str!("../../docs/reflection.md")]
struct Reflection;

#[cfg(doctest)]
#[doc = include_str!("../../docs/snapshots.md")]
struct Snapshots;

#[cfg(all(doctest, feature = "serde"))]
#[doc = include_str!("../../docs/serde.md")]
struct Serde;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(all(doctest, feature = "legion"))]
#[doc = include_str!("../../docs/coming-from-legion.md")]
struct ComingFromLegion;

#[cfg(doctest)]
#[doc = include_str!("../tests/borrow_rules.md")]
struct BorrowRules;
