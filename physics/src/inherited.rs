//! Values that pass down the hierarchy, such as depths and world transforms.

use filbert_ecs::Entity;
use filbert_scene::Hierarchy;
use rustc_hash::FxHashMap;

/// Remembers each ancestor's value, so that asking about every link of a chain takes linear time.
#[derive(Default)]
pub(crate) struct Inherited<T> {
    known: FxHashMap<Entity, T>,
    /// The ancestors whose values are about to be computed, nearest first.
    unknown: Vec<Entity>,
}

impl<T: Copy + Default> Inherited<T> {
    /// The value of `entity`'s parent, or the default if it has none. `step` gives an ancestor's
    /// value from its own parent's.
    pub fn above(
        &mut self,
        entity: Entity,
        hierarchy: &Hierarchy,
        step: impl Fn(T, Entity) -> T,
    ) -> T {
        let mut value = T::default();
        for ancestor in hierarchy.ancestors(entity) {
            if let Some(&known) = self.known.get(&ancestor) {
                value = known;
                break;
            }
            self.unknown.push(ancestor);
        }
        for ancestor in self.unknown.drain(..).rev() {
            value = step(value, ancestor);
            self.known.insert(ancestor, value);
        }
        value
    }

    /// Forgets every value.
    pub fn clear(&mut self) {
        self.known.clear();
    }
}
