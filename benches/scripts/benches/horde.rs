//! A frame of a game that is all systems, in C# and in Rust.
#![allow(missing_docs)]

use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use filbert::scene::{Time, Transform};
use filbert_bench_scripts::{DELTA, Game, horde};

/// The crowd closes in as it plays, so both sides play these frames again and again.
const FRAMES: u64 = 16;

/// Where everything is, in an order that doesn't depend on tables.
fn positions(game: &Game) -> Vec<[u32; 3]> {
    let all = game.world.iter::<&Transform>().map(|it| it.translation.to_array().map(f32::to_bits));
    let mut all = Vec::from_iter(all);
    all.sort_unstable();
    all
}

fn script_horde(criterion: &mut Criterion) {
    let csharp = Game::new(0, horde::SCRIPTS, |_, _, _| ());
    let mut rust = Game::new(0, "", |_, _, _| ());
    horde::install(&mut rust.world, &mut rust.schedule);
    rust.frame();
    let mut games = [("filbert", csharp), ("rust", rust)];
    games.iter_mut().for_each(|(_, game)| (0..FRAMES).for_each(|_| game.frame()));
    let [in_csharp, in_rust] = games.each_ref().map(|(_, game)| positions(game));
    assert!(in_csharp.len() == 55_000 && in_csharp == in_rust, "the two games differ");

    let mut group = criterion.benchmark_group("script_horde");
    for (name, game) in &mut games {
        let (start, mut played) = (game.world.snapshot().unwrap(), 0);
        group.bench_function(*name, |bencher| {
            bencher.iter_custom(|frames| {
                let mut total = Duration::ZERO;
                for _ in 0..frames {
                    if played % FRAMES == 0 {
                        game.world.restore(&start).unwrap();
                        game.frame();
                    }
                    played += 1;
                    game.world.resource_mut::<Time>().unwrap().begin_frame(DELTA.into());
                    let began = Instant::now();
                    game.update();
                    total += began.elapsed();
                }
                total
            });
        });
    }
}

criterion_group!(benches, script_horde);
criterion_main!(benches);
