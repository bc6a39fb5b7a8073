//! Systems whose queries and resources are chosen at run time, such as a script's.

use super::{DynamicQuery, DynamicRows, Reads, WorldView};
use crate::access::{Access, AccessTarget};
use crate::component::{ComponentId, Components};
use crate::schedule::SystemConfig;
use crate::system::{BoxError, Context, ParamError, ParamErrorKind, Setup, System};
use crate::{CommandBuffer, Commands, Pool, RawSlots, SystemParam, Tick, World};

/// What a system that is built at run time touches.
///
/// Its queries may overlap, since [`DynamicRun`] lends them one at a time.
///
/// ```
/// use filbert_ecs::prelude::*;
/// use filbert_ecs::query::{DynamicQuery, DynamicSystem, Reads};
///
/// let mut world = World::new();
/// world.insert_resource(3u64);
/// world.spawn_batch([(1u32,), (2u32,)]);
/// let number = world.component_id::<u32>().unwrap();
///
/// let mut system = DynamicSystem::new(Reads::new().resource::<u64>());
/// let numbers = system.add_query(DynamicQuery::new().write(number));
/// let system = system.build("multiply", move |run| {
///     let factor = *run.view().resource::<u64>().unwrap() as u32;
///     run.for_each(numbers, |mut rows| {
///         rows.column_mut::<u32>(number).unwrap().iter_mut().for_each(|n| *n *= factor);
///     });
/// });
/// Schedule::new().add(Stage::Update, system).run(&mut world).unwrap();
/// assert_eq!(world.iter::<&u32>().sum::<u32>(), 9);
/// ```
#[derive(Clone, Debug, Default)]
pub struct DynamicSystem {
    reads: Reads,
    queries: Vec<DynamicQuery>,
    has_commands: bool,
}

/// Names one query of a [`DynamicSystem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueryIndex(usize);

impl DynamicSystem {
    /// A system with no queries, whose [`view`](DynamicRun::view) allows `reads`.
    pub fn new(reads: Reads) -> Self {
        Self { reads, ..Self::default() }
    }

    /// Adds a query.
    pub fn add_query(&mut self, query: DynamicQuery) -> QueryIndex {
        self.queries.push(query);
        QueryIndex(self.queries.len() - 1)
    }

    /// Lets it queue [commands](DynamicRun::commands).
    pub fn add_commands(&mut self) {
        self.has_commands = true;
    }

    /// A system that calls `run`, beside systems that touch other things.
    pub fn build(
        self,
        name: impl Into<String>,
        run: impl FnMut(&mut DynamicRun<'_>) + Send + 'static,
    ) -> SystemConfig {
        let built = Built { declared: self, commands: CommandBuffer::new(), run };
        SystemConfig::new(name.into(), Box::new(built))
    }
}

/// One run of a [`DynamicSystem`].
pub struct DynamicRun<'w> {
    declared: &'w DynamicSystem,
    /// Other systems may be using whatever `declared` doesn't list.
    world: &'w World,
    now: Tick,
    commands: &'w mut CommandBuffer,
}

impl<'w> DynamicRun<'w> {
    /// The resources and components that it declared as its [`Reads`].
    pub fn view(&self) -> WorldView<'_> {
        WorldView::new(self.world, &self.declared.reads)
    }

    /// Calls `visit` on each table that has rows and that matches one of its queries.
    pub fn for_each(&mut self, query: QueryIndex, visit: impl FnMut(DynamicRows<'_>)) {
        // SAFETY: the system holds the query's access, and `&mut self` rules out a borrow through
        // its view or another of its queries.
        unsafe { self.declared.queries[query.0].visit(self.world, self.now, visit) }
    }

    /// Like [`for_each`](Self::for_each), and `visit` is also given the [`view`](Self::view).
    ///
    /// # Panics
    /// If the query writes anything.
    pub fn for_each_read(
        &self,
        query: QueryIndex,
        mut visit: impl FnMut(DynamicRows<'_>, WorldView<'_>),
    ) {
        let query = &self.declared.queries[query.0];
        assert!(query.written().next().is_none(), "this query writes, so use `for_each`");
        // SAFETY: the system holds the query's access, which only reads, and `&self` rules out a
        // write through another of its queries.
        unsafe { query.visit(self.world, self.now, |rows| visit(rows, self.view())) }
    }

    /// The system's commands, if it [has any](DynamicSystem::add_commands).
    pub fn commands(&mut self) -> Option<&mut CommandBuffer> {
        self.declared.has_commands.then_some(self.commands)
    }

    /// The world's [`raw_slots`](World::raw_slots), which are valid for the whole run.
    pub fn raw_slots(&self) -> RawSlots {
        self.world.raw_slots()
    }

    /// The world's threads.
    pub fn pool(&self) -> &'w Pool {
        self.world.pool()
    }

    /// The world's types.
    pub fn components(&self) -> &'w Components {
        &self.world.components
    }
}

struct Built<F> {
    declared: DynamicSystem,
    commands: CommandBuffer,
    run: F,
}

impl<F: FnMut(&mut DynamicRun<'_>) + Send + 'static> System for Built<F> {
    type Output = Result<(), BoxError>;

    fn init(&mut self, setup: &mut Setup<'_>) -> Result<(), ParamError> {
        let (declared, components) = (&self.declared, &mut setup.world.components);
        let mut access = declared.reads.access(components);
        for query in &declared.queries {
            access.merge(query.resources().access(components));
            access.queries.push(query.access(components));
        }
        let aliased: Option<ComponentId> =
            access.queries.iter().find_map(|it| it.columns.aliased());
        if let Some(id) = aliased {
            return Err(ParamError(ParamErrorKind::Aliased(AccessTarget::Component(id))));
        }
        self.commands = CommandBuffer::new();
        setup.add(Access { has_commands: declared.has_commands, ..access })
    }

    unsafe fn run(&mut self, cx: &Context<'_>) -> Result<Self::Output, ParamError> {
        let (declared, commands) = (&self.declared, &mut self.commands);
        (self.run)(&mut DynamicRun { declared, world: cx.world, now: cx.now, commands });
        Ok(Ok(()))
    }

    fn apply(&mut self, world: &mut World, report: &mut dyn FnMut(BoxError)) {
        Commands::apply(&mut self.commands, world, report);
    }
}
