//! Queries built at run time from component ids.

use std::any::TypeId;
use std::ops::Range;
use std::ptr::NonNull;
use std::slice;

use super::data::Span;
use super::{DynamicSystem, Reads};
use crate::access::{Columns, Mode, QueryAccess, TableSet};
use crate::component::{Component, ComponentId, ComponentInfo, Components, Usage, refuse_relation};
use crate::reflect::Value;
use crate::schedule::SystemConfig;
use crate::storage::{BLOCK, Table, Tracking};
use crate::{Entity, Pool, Tick, World};

/// A query of components that are known only by id, such as a script's.
///
/// The ids are those of one world, its forks and its snapshots. A [flag](World::set_flag) counts as
/// a component that an entity has while it is on. A query that names one visits each table in runs
/// of consecutive rows that pass.
///
/// ```
/// use filbert_ecs::{World, query::DynamicQuery};
///
/// let mut world = World::new();
/// world.spawn_batch([(1u32,), (2u32,)]);
/// let number = world.component_id::<u32>().unwrap();
/// DynamicQuery::new().write(number).for_each(&mut world, |mut rows| {
///     rows.column_mut::<u32>(number).unwrap().iter_mut().for_each(|n| *n *= 10);
/// });
/// assert_eq!(world.iter::<&u32>().sum::<u32>(), 30);
/// ```
#[derive(Clone, Debug, Default)]
pub struct DynamicQuery {
    borrowed: Vec<(ComponentId, Mode)>,
    with: Vec<ComponentId>,
    without: Vec<ComponentId>,
    includes_disabled: bool,
    resources: Reads,
}

impl DynamicQuery {
    /// A query of every entity that is not disabled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Requires this component, and borrows it for reading.
    pub fn read(self, id: ComponentId) -> Self {
        self.read_optional(id).with(id)
    }

    /// Requires this component, and borrows it for writing.
    pub fn write(self, id: ComponentId) -> Self {
        self.write_optional(id).with(id)
    }

    /// Borrows this component for reading, in the tables that have it.
    pub fn read_optional(mut self, id: ComponentId) -> Self {
        self.borrowed.push((id, Mode::Read));
        self
    }

    /// Borrows this component for writing, in the tables that have it.
    pub fn write_optional(mut self, id: ComponentId) -> Self {
        self.borrowed.push((id, Mode::Write));
        self
    }

    /// Requires this component.
    pub fn with(mut self, id: ComponentId) -> Self {
        self.with.push(id);
        self.includes_disabled |= id == ComponentId::DISABLED;
        self
    }

    /// Rules out this component.
    pub fn without(mut self, id: ComponentId) -> Self {
        self.without.push(id);
        self
    }

    /// Borrows this resource for reading, if the world has it.
    pub fn read_resource<R: Component>(self) -> Self {
        Self { resources: self.resources.resource::<R>(), ..self }
    }

    /// Also visits disabled entities.
    pub fn include_disabled(self) -> Self {
        Self { includes_disabled: true, ..self }
    }

    /// Calls `visit` on each matching table that has rows.
    pub fn for_each(&self, world: &mut World, visit: impl FnMut(DynamicRows<'_>)) {
        // SAFETY: the world is borrowed mutably, which includes any access that the query needs.
        unsafe { self.visit(world, world.tick(), visit) }
    }

    /// A system that calls `visit` on each matching table, beside systems that touch other things.
    pub fn into_system(
        self,
        name: impl Into<String>,
        mut visit: impl FnMut(DynamicRows<'_>) + Send + 'static,
    ) -> SystemConfig {
        let mut system = DynamicSystem::default();
        let query = system.add_query(self);
        system.build(name, move |run| run.for_each(query, &mut visit))
    }

    /// The components that it writes.
    pub fn written(&self) -> impl Iterator<Item = ComponentId> {
        self.borrowed.iter().filter(|(_, mode)| *mode == Mode::Write).map(|(id, _)| *id)
    }

    pub(super) fn resources(&self) -> &Reads {
        &self.resources
    }

    /// Calls `visit` on each matching table that has rows.
    ///
    /// # Safety
    /// Until this returns, nothing else writes what this query reads, or uses what it writes.
    pub(super) unsafe fn visit(
        &self,
        world: &World,
        now: Tick,
        mut visit: impl FnMut(DynamicRows<'_>),
    ) {
        let is_relation = |&id: &ComponentId| world.hooks.relations.external(id).is_some();
        if let Some(id) = self.terms().map(|(id, _)| id).find(is_relation) {
            refuse_relation(world.components[id].name());
        }
        let tables = &world.state.tables;
        let names_flag = self.terms().any(|(id, _)| tables.find_flag(id).is_some());
        let disabled = (!self.includes_disabled).then_some((ComponentId::DISABLED, false));
        let matching = tables.index().occupied_tables(|group| {
            let is_component = |&(id, _): &_| !names_flag || tables.find_flag(id).is_none();
            self.terms().filter(is_component).chain(disabled).fold(
                u64::MAX,
                |mask, (id, wanted)| {
                    mask & if wanted { group.tables_with(id) } else { !group.tables_with(id) }
                },
            )
        });
        for (number, table) in matching.map(|number| (number, &tables.as_slice()[number])) {
            let mut visit =
                |rows| visit(DynamicRows { query: self, world, table, number, rows, now });
            if !names_flag {
                visit(0..table.len());
                continue;
            }
            let passing_rows = |block| {
                let flags =
                    self.terms().filter_map(|(id, wanted)| Some((tables.find_flag(id)?, wanted)));
                flags.fold(u64::MAX, |mask, (flag, wanted)| {
                    let on = table.flags().word(flag, block);
                    mask & if wanted { on } else { !on }
                })
            };
            let mut row = 0;
            while row < table.len() {
                let start = first_row_from(row, table.len(), passing_rows);
                row = first_row_from(start, table.len(), |block| !passing_rows(block));
                if start < row {
                    visit(start..row);
                }
            }
        }
    }

    /// Each id that it names, with whether an entity must have it or lack it.
    fn terms(&self) -> impl Iterator<Item = (ComponentId, bool)> {
        let without = self.without.iter().map(|&id| (id, false));
        self.with.iter().map(|&id| (id, true)).chain(without)
    }

    pub(super) fn access(&self, components: &mut Components) -> QueryAccess {
        let mut columns = Columns::default();
        self.borrowed.iter().for_each(|&(id, mode)| columns.borrow(id, mode));
        let disabled = (!self.includes_disabled).then_some((ComponentId::DISABLED, false));
        let mut tables = TableSet::all();
        for (id, wanted) in self.terms().chain(disabled) {
            match components.get(id).map(ComponentInfo::is_flag) {
                Some(true) => {
                    columns.watch(id);
                    continue;
                }
                // The access would be wrong if the type became a flag later.
                Some(false) => components.use_as(id, Usage::Value),
                None => {}
            }
            tables = tables.and(if wanted { TableSet::with(id) } else { TableSet::without(id) });
        }
        QueryAccess { columns, tables }
    }
}

/// The first row from `row` on whose bit is set in its block's mask, or `len` if there is none.
fn first_row_from(mut row: usize, len: usize, mask_of: impl Fn(usize) -> u64) -> usize {
    while row < len {
        match mask_of(row / BLOCK) >> (row % BLOCK) {
            0 => row = (row + 1).next_multiple_of(BLOCK),
            mask => return len.min(row + mask.trailing_zeros() as usize),
        }
    }
    len
}

/// The rows of one table of a [`DynamicQuery`], or one run of them if the query names a flag.
///
/// Asking for a component that the query does not borrow, or for writing one that it only reads,
/// gives `None`.
pub struct DynamicRows<'w> {
    query: &'w DynamicQuery,
    world: &'w World,
    table: &'w Table,
    number: usize,
    rows: Range<usize>,
    now: Tick,
}

impl<'w> DynamicRows<'w> {
    /// The entities, in row order.
    pub fn entities(&self) -> &'w [Entity] {
        &self.table.entities()[self.rows.clone()]
    }

    /// A resource that the query [reads](DynamicQuery::read_resource).
    pub fn resource<R: Component>(&self) -> Option<&'w R> {
        self.query.resources.has_resource::<R>().then(|| self.world.resource())?
    }

    /// The table's number, as [`RawSlots`](crate::RawSlots) gives it.
    pub fn table_number(&self) -> usize {
        self.number
    }

    /// The world's threads.
    pub fn pool(&self) -> &'w Pool {
        self.world.pool()
    }

    /// The world's types.
    pub fn components(&self) -> &'w Components {
        &self.world.components
    }

    /// The address of a column's value in the first of the rows, and the column's description.
    fn borrow_column(
        &self,
        id: ComponentId,
        mode: Mode,
    ) -> Option<(NonNull<u8>, &'w ComponentInfo)> {
        let mut borrowed = self.query.borrowed.iter();
        borrowed.find(|&&(lent, how)| lent == id && (how == Mode::Write || mode == Mode::Read))?;
        let (column, Range { start, end }) = (self.table.column(id)?, self.rows.clone());
        if let (Mode::Write, Some(ticks)) = (mode, column.ticks(Tracking::Changed)) {
            Span { start, end, table_len: self.table.len(), now: self.now, scattered: 0 }
                .stamp(ticks);
        }
        Some((NonNull::new(column.item(start))?, &self.world.components[id]))
    }

    /// The address of a column's first value, for passing to code in another language.
    ///
    /// The column has one value for each of the [`entities`](Self::entities), and each has the
    /// component's [`layout`](ComponentInfo::layout). The values may be read, but not written,
    /// until the visit to this table ends. Rust code can use [`column`](Self::column) instead.
    pub fn pointer(&self, id: ComponentId) -> Option<NonNull<u8>> {
        Some(self.borrow_column(id, Mode::Read)?.0)
    }

    /// Like [`pointer`](Self::pointer), but the values may also be written. Every row counts as
    /// changed. Whatever is written must be a valid value of the component.
    pub fn pointer_mut(&mut self, id: ComponentId) -> Option<NonNull<u8>> {
        Some(self.borrow_column(id, Mode::Write)?.0)
    }

    /// The start and length of a column as `T`s: its Rust type, or bytes if it has none.
    fn typed<T: 'static>(&self, id: ComponentId, mode: Mode) -> Option<(*mut T, usize)> {
        let info = self.world.components.get(id)?;
        let wanted = TypeId::of::<T>();
        let per_row = match info.type_id() {
            Some(actual) => (actual == wanted).then_some(1)?,
            None => (wanted == TypeId::of::<u8>()).then_some(info.layout().size())?,
        };
        Some((self.borrow_column(id, mode)?.0.cast().as_ptr(), self.rows.len() * per_row))
    }

    /// A column as its Rust type, or as `u8` if it is a [`PlainComponent`](crate::PlainComponent).
    pub fn column<T: 'static>(&self, id: ComponentId) -> Option<&[T]> {
        // SAFETY: `typed` checked the type and the declared access, and `&self` rules out a mutable
        // borrow of any column.
        self.typed(id, Mode::Read).map(|(start, len)| unsafe { slice::from_raw_parts(start, len) })
    }

    /// Like [`column`](Self::column). Every row counts as changed.
    pub fn column_mut<T: 'static>(&mut self, id: ComponentId) -> Option<&mut [T]> {
        // SAFETY: `typed` checked the type and the declared write access, and `&mut self` rules out
        // any other borrow of a column.
        self.typed(id, Mode::Write)
            .map(|(start, len)| unsafe { slice::from_raw_parts_mut(start, len) })
    }

    /// A copy of one row's reflected value.
    pub fn value(&self, id: ComponentId, row: usize) -> Option<Value> {
        let (first, info) = self.borrow_column(id, Mode::Read).filter(|_| row < self.rows.len())?;
        // SAFETY: the row is one of those visited, and the query declared access to the column.
        Some(unsafe { info.reflector()?.to_value(first.add(row * info.layout().size()).as_ptr()) })
    }
}
