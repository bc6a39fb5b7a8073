//! Items that other pipelines draw, but that are sorted back to front along with the quads.

use glam::Vec3;

use crate::instances::KeyChanges;

/// Which pipeline draws an item. At equal depth an earlier kind is drawn first, and all are drawn
/// before quads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExternalKind {
    TileLayer,
    BlendedMesh,
}

const KINDS: [ExternalKind; 2] = [ExternalKind::TileLayer, ExternalKind::BlendedMesh];

/// A tile layer or blended mesh, as the sort sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ExternalItem {
    /// Identifies the item to the module that draws it.
    pub id: u32,
    pub position: Vec3,
    pub sorting_layer: i16,
    /// Whether it lies parallel to the XY plane.
    pub is_flat: bool,
}

/// The resource through which other modules add their items to the quads' sort.
#[derive(Default)]
pub(crate) struct ExternalItems {
    /// The items of each kind.
    lists: [Vec<ExternalItem>; KINDS.len()],
    pending: KeyChanges,
}

impl ExternalItems {
    /// Replaces the items of one kind. At equal depth, a later item is drawn on top.
    pub fn set(&mut self, kind: ExternalKind, items: &[ExternalItem]) {
        let list = &mut self.lists[kind as usize];
        if list.len() != items.len() {
            self.pending = KeyChanges::GROUPS;
        }
        for (old, new) in list.iter().zip(items) {
            self.pending = self.pending.union(
                match *old == (ExternalItem { position: old.position, ..*new }) {
                    true => KeyChanges::from_move(old.position, new.position),
                    false => KeyChanges::GROUPS,
                },
            );
        }
        items.clone_into(list);
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (ExternalKind, &ExternalItem)> {
        KINDS
            .into_iter()
            .flat_map(|kind| self.lists[kind as usize].iter().map(move |item| (kind, item)))
    }

    pub(super) fn take_changes(&mut self) -> KeyChanges {
        std::mem::take(&mut self.pending)
    }
}
