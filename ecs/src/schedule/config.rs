//! Systems with their names, order and conditions.

use super::label::{Label, Placement, may_be_comparable};
use super::{Condition, RunCondition, ScheduleError, SystemSet, one_shot};
use crate::World;
use crate::names::short_type_name;
use crate::system::{
    BoxError, ExclusiveSystem, FunctionSystem, Origin, System, SystemFunction, SystemOutput,
};

pub(super) type BoxSystem = Box<dyn System<Output = Result<(), BoxError>>>;

/// A system or a group of systems, with its name, order and conditions; see [`IntoSystem`].
pub struct SystemConfig {
    pub(super) name: String,
    pub(super) body: Body,
    pub(super) conditions: Vec<RunCondition>,
    pub(super) placement: Placement,
    pub(super) main_thread: bool,
}

pub(super) enum Body {
    System(BoxSystem, Origin),
    SyncPoint,
    /// The members of a tuple. A chain also says whether commands are applied between them.
    Group {
        members: Vec<SystemConfig>,
        chain_syncs: Option<bool>,
    },
    Set(Label),
}

impl SystemConfig {
    pub(crate) fn new(name: String, system: BoxSystem) -> Self {
        Self::with_body(name, Body::System(system, Origin::default()))
    }

    pub(super) fn with_body(name: String, body: Body) -> Self {
        let (conditions, placement) = Default::default();
        Self { name, body, conditions, placement, main_thread: false }
    }

    pub(super) fn group(members: Vec<Self>) -> Self {
        let names: Vec<_> = members.iter().map(|member| &*member.name).collect();
        let name = format!("({})", names.join(", "));
        Self::with_body(name, Body::Group { members, chain_syncs: None })
    }

    fn of<F: 'static, Marker>(system: BoxSystem) -> Self {
        let body = Body::System(system, Origin::of::<F, Marker>());
        Self::with_body(short_type_name::<F>(), body).with_label(Label::of_type::<F>())
    }

    fn with_label(mut self, label: Label) -> Self {
        self.placement.labels.push(label);
        self
    }

    /// Puts it in a set whose members look among themselves first for what they are ordered against.
    pub(crate) fn in_scope(self, set: impl SystemSet) -> Self {
        let mut label = Label::set(set);
        label.is_scope = true;
        self.with_label(label)
    }

    fn with_order(mut self, other: Label, is_before: bool) -> Self {
        self.placement.order(other, is_before, None);
        self
    }

    fn chained(mut self, syncs: bool) -> Self {
        if let Body::Group { chain_syncs, .. } = &mut self.body {
            *chain_syncs = Some(syncs);
        }
        self
    }
}

/// Add this like a system to apply the commands queued so far in the stage.
#[derive(Clone, Copy, Debug)]
pub struct SyncPoint;

/// Something that a schedule can run: a function of [`SystemParam`](trait@crate::SystemParam)s,
/// a function of `&mut World`, which runs alone, a [`SyncPoint`], or a tuple of these.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    note = "a system takes up to 16 system parameters, or `&mut World` alone, and returns `()` or `Result<(), E>`",
    note = "each parameter must be one such as `Query<&T>`, `Res<T>`, `ResMut<T>` or `Commands`, and not a plain `T` or `&T`",
    note = "the `T` of a `Local<T>` needs `#[derive(Clone, Default, Reflect)]`, since snapshots hold it; for a cache, use `Scratch<T>`",
    note = "pass the function itself, without calling it",
    note = "a tuple holds up to 16 systems or other tuples, and sets go to `Schedule::configure_sets`"
)]
pub trait IntoSystem<Marker>: Sized {
    /// The system with its default settings.
    fn into_config(self) -> SystemConfig;

    /// Does the work of [`World::run_system`].
    fn run_on(self, world: &mut World) -> Result<(), ScheduleError> {
        one_shot::run_config(self.into_config(), world)
    }

    /// Runs it after the systems of its stage that are this function, have this label or name, or
    /// are in this set. There may be none, but a name that no system has is an error.
    ///
    /// It sees their commands only if `other` is a set, or the schedule has
    /// [`set_auto_sync`](super::Schedule::set_auto_sync). A [`chain`](Self::chain) always does.
    fn after<L: Send + 'static>(self, other: L) -> SystemConfig {
        self.into_config().with_order(Label::new(other), false)
    }

    /// The reverse of [`after`](Self::after).
    fn before<L: Send + 'static>(self, other: L) -> SystemConfig {
        self.into_config().with_order(Label::new(other), true)
    }

    /// Gives it a label for others to order themselves by: a unit struct, a variant of an enum
    /// with no data, or a string. A value that holds other data must be a [set](Self::in_set).
    fn label<L: Send + 'static>(self, label: L) -> SystemConfig {
        const {
            assert!(
                may_be_comparable::<L>(),
                "this label holds data: derive `SystemSet` for its type, and use `in_set`"
            );
        }
        self.into_config().with_label(Label::new(label))
    }

    /// Puts it in a set, whose order and conditions then apply to it.
    fn in_set(self, set: impl SystemSet) -> SystemConfig {
        self.into_config().with_label(Label::set(set))
    }

    /// Runs the members of a tuple one after another. Each sees the commands of those before it.
    fn chain(self) -> SystemConfig {
        self.into_config().chained(true)
    }

    /// Like [`chain`](Self::chain), but commands go on waiting.
    fn chain_ignore_deferred(self) -> SystemConfig {
        self.into_config().chained(false)
    }

    /// Runs it only when `condition`, a function of system parameters, returns true. It still sees
    /// the changes and events from the frames in which it was skipped.
    ///
    /// A tuple's condition is asked once, before the first of its systems.
    fn run_if<M>(self, condition: impl Condition<M>) -> SystemConfig {
        let mut config = self.into_config();
        config.conditions.push(condition.into_condition());
        config
    }

    /// Gives each system of a tuple its own copy of `condition`, which is asked just before it.
    fn distributive_run_if<M>(self, condition: impl Condition<M> + Clone) -> SystemConfig {
        fn distribute(config: &mut SystemConfig, make: &dyn Fn() -> RunCondition) {
            match &mut config.body {
                Body::Group { members, .. } => {
                    members.iter_mut().for_each(|it| distribute(it, make))
                }
                _ => config.conditions.push(make()),
            }
        }
        let mut config = self.into_config();
        distribute(&mut config, &|| condition.clone().into_condition());
        config
    }

    /// Runs it on the thread that runs the schedule, still beside other systems.
    fn on_main_thread(self) -> SystemConfig {
        SystemConfig { main_thread: true, ..self.into_config() }
    }

    /// Names it in errors, reports and checkpoints, and for `before` and `after`. By default it has
    /// its function's name.
    fn named(self, name: impl Into<String>) -> SystemConfig {
        SystemConfig { name: name.into(), ..self.into_config() }
    }
}

impl IntoSystem<()> for SystemConfig {
    fn into_config(self) -> Self {
        self
    }
}

impl IntoSystem<()> for Vec<SystemConfig> {
    fn into_config(self) -> SystemConfig {
        SystemConfig::group(self)
    }
}

impl IntoSystem<()> for SyncPoint {
    fn into_config(self) -> SystemConfig {
        SystemConfig::with_body("sync point".into(), Body::SyncPoint).with_label(Label::new(self))
    }
}

impl<M: 'static, F> IntoSystem<(M,)> for F
where
    F: SystemFunction<M, Output: SystemOutput>,
{
    fn into_config(self) -> SystemConfig {
        let system = FunctionSystem::new(self, |output: F::Output| output.into_result());
        SystemConfig::of::<F, M>(Box::new(system))
    }

    #[inline]
    fn run_on(self, world: &mut World) -> Result<(), ScheduleError> {
        one_shot::run_function(self, world)
    }
}

impl<O: SystemOutput, F> IntoSystem<(World, O)> for F
where
    F: FnMut(&mut World) -> O + Send + 'static,
{
    fn into_config(self) -> SystemConfig {
        SystemConfig::of::<F, World>(Box::new(ExclusiveSystem(self)))
    }

    #[inline]
    fn run_on(self, world: &mut World) -> Result<(), ScheduleError> {
        one_shot::run_exclusive(self, world)
    }
}

/// Calls a macro once for each tuple of 1 to 16 items, with `Type Marker index` triples.
macro_rules! for_each_marked_tuple {
    ($m:ident) => {
        for_each_marked_tuple!($m [] A0 M0 0 A1 M1 1 A2 M2 2 A3 M3 3 A4 M4 4 A5 M5 5 A6 M6 6 A7 M7 7
            A8 M8 8 A9 M9 9 A10 M10 10 A11 M11 11 A12 M12 12 A13 M13 13 A14 M14 14 A15 M15 15);
    };
    ($m:ident [$($done:tt)*]) => {};
    ($m:ident [$($done:tt)*] $T:ident $M:ident $index:tt $($rest:tt)*) => {
        $m!($($done)* $T $M $index);
        for_each_marked_tuple!($m [$($done)* $T $M $index] $($rest)*);
    };
}

macro_rules! impl_system_tuple {
    ($($T:ident $M:ident $index:tt)*) => {
        impl<$($T: IntoSystem<$M>, $M),*> IntoSystem<[($($M,)*); 0]> for ($($T,)*) {
            fn into_config(self) -> SystemConfig {
                SystemConfig::group(vec![$(self.$index.into_config()),*])
            }
        }
    };
}

for_each_marked_tuple!(impl_system_tuple);
