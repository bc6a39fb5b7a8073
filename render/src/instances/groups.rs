//! Numbers for the groups that instances are in, so that each instance keeps only a number.

use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

struct Numbered<G> {
    groups: Vec<G>,
    numbers: FxHashMap<G, u32>,
}

impl<G> Default for Numbered<G> {
    fn default() -> Self {
        Self { groups: Vec::new(), numbers: FxHashMap::default() }
    }
}

/// The numbers depend on which thread meets a group first, so they must never decide an order.
pub(super) struct Groups<G> {
    settled: Numbered<G>,
    /// Those met since [`settle`](Self::settle).
    fresh: Mutex<Numbered<G>>,
}

impl<G> Default for Groups<G> {
    fn default() -> Self {
        Self { settled: Numbered::default(), fresh: Mutex::default() }
    }
}

impl<G: Copy + Eq + Hash> Groups<G> {
    /// By number. Some may have no instances left.
    pub fn all(&self) -> &[G] {
        &self.settled.groups
    }

    /// The number of `group`, which is most often `likely`.
    #[inline]
    pub fn number(&self, group: G, likely: u32) -> u32 {
        match self.all().get(likely as usize) == Some(&group) {
            true => likely,
            false => self.look_up(group),
        }
    }

    #[cold]
    fn look_up(&self, group: G) -> u32 {
        if let Some(&number) = self.settled.numbers.get(&group) {
            return number;
        }
        let mut fresh = self.fresh.lock().unwrap_or_else(PoisonError::into_inner);
        let Numbered { groups, numbers } = &mut *fresh;
        *numbers.entry(group).or_insert_with(|| {
            groups.push(group);
            (self.all().len() + groups.len() - 1) as u32
        })
    }

    pub fn settle(&mut self) {
        let fresh = self.fresh.get_mut().unwrap_or_else(PoisonError::into_inner);
        self.settled.groups.append(&mut fresh.groups);
        self.settled.numbers.extend(fresh.numbers.drain());
    }
}
