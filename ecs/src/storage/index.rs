//! Lets a query find its tables, and those that have changed, without visiting the others.

use std::num::NonZeroU64;

use super::TableId;
use super::shared_caches::SharedCaches;
use crate::component::ComponentId;

/// The number of tables in a group, which is one for each bit of a word.
pub(crate) const GROUP: usize = u64::BITS as usize;

/// Facts about consecutive tables, with a bit for each table.
#[derive(Clone, Default)]
pub(crate) struct Group {
    /// The tables' version when pointers into one of these last went stale.
    version: u64,
    occupied: u64,
    /// Indexed by component id.
    by_component: Vec<u64>,
}

impl Group {
    /// The tables that have rows.
    #[inline]
    pub fn occupied(&self) -> u64 {
        self.occupied
    }

    /// The tables that have this component.
    #[inline]
    pub fn tables_with(&self, id: ComponentId) -> u64 {
        self.by_component.get(id.index()).copied().unwrap_or(0)
    }
}

/// A world's tables in groups, with the version that tells a query when to look at them again.
#[derive(Default)]
pub(crate) struct TableIndex {
    groups: Vec<Group>,
    version: u64,
    shared_caches: SharedCaches,
}

impl Clone for TableIndex {
    /// The copy starts with no caches, since they point into the original's tables.
    fn clone(&self) -> Self {
        Self { groups: self.groups.clone(), shared_caches: SharedCaches::default(), ..*self }
    }
}

impl TableIndex {
    #[inline]
    pub(super) fn version(&self) -> u64 {
        self.version
    }

    /// Caches that expire whenever the version changes.
    #[inline]
    pub fn shared_caches(&self) -> &SharedCaches {
        &self.shared_caches
    }

    /// The groups that have changed since `version`, each with the index of its first table.
    #[inline]
    pub fn changed_groups(&self, version: u64) -> impl Iterator<Item = (usize, &Group)> {
        let groups = self.groups.iter().enumerate();
        groups.filter(move |(_, it)| it.version > version).map(|(index, it)| (index * GROUP, it))
    }

    /// In order, the tables that have rows and whose bits `select` sets for their group.
    #[inline]
    pub fn occupied_tables(&self, select: impl Fn(&Group) -> u64) -> impl Iterator<Item = usize> {
        self.groups.iter().enumerate().flat_map(move |(index, group)| {
            let mut bits = group.occupied & select(group);
            std::iter::from_fn(move || {
                let bit = NonZeroU64::new(bits)?.trailing_zeros() as usize;
                bits &= bits - 1;
                Some(index * GROUP + bit)
            })
        })
    }

    /// Adds a table that has no rows. `components` is sorted.
    pub(super) fn add(&mut self, table: TableId, components: &[ComponentId]) {
        self.groups.resize_with(table.index() / GROUP + 1, Group::default);
        let words = &mut self.groups[table.index() / GROUP].by_component;
        words.resize(components.last().map_or(0, |id| id.index() + 1).max(words.len()), 0);
        components.iter().for_each(|id| words[id.index()] |= 1 << (table.index() % GROUP));
    }

    #[cold]
    pub(super) fn set_occupied(&mut self, table: TableId, occupied: bool) {
        let (word, bit) = (&mut self.groups[table.index() / GROUP].occupied, table.index() % GROUP);
        *word = *word & !(1 << bit) | u64::from(occupied) << bit;
        self.touch(table);
    }

    /// Records that pointers into this table are stale.
    #[cold]
    pub(super) fn touch(&mut self, table: TableId) {
        self.version += 1;
        self.groups[table.index() / GROUP].version = self.version;
        self.shared_caches.expire();
    }

    /// Records that pointers into any table are stale.
    pub(super) fn touch_all(&mut self) {
        self.advance_past(self.version);
    }

    /// Like `touch_all`, and also makes the version later than this one.
    pub(super) fn advance_past(&mut self, version: u64) {
        self.version = self.version.max(version) + 1;
        self.groups.iter_mut().for_each(|group| group.version = self.version);
        self.shared_caches.expire();
    }
}
