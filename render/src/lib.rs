//! Draws a world with wgpu: sprites, shapes, and lit meshes.
//!
//! [`install`] adds the systems. They draw into whatever target [`Output`] holds, and do nothing
//! while it holds none.
//!
//! ```no_run
//! use filbert::prelude::*;
//! use filbert_render::{Gpu, Output, RenderTarget};
//!
//! let (mut world, mut schedule) = (World::new(), Schedule::new());
//! let gpu = Gpu::new()?;
//! filbert::scene::install(&mut world, &mut schedule);
//! filbert_render::install(&mut world, &mut schedule, &gpu);
//! world.spawn((Transform::default(), Camera::default()));
//! world.spawn((Transform::default(), Sprite::default()));
//!
//! let target = RenderTarget::offscreen(&gpu, 640, 360)?;
//! world.resource_mut::<Output>().unwrap().target = Some(target.clone());
//! schedule.run(&mut world)?;
//! target.read(&gpu)?.save_png("square.png")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cameras;
mod color;
mod draw;
mod error;
mod gpu;
mod instances;
mod lights;
mod materials;
mod meshes;
mod pick;
mod post;
mod quads;
mod recorder;
mod shadows;
mod terrain;
mod text;
mod textures;
mod tiles;
mod timer;
mod ui;

use filbert_ecs::prelude::*;
use filbert_scene::{Circle, ClearDebugDraw, LightSettings, Line, MeshRenderer, Rectangle, Sprite};
pub use wgpu;

pub use cameras::Viewpoint;
pub use draw::{Draw, Output, RenderStats};
pub use error::RenderError;
pub use gpu::{Gpu, Picture, RenderTarget, WindowFrame, WindowSurface};
use instances::{Instances, batch};
pub use materials::{ShaderError, ShaderInputs};
pub use meshes::{MeshSource, MeshWriter, add_mesh_source};
pub use pick::pick;
pub use post::{PostFrame, PostPass, PostStage, add_post_pass};
pub use quads::{QuadSource, QuadWriter, add_quad_source};
pub use text::Typesetter;
pub use ui::measure_ui;

/// Adds the renderer's systems to [`Stage::Render`], and its resources to `world`: [`Gpu`],
/// [`Output`] and [`RenderStats`]. All are transient, so the world's state hash is unaffected.
pub fn install(world: &mut World, schedule: &mut Schedule, gpu: &Gpu) {
    world.insert_transient(gpu.clone());
    world.insert_transient(Output::default());
    world.insert_transient(RenderStats::default());
    world.insert_transient(cameras::Views::default());
    world.insert_transient(Instances::<Sprite>::new(gpu));
    world.insert_transient(Instances::<Circle>::new(gpu));
    world.insert_transient(textures::Textures::default());
    world.insert_transient(quads::QuadRuns::new(gpu));
    world.insert_transient(quads::Overlay::new(gpu));
    measure_ui(world);
    world.insert_transient(quads::QuadLists::default());
    world.insert_transient(quads::Guests::default());
    world.insert_transient(tiles::TileLayers::default());
    world.insert_transient(materials::Materials::new(gpu));
    meshes::Meshes::install(world, gpu);
    world.insert_transient(LightSettings::default());
    world.insert_transient(lights::Lights::new(gpu));
    world.insert_transient(lights::Lighting::default());
    world.insert_transient(shadows::Shadows::new(gpu));
    world.insert_transient(post::PostPasses::default());

    // Each waits for those earlier ones whose resources it reads; the rest overlap.
    schedule.add(Stage::Render, batch::<Sprite>.named("batch sprites"));
    schedule.add(Stage::Render, batch::<Circle>.named("batch circles"));
    add_quad_source::<Rectangle>(schedule);
    add_quad_source::<Line>(schedule);
    schedule.add(Stage::Render, quads::gather_particles.named("gather particles"));
    text::install(world, schedule);
    schedule.add(
        Stage::Render,
        quads::gather_debug_lines.named("gather debug lines").before(ClearDebugDraw),
    );
    schedule.add(Stage::Render, quads::upload_runs.named("upload quads").label(quads::UploadRuns));
    schedule.add(Stage::Render, batch::<MeshRenderer>.named("batch meshes"));
    add_mesh_source::<filbert_tiles::Terrain>(schedule);
    schedule.add(Stage::Render, cameras::select_cameras.named("select cameras"));
    schedule.add(Stage::Render, materials::watch_materials.named("watch materials"));
    schedule
        .add(Stage::Render, meshes::place_meshes.named("place meshes").label(meshes::PlaceMeshes));
    schedule.add(Stage::Render, tiles::batch_tiles.named("batch tiles"));
    schedule.add(Stage::Render, textures::upload_textures.named("upload textures"));
    schedule.add(Stage::Render, lights::pack_lights.named("pack lights"));
    schedule.add(Stage::Render, shadows::plan_shadows.named("plan shadows"));
    schedule.add(Stage::Render, lights::light_views.named("light views"));
    schedule.add(Stage::Render, tiles::cull_tiles.named("cull tiles"));
    schedule.add(Stage::Render, quads::upload_overlay.named("upload UI"));
    schedule.add(Stage::Render, quads::sort_quads.named("sort quads"));
    schedule.add(Stage::Render, meshes::cull_meshes.named("cull meshes"));
    schedule.add(Stage::Render, draw::draw.named("draw").label(Draw));
}
