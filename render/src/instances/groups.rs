//! Interns the groups of instances, so that each instance stores only a small id.

use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

struct IdTable<G> {
    groups: Vec<G>,
    ids: FxHashMap<G, u32>,
}

impl<G> Default for IdTable<G> {
    fn default() -> Self {
        Self { groups: Vec::new(), ids: FxHashMap::default() }
    }
}

/// Gives each distinct group an id, from any thread. The ids depend on which thread sees a group
/// first, so they must never decide a drawing order.
pub(super) struct GroupInterner<G> {
    committed: IdTable<G>,
    /// The groups first seen since the last [`commit`](Self::commit).
    pending: Mutex<IdTable<G>>,
}

impl<G> Default for GroupInterner<G> {
    fn default() -> Self {
        Self { committed: IdTable::default(), pending: Mutex::default() }
    }
}

impl<G: Copy + Eq + Hash> GroupInterner<G> {
    /// The committed groups, by id. Some may have no instances left.
    pub fn all(&self) -> &[G] {
        &self.committed.groups
    }

    /// The id of `group`. `hint` is checked first, since an instance seldom changes its group.
    #[inline]
    pub fn intern(&self, group: G, hint: u32) -> u32 {
        match self.all().get(hint as usize) == Some(&group) {
            true => hint,
            false => self.intern_slow(group),
        }
    }

    #[cold]
    fn intern_slow(&self, group: G) -> u32 {
        if let Some(&id) = self.committed.ids.get(&group) {
            return id;
        }
        let mut pending = self.pending.lock().unwrap_or_else(PoisonError::into_inner);
        let IdTable { groups, ids } = &mut *pending;
        *ids.entry(group).or_insert_with(|| {
            groups.push(group);
            (self.all().len() + groups.len() - 1) as u32
        })
    }

    /// Makes the pending groups visible to [`all`](Self::all), and to look-ups that take no lock.
    pub fn commit(&mut self) {
        let pending = self.pending.get_mut().unwrap_or_else(PoisonError::into_inner);
        self.committed.groups.append(&mut pending.groups);
        self.committed.ids.extend(pending.ids.drain());
    }
}
