//! Random changes to relationships, and to a naive model of them, which must always agree.

use std::collections::BTreeSet;

use filbert_ecs::prelude::*;
use filbert_ecs::relation::OrderedEntities;
use filbert_ecs::{CommandBuffer, OnTargetDespawn, Relation, WorldError};

use crate::support::{Random, sorted};

/// Every combination of a kind's settings. The data owns memory, so that a wrong drop shows.
#[derive(Clone, Default, Reflect)]
struct Kind<const MANY: bool, const ACYCLIC: bool, const RULE: usize>(String);

impl<const MANY: bool, const ACYCLIC: bool, const RULE: usize> Relation
    for Kind<MANY, ACYCLIC, RULE>
{
    const MANY_TARGETS: bool = MANY;
    const ACYCLIC: bool = ACYCLIC;
    const ON_TARGET_DESPAWN: OnTargetDespawn = [
        OnTargetDespawn::Unlink,
        OnTargetDespawn::DespawnSource,
        OnTargetDespawn::DespawnSourceIfLast,
    ][RULE];
}

/// How many links there are, according to the hooks.
#[derive(Clone, Default, Reflect)]
struct Census(i64);

#[derive(Clone, Default)]
struct Model {
    alive: Vec<Entity>,
    /// Each source, target and data, in the order of the source's targets.
    links: Vec<(Entity, Entity, String)>,
    /// Each source and target, in the order of the target's sources.
    incoming: Vec<(Entity, Entity)>,
}

impl Model {
    fn sources(&self, target: Entity) -> Vec<Entity> {
        self.incoming.iter().filter(|it| it.1 == target).map(|it| it.0).collect()
    }

    fn targets(&self, source: Entity) -> Vec<Entity> {
        self.links.iter().filter(|it| it.0 == source).map(|it| it.1).collect()
    }

    /// What a depth-first search from `start` reaches, with each entity's depth.
    fn reach(&self, start: Entity, next: fn(&Self, Entity) -> Vec<Entity>) -> Vec<(Entity, usize)> {
        let (mut stack, mut seen, mut found) = (vec![(start, 0)], BTreeSet::new(), Vec::new());
        while let Some((entity, depth)) = stack.pop() {
            if seen.insert(entity) {
                found.push((entity, depth));
                stack.extend(next(self, entity).into_iter().rev().map(|it| (it, depth + 1)));
            }
        }
        found.split_off(1)
    }

    fn unlink(&mut self, doomed: impl Fn(Entity, Entity) -> bool) {
        self.links.retain(|it| !doomed(it.0, it.1));
        self.incoming.retain(|it| !doomed(it.0, it.1));
    }

    fn link(&mut self, pair: (Entity, Entity), data: String, position: Option<usize>) {
        match self.links.iter_mut().find(|it| (it.0, it.1) == pair) {
            Some(link) => link.2 = data,
            None => {
                self.links.push((pair.0, pair.1, data));
                self.incoming.push(pair);
            }
        }
        if let Some(position) = position {
            self.incoming.retain(|&it| it != pair);
            let mut places = (0..self.incoming.len()).filter(|&at| self.incoming[at].1 == pair.1);
            let place = places.nth(position).unwrap_or(self.incoming.len());
            self.incoming.insert(place, pair);
        }
    }

    fn despawn(&mut self, entity: Entity, rule: OnTargetDespawn) {
        let sources = self.sources(entity);
        self.alive.retain(|&it| it != entity);
        self.unlink(|source, target| source == entity || target == entity);
        for source in sources {
            let is_last = self.targets(source).is_empty();
            if rule == OnTargetDespawn::DespawnSource || rule != OnTargetDespawn::Unlink && is_last
            {
                self.despawn(source, rule);
            }
        }
    }
}

fn new_world<R: Relation>() -> World {
    let mut world = World::new();
    world.register_state_relation::<R>();
    world.register_state::<Census>();
    world.insert_resource(Census(0));
    for (step, add) in [(1, true), (-1, false)] {
        let count = move |hook: &mut Hook<'_>, source, target| {
            assert!(hook.relations::<R>().unwrap().contains(source, target));
            hook.resource_mut::<Census>().unwrap().0 += step;
        };
        if add { world.on_relate::<R>(count) } else { world.on_unrelate::<R>(count) }
    }
    world
}

fn agrees<const MANY: bool, const ACYCLIC: bool, const RULE: usize>(seed: u64) {
    let (mut world, mut model) = (new_world::<Kind<MANY, ACYCLIC, RULE>>(), Model::default());
    let (mut random, mut saved) = (Random(seed), None);
    for step in 0..1500 {
        while model.alive.len() < 50 {
            model.alive.push(world.spawn(()));
        }
        // A few entities get most links, so that their lists span several chunks.
        let [source, target] = [4, 2].map(|odds| {
            let among = if random.below(odds) == 0 { 2 } else { model.alive.len() };
            model.alive[random.below(among)]
        });
        match random.below(100) {
            0..70 => {
                let position = (random.below(2) == 0).then(|| random.below(30));
                let data = Kind::<MANY, ACYCLIC, RULE>(step.to_string());
                let outcome = match position {
                    Some(position) => world.relate_at(source, data, target, position),
                    None => world.relate(source, data, target),
                };
                let cycles = source == target
                    || model.reach(target, Model::targets).iter().any(|it| it.0 == source);
                assert_eq!(
                    matches!(outcome, Err(WorldError::RelationCycle { .. })),
                    ACYCLIC && cycles
                );
                if outcome.is_ok() {
                    model.unlink(|from, to| !MANY && from == source && to != target);
                    model.link((source, target), step.to_string(), position);
                }
            }
            70..93 => {
                let source = *model.sources(target).get(random.below(30)).unwrap_or(&source);
                let held = model.links.iter().find(|it| (it.0, it.1) == (source, target));
                let data = world.unrelate::<Kind<MANY, ACYCLIC, RULE>>(source, target);
                assert_eq!(data.map(|it| it.0), held.map(|it| it.2.clone()));
                model.unlink(|from, to| (from, to) == (source, target));
            }
            93 => {
                let mut commands = CommandBuffer::new();
                commands.unrelate_all::<Kind<MANY, ACYCLIC, RULE>>(source);
                commands.apply(&mut world).unwrap();
                model.unlink(|from, _| from == source);
            }
            94 | 95 => {
                let entity = random.pick(&model.alive);
                world.despawn(entity).unwrap();
                model.despawn(entity, Kind::<MANY, ACYCLIC, RULE>::ON_TARGET_DESPAWN);
            }
            96 => saved = Some((world.snapshot().unwrap(), model.clone(), world.state_hash())),
            97 => {
                let Some((snapshot, then, hash)) = saved.take() else { continue };
                world.restore(&snapshot).unwrap();
                assert_eq!(world.state_hash(), hash);
                model = then;
            }
            98 => world = world.fork().unwrap(),
            _ => {
                let mut loaded = new_world::<Kind<MANY, ACYCLIC, RULE>>();
                loaded.restore_image(&world.image().unwrap()).unwrap();
                assert_eq!(loaded.state_hash(), world.state_hash());
                world = loaded;
            }
        }

        let links = world.relations::<Kind<MANY, ACYCLIC, RULE>>().unwrap();
        assert_eq!(sorted(world.entities()), sorted(model.alive.clone()));
        let mut expected = model.links.clone();
        expected.sort_by_key(|link| link.0);
        assert!(links.iter().map(|(from, data, to)| (from, to, data.0.clone())).eq(expected));
        assert_eq!(links.len(), model.links.len());
        assert_eq!(world.resource::<Census>().unwrap().0, links.len() as i64);
        for entity in [source, target] {
            assert_eq!(Vec::from_iter(links.sources(entity)), model.sources(entity));
            assert!(links.sources(entity).rev().eq(model.sources(entity).into_iter().rev()));
            assert_eq!(Vec::from_iter(links.targets(entity)), model.targets(entity));
        }
        if step % 8 == 0 {
            assert!(links.descendants_with_depth(target).eq(model.reach(target, Model::sources)));
            assert!(
                links
                    .ancestors(source)
                    .eq(model.reach(source, Model::targets).iter().map(|it| it.0))
            );
        }
    }
}

#[test]
fn kinds_with_one_target_agree_with_the_model() {
    agrees::<false, false, 0>(1);
    agrees::<false, false, 1>(2);
    agrees::<false, true, 1>(3);
    agrees::<false, true, 2>(4);
}

#[test]
fn kinds_with_many_targets_agree_with_the_model() {
    agrees::<true, false, 0>(5);
    agrees::<true, false, 1>(6);
    agrees::<true, false, 2>(7);
    agrees::<true, true, 0>(8);
}

#[test]
fn an_ordered_set_agrees_with_a_vector() {
    let entities = World::new().spawn_batch([(); 200]).to_vec();
    let (mut random, mut set, mut model) = (Random(9), OrderedEntities::default(), Vec::new());
    for step in 0..6000 {
        let (entity, position) = (random.pick(&entities), random.below(model.len() + 5));
        assert_eq!(set.contains(entity), model.contains(&entity));
        model.retain(|&it| it != entity);
        // The set grows and shrinks by turns, so that chunks split and merge.
        if random.below(10) < [9, 1][step / 1000 % 2] {
            set.insert(position, entity);
            model.insert(position.min(model.len()), entity);
        } else {
            set.remove(entity);
        }
        let (mut found, mut expected) = (set.iter(), model.iter().copied());
        for _ in 0..6 {
            let skipped = random.below(20);
            match random.below(2) {
                0 => assert_eq!(found.nth(skipped), expected.nth(skipped)),
                _ => assert_eq!(found.nth_back(skipped), expected.nth_back(skipped)),
            }
            assert_eq!(found.len(), expected.len());
        }
        found.for_each(|entity| assert_eq!(Some(entity), expected.next()));
        assert_eq!(expected.next(), None);
    }
}
