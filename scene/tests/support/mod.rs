//! A world and a schedule for the tests of this crate and of the features. A test binary that
//! includes this file defines `install`, which adds what it tests.

#![allow(dead_code, reason = "each test binary uses a part of it")]

pub mod scripts;

use filbert_ecs::prelude::*;
use filbert_scene::{Hierarchy, Keep, SceneWorld, Time, Transform};

pub struct Scene {
    pub world: World,
    pub schedule: Schedule,
}

impl Scene {
    pub fn on(threads: usize) -> Self {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        world.set_pool(Pool::new(threads));
        filbert_scene::install(&mut world, &mut schedule);
        crate::install(&mut world, &mut schedule);
        Self { world, schedule }
    }

    pub fn frame(&mut self) {
        self.schedule.run(&mut self.world).unwrap();
    }

    pub fn spawn_at(&mut self, x: f32, parent: Option<Entity>) -> Entity {
        let entity = self.world.spawn((Transform::from_xyz(x, 0.0, 0.0),));
        self.world.set_parent(entity, parent, Keep::Local).unwrap();
        entity
    }

    /// An entity's propagated x, after a frame.
    pub fn x_of(&mut self, entity: Entity) -> f32 {
        self.frame();
        self.world.get::<filbert_scene::WorldTransform>(entity).unwrap().0.translation.x
    }

    pub fn hierarchy(&self) -> &Hierarchy {
        self.world.resource().unwrap()
    }

    pub fn children(&self, entity: Entity) -> Vec<Entity> {
        self.hierarchy().children(entity).collect()
    }
}

/// Runs a frame of this length, and gives the number of fixed steps so far.
pub fn pass(scene: &mut Scene, seconds: f64) -> u64 {
    scene.world.resource_mut::<Time>().unwrap().begin_frame(seconds);
    scene.frame();
    scene.world.resource::<Time>().unwrap().fixed_steps()
}

#[test]
fn a_fork_has_all_that_the_systems_need() {
    let mut scene = Scene::on(1);
    scene.spawn_at(1.0, None);
    let mut fork = scene.world.fork().unwrap();
    scene.frame();
    scene.schedule.run(&mut fork).unwrap();
    assert_eq!(fork.state_hash(), scene.world.state_hash());
}
