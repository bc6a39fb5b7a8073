//! Draws of other pipelines that take their turn in the quads' back-to-front order.

use glam::Vec3;

use crate::instances::KeyChanges;

/// Who draws a guest. At equal depth the earlier kind is behind, and all are behind quads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GuestKind {
    TileLayer,
    BlendedMesh,
}

const KINDS: [GuestKind; 2] = [GuestKind::TileLayer, GuestKind::BlendedMesh];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Guest {
    /// Whatever its owner needs to draw it.
    pub id: u32,
    pub position: Vec3,
    pub sorting_layer: i16,
    /// Whether it lies parallel to the XY plane.
    pub is_flat: bool,
}

#[derive(Default)]
pub(crate) struct Guests {
    /// By kind.
    lists: [Vec<Guest>; KINDS.len()],
    pending: KeyChanges,
}

impl Guests {
    /// Replaces the guests of one kind. Of two at equal depth, the later is on top.
    pub fn set(&mut self, kind: GuestKind, guests: &[Guest]) {
        let list = &mut self.lists[kind as usize];
        if list.len() != guests.len() {
            self.pending = KeyChanges::GROUPS;
        }
        for (old, new) in list.iter().zip(guests) {
            self.pending =
                self.pending.union(match *old == (Guest { position: old.position, ..*new }) {
                    true => KeyChanges::of_move(old.position, new.position),
                    false => KeyChanges::GROUPS,
                });
        }
        guests.clone_into(list);
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (GuestKind, &Guest)> {
        KINDS.into_iter().flat_map(|kind| self.lists[kind as usize].iter().map(move |g| (kind, g)))
    }

    pub(super) fn take_changes(&mut self) -> KeyChanges {
        std::mem::take(&mut self.pending)
    }
}
