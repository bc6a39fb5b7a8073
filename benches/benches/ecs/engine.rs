//! The workloads of an engine's world, which has every feature's hooks and systems.

use std::collections::VecDeque;

use filbert_bench_workloads::data::{self, Vector};
use filbert_bench_workloads::{Suite, Workload};
use filbert_ecs::prelude::*;
use filbert_scene::{Transform, WorldTransform};

/// An empty world with every feature installed, and its schedule.
pub fn new() -> (World, Schedule) {
    let (mut world, mut schedule) = (crate::threaded_world(), Schedule::new());
    filbert::scene::install(&mut world, &mut schedule);
    (world, schedule)
}

struct Game {
    world: World,
    schedule: Schedule,
    entities: VecDeque<Entity>,
}

pub fn add_cases(suite: &mut Suite) {
    let moving = |count| {
        let mut game = Game::new(count);
        game.schedule.add(Stage::Update, lift);
        game
    };
    suite.add(Workload::EngineMove, "filbert", moving, |game, _| game.frame(), Game::translations);
    suite.add(Workload::EngineChurn, "filbert", Game::new, Game::churn, Game::translations);
}

fn lift(mut transforms: Query<&mut Transform>) {
    for transform in &mut transforms {
        transform.translation.y += 1.0;
    }
}

fn placed(index: usize) -> (Transform,) {
    (Transform { translation: data::position(index).into(), ..Transform::default() },)
}

impl Game {
    fn new(count: usize) -> Self {
        let (mut world, schedule) = new();
        let entities = world.spawn_batch((0..count).map(placed)).iter().copied().collect();
        let mut game = Self { world, schedule, entities };
        game.frame();
        game
    }

    fn frame(&mut self) {
        self.schedule.run(&mut self.world).unwrap();
    }

    fn churn(&mut self, step: usize) {
        let count = self.entities.len();
        for index in (count + step * (count / 100)..).take(count / 100) {
            self.world.despawn(self.entities.pop_front().unwrap()).unwrap();
            self.entities.push_back(self.world.spawn(placed(index)));
        }
        self.frame();
    }

    fn translations(&mut self) -> Vec<Vector> {
        self.world.iter::<&WorldTransform>().map(|global| global.0.translation.to_array()).collect()
    }
}
