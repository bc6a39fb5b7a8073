//! Relationships and observers.

use filbert_bench_workloads::links::Links;
use filbert_bench_workloads::tree;

use super::systems::{Count, count};
use super::*;

#[derive(Component)]
#[relationship(relationship_target = TargetedBy)]
struct Targets(Entity);

#[derive(Component)]
#[relationship_target(relationship = Targets)]
struct TargetedBy(Vec<Entity>);

#[derive(EntityEvent)]
struct Hit(Entity);

#[derive(EntityEvent)]
#[entity_event(propagate, auto_propagate)]
struct Click(Entity);

pub(super) fn add_cases(suite: &mut Suite) {
    suite.add(Relations, "bevy", Linked::new, Linked::step, |linked| linked.state.sum.rows());
    let hit_all = |s: &mut State, _| s.entities.iter().for_each(|&e| s.world.trigger(Hit(e)));
    suite.add(Observers, "bevy", observed, hit_all, healths);
    suite.add(Bubbling, "bevy", observed_tree, click_leaves, count);
}

struct Linked {
    state: State,
    links: Links,
    targets: Vec<Entity>,
    sources_of: QueryState<(Entity, &'static TargetedBy)>,
}

impl Linked {
    fn new(count: usize) -> Self {
        let (mut state, links) = (filled(count), Links::new(count));
        let targets: Vec<_> = state.world.spawn_batch((0..links.targets).map(body)).collect();
        for (&source, target) in state.entities.iter().zip(links.first(count)) {
            state.world.entity_mut(source).insert(Targets(targets[target]));
        }
        Self { sources_of: state.world.query(), state, links, targets }
    }

    fn step(&mut self, step: usize) {
        let State { world, entities, sum, .. } = &mut self.state;
        for (source, target) in self.links.relinks(step) {
            world.entity_mut(entities[source]).insert(Targets(self.targets[target]));
        }
        world.clear_trackers();
        let (first_source, first_target) = (entities[0].index_u32(), self.targets[0].index_u32());
        *sum = self.sources_of.iter(world).fold(Checksum::default(), |sum, (target, sources)| {
            sources.0.iter().fold(sum, |sum, source| {
                sum.plus_link(source.index_u32() - first_source, target.index_u32() - first_target)
            })
        });
    }
}

fn observed(count: usize) -> State {
    let mut state = healthy(count);
    state.world.add_observer(|hit: On<Hit>, mut healths: Query<&mut Health>| {
        healths.get_mut(hit.0).unwrap().0 += 1;
    });
    state
}

fn observed_tree(count: usize) -> State {
    let mut s = filled(count);
    for (node, &entity) in s.entities.iter().enumerate() {
        if let Some(parent) = tree::single_parent(node) {
            s.world.entity_mut(entity).insert(ChildOf(s.entities[parent]));
        }
    }
    s.world.init_resource::<Count>();
    s.world.add_observer(|_: On<Click>, mut count: ResMut<Count>| count.0 += 1);
    s
}

fn click_leaves(s: &mut State, _: usize) {
    s.entities[s.count - s.count / 10..].iter().for_each(|&leaf| s.world.trigger(Click(leaf)));
}
