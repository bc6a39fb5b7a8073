//! What every feature shares: transforms and their hierarchy, names and ids, time, colours, curves,
//! asset references, the components that the renderer draws, and the [`script_api`] registry.
//!
//! Features such as tiles and audio have crates of their own. `filbert::scene` lists their
//! components together with these.
//!
//! ```
//! use filbert_ecs::prelude::*;
//! use filbert_scene::{Keep, SceneWorld, Transform, WorldTransform};
//!
//! let (mut world, mut schedule) = (World::new(), Schedule::new());
//! filbert_scene::install(&mut world, &mut schedule);
//!
//! let ship = world.spawn((Transform::from_xyz(10.0, 0.0, 0.0),));
//! let turret = world.spawn((Transform::from_xyz(1.0, 0.0, 0.0),));
//! world.set_parent(turret, Some(ship), Keep::Local).unwrap();
//!
//! schedule.run(&mut world).unwrap();
//! assert_eq!(world.get::<WorldTransform>(turret).unwrap().0.translation.x, 11.0);
//! ```
//!
//! | Module | Holds |
//! |---|---|
//! | `transform`, `hierarchy` | [`Transform`], the [`Hierarchy`] of [`ChildOf`] links, and transform propagation |
//! | `identity`, `name_index` | [`Name`], [`StableId`], and the look-ups by id and [by name](find_by_name) |
//! | `time` | [`Time`], which also drives `FixedUpdate` |
//! | `seed` | [`PlaySeed`], from which random numbers start |
//! | `effects` | [`Effects`], the queue for whatever leaves the process |
//! | `color`, `curve`, `asset_ref` | [`Color`], [`Curve`], [`Gradient`] and [`AssetRef`] |
//! | `visual` | Cameras, sprites, shapes, text, meshes, lights and debug lines |
//! | `physics` | [`PhysicsSettings`] and [`Surface`], which crates below physics need |
//! | [`portable`] | Maths that gives the same bits on every platform |
//! | `scripts` | The [`Scripts`] component |
//! | `data_asset` | [`DataAsset`], which the asset database loads and scripts read |
//! | [`script_api`] | The registry of functions that scripts may call |

mod asset_ref;
mod checks;
mod color;
mod curve;
mod data_asset;
mod effects;
mod hierarchy;
mod identity;
mod name_index;
mod physics;
pub mod portable;
mod preview;
pub mod script_api;
mod scripts;
mod seed;
mod time;
mod transform;
mod visual;

use filbert_ecs::{Schedule, Stage, World};

pub use asset_ref::{AssetId, AssetKind, AssetRef, kind};
pub use checks::{ComponentFault, SceneCheck, needs_transform, warn_of_missing_transforms};
pub use color::Color;
pub use curve::{Curve, CurveKey, Gradient, GradientKey};
pub use data_asset::{DataAsset, DataAssetReader};
pub use effects::{Effect, Effects, Fact, StepKind};
pub use hierarchy::{
    ChildOf, Hierarchy, HierarchyError, Inactive, Keep, SceneCommands, SceneWorld, Siblings,
    propagate_transforms,
};
pub use identity::{EntityDisplay, Name, StableId, StableIds};
pub use name_index::find_by_name;
pub use physics::{PhysicsSettings, Solver, Surface};
pub use preview::Preview;
pub use scripts::{ScriptShapes, ScriptSlot, Scripts};
pub use seed::PlaySeed;
pub use time::{Time, on_timer};
pub use transform::{Transform, WorldTransform};
pub use visual::{
    AmbientLight, Blend, Bloom, Camera, CameraView, Circle, ClearDebugDraw, ColorGrading,
    DebugDraw, DebugLine, DirectionalLight, LightSettings, Line, Mesh, MeshRenderer, NineSlice,
    PointLight, PostProcessing, Projection, Rectangle, Region, RenderLayer, Screen, SpotLight,
    Sprite, SpriteMaterial, Text, TextAlign, TextAnchor, ToneMapping, Viewport,
};

/// Registers the shared components, adds their resources and systems, and has [`Time`] drive
/// `FixedUpdate`. Call it once on a new world, before any feature's `install`.
pub fn install(world: &mut World, schedule: &mut Schedule) {
    identity::install(world);
    name_index::install(world);
    hierarchy::install(world);
    visual::install(world, schedule);
    world.register::<Scripts>();
    time::install(world, schedule);
    seed::install(world);
    world.insert_transient(Effects::default());
    schedule.add(Stage::PostUpdate, propagate_transforms);
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/hierarchy.md")]
struct HierarchyManual;
