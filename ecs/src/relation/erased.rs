//! Relationships whose kinds are not known at compile time: for editors, loaders and scripts.

use rustc_hash::{FxHashMap, FxHashSet};

use super::kinds::Kind;
use super::{OnTargetDespawn, Related};
use crate::{ComponentId, Entity, World};

impl World {
    /// The ids that [`register_relation`](Self::register_relation) has returned.
    pub fn relation_ids(&self) -> impl Iterator<Item = ComponentId> {
        self.hooks.relations.all.iter().filter_map(|kind| kind.component)
    }

    /// The sources of `target` in an authored kind, in order. `None` if `id` is not such a kind's.
    pub fn sources_by_id(&self, target: Entity, id: ComponentId) -> Option<Related<'_>> {
        let kind = self.hooks.relations.all.iter().find(|kind| kind.component == Some(id))?;
        (kind.sources)(self, target)
    }

    /// The other entities that would go if these were despawned, by each kind's
    /// [`OnTargetDespawn`]. Targets come before their sources. What hooks would do is left out.
    pub fn despawned_with(&self, entities: &[Entity]) -> Vec<Entity> {
        self.cascade(entities, |_| true)
    }

    /// Despawns entities that may come back, such as those that an editor has cut.
    ///
    /// The authored links to them are broken, but despawn no source. Each stays in its source's
    /// value, as a dead handle stays in a component, and [`map_entities`](Self::map_entities) makes
    /// it a link again. Other kinds follow their rules. Dead entities are skipped.
    pub fn despawn_keeping_links(&mut self, entities: &[Entity]) {
        let mut leaving = self.cascade(entities, |kind| kind.component.is_none());
        leaving.extend(entities);
        let (targets, mut sources) = (FxHashSet::from_iter(leaving.iter().copied()), Vec::new());
        let mut seen = FxHashSet::default();
        for &target in &leaving {
            for (number, kind) in self.hooks.relations.marked_kinds(target) {
                let all = kind.component.and_then(|_| (kind.sources)(self, target));
                let staying = all.into_iter().flatten().filter(|it| !targets.contains(it));
                let new = staying.filter(|&source| seen.insert((number, source)));
                sources.extend(new.map(|source| (kind.suspend, number, source)));
            }
        }
        // The error could only be that of an item that was refused when it was written.
        _ = self.defer_links(|world| {
            for (suspend, kind, source) in sources {
                suspend(world, kind, source, &targets);
            }
            entities.iter().for_each(|&entity| _ = world.despawn(entity));
        });
    }

    /// The entities that a despawn of `entities` reaches through the kinds that `follows` accepts.
    fn cascade(&self, entities: &[Entity], follows: impl Fn(&Kind) -> bool) -> Vec<Entity> {
        if !entities.iter().any(|&entity| self.hooks.relations.is_marked(entity)) {
            return Vec::new();
        }
        let mut seen = FxHashSet::default();
        let mut order = Vec::from_iter(entities.iter().copied().filter(|&it| seen.insert(it)));
        let (given, mut next, mut lost_targets) = (order.len(), 0, FxHashMap::default());
        while let Some(&target) = order.get(next) {
            next += 1;
            for (number, kind) in self.hooks.relations.marked_kinds(target) {
                if kind.on_target_despawn == OnTargetDespawn::Unlink || !follows(kind) {
                    continue;
                }
                for source in (kind.sources)(self, target).into_iter().flatten() {
                    let goes = kind.on_target_despawn == OnTargetDespawn::DespawnSource || {
                        let lost = lost_targets.entry((number, source)).or_insert(0);
                        *lost += 1;
                        *lost == (kind.count_targets)(self, source)
                    };
                    order.extend((goes && seen.insert(source)).then_some(source));
                }
            }
        }
        order.split_off(given)
    }
}
