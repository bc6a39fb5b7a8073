//! Filbert's files: projects, scenes and prefabs, the asset database, and packs.
//!
//! [`open`] turns a path into a [`Project`] and a [`Scene`]. A scene is plain data that converts
//! to and from a world through reflection. The [`Assets`] resource turns asset ids into loaded data.
//!
//! The only foreign formats that this crate reads are PNG and JPEG. Other crates [`register!`] more:
//! an [`AssetType`] for a kind of asset, an [`Importer`], a [`SceneFormat`] or a [`ProjectFormat`].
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
mod cook;
mod data;
mod data_asset;
mod database;
mod editing;
mod error;
pub mod files;
mod font;
mod ids;
mod import_into;
pub mod limits;
mod load_queue;
mod material;
pub mod model;
mod pack;
mod project;
mod references;
mod scene;
mod store;
mod sync;
mod text_asset;
mod texture;

use filbert_ecs::{Schedule, World};
use filbert_scene::script_api::ScriptApi;

pub use bindings::{find_asset, require_scene};
pub use cook::{Listing, PackedFile, Reason};
pub use data::syntax::first_repeat;
pub use data::{AssetLink, Data, DataFields};
pub use data_asset::{DATA_ASSET_EXTENSION, is_data_asset};
pub use database::{
    Asset, AssetType, Assets, EmbeddedImage, Handle, Importer, SettingsType, Sidecars, Source,
    Watcher,
};
pub use error::{Error, Place, Result, excerpt};
pub use files::{
    EXPORT_LIST, FileKind, PREFAB_EXTENSION, PROJECT_FILE, SCENE_EXTENSION, read_text,
    write_atomically,
};
pub use font::{Font, FontSettings};
pub use ids::sidecar_settings;
pub use import_into::{ImportReport, import_into};
/// Registers an [`AssetType`], or a reference to an [`Importer`], a [`SceneFormat`] or a
/// [`ProjectFormat`], for the whole program. Write it outside any function.
///
/// The lists are complete before `main` starts and never change, so there is nothing to install,
/// and every [`Assets`] and [`Project`] reads the same formats.
pub use inventory::submit as register;
pub use load_queue::{Admission, Progress};
pub use material::{Alpha, Material, Shader, ShaderMaterial, Shading};
pub use pack::{ImportedData, Pack, PackWriter, Packable, PackedAsset};
pub use project::{
    ExportSettings, PhysicsSettings, Project, ProjectFormat, ProjectKind, ProjectSettings, Solver,
    check_new_path,
};
pub use references::{Dependency, FileRef, FileRole, ImageSource};
pub use scene::{
    Findings, Opened, OverrideScope, Overrides, Prefab, PrefabLink, Scene, SceneComponent,
    SceneEntity, SceneFormat, Unrecognized, begin_frame, instantiate, instantiate_many, open,
    redefine_components,
};
pub use text_asset::TextAsset;
pub use texture::{
    ClipSettings, Direction, Filter, GridSettings, Image, Texture, TextureSettings, Wrap,
};

/// Gives a world its [`Assets`], and the script bindings of assets and prefabs. It also registers
/// [`Unrecognized`] and [`PrefabLink`], which hold what is needed to save a scene again.
pub fn install(world: &mut World, _: &mut Schedule, assets: Assets) {
    scene::prepare_world(world, assets);
    bindings::add(ScriptApi::of(world));
    text_asset::add_bindings(ScriptApi::of(world));
    data_asset::install(world);
}
