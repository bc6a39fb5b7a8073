//! The tables that a query matches, with pointers to their columns.

use super::resolver::Resolver;
use super::{QueryData, QueryFilter};
use crate::World;
use crate::access::{Columns, QueryAccess, TableSet};
use crate::component::ComponentId;
use crate::storage::{Table, Tables};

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

    pub fn fetch(&self, table: &Table) -> Option<Fetches<D, F>> {
        if table.is_disabled() && !self.includes_disabled {
            return None;
        }
        Some((D::fetch(self.data, table)?, F::fetch(self.filter, table)?))
    }
}

/// What a query keeps between uses, so that it need not test every table again.
pub struct QueryCache<D: QueryData, F: QueryFilter> {
    terms: Terms<D, F>,
    /// The tables' version when the pointers were taken.
    version: u64,
    /// A bit for each matched table.
    matched: Vec<u64>,
    active: Vec<MatchedTable<D::Fetch, F::Fetch>>,
    /// Indexed by table, for looking up one entity. An empty table's entry may be stale, but no
    /// entity's slot points to an empty table.
    by_table: Vec<Option<Fetches<D, F>>>,
}

impl<D: QueryData, F: QueryFilter> QueryCache<D, F> {
    /// The caller must refuse the query if its access has an aliased column.
    pub(crate) fn new(world: &mut World) -> (Self, QueryAccess) {
        let terms = Terms::<D, F>::new(Resolver::registering(world));
        let mut columns = Columns::default();
        let mut tables = D::declare(terms.data, &mut columns);
        tables = tables.and(F::declare(terms.filter, &mut columns));
        if !terms.includes_disabled {
            tables = tables.and(TableSet::without(ComponentId::DISABLED));
        }
        let (matched, active, by_table) = Default::default();
        (Self { terms, version: 0, matched, active, by_table }, QueryAccess { columns, tables })
    }

    #[inline]
    pub(super) fn refresh(&mut self, tables: &Tables) {
        if self.version != tables.version() {
            self.rebuild(tables);
        }
    }

    #[inline(never)]
    fn rebuild(&mut self, tables: &Tables) {
        let all = tables.as_slice();
        self.matched.resize(tables.occupied().len(), 0);
        for (index, table) in all.iter().enumerate().skip(self.by_table.len()) {
            self.matched[index / 64] |=
                u64::from(self.terms.fetch(table).is_some()) << (index % 64);
        }
        self.by_table.resize(all.len(), None);
        self.active.clear();
        for (word, (matched, occupied)) in self.matched.iter().zip(tables.occupied()).enumerate() {
            let mut bits = matched & occupied;
            while bits != 0 {
                let table = word * 64 + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                self.by_table[table] = self.terms.fetch(&all[table]);
                self.active.extend(self.by_table[table].map(|(data, filter)| MatchedTable {
                    table,
                    data,
                    filter,
                }));
            }
        }
        self.version = tables.version();
    }

    #[inline]
    pub(super) fn active(&self) -> &[MatchedTable<D::Fetch, F::Fetch>] {
        &self.active
    }

    #[inline]
    pub(super) fn by_table(&self) -> &[Option<Fetches<D, F>>] {
        &self.by_table
    }
}
