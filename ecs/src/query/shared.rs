//! Read-only iteration that needs only `&World`.

use super::cache::{ActiveTables, Terms};
use super::chunks::Chunks;
use super::resolver::Resolver;
use super::{Iter, QueryFilter, ReadOnlyData};
use crate::system::Context;
use crate::{Tick, World};

/// What a query of a shared world keeps between uses.
struct SharedCache<Data, Filter> {
    active: ActiveTables<Data, Filter>,
    /// How many types the world knew when the candidates were worked out. Such a query cannot
    /// register its types, so they may get their ids later.
    known_types: usize,
}

#[inline]
pub(crate) fn iter_shared<D: ReadOnlyData, F: QueryFilter>(world: &World) -> Iter<'_, D, F> {
    let caches = world.state.tables.index().shared_caches();
    // Unlike the standard `TypeId::of`, this does not need the query's types to be `'static`.
    let cache = caches.get_or_refresh(typeid::of::<(D, F)>(), |old| refresh::<D, F>(world, old));
    let cx = Context { world, since: world.since, now: Tick::NEVER };
    // `D` only reads, which `&World` allows.
    Iter::new(Chunks::new(&cache.active.list, &cx))
}

fn refresh<D: ReadOnlyData, F: QueryFilter>(
    world: &World,
    old: Option<Box<SharedCache<D::Fetch, F::Fetch>>>,
) -> Box<SharedCache<D::Fetch, F::Fetch>> {
    let terms = Terms::<D, F>::new(Resolver::read_only(world));
    let (tables, known_types) = (&world.state.tables, world.components.iter().len());
    let mut cache = old.filter(|old| old.known_types == known_types).unwrap_or_else(|| {
        Box::new(SharedCache { active: ActiveTables::new(terms.access().tables), known_types })
    });
    cache.active.refresh(tables, |table| terms.fetch(&tables.as_slice()[table]));
    cache
}
