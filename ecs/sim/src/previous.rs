//! A copy of one component from before the step, to read while the live one is written.

use std::ops::Index;

use filbert_ecs::prelude::*;

/// Every entity's `T` as it was when the step began, disabled entities' too.
///
/// A resource that [`Simulation::keep_previous`](crate::Simulation::keep_previous) adds. It costs
/// one clone of each `T` a step.
#[derive(Clone, Debug)]
pub struct Previous<T> {
    by_index: Vec<Option<(Entity, T)>>,
}

impl<T> Default for Previous<T> {
    fn default() -> Self {
        Self { by_index: Vec::new() }
    }
}

impl<T> Previous<T> {
    /// The entity's value, unless it was not alive then or had none.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&T> {
        let (owner, value) = self.by_index.get(entity.index() as usize)?.as_ref()?;
        (*owner == entity).then_some(value)
    }

    /// All the values, by entity index.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &T)> {
        self.by_index.iter().flatten().map(|(entity, value)| (*entity, value))
    }
}

impl<T: Clone + Send + Sync + 'static> Previous<T> {
    /// Takes a new copy.
    pub fn capture(&mut self, world: &mut World) {
        self.by_index.fill_with(|| None);
        for (entity, value) in world.query_filtered::<(Entity, &T), IncludeDisabled>() {
            let index = entity.index() as usize;
            if index >= self.by_index.len() {
                self.by_index.resize_with(index + 1, || None);
            }
            self.by_index[index] = Some((entity, value.clone()));
        }
    }
}

impl<T> Index<Entity> for Previous<T> {
    type Output = T;

    /// Panics if the entity had no `T` when the step began.
    #[inline]
    fn index(&self, entity: Entity) -> &T {
        self.get(entity).unwrap_or_else(|| {
            panic!("entity {entity} had no `{}` before this step", std::any::type_name::<T>())
        })
    }
}
