//! What every feature shares: transforms and their hierarchy, names and ids, time, colours, curves,
//! asset references, the components that the renderer draws, and the [`script_api`] registry.
//!
//! Features such as tiles and audio have crates of their own. `filbert::scene` lists their
//! components together with these.

mod asset_ref;
mod color;
mod curve;
mod effects;
mod hierarchy;
mod identity;
mod physics;
pub mod script_api;
mod scripts;
mod time;
mod transform;
mod visual;

use filbert_ecs::{Schedule, Stage, World};

pub use asset_ref::{AssetId, AssetKind, AssetRef, kind};
pub use color::Color;
pub use curve::{Curve, CurveKey, Gradient, GradientKey};
pub use effects::{Effect, Effects, Fact, StepKind};
pub use hierarchy::{
    Hierarchy, HierarchyError, Inactive, Keep, SceneWorld, Siblings, propagate_transforms,
};
pub use identity::{EntityDisplay, Name, StableId, StableIds};
pub use physics::{PhysicsSettings, Solver, Surface};
pub use scripts::{ScriptShapes, ScriptSlot, Scripts};
pub use time::Time;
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
    hierarchy::install(world);
    visual::install(world, schedule);
    world.register::<Scripts>();

    world.register_state::<Time>();
    world.insert_resource(Time::default());
    world.insert_transient(Effects::default());

    schedule.repeat_while(Stage::FixedUpdate, |world| {
        world.resource_mut().is_some_and(Time::begin_fixed_step)
    });
    schedule.add(Stage::PostUpdate, propagate_transforms);
}
