//! Read-only iteration that needs no cache, and so no `&mut World`.

use super::cache::Terms;
use super::data::{Span, item_at};
use super::resolver::Resolver;
use super::{QueryFilter, ReadOnlyData};
use crate::{Tick, World};

pub(crate) fn iter_uncached<D: ReadOnlyData, F: QueryFilter>(
    world: &World,
) -> impl Iterator<Item = D::Item<'_>> {
    let terms = Terms::<D, F>::new(Resolver::read_only(world));
    let tables = world.state.tables.as_slice().iter().filter(|table| table.len() != 0);
    let matched = tables.filter_map(move |table| Some((terms.fetch(table)?, table.len())));
    let since = world.since;
    matched.flat_map(move |((data, filter), len)| {
        // SAFETY: the fetches were just taken from a world that stays borrowed, and the rows are
        // below the table's length. `D` only reads, which `&World` allows.
        (0..len).filter_map(move |row| unsafe {
            F::row_matches(filter, row, since)
                .then(|| item_at::<D>(data, Span::row(row, Tick::NEVER)))
        })
    })
}
