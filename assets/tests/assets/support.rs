//! Folders, worlds, warnings and the corpus, for the other modules.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use filbert::scene::{Name, Sprite, StableId, StableIds};
use filbert_assets::files::paths;
use filbert_assets::{Assets, Image, Project, Scene};
use filbert_ecs::prelude::*;
use tempfile::TempDir;

pub const ID: &str = "0b7f6c1e-5d0a-4c58-9a53-0e1f6a3b7c21";

/// A temporary folder to lay files out in.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        // Collecting the parts gives the platform's own separators, as messages have them.
        paths::real(self.0.path()).join(name).components().collect()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes a PNG of one pixel, known by its red.
    pub fn png(&self, name: &str, red: u8) {
        let image = Image { width: 1, height: 1, pixels: vec![red, 0, 0, 255] };
        image.save_png(self.path(name)).unwrap();
    }

    pub fn project(&self, name: &str) -> Project {
        Project::create(self.path(name), name).unwrap()
    }
}

pub fn world_of(project: &Project) -> World {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    filbert::scene::install(&mut world, &mut schedule);
    filbert_assets::install(&mut world, &mut schedule, Assets::new(project.clone()));
    world
}

pub fn empty_world() -> World {
    world_of(&Project::bare("."))
}

/// Opens a path and spawns its scene.
pub fn open_world(path: impl AsRef<Path>) -> World {
    let opened = filbert_assets::open(path).unwrap();
    let mut world = world_of(&opened.project);
    opened.scene.spawn(&mut world).unwrap();
    world
}

pub fn assets(world: &World) -> &Assets {
    world.resource().unwrap()
}

pub fn save(world: &World, path: impl AsRef<Path>) {
    assets(world).project().save_scene(&Scene::capture(world), path).unwrap();
}

/// The text of a scene with this body, which starts on line 2.
pub fn scene_text(body: &str) -> String {
    format!("filbert scene 1\n{body}\nend\n")
}

pub fn scene(body: &str) -> Scene {
    Scene::from_text(&scene_text(body)).unwrap()
}

pub fn entity(world: &World, id: u64) -> Entity {
    world.resource::<StableIds>().unwrap().entity(StableId(id)).unwrap()
}

pub fn named(world: &World, name: &str) -> Entity {
    world.iter::<(Entity, &Name)>().find(|(_, found)| found.0 == name).unwrap().0
}

/// The red of the first pixel of an entity's sprite, or none for a placeholder.
pub fn red(world: &World, entity: Entity) -> Option<u8> {
    let texture = assets(world).texture(world.get::<Sprite>(entity).unwrap().texture);
    (!texture.is_placeholder).then(|| texture.pixels()[0])
}

/// The warnings that this thread logs during `work`.
pub fn warnings(work: impl FnOnce()) -> Vec<String> {
    thread_local!(static LOGGED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });
    struct Recorder;
    impl log::Log for Recorder {
        fn enabled(&self, _: &log::Metadata<'_>) -> bool {
            true
        }
        fn log(&self, record: &log::Record<'_>) {
            LOGGED.with_borrow_mut(|logged| logged.push(record.args().to_string()));
        }
        fn flush(&self) {}
    }
    _ = log::set_logger(&Recorder);
    log::set_max_level(log::LevelFilter::Warn);
    LOGGED.take();
    work();
    LOGGED.take()
}

/// A file of the corpus, with the facts that other programs computed from it.
pub struct Sample {
    pub path: PathBuf,
    pub facts: HashMap<String, String>,
}

impl Sample {
    pub fn number(&self, key: &str) -> Option<usize> {
        self.facts.get(key).map(|fact| fact.parse().unwrap())
    }
}

/// A test that needs it is marked `#[ignore]`, and `scripts/test` runs it where there is one.
pub fn corpus() -> PathBuf {
    std::env::var_os("FILBERT_CORPUS").expect("FILBERT_CORPUS names the corpus").into()
}

/// The corpus's files of one kind.
pub fn samples(kind: &str) -> Vec<Sample> {
    let corpus = corpus();
    let table = fs::read_to_string(corpus.join("expected.tsv")).unwrap();
    let rows = table.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let samples: Vec<_> = rows
        .filter(|row| row[1] == kind)
        .map(|row| {
            let facts = row[2..].iter().filter_map(|fact| fact.split_once('='));
            let facts = facts.map(|(key, fact)| (key.to_owned(), fact.to_owned())).collect();
            Sample { path: corpus.join(row[0]), facts }
        })
        .collect();
    assert!(!samples.is_empty(), "the corpus lists no {kind}");
    samples
}

/// Seeded random numbers (SplitMix64).
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.bits() % bound as u64) as usize
    }
}

/// The text with each character as one byte, as Latin-1 has it.
pub fn latin_1(text: &str) -> Vec<u8> {
    text.chars().map(|letter| u8::try_from(letter).unwrap()).collect()
}
