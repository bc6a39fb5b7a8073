//! The tree workloads on Bevy's own propagation systems, with its threads on.

mod edits;
mod engine;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_math::Quat;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use bevy_transform::prelude::{GlobalTransform, Transform};
use bevy_transform::systems::{
    StaticTransformOptimizations, mark_dirty_trees, propagate_parent_transforms,
    sync_simple_transforms,
};
use filbert_bench_workloads::data::Vector;
use filbert_bench_workloads::tree::{self, Motion};
use filbert_bench_workloads::{Suite, Workload};

pub(crate) fn add_cases(suite: &mut Suite) {
    edits::add_cases(suite);
    engine::add_cases(suite);
    for workload in Workload::TREES {
        // Marking the subtrees that changed is wasted when all of them have.
        for (name, marking) in [("bevy", true), ("bevy_unmarked", false)] {
            let set_up = move |count| Forest::new(workload, count, marking);
            suite.add(workload, name, set_up, Forest::step, Forest::translations);
        }
    }
}

/// A world, and a schedule that propagates its transforms.
fn propagating(marking: bool) -> (World, Schedule) {
    use StaticTransformOptimizations::{Disabled, Enabled};
    ComputeTaskPool::get_or_init(TaskPool::default);
    let (mut world, mut schedule) = (World::new(), Schedule::default());
    world.insert_resource(if marking { Enabled } else { Disabled });
    // The systems form a chain and start their own tasks, so a multi-threaded executor would only
    // add overhead.
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule.add_systems(
        (mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms).chain(),
    );
    (world, schedule)
}

fn pose(node: usize) -> Transform {
    Transform::from_translation(tree::translation(node).into())
        .with_rotation(Quat::from_rotation_z(tree::angle(node)))
}

struct Forest {
    world: World,
    schedule: Schedule,
    nodes: Vec<Entity>,
    motion: Motion<Entity>,
}

impl Forest {
    fn new(workload: Workload, count: usize, marking: bool) -> Self {
        let (mut world, mut schedule) = propagating(marking);
        let mut nodes = Vec::new();
        for node in 0..count {
            let local = pose(node);
            nodes.push(match tree::parent(node) {
                Some(parent) => world.spawn((local, ChildOf(nodes[parent]))).id(),
                None => world.spawn(local).id(),
            });
        }
        schedule.run(&mut world);
        Self { world, schedule, motion: Motion::new(workload, &nodes), nodes }
    }

    fn step(&mut self, step: usize) {
        let ((turned, angle), (moved, x)) = (self.motion.turns(step), self.motion.moves(step));
        let rotation = Quat::from_rotation_z(angle);
        for &node in turned {
            self.world.get_mut::<Transform>(node).unwrap().rotation = rotation;
        }
        for &node in moved {
            self.world.get_mut::<Transform>(node).unwrap().translation.x = x;
        }
        self.schedule.run(&mut self.world);
    }

    fn translations(&mut self) -> Vec<Vector> {
        let of = |&node| self.world.get::<GlobalTransform>(node).unwrap().translation().to_array();
        self.nodes.iter().map(of).collect()
    }
}
