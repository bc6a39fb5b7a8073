//! Finds a component's column in a table without a search.

use crate::component::ComponentId;

/// The position of each of a table's columns, indexed by component id.
pub(super) struct Positions(Box<[u16]>);

impl Positions {
    /// `components` is sorted.
    pub fn new(components: &[ComponentId]) -> Self {
        assert!(components.len() <= u16::MAX.into(), "an entity has at most 65,535 components");
        let mut positions = vec![u16::MAX; components.last().map_or(0, |id| id.index() + 1)];
        for (id, position) in components.iter().zip(0..u16::MAX) {
            positions[id.index()] = position;
        }
        Self(positions.into())
    }

    /// If the table lacks the component, this is `None` or a number past its last column.
    #[inline]
    pub fn get(&self, id: ComponentId) -> Option<usize> {
        self.0.get(id.index()).map(|&position| position.into())
    }
}
