//! Tests of the scene through its public interface.

mod actions;
mod clock;
mod effects;
mod hierarchy;
mod particles;
mod propagation;
#[path = "../../../ecs/tests/support/mod.rs"]
mod support;
mod tiles;
mod tweens;
mod ui_focus;
mod ui_layout;

use filbert_ecs::prelude::*;
use filbert_scene::{Hierarchy, Keep, SceneWorld, Transform};

struct Scene {
    world: World,
    schedule: Schedule,
}

impl Scene {
    fn on(threads: usize) -> Self {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        world.set_pool(Pool::new(threads));
        filbert_scene::install(&mut world, &mut schedule);
        Self { world, schedule }
    }

    fn frame(&mut self) {
        self.schedule.run(&mut self.world).unwrap();
    }

    fn spawn_at(&mut self, x: f32, parent: Option<Entity>) -> Entity {
        let entity = self.world.spawn((Transform::from_xyz(x, 0.0, 0.0),));
        self.world.set_parent(entity, parent, Keep::Local).unwrap();
        entity
    }

    /// An entity's propagated x, after a frame.
    fn x_of(&mut self, entity: Entity) -> f32 {
        self.frame();
        self.world.get::<filbert_scene::WorldTransform>(entity).unwrap().0.translation.x
    }

    fn element(&mut self, parent: Option<Entity>, node: filbert_scene::UiNode) -> Entity {
        let entity = self.world.spawn((node,));
        self.world.set_parent(entity, parent, Keep::Local).unwrap();
        entity
    }

    fn hierarchy(&self) -> &Hierarchy {
        self.world.resource().unwrap()
    }

    fn children(&self, entity: Entity) -> Vec<Entity> {
        self.hierarchy().children(entity).collect()
    }
}

#[test]
fn a_fork_has_all_that_the_scenes_systems_need() {
    let mut scene = Scene::on(1);
    scene.spawn_at(1.0, None);
    let mut fork = scene.world.fork().unwrap();
    scene.frame();
    scene.schedule.run(&mut fork).unwrap();
    assert_eq!(fork.state_hash(), scene.world.state_hash());
}
