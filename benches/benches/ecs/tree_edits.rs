//! The workloads that edit or walk one tree. Each step also runs a frame of the scene's schedule.

use std::collections::HashMap;

use filbert_bench_workloads::data::{self, Vector};
use filbert_bench_workloads::tree::{self, Edit};
use filbert_bench_workloads::{Suite, Workload};
use filbert_ecs::prelude::*;
use filbert_scene::{Hierarchy, Keep, SceneWorld, WorldTransform};

struct Node;

pub fn add_cases(suite: &mut Suite) {
    for workload in Workload::TREE_EDITS {
        let set_up = move |count| Tree::new(workload, count);
        suite.add(workload, "filbert", set_up, Tree::step, Tree::read);
    }
    suite.add(
        Workload::TreeWalk,
        "filbert",
        |count| (Tree::new(Workload::TreeWalk, count), 0),
        |(tree, seen), _| *seen = tree.hierarchy().subtree(tree.nodes[0]).skip(1).count(),
        |(_, seen)| data::count(*seen),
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
        let (mut world, mut schedule) = (crate::threaded_world(), Schedule::new());
        filbert_scene::install(&mut world, &mut schedule);
        let mut new = Self { workload, count, world, schedule, nodes: Vec::new() };
        tree::set_up(workload, count, &mut new);
        new.schedule.run(&mut new.world).unwrap();
        new
    }

    fn hierarchy(&self) -> &Hierarchy {
        self.world.resource().unwrap()
    }

    fn step(&mut self, step: usize) {
        tree::edit(self.workload, self.count, step, self);
        self.schedule.run(&mut self.world).unwrap();
    }

    fn read(&mut self) -> Vec<Vector> {
        assert_eq!(self.world.len(), self.nodes.len());
        let numbers: HashMap<_, _> = self.nodes.iter().copied().zip(0..).collect();
        let row = |&node| match self.world.get::<WorldTransform>(node) {
            Some(global) => global.0.translation.to_array(),
            None => tree::link(numbers[&node], self.hierarchy().parent(node).map(|p| numbers[&p])),
        };
        self.nodes.iter().map(row).collect()
    }
}

impl Edit for Tree {
    fn spawn(&mut self, parent: Option<usize>) {
        let node = self.nodes.len();
        self.nodes.push(match tree::has_transforms(self.workload) {
            true => self.world.spawn((Node, crate::tree::pose(node))),
            false => self.world.spawn((Node,)),
        });
        if let Some(parent) = parent {
            self.reparent(node, parent);
        }
    }

    fn reparent(&mut self, node: usize, parent: usize) {
        self.world.set_parent(self.nodes[node], Some(self.nodes[parent]), Keep::Local).unwrap();
    }

    fn despawn(&mut self, node: usize) {
        self.world.despawn(self.nodes[node]).unwrap();
    }

    fn truncate(&mut self, len: usize) {
        self.nodes.truncate(len);
    }
}
