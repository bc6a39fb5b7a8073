//! The tree workloads on Filbert. Each step runs a whole frame of the scene's schedule.

use filbert_bench_workloads::data::Vector;
use filbert_bench_workloads::tree::{self, Motion};
use filbert_bench_workloads::{Suite, Workload};
use filbert_ecs::prelude::*;
use filbert_scene::{Keep, SceneWorld, Transform, WorldTransform};
use glam::Quat;

pub fn add_cases(suite: &mut Suite) {
    for workload in Workload::TREES {
        let set_up = move |count| Forest::new(workload, count);
        suite.add(workload, "filbert", set_up, Forest::step, Forest::translations);
    }
}

/// A node's first local transform.
pub fn pose(node: usize) -> Transform {
    let rotation = Quat::from_rotation_z(tree::angle(node));
    Transform { translation: tree::translation(node).into(), rotation, ..Transform::default() }
}

struct Forest {
    world: World,
    schedule: Schedule,
    nodes: Vec<Entity>,
    motion: Motion<Entity>,
}

impl Forest {
    fn new(workload: Workload, count: usize) -> Self {
        let (mut world, mut schedule) = (crate::threaded_world(), Schedule::new());
        filbert_scene::install(&mut world, &mut schedule);
        let mut nodes = Vec::new();
        for node in 0..count {
            let entity = world.spawn((pose(node),));
            if let Some(parent) = tree::parent(node) {
                world.set_parent(entity, Some(nodes[parent]), Keep::Local).unwrap();
            }
            nodes.push(entity);
        }
        schedule.run(&mut world).unwrap();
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
        self.schedule.run(&mut self.world).unwrap();
    }

    fn translations(&mut self) -> Vec<Vector> {
        let of = |&node| self.world.get::<WorldTransform>(node).unwrap().0.translation.to_array();
        self.nodes.iter().map(of).collect()
    }
}
