//! The Filbert game engine: what a Rust game depends on.
//!
//! An [`Engine`] holds what apps share: threads, the GPU and the project. An [`App`] is one
//! world with its schedule, which runs a frame at a time.
//!
//! ```
//! use filbert::prelude::*;
//!
//! fn drift(time: Res<Time>, mut transforms: Query<&mut Transform>) {
//!     transforms.iter_mut().for_each(|transform| transform.translation.x += time.delta());
//! }
//!
//! let mut app = App::new(&Engine::new(Pool::new(2)));
//! app.schedule.add(Stage::Update, drift);
//! let cloud = app.world.spawn((Transform::default(),));
//! app.frame(0.125)?;
//! assert_eq!(app.world.get::<Transform>(cloud).unwrap().translation.x, 0.125);
//! # Ok::<(), filbert::Error>(())
//! ```
//!
//! | Feature (all on by default) | Adds | Brings in |
//! |---|---|---|
//! | `graphics` | Drawing, and playing in a window | wgpu, winit, gilrs |
//! | `physics` | 2D rigid bodies | Box2D 2.4, in Rust |
//! | `box2d-v3` | The default solver | Box2D v3, which needs a C compiler |
//! | `scripting` | C# scripts | The .NET host |
//! | `audio` | Sound | kira, Symphonia |
//! | `fbx` | Importing FBX | ufbx, which needs a C compiler |
//! | `cli` | [`run::main`], with the flags of `filbert run` and exporting; implies `graphics` | clap |
//!
//! The `tracing` feature, off by default, gives spans for frames, stages and systems.

mod app;
pub mod assets;
mod bench;
mod check;
mod default_camera;
mod director;
#[cfg(feature = "graphics")]
#[allow(unsafe_code)]
mod drivers;
mod engine;
mod error;
#[cfg(feature = "cli")]
pub mod export;
#[cfg(feature = "cli")]
mod game_log;
#[cfg(feature = "cli")]
mod icon;
mod language;
mod logger;
#[cfg(all(doctest, feature = "graphics", feature = "physics", feature = "scripting"))]
mod manual;
mod player;
mod recording;
#[cfg(feature = "cli")]
pub mod run;
mod saves;
pub mod scene;
#[cfg(feature = "scripting")]
mod scripts;
mod size;
#[cfg(feature = "graphics")]
pub mod window;

pub use app::App;
pub use check::{Report, check};
pub use director::{Director, Persistent};
#[cfg(feature = "graphics")]
pub use drivers::quiet_drivers;
pub use engine::Engine;
pub use error::Error;
#[cfg(feature = "audio")]
pub use filbert_audio::playback::Speakers;
#[cfg(feature = "physics")]
pub use filbert_physics as physics;
pub use filbert_scene::portable::{self, libm};
#[cfg(feature = "scripting")]
pub use filbert_scripting as scripting;
pub use language::player_language;
pub use logger::StderrLogger;
pub use player::Player;
pub use recording::Recording;
pub use saves::data_folder;
pub use saves::{Saves, StepSaves};
#[cfg(feature = "scripting")]
pub use scripts::ScriptWatcher;
pub use size::Size;
pub use {filbert_ecs as ecs, filbert_jobs as jobs, glam};
#[cfg(feature = "graphics")]
pub use {filbert_render as render, wgpu, winit};

/// The names that most games use.
pub mod prelude {
    pub use crate::scene::{
        AmbientLight, AssetRef, Blend, Bloom, BodyKind, BoxCollider, Camera, Circle,
        CircleCollider, Color, ColorGrading, DebugDraw, DirectionalLight, Hierarchy, Input,
        InputEvent, Keep, Key, LightSettings, Line, Mesh, MeshRenderer, MouseButton, Name,
        NineSlice, Orbit, PointLight, PostProcessing, Projection, Rectangle, Region, RenderLayer,
        RigidBody, SceneWorld, SpotLight, Sprite, StableId, Surface, Time, ToneMapping, Transform,
        Viewport, WorldTransform,
    };
    pub use crate::scene::{
        Attachment, CapsuleCollider, ChainCollider, ColliderFilter, CollisionLayers, ContactEvent,
        DistanceJoint, Forces, OneWay, PolygonCollider, PrismaticJoint, Probe, Push, RevoluteJoint,
        Sensor, SensorEvent, TouchPhase, WeldJoint, WheelJoint,
    };
    pub use crate::scene::{
        Audio, AudioListener, AudioSource, GamepadAxis, GamepadButton, SpriteMaterial, VolumeGroup,
    };
    pub use crate::scene::{ChildOf, SceneCommands, on_timer};
    pub use crate::scene::{
        Ease, Repeat, Tween, TweenEnded, Tweens, Ui, UiAlign, UiAnchor, UiButton, UiCanvas,
        UiClick, UiDirection, UiImage, UiJustify, UiLabel, UiNode, UiPanel,
    };
    pub use crate::scene::{ParticleEmitter, SpriteAnimation, Terrain, Text, TileLayer};
    pub use filbert_ecs::prelude::*;
    #[cfg(feature = "physics")]
    pub use filbert_physics::{Gravity, Physics};
    pub use glam::{IVec2, Quat, UVec2, Vec2, Vec3};

    pub use crate::{App, Director, Engine, Persistent};
}
