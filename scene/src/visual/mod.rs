//! The components that the renderer reads: cameras, lights and things to draw. Each is positioned
//! by the entity's transform.

mod bindings;
mod camera;
mod debug;
mod light;
mod mesh;
mod post;
mod screen;
mod shapes;
mod sprite;
mod text;
mod view;

use filbert_ecs::prelude::*;

use crate::needs_transform;

pub use camera::{Camera, Projection, RenderLayer, Viewport};
pub use debug::{ClearDebugDraw, DebugDraw, DebugLine};
pub use light::{AmbientLight, DirectionalLight, LightSettings, PointLight, SpotLight};
pub use mesh::{Mesh, MeshRenderer};
pub use post::{Bloom, ColorGrading, PostProcessing, ToneMapping};
pub use screen::Screen;
pub use shapes::{Circle, Line, Rectangle};
pub use sprite::{Blend, NineSlice, Region, Sprite, SpriteMaterial};
pub use text::{Text, TextAlign, TextAnchor};
pub use view::CameraView;

pub(crate) fn install(world: &mut World, schedule: &mut Schedule) {
    world.register::<Camera>();
    world.register::<PostProcessing>();
    world.register::<Sprite>();
    world.register::<SpriteMaterial>();
    world.register::<Text>();
    world.register::<Circle>();
    world.register::<Rectangle>();
    world.register::<Line>();
    world.register::<MeshRenderer>();
    world.register::<PointLight>();
    world.register::<SpotLight>();
    world.register::<DirectionalLight>();
    world.register::<AmbientLight>();
    world.register::<RenderLayer>();
    needs_transform::<Camera>(world);
    needs_transform::<Sprite>(world);
    needs_transform::<Circle>(world);
    needs_transform::<Text>(world);
    needs_transform::<MeshRenderer>(world);
    needs_transform::<PointLight>(world);
    needs_transform::<SpotLight>(world);
    needs_transform::<DirectionalLight>(world);
    world.register_derived::<Screen>();
    world.insert_resource(Screen::default());
    bindings::add(world);
    world.insert_transient(DebugDraw::default());
    // Start with an empty list after a restore, and in a fork, which gets no transient resources.
    world.on_snapshot(|_| (), |world, _| world.insert_transient(DebugDraw::default()));
    schedule.add(Stage::Render, debug::clear.named("clear debug lines").label(ClearDebugDraw));
}
