//! Relationships and observers.

use filbert_bench_workloads::links::Links;
use filbert_bench_workloads::tree;
use filbert_ecs::{On, Relation};

use super::systems::{Count, count};
use super::*;

#[derive(Clone, Default, Reflect)]
struct Targets;

impl Relation for Targets {}

struct Hit;
struct Click;

pub(super) fn add_cases(suite: &mut Suite) {
    suite.add(Relations, "filbert", Linked::new, Linked::step, |linked| linked.state.sum.rows());
    suite.add(Observers, "filbert", observed, hit_all, healths);
    suite.add(Bubbling, "filbert", observed_tree, click_leaves, count);
}

struct Linked {
    state: State,
    links: Links,
    targets: Vec<Entity>,
}

impl Linked {
    fn new(count: usize) -> Self {
        let (mut state, links) = (filled(count), Links::new(count));
        state.world.register_relation::<Targets>();
        let targets = state.world.spawn_batch((0..links.targets).map(body)).to_vec();
        for (&source, target) in state.entities.iter().zip(links.first(count)) {
            state.world.relate(source, Targets, targets[target]).unwrap();
        }
        Self { state, links, targets }
    }

    fn step(&mut self, step: usize) {
        let State { world, entities, sum, .. } = &mut self.state;
        for (source, target) in self.links.relinks(step) {
            world.relate(entities[source], Targets, self.targets[target]).unwrap();
        }
        let (links, first) = (world.relations::<Targets>().unwrap(), entities[0].index());
        *sum = (0..).zip(&self.targets).fold(Checksum::default(), |sum, (number, &target)| {
            links
                .sources(target)
                .fold(sum, |sum, source| sum.plus_link(source.index() - first, number))
        });
    }
}

fn observed(count: usize) -> State {
    let mut state = healthy(count);
    let wound = |hit: On<Hit>, mut healths: Query<&mut Health>| {
        healths.get_mut(hit.entity()).unwrap().0 += 1;
    };
    state.world.add_observer(wound).unwrap();
    state
}

fn hit_all(s: &mut State, _: usize) {
    for &entity in &s.entities {
        s.world.trigger(entity, Hit).unwrap();
    }
}

fn observed_tree(count: usize) -> State {
    let mut s = filled(count);
    s.world.register_relation::<Targets>();
    for (node, &entity) in s.entities.iter().enumerate() {
        if let Some(parent) = tree::single_parent(node) {
            s.world.relate(entity, Targets, s.entities[parent]).unwrap();
        }
    }
    s.world.insert_resource(Count(0));
    s.world.bubble_along::<Click, Targets>();
    s.world.add_observer(|_: On<Click>, mut count: ResMut<Count>| count.0 += 1).unwrap();
    s
}

fn click_leaves(s: &mut State, _: usize) {
    for &leaf in &s.entities[s.count - s.count / 10..] {
        s.world.trigger(leaf, Click).unwrap();
    }
}
