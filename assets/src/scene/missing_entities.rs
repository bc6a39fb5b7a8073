//! Stand-in handles for the entities that a scene refers to but doesn't contain, so that a save
//! keeps the references.

use std::sync::Mutex;

use filbert_ecs::Entity;
use filbert_scene::StableId;
use rustc_hash::FxHashMap;

use crate::sync::lock;

/// Pairs stable ids with handles that are alive in no world.
#[derive(Default)]
pub(crate) struct MissingEntities(Mutex<Pairs>);

#[derive(Default)]
struct Pairs {
    handles: FxHashMap<StableId, Entity>,
    ids: FxHashMap<Entity, StableId>,
}

impl MissingEntities {
    pub fn handle(&self, id: StableId) -> Entity {
        let Pairs { handles, ids } = &mut *lock(&self.0);
        // No living entity has generation 0. Indices count down from `Entity::DANGLING`'s.
        let bits = u64::from(u32::MAX).saturating_sub(1 + handles.len() as u64);
        let handle = *handles.entry(id).or_insert(Entity::from_bits(bits).unwrap_or_default());
        ids.insert(handle, id);
        handle
    }

    pub fn id(&self, handle: Entity) -> Option<StableId> {
        lock(&self.0).ids.get(&handle).copied()
    }

    pub fn pairs(&self) -> Vec<(Entity, StableId)> {
        lock(&self.0).ids.iter().map(|(&handle, &id)| (handle, id)).collect()
    }

    /// Remembers the id of an entity that was despawned by a change to its prefab rather than by
    /// the user, so that references to it are kept.
    pub fn remember(&self, handle: Entity, id: StableId) {
        lock(&self.0).ids.insert(handle, id);
    }
}
