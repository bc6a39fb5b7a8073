//! Loading a scene: parsing its text only, loading it fully from text, and loading it from a pack.
//! `load_text` compares a load from text with `serde_json` parsing the same content.

use std::cell::LazyCell;
use std::fmt::Write;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{
    BatchSize, BenchmarkGroup, BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group,
    criterion_main,
};
use filbert_assets::{Assets, Data, DataFields, Image, Pack, Project, Scene, SceneEntity};
use filbert_bench_workloads::Workload;
use filbert_ecs::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

const SCENE: &str = "level.scene";
const TEXTURES: usize = 16;

fn new_project() -> (TempDir, Project) {
    let folder = tempfile::tempdir().unwrap();
    let project = Project::create(folder.path(), "Load").unwrap();
    for texture in 0..TEXTURES {
        let image = Image { width: 1, height: 1, pixels: vec![255; 4] };
        image.save_png(folder.path().join(format!("{texture}.png"))).unwrap();
    }
    (folder, project)
}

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

fn slow_group<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(3));
    group
}

fn load(criterion: &mut Criterion) {
    let mut group = slow_group(criterion, "load");
    for entities in [10_000, 100_000] {
        let (folder, project) = new_project();
        let (file, pack) = (folder.path().join(SCENE), folder.path().join("game.pack"));
        // The files are made only if the filter selects a benchmark that needs them.
        let text = LazyCell::new(|| {
            let text = saved_level(&project, entities);
            std::fs::write(&file, &text).unwrap();
            Pack::cook(&Assets::new(project.clone()), &pack, || new_world(&project)).unwrap();
            text
        });

        // Criterion drops the returned value outside the timing. Dropping the parsed scene is part
        // of a load, so that is timed.
        group.bench_function(BenchmarkId::new("parse", entities), |bencher| {
            let parse = |text: &String| Scene::from_text(text).unwrap();
            bencher.iter_batched(|| &*text, parse, BatchSize::PerIteration);
        });
        let mut measure = |name, load: &dyn Fn(&mut World) -> Vec<Entity>| {
            let run = |world: &mut World| {
                assert_eq!((load(world).len(), world.len()), (entities / 10, entities));
            };
            group.bench_function(BenchmarkId::new(name, entities), |bencher| {
                LazyCell::force(&text);
                bencher.iter_batched_ref(|| new_world(&project), run, BatchSize::PerIteration);
            });
        };
        measure("text", &|world| project.load_scene(&file).unwrap().spawn(world).unwrap());
        measure("pack", &|world| Pack::open(&pack).unwrap().spawn_scene(SCENE, world).unwrap());
    }
}

/// A value as serde would write it: an asset is its path, and a variant with no fields is its name.
fn value_to_json(data: &Data) -> Value {
    let object = |fields: &DataFields| -> Value {
        fields.iter().map(|(name, data)| (&**name, value_to_json(data))).collect()
    };
    match data {
        Data::Bool(value) => json!(value),
        Data::Int(value) => json!(value),
        Data::UInt(value) => json!(value),
        Data::F32(value) => json!(value),
        Data::F64(value) => json!(value),
        Data::String(text) => json!(text),
        Data::Entity(id) => json!(id.map(|id| id.0)),
        Data::Asset(link) => json!(link.path),
        Data::Option(inner) => inner.as_deref().map_or(Value::Null, value_to_json),
        Data::List(items) => items.iter().map(value_to_json).collect(),
        Data::Struct(fields) => object(fields),
        Data::Variant(name, fields) if fields.is_empty() => json!(name),
        Data::Variant(name, fields) => json!({ &**name: object(fields) }),
    }
}

/// One object that holds the entity's id, its parent's if it has one, and its components.
fn entity_to_json(entity: &SceneEntity) -> Value {
    let ids = [("id", Some(entity.id)), ("parent", entity.parent)];
    let ids = ids.into_iter().filter_map(|(name, id)| Some((name, json!(id?.0))));
    ids.chain(entity.components.iter().map(|it| (&*it.name, value_to_json(&it.data)))).collect()
}

/// The same content as a scene's text, as JSON with no white space.
fn compact_json(text: &str) -> String {
    let entities = Scene::from_text(text).unwrap().entities;
    let objects: Vec<_> = entities.iter().map(|it| entity_to_json(it).to_string()).collect();
    format!("[{}]", objects.join(","))
}

/// Each side starts from text in memory, and its result, a world or a `Value`, is dropped outside
/// the timing. Filbert's time includes dropping the parsed scene, which is only a step on the way.
fn load_text(criterion: &mut Criterion) {
    // This is 100,000, unless `FILBERT_BENCH_ENTITIES` says otherwise.
    let entities = Workload::Iterate.entities();
    let (_folder, project) = new_project();
    let text = LazyCell::new(|| {
        let (text, mut world) = (saved_level(&project, entities), new_world(&project));
        Scene::from_text(&text).unwrap().spawn(&mut world).unwrap();
        assert!(Scene::capture(&world).to_text() == text, "the world differs from the text");
        text
    });
    let json = LazyCell::new(|| compact_json(&text));

    let mut group = slow_group(criterion, "load_text");
    group.throughput(Throughput::Elements(entities as u64));
    group.bench_function("filbert", |bencher| {
        let text = &*text;
        let load = |world: &mut World| {
            let roots = Scene::from_text(text).unwrap().spawn(world).unwrap();
            assert_eq!((roots.len(), world.len()), (entities.div_ceil(10), entities));
        };
        bencher.iter_batched_ref(|| new_world(&project), load, BatchSize::PerIteration);
    });
    group.bench_function("serde_json", |bencher| {
        let last_name = format!("Thing {}", entities - 1);
        let parse = |json: &String| {
            let value: Value = serde_json::from_str(json).unwrap();
            assert_eq!(value[entities - 1]["Name"], last_name);
            value
        };
        bencher.iter_batched(|| &*json, parse, BatchSize::PerIteration);
    });
}

criterion_group!(benches, load, load_text);
criterion_main!(benches);
