//! Components' fields, which scripts read and write in place.

use std::sync::LazyLock;

use filbert::scene::{ScriptSlot, Sprite};
use filbert_ecs::{prelude::*, reflect::Value};
use filbert_scripting::{ScriptApi, ScriptAssembly, ScriptObject, Source};
use glam::Vec2;

use crate::game::Game;

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
struct Gauge {
    is_on: bool,
    label: String,
    level: i64,
    mode: Mode,
    dial: Dial,
    #[reflect(set = Gauge::set_capped)]
    capped: u16,
    peer: Entity,
}

impl Gauge {
    fn set_capped(&mut self, capped: u16) {
        self.capped = capped.min(10);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
enum Mode {
    #[default]
    Idle,
    Slow,
    Fast,
}

/// Rust reorders these fields, and C# doesn't.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
struct Dial {
    step: u8,
    at: Vec2,
    mode: Mode,
}

fn plugin(world: &mut World) {
    world.register::<Gauge>();
    ScriptApi::of(world)
        .add("Test.Despawn(entity)", "", |world: &mut World, entity: Entity| world.despawn(entity))
        .add("Test.Level(entity)", "", |world: &World, entity: Entity| {
            world.get::<Gauge>(entity).map(|gauge| gauge.level)
        })
        .add("Test.Crowd(entity, count)", "", |world: &mut World, entity: Entity, count: i32| {
            for _ in 0..count {
                let copy = world.spawn(());
                let is_wanted = |info: &filbert_ecs::ComponentInfo| info.name() != "StableId";
                world.copy_components(entity, copy, is_wanted).unwrap();
            }
        });
}

fn compile(comment: &str) -> ScriptAssembly {
    let mut world = Game::new("").world;
    plugin(&mut world);
    let text = format!("{}\nclass Edit{comment} {{ }}", include_str!("views.cs"));
    let generated = filbert_scripting::generate_api(&mut world);
    let compiled = ScriptAssembly::compile_with(&[Source::new("views.cs", text)], &[generated]);
    compiled.unwrap_or_else(|error| panic!("{error}"))
}

static SCRIPTS: LazyLock<ScriptAssembly> = LazyLock::new(|| compile("A"));

fn game() -> Game {
    let mut game = Game::new("");
    plugin(&mut game.world);
    game.set_scripts(&SCRIPTS);
    crate::game::take_log();
    game
}

#[test]
fn every_kind_of_plain_field_is_read_and_written_and_setters_still_run() {
    let mut game = game();
    let entity = game.spawn("", "Writer");
    let (label, dial) = ("kept".to_owned(), Dial { step: 5, at: Vec2::ONE, mode: Mode::Fast });
    let gauge =
        Gauge { is_on: true, label, level: 6, mode: Mode::Slow, dial, capped: 4, peer: entity };
    game.world.insert_one(entity, gauge.clone()).unwrap();
    let bad_enum = "An enum's value is none of its members.";
    let not_plain = "Gauge is not all plain data, so set its properties instead.";
    assert_eq!(game.play(1), ["6 True Slow 5 Fast 4 True", bad_enum, bad_enum, not_plain]);

    let dial = Dial { step: 2, at: Vec2::new(3.0, 4.0), mode: Mode::Slow };
    let expected = Gauge { is_on: false, level: -7, mode: Mode::Fast, dial, capped: 10, ..gauge };
    assert_eq!(game.world.get(entity), Some(&expected));
    assert_eq!(game.world.get(entity), Some(&Sprite { flip_y: true, ..Sprite::default() }));
}

#[test]
fn only_the_rows_that_scripts_write_count_as_changed() {
    #[derive(Default)]
    struct Seen(Vec<Entity>);

    let mut game = game();
    game.world.insert_transient(Seen::default());
    let watch = |changed: Query<Entity, Changed<Gauge>>, mut seen: ResMut<Seen>| {
        seen.0 = changed.iter().collect();
    };
    game.schedule.add(Stage::PostUpdate, watch);
    let mut writers = Vec::new();
    for number in 0..300 {
        let writes = number % 97 == 3;
        let slot = ScriptSlot::new("Toucher").with_field("Writes", Value::Bool(writes));
        let entity = game.spawn_slot("", slot);
        game.world.insert_one(entity, Gauge::default()).unwrap();
        writers.extend(writes.then_some(entity));
    }
    assert_eq!(game.play(3), [""; 0]);
    assert_eq!(game.world.resource::<Seen>().unwrap().0, writers);
}

#[test]
fn a_view_works_at_any_depth_of_the_engines_thread_and_on_no_other() {
    let mut game = game();
    let entity = game.spawn("", "Threaded");
    game.world.insert_one(entity, Gauge::default()).unwrap();
    assert_eq!(game.play(1), ["True 1 5"]);
}

#[test]
fn scripts_that_were_compiled_for_another_layout_never_touch_the_component() {
    #[derive(Clone, Default, Reflect)]
    struct Gauge {
        level: u8,
    }
    let mut game = Game::new("");
    game.world.register::<Gauge>();
    game.set_scripts(&SCRIPTS);
    let entity = game.spawn("", "Toucher");
    game.world.insert_one(entity, Gauge::default()).unwrap();
    game.play(1);
    let fault = game.faults()[0].to_string();
    assert!(fault.ends_with("compiled for another version of Gauge"), "{fault}");
}

#[test]
fn a_games_component_keeps_a_name_that_the_api_has_taken_since() {
    #[derive(Clone, Default, Reflect)]
    struct WaitFor {
        data: f32,
    }
    let mut game = Game::new("");
    game.world.register::<WaitFor>();
    let text = "using Filbert; namespace Mine;
        class Waiter : Entity { void OnCreate() => AddComponent<WaitFor>().Data = 2; }";
    let generated = filbert_scripting::generate_api(&mut game.world);
    game.set_scripts(
        &ScriptAssembly::compile_with(&[Source::new("a.cs", text)], &[generated]).unwrap(),
    );
    let entity = game.spawn("", "Mine.Waiter");
    game.play(1);
    assert_eq!(game.world.get::<WaitFor>(entity).unwrap().data, 2.0);
}

#[test]
fn a_kept_view_follows_or_throws_through_random_changes_restores_and_reloads() {
    let versions = [SCRIPTS.clone(), compile("B")];
    for seed in 1..=4_u64 {
        let mut game = game();
        let slot = ScriptSlot::new("Fuzzer").with_field("Seed", Value::Int(seed as i64));
        let fuzzer = game.spawn_slot("", slot);
        game.play(1);
        let (mut snapshot, mut random) = (game.world.snapshot().unwrap(), seed);
        for _ in 0..30 {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            match (random >> 33) % 6 {
                0 => snapshot = game.world.snapshot().unwrap(),
                1 => game.world.restore(&snapshot).unwrap(),
                2 => game.set_scripts(&versions[(random >> 60) as usize % 2]),
                _ => {}
            }
            game.play(1);
            assert_eq!(game.faults(), [], "seed {seed}");
        }
        for outcome in ["_followed", "_threw"] {
            let count =
                ScriptObject::script(fuzzer, "Fuzzer").get(&mut game.world, outcome).unwrap();
            assert!(count.as_f64().unwrap() > 100.0, "seed {seed}: {outcome} is {count:?}");
        }
    }
}
