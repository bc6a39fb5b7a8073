//! The tables that a query matches, with pointers to their columns.

use std::ops::Range;

use super::origin::Origin;
use super::resolver::Resolver;
use super::{QueryData, QueryFilter};
use crate::World;
use crate::access::{Columns, QueryAccess, TableSet};
use crate::component::ComponentId;
use crate::storage::{GROUP, Table, Tables};

pub(super) type Fetches<D, F> = (<D as QueryData>::Fetch, <F as QueryFilter>::Fetch);

/// A matched table that has rows.
#[derive(Clone, Copy)]
pub(super) struct MatchedTable<Data, Filter> {
    pub table: usize,
    pub data: Data,
    pub filter: Filter,
}

/// A query's data and filter types, resolved to one world's component ids.
pub(super) struct Terms<D: QueryData, F: QueryFilter> {
    data: D::Ids,
    filter: F::Ids,
    includes_disabled: bool,
}

impl<D: QueryData, F: QueryFilter> Terms<D, F> {
    pub fn new(mut resolver: Resolver<'_>) -> Self {
        let (data, filter) = (D::ids(&mut resolver), F::ids(&mut resolver));
        Self { data, filter, includes_disabled: resolver.mentions_disabled() }
    }

    pub fn access(&self) -> QueryAccess {
        let mut columns = Columns::default();
        let mut tables = D::declare(self.data, &mut columns);
        tables = tables.and(F::declare(self.filter, &mut columns));
        if !self.includes_disabled {
            tables = tables.and(TableSet::without(ComponentId::DISABLED));
        }
        QueryAccess { columns, tables }
    }

    pub fn fetch(&self, table: &Table) -> Option<Fetches<D, F>> {
        if table.is_disabled() && !self.includes_disabled {
            return None;
        }
        Some((D::fetch(self.data, table)?, F::fetch(self.filter, table)?))
    }
}

/// The matched tables that have rows, in order of creation.
pub(super) struct ActiveTables<Data, Filter> {
    /// It holds every table that the query matches, and spares a test of most of the others.
    candidates: TableSet,
    /// The tables' version when the pointers were taken.
    version: u64,
    pub list: Vec<MatchedTable<Data, Filter>>,
    /// Where `refresh` builds the part of the list that it replaces.
    replacement: Vec<MatchedTable<Data, Filter>>,
}

impl<Data: Copy, Filter: Copy> ActiveTables<Data, Filter> {
    pub fn new(candidates: TableSet) -> Self {
        Self { candidates, version: 0, list: Vec::new(), replacement: Vec::new() }
    }

    /// Takes new pointers in each group of tables that has changed. `fetch` is given the index of
    /// each candidate there that has rows.
    pub fn refresh(
        &mut self,
        tables: &Tables,
        mut fetch: impl FnMut(usize) -> Option<(Data, Filter)>,
    ) {
        let position = |table| self.list.partition_point(|active| active.table < table);
        let mut replaced: Option<Range<usize>> = None;
        self.replacement.clear();
        for (first, group) in tables.index().changed_groups(self.version) {
            let candidates = self.candidates.select(|id| group.tables_with(id));
            if candidates == 0 {
                continue;
            }
            let start = position(first);
            let replaced = replaced.get_or_insert(start..start);
            self.replacement.extend_from_slice(&self.list[replaced.end..start]);
            replaced.end = position(first + GROUP);
            let mut bits = candidates & group.occupied();
            while bits != 0 {
                let table = first + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                if let Some((data, filter)) = fetch(table) {
                    self.replacement.push(MatchedTable { table, data, filter });
                }
            }
        }
        if let Some(replaced) = replaced {
            self.list.splice(replaced, self.replacement.iter().copied());
        }
        self.version = tables.version();
    }
}

/// What a query keeps between uses, so that it need not test every table again.
pub type QueryCache<D, F> = Cache<
    (<D as QueryData>::Ids, <F as QueryFilter>::Ids),
    <D as QueryData>::Fetch,
    <F as QueryFilter>::Fetch,
>;

/// A [`QueryCache`]. It does not name the query's own types, so it is `'static` even where they
/// have an elided lifetime, as in a `ParamSet`.
pub struct Cache<Ids, Data, Filter> {
    ids: Ids,
    includes_disabled: bool,
    active: ActiveTables<Data, Filter>,
    /// Indexed by table, for looking up one entity. An empty table's entry may be stale, but no
    /// entity's slot points to an empty table.
    by_table: Vec<Option<(Data, Filter)>>,
    /// Like `by_table`, if the data is one column. Otherwise it is empty.
    origins: Vec<Option<Origin>>,
}

/// The caller must refuse the query if its access has an aliased column.
pub(crate) fn new_cache<D: QueryData, F: QueryFilter>(
    world: &mut World,
) -> (QueryCache<D, F>, QueryAccess) {
    let terms = Terms::<D, F>::new(Resolver::registering(world));
    let (access, Terms { data, filter, includes_disabled }) = (terms.access(), terms);
    let active = ActiveTables::new(access.tables.clone());
    let (by_table, origins) = Default::default();
    (Cache { ids: (data, filter), includes_disabled, active, by_table, origins }, access)
}

impl<DataIds: Copy, FilterIds: Copy, Data: Copy, Filter: Copy>
    Cache<(DataIds, FilterIds), Data, Filter>
{
    #[inline]
    pub(super) fn refresh<D, F>(&mut self, tables: &Tables)
    where
        D: QueryData<Ids = DataIds, Fetch = Data>,
        F: QueryFilter<Ids = FilterIds, Fetch = Filter>,
    {
        if self.active.version != tables.version() {
            self.refresh_changed::<D, F>(tables);
        }
    }

    #[inline(never)]
    fn refresh_changed<D, F>(&mut self, tables: &Tables)
    where
        D: QueryData<Ids = DataIds, Fetch = Data>,
        F: QueryFilter<Ids = FilterIds, Fetch = Filter>,
    {
        let Self { ids: (data, filter), includes_disabled, .. } = *self;
        let terms = Terms::<D, F> { data, filter, includes_disabled };
        self.active.refresh(tables, |table| {
            let fetches = terms.fetch(&tables.as_slice()[table])?;
            set_entry(&mut self.by_table, table, fetches);
            if let Some(origin) = Origin::new::<D::ReadOnly>(fetches.0, table) {
                set_entry(&mut self.origins, table, origin);
            }
            Some(fetches)
        });
    }

    #[inline]
    pub(super) fn active(&self) -> &[MatchedTable<Data, Filter>] {
        &self.active.list
    }

    #[inline]
    pub(super) fn by_table(&self) -> &[Option<(Data, Filter)>] {
        &self.by_table
    }

    #[inline]
    pub(super) fn origins(&self) -> &[Option<Origin>] {
        &self.origins
    }
}

fn set_entry<T: Copy>(by_table: &mut Vec<Option<T>>, table: usize, entry: T) {
    if by_table.len() <= table {
        by_table.resize(table + 1, None);
    }
    by_table[table] = Some(entry);
}
