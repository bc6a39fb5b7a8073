//! A system with its name, order and conditions.

use std::any::TypeId;
use std::convert::identity;

use crate::World;
use crate::names::short_type_name;
use crate::system::{
    BoxError, ExclusiveSystem, FunctionSystem, System, SystemFunction, SystemOutput,
};

pub(super) type BoxSystem = Box<dyn System<Output = Result<(), BoxError>>>;

/// A system with its name, order and conditions; see [`IntoSystem`].
pub struct SystemConfig {
    pub(super) name: String,
    /// Absent for a sync point.
    pub(super) system: Option<BoxSystem>,
    pub(super) conditions: Vec<Box<dyn System<Output = bool>>>,
    pub(super) labels: Vec<TypeId>,
    pub(super) before: Vec<TypeId>,
    pub(super) after: Vec<TypeId>,
    pub(super) main_thread: bool,
}

impl SystemConfig {
    pub(crate) fn new(name: String, system: BoxSystem) -> Self {
        Self { name, system: Some(system), labels: Vec::new(), ..SyncPoint.into_config() }
    }

    fn of<F: 'static>(system: BoxSystem) -> Self {
        Self { labels: vec![TypeId::of::<F>()], ..Self::new(short_type_name::<F>(), system) }
    }
}

/// Add this like a system to apply the commands queued so far in the stage.
#[derive(Clone, Copy, Debug)]
pub struct SyncPoint;

/// Something that a schedule can run: a function of [`SystemParam`](trait@crate::SystemParam)s,
/// a function of `&mut World`, which runs alone, or a [`SyncPoint`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    note = "a system takes up to 16 system parameters, or `&mut World` alone, and returns `()` or `Result<(), E>`"
)]
pub trait IntoSystem<Marker>: Sized {
    /// The system with its default settings.
    fn into_config(self) -> SystemConfig;

    /// Runs it after the systems of its stage that are this function or have this label, if any.
    fn after<L: 'static>(self, _: L) -> SystemConfig {
        let mut config = self.into_config();
        config.after.push(TypeId::of::<L>());
        config
    }

    /// Runs it before the systems of its stage that are this function or have this label, if any.
    fn before<L: 'static>(self, _: L) -> SystemConfig {
        let mut config = self.into_config();
        config.before.push(TypeId::of::<L>());
        config
    }

    /// Gives it a label for others to order themselves by. A label is a type: use a unit struct.
    fn label<L: 'static>(self, _: L) -> SystemConfig {
        let mut config = self.into_config();
        config.labels.push(TypeId::of::<L>());
        config
    }

    /// Runs it only when `condition`, a function of system parameters, returns true. It still sees
    /// the changes and events from the frames in which it was skipped.
    fn run_if<M: 'static>(self, condition: impl SystemFunction<M, Output = bool>) -> SystemConfig {
        let mut config = self.into_config();
        config.conditions.push(Box::new(FunctionSystem::new(condition, identity)));
        config
    }

    /// Runs it on the thread that runs the schedule, still beside other systems.
    fn on_main_thread(self) -> SystemConfig {
        SystemConfig { main_thread: true, ..self.into_config() }
    }

    /// Names it in errors and reports. By default it has its function's name.
    fn named(self, name: impl Into<String>) -> SystemConfig {
        SystemConfig { name: name.into(), ..self.into_config() }
    }
}

impl IntoSystem<()> for SystemConfig {
    fn into_config(self) -> Self {
        self
    }
}

impl IntoSystem<()> for SyncPoint {
    fn into_config(self) -> SystemConfig {
        let (conditions, before, after) = Default::default();
        let (name, labels) = ("sync point".into(), vec![TypeId::of::<Self>()]);
        SystemConfig { name, system: None, conditions, labels, before, after, main_thread: false }
    }
}

impl<M: 'static, F> IntoSystem<(M,)> for F
where
    F: SystemFunction<M, Output: SystemOutput>,
{
    fn into_config(self) -> SystemConfig {
        let system = FunctionSystem::new(self, |output: F::Output| output.into_result());
        SystemConfig::of::<F>(Box::new(system))
    }
}

impl<O: SystemOutput, F> IntoSystem<(World, O)> for F
where
    F: FnMut(&mut World) -> O + Send + 'static,
{
    fn into_config(self) -> SystemConfig {
        SystemConfig::of::<F>(Box::new(ExclusiveSystem(self)))
    }
}
