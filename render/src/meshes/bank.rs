//! The instances of one buffer, sorted into groups.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use filbert_ecs::prelude::Pool;
use filbert_scene::Mesh;

use super::instance::MeshGroup;
use super::look::{Look, Wardrobe};
use super::placed::{Moved, Placed};

/// Slots in one job, enough to be worth waking a thread for.
const GRAIN: usize = 2048;

/// One group's stretch of [`Bank::members`].
pub(super) struct Span {
    pub group: u32,
    pub members: Range<usize>,
}

pub(super) struct Bank {
    pub buffer: wgpu::Buffer,
    /// By slot.
    pub placed: Vec<Placed>,
    /// By group number. `None` if it is empty, or has yet to load.
    pub looks: Vec<Option<Look>>,
    /// Slots, group after group.
    pub members: Vec<u32>,
    pub spans: Vec<Span>,
}

impl Bank {
    pub fn new(buffer: wgpu::Buffer) -> Self {
        let (placed, looks, members, spans) = Default::default();
        Self { buffer, placed, looks, members, spans }
    }

    /// The spans that can be drawn.
    pub fn dressed(&self) -> impl Iterator<Item = (&Span, &Look)> {
        self.spans.iter().filter_map(|span| Some((span, self.looks[span.group as usize].as_ref()?)))
    }

    /// Sorts `(slot, group)` pairs by group. Their order settles ties; groups' numbers never do.
    pub fn regroup(&mut self, groups: &[MeshGroup], members: impl Iterator<Item = (u32, u32)>) {
        let members: Vec<_> = members.collect();
        let mut counts = vec![0; groups.len()];
        self.spans.clear();
        for &(_, group) in &members {
            if counts[group as usize] == 0 {
                self.spans.push(Span { group, members: 0..0 });
            }
            counts[group as usize] += 1;
        }
        self.spans.sort_by_key(|span| match groups[span.group as usize] {
            MeshGroup { material, mesh: Mesh::Model { model, .. }, .. } => {
                (material.id(), model.id())
            }
            MeshGroup { material, .. } => (material.id(), None),
        });
        self.looks.resize_with(groups.len(), || None);
        for ((look, group), &count) in self.looks.iter_mut().zip(groups).zip(&counts) {
            look.take_if(|look| count == 0 || look.group != *group);
        }
        // From here on, each count is the next free place in its span.
        let mut start = 0;
        for span in &mut self.spans {
            let count = std::mem::replace(&mut counts[span.group as usize], start);
            span.members = start..start + count;
            start += count;
        }
        self.members.resize(members.len(), 0);
        for (slot, group) in members {
            self.members[counts[group as usize]] = slot;
            counts[group as usize] += 1;
        }
    }

    /// Finds the looks of new groups, and of the others too if `is_stale`. Returns true if
    /// instances that were not themselves changed may need placing again.
    pub fn dress(
        &mut self,
        groups: &[MeshGroup],
        wardrobe: &mut Wardrobe<'_>,
        is_stale: bool,
    ) -> bool {
        let mut has_reshaped = false;
        for &Span { group, .. } in &self.spans {
            let look = &mut self.looks[group as usize];
            if is_stale || look.is_none() {
                let old = std::mem::replace(look, Look::new(groups[group as usize], wardrobe));
                has_reshaped |= match (&old, &*look) {
                    (Some(old), Some(new)) => !old.has_outline_of(new),
                    (None, None) => false,
                    _ => true,
                };
            }
        }
        has_reshaped && is_stale
    }

    /// Makes room for `count` slots, and places again those in `stale`: ranges in rising order.
    pub fn place(
        &mut self,
        pool: &Pool,
        (count, stale): (usize, impl Iterator<Item = Range<usize>>),
        moved: &mut Moved,
        place: impl Fn(u32, &[Option<Look>]) -> Option<Placed> + Sync,
    ) {
        for gone in self.placed.iter().skip(count) {
            moved.note(gone, &Placed::default());
        }
        self.placed.resize(count, Placed::default());
        let (mut jobs, mut rest, mut done) = (Vec::new(), &mut self.placed[..], 0);
        for Range { start, end } in stale {
            let slots = rest.split_off_mut(..end.min(count) - done).expect("the ranges rise");
            let skipped = start - std::mem::replace(&mut done, end.min(count));
            jobs.extend((start..).step_by(64).zip(slots[skipped..].chunks_mut(64)));
        }
        let (is_everything, moved) = (AtomicBool::new(moved.is_everything), Mutex::new(moved));
        pool.for_each_chunk_mut(&mut jobs, GRAIN / 64, |_, jobs| {
            let mut here = Moved { is_everything: is_everything.load(Relaxed), ..Moved::default() };
            for (first, slots) in jobs {
                for (slot, old) in (*first as u32..).zip(&mut **slots) {
                    let new = place(slot, &self.looks).unwrap_or_default();
                    here.note(old, &new);
                    *old = new;
                }
            }
            let mut moved = moved.lock().unwrap_or_else(PoisonError::into_inner);
            moved.absorb(here);
            is_everything.store(moved.is_everything, Relaxed);
        });
    }
}
