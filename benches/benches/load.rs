//! Loading a scene: parsing its text only, loading it fully from text, and loading it from a pack.

use std::fmt::Write;
use std::time::Duration;

use criterion::{BatchSize, BenchmarkId, Criterion, SamplingMode, criterion_group, criterion_main};
use filbert_assets::{Assets, Image, Pack, Project, Scene};
use filbert_ecs::prelude::*;

const SCENE: &str = "level.scene";
const TEXTURES: usize = 16;

fn new_world(project: &Project) -> World {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    filbert::scene::install(&mut world, &mut schedule);
    filbert_assets::install(&mut world, &mut schedule, Assets::new(project.clone()));
    world
}

/// Named sprites in trees of ten whose roots have bodies, as the editor would save them.
fn saved_level(project: &Project, entities: usize) -> String {
    let mut text = String::from("filbert scene 1\n");
    for index in 0..entities {
        let id = |index: usize| (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (parent, body) = match index % 10 {
            0 => (String::new(), "RigidBody: { kind: Dynamic }, BoxCollider: {}"),
            place => (format!("parent {}", id(index - place)), ""),
        };
        let (x, y) = ((index % 317) as f32 * 0.37, (index / 317) as f32 * 0.41);
        _ = writeln!(
            text,
            "entity {} {parent} {{ Name: \"Thing {index}\", \
             Transform: {{ translation: [{x}, {y}, 0] }}, \
             Sprite: {{ texture: asset(\"{}.png\") }}, {body} }}",
            id(index),
            index % TEXTURES,
        );
    }
    let mut world = new_world(project);
    Scene::from_text(&(text + "end")).unwrap().spawn(&mut world).unwrap();
    Scene::capture(&world).to_text()
}

fn load(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("load");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(3));
    for entities in [10_000, 100_000] {
        let folder = tempfile::tempdir().unwrap();
        let project = Project::create(folder.path(), "Load").unwrap();
        for texture in 0..TEXTURES {
            let image = Image { width: 1, height: 1, pixels: vec![255; 4] };
            image.save_png(folder.path().join(format!("{texture}.png"))).unwrap();
        }
        let text = saved_level(&project, entities);
        let (file, pack) = (folder.path().join(SCENE), folder.path().join("game.pack"));
        std::fs::write(&file, &text).unwrap();
        Pack::cook(&Assets::new(project.clone()), &pack, || new_world(&project)).unwrap();

        // Criterion drops the returned value outside the timing. Dropping the parsed scene is part
        // of a load, so that is timed.
        group.bench_function(BenchmarkId::new("parse", entities), |bencher| {
            bencher.iter_batched(
                || (),
                |()| Scene::from_text(&text).unwrap(),
                BatchSize::PerIteration,
            );
        });
        let mut measure = |name, load: &dyn Fn(&mut World) -> Vec<Entity>| {
            let run = |world: &mut World| {
                assert_eq!((load(world).len(), world.len()), (entities / 10, entities));
            };
            group.bench_function(BenchmarkId::new(name, entities), |bencher| {
                bencher.iter_batched_ref(|| new_world(&project), run, BatchSize::PerIteration);
            });
        };
        measure("text", &|world| project.load_scene(&file).unwrap().spawn(world).unwrap());
        measure("pack", &|world| Pack::open(&pack).unwrap().spawn_scene(SCENE, world).unwrap());
    }
}

criterion_group!(benches, load);
criterion_main!(benches);
