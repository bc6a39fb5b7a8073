//! Filbert's files: projects, text scenes, textures, and the importer for Hazel's.
//!
//! [`open`] turns a path into a [`Project`] and a [`Scene`]. A scene is plain data that converts
//! to and from a world through reflection. The [`Assets`] resource turns asset ids into pixels.
//!
//! ```
//! use filbert_assets::{Assets, Project, Scene};
//! use filbert_ecs::prelude::*;
//!
//! let folder = tempfile::tempdir()?;
//! let project = Project::create(folder.path(), "Demo")?;
//!
//! let (mut world, mut schedule) = (World::new(), Schedule::new());
//! filbert_scene::install(&mut world, &mut schedule);
//! filbert_assets::install(&mut world, &mut schedule, Assets::new(project.clone()));
//!
//! Scene::from_text(r#"filbert scene 1  entity 7 { Name: "Hero" }  end"#)?.spawn(&mut world)?;
//! let path = folder.path().join("level.scene");
//! project.save_scene(&Scene::capture(&world), &path)?;
//!
//! assert_eq!(filbert_assets::open(&path)?.scene.entities.len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bindings;
mod data;
mod database;
mod error;
mod files;
mod hazel;
pub mod import;
pub mod limits;
mod material;
mod pack;
mod project;
mod scene;
mod syntax;
mod texture;

use filbert_ecs::prelude::*;
use filbert_scene::script_api::ScriptApi;

pub use bindings::{find_asset, require_scene};
pub use data::{AssetLink, Data, DataFields};
pub use database::{Admission, Asset, Assets, Handle, Progress, Sidecars, Source, Watcher};
pub use error::{Error, Result};
pub use files::{
    EXPORT_LIST, FileKind, PREFAB_EXTENSION, PROJECT_FILE, SCENE_EXTENSION, read_text,
    write_atomically,
};
pub use material::{Alpha, Material, Shader, Shading};
pub use pack::{Listing, Pack, PackWriter, PackedFile, Reason};
pub use project::{
    ExportSettings, Gathered, Opened, PhysicsSettings, Project, ProjectKind, ProjectSettings,
    Solver, import_into, open,
};
pub use scene::{
    Findings, OverrideScope, Overrides, Prefab, PrefabLink, Scene, SceneComponent, SceneEntity,
    Unrecognized, redefine_components,
};
pub use texture::{Filter, Image, Texture, TextureSettings, Wrap};

/// Gives a world its [`Assets`], the components that keep what a save needs, and the script
/// bindings of assets and prefabs.
pub fn install(world: &mut World, _: &mut Schedule, assets: Assets) {
    world.insert_transient(SeenRevision(assets.revision()));
    world.insert_transient(assets);
    world.insert_transient(scene::Absent::default());
    world.register_derived::<Unrecognized>();
    world.register_derived::<PrefabLink>();
    bindings::add(ScriptApi::of(world));
}

/// The revision of the assets that a world's instances were last brought up to.
struct SeenRevision(u64);

/// Call it between frames. It admits what has loaded, unloads what has long been unused, and
/// brings instances up to date with prefabs that have reloaded.
pub fn begin_frame(world: &mut World) {
    let Some(assets) = world.resource::<Assets>().cloned() else { return };
    assets.begin_frame();
    let revision = assets.revision();
    if world.resource::<SeenRevision>().is_some_and(|seen| seen.0 != revision) {
        world.insert_transient(SeenRevision(revision));
        if let Err(error) = scene::refresh_instances(world, &assets) {
            log::error!("{error}; instances stay as they were");
        }
    }
}
