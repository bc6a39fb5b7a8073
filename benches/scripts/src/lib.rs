//! The workloads of the scripting benchmarks.

pub mod horde;
mod thunks;

use filbert::scene::{StableId, Time, Transform};
use filbert_ecs::prelude::*;
use filbert_scripting::{ScriptAssembly, Source};
use glam::Vec3;
pub use thunks::Thunks;

/// The length of a frame. Sums of it are exact, so results can be checked exactly.
pub const DELTA: f32 = 1.0 / 64.0;

/// `Translation += velocity * delta`, as an object script and as a system.
pub const MOVERS: &str = include_str!("Movers.cs");

/// The velocity of the entity with this number.
pub fn velocity(number: usize) -> Vec3 {
    Vec3::new([1.0, 2.0, 4.0, 8.0][number % 4], 0.5, -1.0)
}

/// Panics unless each transform has moved for this many frames.
pub fn check<'a>(transforms: impl Iterator<Item = &'a Transform>, frames: u32) {
    for (number, transform) in transforms.enumerate() {
        assert_eq!(transform.translation, velocity(number) * DELTA * frames as f32);
    }
}

/// A world on one thread that plays scripts, with the guards and change tracking on.
pub struct Game {
    /// Its entities.
    pub world: World,
    /// Its systems.
    pub schedule: Schedule,
}

impl Game {
    /// Spawns `count` entities. `add` is given each with its number, and adds the component that
    /// makes it move.
    pub fn new(count: usize, scripts: &str, add: impl Fn(&mut World, Entity, usize)) -> Self {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        filbert::scene::install(&mut world, &mut schedule);
        filbert_scripting::install(&mut world, &mut schedule);
        let mut game = Self { world, schedule };
        let api = filbert_scripting::generate_api(&mut game.world);
        let scripts = ScriptAssembly::compile_with(&[Source::new("Bench.cs", scripts)], &[api]);
        game.set_scripts(&scripts.unwrap_or_else(|error| panic!("{error}")));
        for number in 0..count {
            let entity = game.world.spawn((StableId(number as u64 + 1), Transform::default()));
            add(&mut game.world, entity, number);
        }
        game.frame();
        game
    }

    /// Starts or reloads scripts.
    pub fn set_scripts(&mut self, scripts: &ScriptAssembly) {
        filbert_scripting::set_scripts(&mut self.world, &mut self.schedule, Some(scripts)).unwrap();
    }

    /// Runs every stage.
    pub fn frame(&mut self) {
        self.world.resource_mut::<Time>().unwrap().begin_frame(DELTA.into());
        self.schedule.run(&mut self.world).unwrap();
        assert_eq!(filbert_scripting::faults(&self.world), []);
    }

    /// Runs the stage that calls `OnUpdate` and the systems.
    pub fn update(&mut self) {
        self.schedule.run_stage(Stage::Update, &mut self.world).unwrap();
    }
}
