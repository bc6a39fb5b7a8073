//! The keys that instances are sorted by, and a summary of how they changed.

use glam::{BVec3, Vec3};

/// What the CPU keeps of a visible instance, which is just enough to sort it.
#[derive(Clone, Copy)]
pub(crate) struct SortKey<G> {
    pub position: Vec3,
    pub group: G,
}

/// A [`SortKey`] in compact form: the group is an id, and a reserved id means hidden.
#[derive(Clone, Copy)]
pub(super) struct StoredKey {
    pub position: Vec3,
    pub group: u32,
}

impl StoredKey {
    pub const HIDDEN: Self = Self { position: Vec3::ZERO, group: u32::MAX };

    pub fn to_visible(self) -> Option<SortKey<u32>> {
        let Self { position, group } = self;
        (group != Self::HIDDEN.group).then_some(SortKey { position, group })
    }
}

/// How any of the sort keys changed in this frame: one bit for movement along each axis, and one
/// for groups.
#[derive(Clone, Copy, Default)]
pub(crate) struct KeyChanges(u32);

impl KeyChanges {
    pub const GROUPS: Self = Self(0b1000);

    #[inline]
    pub fn between<G: PartialEq>(old: &Option<SortKey<G>>, new: &Option<SortKey<G>>) -> Self {
        match (old, new) {
            (None, None) => Self::default(),
            (Some(old), Some(new)) if old.group == new.group => {
                Self::from_move(old.position, new.position)
            }
            _ => Self::GROUPS,
        }
    }

    #[inline]
    pub fn from_move(from: Vec3, to: Vec3) -> Self {
        Self(from.cmpne(to).bitmask())
    }

    /// Whether any instance appeared, disappeared or changed its group.
    pub fn groups_changed(self) -> bool {
        self.0 & Self::GROUPS.0 != 0
    }

    /// Whether an instance moved along one of these world axes.
    pub fn moved_along(self, axes: BVec3) -> bool {
        self.0 & axes.bitmask() != 0
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
