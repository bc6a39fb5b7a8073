//! Imports a legion 0.4 world. `docs/coming-from-legion.md` and the `from_legion` example show how.

use ::legion::IntoQuery;
use rustc_hash::FxHashMap;

use crate::{Component, Entity, World};

/// Maps each entity of a legion world to the entity that it was imported as.
#[derive(Clone, Debug)]
pub struct EntityMap(FxHashMap<::legion::Entity, Entity>);

impl EntityMap {
    /// The new entity, or [`Entity::DANGLING`] if `old` was not alive in the imported world.
    pub fn map(&self, old: ::legion::Entity) -> Entity {
        self.0.get(&old).copied().unwrap_or(Entity::DANGLING)
    }
}

type CopyColumn = Box<dyn Fn(&::legion::World, &EntityMap, &mut World)>;

/// The component types to import. legion cannot copy a type without being told it, so any others
/// are left behind.
#[derive(Default)]
#[must_use = "nothing is imported until `import` is called"]
pub struct Importer(Vec<CopyColumn>);

impl Importer {
    /// An importer that copies the entities, and none of their components.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also imports a clone of each `T`.
    pub fn component<T: Component + Clone>(self) -> Self {
        self.convert(|value: &T, _| value.clone())
    }

    /// Also imports each `Old` as a `New`: for a type that refers to entities.
    pub fn convert<Old: Component, New: Component>(
        mut self,
        convert: impl Fn(&Old, &EntityMap) -> New + 'static,
    ) -> Self {
        self.0.push(Box::new(move |source, entities, target| {
            for (&old, value) in <(::legion::Entity, &Old)>::query().iter(source) {
                // It fails only for an entity that a hook has despawned meanwhile.
                _ = target.insert_one(entities.map(old), convert(value, entities));
            }
        }));
        self
    }

    /// Spawns an entity for each of `source`'s, in legion's order of iteration, and then inserts
    /// their components type by type. Hooks run as for any insertion.
    pub fn import(&self, source: &::legion::World, target: &mut World) -> EntityMap {
        let mut all = <::legion::Entity>::query();
        let entities = EntityMap(all.iter(source).map(|&old| (old, target.spawn(()))).collect());
        self.0.iter().for_each(|copy| copy(source, &entities, target));
        entities
    }
}
