//! A frame of 100,000 scripted entities beside its peers, and a snapshot of them.
#![allow(missing_docs)]

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use filbert::scene::{ScriptSlot, Scripts, Sprite, Transform};
use filbert_bench_scripts::{DELTA, Game, MOVERS, Thunks, check, velocity};
use filbert_ecs::{prelude::*, reflect::Value};

const COUNT: usize = 100_000;

fn objects(count: usize) -> Game {
    Game::new(count, MOVERS, |world, entity, number| {
        let slot = ScriptSlot::new("Mover").with_field("Velocity", velocity(number).to_value());
        world.insert_one(entity, Scripts::single(slot)).unwrap();
    })
}

fn spans() -> Game {
    Game::new(COUNT, MOVERS, |world, entity, number| {
        let value = Value::with_field("Value", velocity(number).to_value());
        world.insert_by_name(entity, "Velocity", &value).unwrap();
    })
}

/// Times `run`, which runs one frame. Takes the number of frames run so far, and returns the new
/// total.
fn time(criterion: &mut Criterion, name: [&str; 2], mut frames: u32, mut run: impl FnMut()) -> u32 {
    let mut group = criterion.benchmark_group(name[0]);
    group.throughput(Throughput::Elements(COUNT as u64)).bench_function(name[1], |bencher| {
        bencher.iter(|| {
            run();
            frames += 1;
        });
    });
    frames
}

fn script_objects(criterion: &mut Criterion) {
    let mut game = objects(COUNT);
    let frames = time(criterion, ["script_objects", "filbert"], 1, || game.update());
    check(game.world.iter::<&Transform>(), frames);

    let mut peer = Thunks::new(COUNT);
    let frames = time(criterion, ["script_objects", "per_entity_thunk"], 0, || peer.update());
    check(peer.world.iter::<&Transform>(), frames);
}

fn script_fields(criterion: &mut Criterion) {
    let mut game = Game::new(COUNT, include_str!("../src/Flippers.cs"), |world, entity, _| {
        world
            .insert(entity, (Sprite::default(), Scripts::single(ScriptSlot::new("Flipper"))))
            .unwrap();
    });
    let frames = time(criterion, ["script_fields", "filbert"], 1, || game.update());
    for frames in frames..frames + 2 {
        assert!(game.world.iter::<&Sprite>().all(|sprite| sprite.flip_x == (frames % 2 == 1)));
        game.update();
    }

    let mut game = objects(COUNT);
    let frames = time(criterion, ["script_fields", "translation"], 1, || game.update());
    check(game.world.iter::<&Transform>(), frames);
}

fn script_spans(criterion: &mut Criterion) {
    let mut game = spans();
    let frames = time(criterion, ["script_spans", "filbert"], 1, || game.update());
    check(game.world.iter::<&Transform>(), frames);

    let mut transforms = vec![Transform::default(); COUNT];
    let velocities: Vec<_> = (0..COUNT).map(velocity).collect();
    let frames = time(criterion, ["script_spans", "rust"], 0, || {
        let delta = black_box(DELTA);
        for (transform, &velocity) in black_box(&mut transforms).iter_mut().zip(&velocities) {
            transform.translation += velocity * delta;
        }
    });
    check(transforms.iter(), frames);
}

/// Times a snapshot of the whole world, with and without scripts running. Also times a restore,
/// together with the next frame, in which the scripts' objects are restored.
fn script_snapshot(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("script_snapshot");
    for count in [1000, COUNT] {
        let mut game = objects(count);
        let snapshot = game.world.snapshot().unwrap();
        group.bench_function(format!("take/{count}"), |it| it.iter(|| game.world.snapshot()));
        group.bench_function(format!("restore/{count}"), |bencher| {
            bencher.iter(|| {
                game.world.restore(&snapshot).unwrap();
                game.frame();
            });
            check(game.world.iter::<&Transform>(), 2);
        });
        filbert_scripting::stop(&mut game.world);
        group.bench_function(format!("stopped/{count}"), |it| it.iter(|| game.world.snapshot()));
    }
}

criterion_group!(benches, script_objects, script_fields, script_spans, script_snapshot);
criterion_main!(benches);
