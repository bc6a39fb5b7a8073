//! What people author, as plain data: transforms and their hierarchy, ids, time and input.

mod asset_ref;
mod audio;
mod color;
mod curve;
mod effects;
mod hierarchy;
mod identity;
mod input;
mod orbit;
mod particles;
mod physics;
mod scripts;
mod tiles;
mod time;
mod transform;
mod tween;
mod ui;
mod visual;

pub use asset_ref::{AssetId, AssetKind, AssetRef, kind};
pub use audio::{Audio, AudioListener, AudioSource, SoundShot, VolumeGroup};
pub use color::Color;
pub use curve::{Curve, CurveKey, Gradient, GradientKey};
pub use effects::{Effect, Effects, Fact, StepKind};
use filbert_ecs::{Schedule, Stage, World};
pub use hierarchy::{
    Hierarchy, HierarchyError, Inactive, Keep, SceneWorld, Siblings, propagate_transforms,
};
#[doc(hidden)]
pub use identity::Named;
pub use identity::{Name, StableId, StableIds};
pub use input::{
    Button, Control, GamepadAxis, GamepadButton, Input, InputAction, InputEvent, Key, MouseButton,
};
pub use orbit::{Orbit, move_orbits};
pub use particles::{
    Burst, EmitterShape, Particle, ParticleEmitter, ParticleSpace, Particles, Span,
};
pub use physics::*;
pub use scripts::{ScriptShapes, ScriptSlot, Scripts};
pub use tiles::{
    AutoTile, CellShape, Cells, CellsFull, Chunk, Flips, MapProperties, MapProperty, Piece,
    Quarter, Stagger, Terrain, TerrainPieces, Tile, TileCollision, TileFrame, TileInfo, TileLayer,
    TileLayout, Tileset,
};
pub use time::Time;
pub use transform::{Transform, WorldTransform};
pub use tween::{Ease, PlayTweens, Repeat, Tween, TweenEnded, TweenError, TweenValue, Tweens};
pub use ui::*;
pub use visual::animation::{
    AnimationEvent, AnimationEventKind, Playback, SheetFrame, SpriteAnimation,
};
pub use visual::text::{Text, TextAlign, TextAnchor};
pub use visual::{
    AmbientLight, Blend, Bloom, Camera, CameraView, Circle, ClearDebugDraw, ColorGrading,
    DebugDraw, DebugLine, DirectionalLight, LightSettings, Line, Mesh, MeshRenderer, NineSlice,
    PointLight, PostProcessing, Projection, Rectangle, Region, RenderLayer, SpotLight, Sprite,
    SpriteMaterial, ToneMapping, Viewport,
};

/// Registers the scene's components, adds its resources and systems, and has [`Time`] drive
/// `FixedUpdate`. Call it once on a new world.
pub fn install(world: &mut World, schedule: &mut Schedule) {
    identity::install(world);
    hierarchy::install(world);
    audio::install(world);
    tiles::install(world);
    visual::install(world, schedule);
    physics::install(world, schedule);
    world.register::<Scripts>();
    world.register::<Orbit>();

    world.register_state::<Time>();
    world.insert_resource(Time::default());
    world.register_state::<Input>();
    world.insert_resource(Input::default());
    world.insert_transient(Effects::default());

    schedule.add(Stage::PreUpdate, input::advance_input);
    schedule.repeat_while(Stage::FixedUpdate, begin_fixed_step);
    schedule.add(Stage::PostUpdate, propagate_transforms);
    particles::install(world, schedule);
    ui::install(world, schedule);
    tween::install(world, schedule);
}

fn begin_fixed_step(world: &mut World) -> bool {
    between_steps(world);
    let is_due = world.resource_mut().is_some_and(Time::begin_fixed_step);
    let is_paused = world.resource().is_some_and(Time::is_paused);
    if let Some(input) = world.resource_mut::<Input>() {
        input.set_in_fixed_step(is_due);
        if is_paused {
            input.withhold_from_steps();
        }
    }
    is_due
}
