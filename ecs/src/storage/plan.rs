//! Cached plans for moving an entity from one table to another.

use std::any::TypeId;
use std::hash::BuildHasher;
use std::mem::MaybeUninit;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use xxhash_rust::xxh3::xxh3_128;

use super::{TableId, Tables};
use crate::component::{ComponentId, Components, Usage};

/// A change to an entity's set of components: by the type of a bundle, or by id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Edge {
    Insert(TypeId),
    Remove(TypeId),
    InsertId(ComponentId),
    RemoveId(ComponentId),
    /// Inserts a list of ids, which is identified by its hash.
    InsertIds(u128),
    /// Inserts the components of a table, except `Disabled`.
    CloneOf(TableId),
}

impl Edge {
    /// The insertion of these components, in this order.
    pub fn insert_ids(ids: impl IntoIterator<Item = ComponentId>) -> Self {
        let key: Vec<_> = ids.into_iter().flat_map(|id| id.index().to_le_bytes()).collect();
        Self::InsertIds(xxh3_128(&key))
    }
}

/// Where one component of a bundle goes.
#[derive(Clone, Copy)]
pub struct Write {
    pub(crate) column: usize,
    /// Whether the entity has a value there already.
    pub(crate) replaces: bool,
}

/// What an [`Edge`] does to the entities of one table. Numbers are positions of columns.
pub(crate) struct Plan {
    pub target: TableId,
    /// Columns of the source, each with its place in the target.
    pub kept: Box<[(usize, usize)]>,
    /// Columns of the source that the target lacks.
    pub removed: Box<[usize]>,
    /// Columns of the target that the source lacks.
    pub added: Box<[usize]>,
    /// For an insertion, where each component goes, in the bundle's order.
    pub writes: Box<[Write]>,
    /// Added columns that the bundle requires but does not hold, with their values.
    pub required: Box<[(usize, Arc<[MaybeUninit<u8>]>)]>,
    /// The components that it adds, replaces or removes. Only their hooks can run.
    pub touched: Box<[ComponentId]>,
}

impl Plan {
    fn new(
        from: TableId,
        inserted: &[ComponentId],
        removed: &[ComponentId],
        registry: &Components,
        tables: &mut Tables,
    ) -> Self {
        for (position, id) in inserted.iter().enumerate() {
            let name = registry[*id].name();
            assert!(!inserted[..position].contains(id), "a bundle holds `{name}` twice");
        }
        let old = tables[from].components().to_vec();
        let mut new: Vec<_> = old.iter().copied().filter(|id| !removed.contains(id)).collect();
        let mut next = new.len();
        new.extend(inserted.iter().filter(|id| !old.contains(id)));
        let mut required = Vec::new();
        while let Some(&id) = new.get(next) {
            for (needed, bytes) in registry[id].required() {
                if !new.contains(needed) {
                    new.push(*needed);
                    required.push((*needed, bytes.clone()));
                }
            }
            next += 1;
        }
        new.sort_unstable();

        let place = |id: &ComponentId| new.binary_search(id).ok();
        let column = |id: &ComponentId| place(id).expect("the target has what is inserted");
        let write = |id| Write { column: column(id), replaces: old.contains(id) };
        let is_touched = |id: &&ComponentId| inserted.contains(id) || !old.contains(id);
        let lost = old.iter().filter(|id| removed.contains(id));
        Self {
            touched: new.iter().filter(is_touched).chain(lost).copied().collect(),
            kept: old.iter().enumerate().filter_map(|(i, id)| Some((i, place(id)?))).collect(),
            removed: (0..old.len()).filter(|&i| place(&old[i]).is_none()).collect(),
            added: (0..new.len()).filter(|&i| !old.contains(&new[i])).collect(),
            writes: inserted.iter().map(write).collect(),
            required: required.into_iter().map(|(id, bytes)| (column(&id), bytes)).collect(),
            target: tables.find_or_add(new.into(), registry),
        }
    }
}

const RECENT: usize = 16;

/// Every plan made so far.
#[derive(Default)]
pub(crate) struct Plans {
    plans: Vec<Plan>,
    by_edge: FxHashMap<(Edge, TableId), usize>,
    /// Recent lookups, so that repeating a few changes skips the map. Each key has one place here.
    recent: [Option<(Edge, TableId, u32)>; RECENT],
}

impl Plans {
    /// The number of the plan for `edge` from a table. `ids` lists the edge's components.
    #[inline(always)]
    pub fn find(
        &mut self,
        edge: Edge,
        from: TableId,
        registry: &mut Components,
        tables: &mut Tables,
        ids: impl FnOnce(&mut Components) -> Vec<ComponentId>,
    ) -> usize {
        // A bundle's edge is a constant, and so is its hash.
        let place = (FxBuildHasher.hash_one(edge) as usize).wrapping_add(from.index()) % RECENT;
        match &self.recent[place] {
            Some((known, table, plan)) if edge == *known && from == *table => *plan as usize,
            _ => self.find_in_map((edge, from), place, registry, tables, ids),
        }
    }

    /// The number of the plan for `edge` from a table, if it has been made.
    pub fn get(&self, edge: Edge, from: TableId) -> Option<usize> {
        self.by_edge.get(&(edge, from)).copied()
    }

    #[inline(never)]
    fn find_in_map(
        &mut self,
        (edge, from): (Edge, TableId),
        place: usize,
        registry: &mut Components,
        tables: &mut Tables,
        ids: impl FnOnce(&mut Components) -> Vec<ComponentId>,
    ) -> usize {
        let plan = match self.by_edge.get(&(edge, from)) {
            Some(&plan) => plan,
            None => self.add(edge, from, &ids(registry), registry, tables),
        };
        self.recent[place] = Some((edge, from, plan as u32));
        plan
    }

    #[cold]
    fn add(
        &mut self,
        edge: Edge,
        from: TableId,
        ids: &[ComponentId],
        registry: &mut Components,
        tables: &mut Tables,
    ) -> usize {
        if !matches!(edge, Edge::RemoveId(_)) {
            ids.iter().for_each(|&id| registry.use_as(id, Usage::Value));
        }
        self.plans.push(match edge {
            Edge::Insert(_) | Edge::InsertId(_) | Edge::InsertIds(_) | Edge::CloneOf(_) => {
                Plan::new(from, ids, &[], registry, tables)
            }
            Edge::Remove(_) | Edge::RemoveId(_) => Plan::new(from, &[], ids, registry, tables),
        });
        self.by_edge.insert((edge, from), self.plans.len() - 1);
        self.plans.len() - 1
    }
}

impl std::ops::Index<usize> for Plans {
    type Output = Plan;

    #[inline]
    fn index(&self, plan: usize) -> &Plan {
        &self.plans[plan]
    }
}
