//! The workloads of an engine's world. Bevy runs only its transform systems here, where Filbert runs
//! those of every feature.

use std::collections::VecDeque;

use filbert_bench_workloads::data;

use super::*;

struct Game {
    world: World,
    schedule: Schedule,
    entities: VecDeque<Entity>,
}

pub(super) fn add_cases(suite: &mut Suite) {
    let moving = |count| {
        let mut game = Game::new(count);
        game.schedule.add_systems(lift.before(mark_dirty_trees));
        game
    };
    suite.add(Workload::EngineMove, "bevy", moving, |game, _| game.frame(), Game::translations);
    suite.add(Workload::EngineChurn, "bevy", Game::new, Game::churn, Game::translations);
}

fn lift(mut transforms: Query<&mut Transform>) {
    for mut transform in &mut transforms {
        transform.translation.y += 1.0;
    }
}

fn placed(index: usize) -> Transform {
    Transform::from_translation(data::position(index).into())
}

impl Game {
    fn new(count: usize) -> Self {
        let (mut world, schedule) = propagating(true);
        let entities = world.spawn_batch((0..count).map(placed)).collect();
        let mut game = Self { world, schedule, entities };
        game.frame();
        game
    }

    fn frame(&mut self) {
        self.schedule.run(&mut self.world);
        self.world.clear_trackers();
    }

    fn churn(&mut self, step: usize) {
        let count = self.entities.len();
        for index in (count + step * (count / 100)..).take(count / 100) {
            assert!(self.world.despawn(self.entities.pop_front().unwrap()));
            self.entities.push_back(self.world.spawn(placed(index)).id());
        }
        self.frame();
    }

    fn translations(&mut self) -> Vec<Vector> {
        let mut all = self.world.query::<&GlobalTransform>();
        all.iter(&self.world).map(|global| global.translation().to_array()).collect()
    }
}
