//! Instantiating and destroying a prefab from C#, beside a Rust system that spawns and despawns the
//! same components.
#![allow(missing_docs)]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use filbert::assets::{Assets, Project};
use filbert::scene::{Name, ScriptSlot, Scripts, Sprite, StableIds, Transform};
use filbert_bench_scripts::Game;
use filbert_ecs::{prelude::*, reflect::Value};
use glam::Vec3;
use tempfile::TempDir;

/// How many entities each frame destroys and makes.
const COUNT: usize = 1000;

const SHOT: &str = r#"Name: "Shot", Transform: {}, Sprite: { flip_x: true }"#;

/// A game with the prefabs `shot` and `scripted`, and a crowd of entities whose scripts do nothing.
fn game(crowd: usize) -> (Game, TempDir) {
    let mut game = Game::new(crowd, include_str!("../src/Spawners.cs"), |world, entity, _| {
        world.insert_one(entity, Scripts::single(ScriptSlot::new("Idle"))).unwrap();
    });
    let folder = TempDir::new().unwrap();
    let project = Project::create(folder.path(), "Bench").unwrap();
    for (name, more) in [("shot", ""), ("scripted", r#", Scripts: { slots: [{ class: "Idle" }] }"#)]
    {
        let text = format!("filbert scene 2\nentity 1 {{ {SHOT}{more} }}\nend\n");
        std::fs::write(folder.path().join(format!("{name}.prefab")), text).unwrap();
    }
    filbert::assets::install(&mut game.world, &mut game.schedule, Assets::new(project));
    (game, folder)
}

fn add_spawner(game: &mut Game, class: &str, file: &str, count: usize) {
    let slot = ScriptSlot::new(class)
        .with_field("Count", Value::Int(count as i64))
        .with_field("File", Value::String(file.into()));
    game.world.spawn((Scripts::single(slot),));
}

fn translation(number: usize) -> Vec3 {
    Vec3::new(number as f32, 1.0, 0.0)
}

/// The Rust system, which does what a C# spawner does. It changes the world directly, which is
/// faster than through commands.
fn respawn() -> impl FnMut(&mut World) {
    let (mut made, mut ids) = (Vec::new(), Vec::new());
    move |world| {
        made.drain(..).for_each(|entity| world.despawn(entity).unwrap());
        let source = world.resource_mut::<StableIds>().unwrap();
        ids.extend((0..COUNT).map(|_| source.next_id()));
        let shots = ids.drain(..).enumerate().map(|(number, id)| {
            let (mut transform, mut sprite) = (Transform::IDENTITY, Sprite::default());
            (transform.translation, sprite.flip_x) = (translation(number), true);
            (id, Name::new("Shot"), transform, sprite)
        });
        made.extend_from_slice(world.spawn_batch(shots));
    }
}

/// Times a game's `Update` stage, and checks that just the last frame's shots are left.
fn time(criterion: &mut Criterion, name: [&str; 2], game: &mut Game, count: usize) {
    game.frame();
    let mut group = criterion.benchmark_group(name[0]);
    group.throughput(Throughput::Elements(count as u64));
    group.bench_function(name[1], |bencher| bencher.iter(|| game.update()));
    game.frame();

    let shots = game.world.iter::<(&Name, &Transform, &Sprite)>();
    let mut translations = Vec::from_iter(shots.map(|(name, transform, sprite)| {
        assert!(name.0 == "Shot" && sprite.flip_x);
        transform.translation
    }));
    translations.sort_by(|a, b| a.x.total_cmp(&b.x));
    assert_eq!(translations, Vec::from_iter((0..count).map(translation)));
}

fn script_instantiate(criterion: &mut Criterion) {
    for (name, class) in [("filbert", "OneByOne"), ("batch", "InBatches")] {
        let (mut game, _folder) = game(0);
        add_spawner(&mut game, class, "shot.prefab", COUNT);
        time(criterion, ["script_instantiate", name], &mut game, COUNT);
    }
    let (mut game, _folder) = game(0);
    game.schedule.add(Stage::Update, respawn());
    time(criterion, ["script_instantiate", "rust"], &mut game, COUNT);
}

/// Ten instances a frame of a prefab that has a script, alone and among 100,000 other scripts.
fn script_instantiate_scripted(criterion: &mut Criterion) {
    for (name, crowd) in [("alone", 0), ("in_a_crowd", 100_000)] {
        let (mut game, _folder) = game(crowd);
        add_spawner(&mut game, "OneByOne", "scripted.prefab", 10);
        time(criterion, ["script_instantiate_scripted", name], &mut game, 10);
    }
}

criterion_group!(benches, script_instantiate, script_instantiate_scripted);
criterion_main!(benches);
