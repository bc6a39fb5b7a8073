//! The workloads that edit or walk one tree.

use std::collections::HashMap;

use filbert_bench_workloads::data;
use filbert_bench_workloads::tree::Edit;

use super::*;

/// Marks the nodes, since Bevy also keeps entities of its own.
#[derive(Component)]
struct Node;

pub(super) fn add_cases(suite: &mut Suite) {
    for workload in Workload::TREE_EDITS {
        let set_up = move |count| Tree::new(workload, count);
        suite.add(workload, "bevy", set_up, Tree::step, Tree::read);
    }
    let set_up = |count| {
        let mut tree = Tree::new(Workload::TreeWalk, count);
        (tree.world.query::<&Children>(), tree, 0)
    };
    suite.add(
        Workload::TreeWalk,
        "bevy",
        set_up,
        |(children, tree, seen), _| {
            *seen = children.query(&tree.world).iter_descendants(tree.nodes[0]).count();
        },
        |(_, _, seen)| data::count(*seen),
    );
}

struct Tree {
    workload: Workload,
    count: usize,
    world: World,
    schedule: Schedule,
    nodes: Vec<Entity>,
}

impl Tree {
    fn new(workload: Workload, count: usize) -> Self {
        let (world, schedule) = propagating(true);
        let mut new = Self { workload, count, world, schedule, nodes: Vec::new() };
        tree::set_up(workload, count, &mut new);
        new.schedule.run(&mut new.world);
        new
    }

    fn step(&mut self, step: usize) {
        tree::edit(self.workload, self.count, step, self);
        self.schedule.run(&mut self.world);
        self.world.clear_trackers();
    }

    fn read(&mut self) -> Vec<Vector> {
        assert_eq!(self.world.query::<&Node>().iter(&self.world).count(), self.nodes.len());
        let numbers: HashMap<_, _> = self.nodes.iter().copied().zip(0..).collect();
        let row = |&node| match self.world.get::<GlobalTransform>(node) {
            Some(global) => global.translation().to_array(),
            None => {
                tree::link(numbers[&node], self.world.get::<ChildOf>(node).map(|p| numbers[&p.0]))
            }
        };
        self.nodes.iter().map(row).collect()
    }
}

impl Edit for Tree {
    fn spawn(&mut self, parent: Option<usize>) {
        let (node, parent) = (self.nodes.len(), parent.map(|parent| ChildOf(self.nodes[parent])));
        self.nodes.push(match (tree::has_transforms(self.workload), parent) {
            (true, Some(parent)) => self.world.spawn((Node, pose(node), parent)).id(),
            (true, None) => self.world.spawn((Node, pose(node))).id(),
            (false, Some(parent)) => self.world.spawn((Node, parent)).id(),
            (false, None) => self.world.spawn(Node).id(),
        });
    }

    fn reparent(&mut self, node: usize, parent: usize) {
        self.world.entity_mut(self.nodes[node]).insert(ChildOf(self.nodes[parent]));
    }

    fn despawn(&mut self, node: usize) {
        assert!(self.world.despawn(self.nodes[node]));
    }

    fn truncate(&mut self, len: usize) {
        self.nodes.truncate(len);
    }
}
