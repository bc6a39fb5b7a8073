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
//!
//! Disabled entities are not drawn. An opaque, unlit colour reaches the screen unchanged, unless
//! its camera has `PostProcessing`. Filtering, blending and lighting happen in linear light.
//! Worlds can share a `Gpu`, and with it their pipelines. The renderer spawns no entities.
//!
//! # Drawing order
//!
//! Opaque and masked meshes are drawn first, and write depth. Sprites, shapes and blended meshes
//! follow in one back-to-front list, tested against that depth. The list is sorted by sorting
//! layer, and then by depth. A blended mesh's depth is that of the centre of its bounding box. In
//! a freshly loaded scene, entity indices follow the file, so the later of two equals is on top.
//!
//! - On a layer whose quads are all parallel to XY, Z is the depth. That is exact from any camera
//!   angle, translucency included.
//! - On a layer with a tilted quad, 3D particles or a blended mesh, the depth of each entity's
//!   position is used, and the layer is drawn three times. An opaque pixel then hides exactly what
//!   is behind it, and a translucent pixel hides nothing. Two translucent quads that cross blend
//!   in list order, and quads in one plane may flicker when seen at an angle. If a higher layer is
//!   in use, the depth of opaque meshes is drawn again for it.
//!
//! # How a frame is made
//!
//! | System | Work |
//! |---|---|
//! | batch sprites, circles and meshes | Rewrite the blocks of instances whose entities changed |
//! | gather rectangles, lines, text and debug lines | Rewrite the quads of changed entities |
//! | gather particles | Rewrites every live particle, in parallel |
//! | upload glyphs, upload quads | Upload new glyphs, and the rewritten quads |
//! | gather terrain | Lists the pieces of the terrains that changed |
//! | select cameras | Orders the cameras, and uploads the ones that changed |
//! | watch materials, place meshes | Upload new models and materials; group and bound meshes |
//! | batch tiles | Uploads the chunks that changed |
//! | upload textures | Uploads new and reloaded textures, and frees unused ones |
//! | pack lights | Packs lights, chooses the shadow casters, and uploads what differs |
//! | plan shadows | Finds the stale shadow maps, and culls meshes for them |
//! | light views | Fits each camera's clusters to the lights, and binds them |
//! | cull tiles | Advances animated tiles, and lists the chunks that each camera sees |
//! | sort quads | Radix-sorts in parallel and assigns texture slots, if the order may differ |
//! | cull meshes | Lists the meshes that each camera sees |
//! | draw | Records and submits clustering, shadow maps, cameras and post-processing |
//!
//! Instances stay on the GPU, at 64 bytes for a sprite, shape or mesh. Changed blocks of 4 KB are
//! filled in parallel, straight into staging memory. The drawing order is a separate list of 8
//! bytes a quad, so sorting moves no instances. Moving sprites in X and Y needs no sort, and
//! neither does panning or zooming the camera. A frame at rest uploads nothing.
//!
//! Each kind of instance is limited to what one storage buffer holds, which is at least 128 MB.
//! Staging and sorting memory is freed after 120 frames with little use. Textures, meshes and
//! materials leave the GPU after about 600 frames without use.
//!
//! A draw call of quads has 128 texture slots where the GPU has binding arrays. Elsewhere it has
//! 32 separate bindings, or as many as the GPU allows, and the picture is the same. One texture
//! too many starts a new call, and the order is kept.
//!
//! Sprites with no tiling, nine-slice or material take a shorter shader that gives the same
//! picture, unless they are seen at an angle in perspective or their layer has a tilted quad.
//! Among other quads, they get a call of their own only if there are 1,024 in a row.
//!
//! Meshes' bounding boxes are culled in parallel against the frustum of each camera and shadow
//! map, unless nothing has moved. Each part of a mesh takes one instanced call for each material,
//! and another if some instances are mirrored. Blended meshes that are neighbours in the drawing
//! order share a call if their mesh has one part.

mod cameras;
mod color;
mod draw;
mod error;
mod gpu;
mod instances;
mod lights;
mod materials;
mod meshes;
mod output;
mod pick;
mod post;
mod quads;
mod render_context;
mod render_scene;
mod shadows;
mod terrain;
mod text;
mod texture_usage;
mod textures;
mod tiles;
mod timer;
mod ui;
mod viewpoint;

use filbert_ecs::prelude::*;
use filbert_scene::{Circle, ClearDebugDraw, LightSettings, Line, MeshRenderer, Rectangle, Sprite};
pub use wgpu;

pub use draw::RenderStats;
pub use error::RenderError;
pub use gpu::{Gpu, Picture, RenderTarget, WindowFrame, WindowSurface};
use instances::{Instances, batch};
pub use materials::{ShaderError, ShaderInputs};
pub use meshes::{MeshSource, MeshWriter, add_mesh_source};
pub use output::{Draw, Output};
pub use pick::pick;
pub use post::{PostFrame, PostPass, PostStage, add_post_pass};
pub use quads::{QuadSource, QuadWriter, add_quad_source};
pub use text::Typesetter;
pub use ui::measure_ui;
pub use viewpoint::Viewpoint;

/// Adds the renderer's systems to [`Stage::Render`], and its resources to `world`: [`Gpu`],
/// [`Output`] and [`RenderStats`]. All are transient, so the world's state hash is unaffected.
pub fn install(world: &mut World, schedule: &mut Schedule, gpu: &Gpu) {
    world.insert_transient(gpu.clone());
    world.insert_transient(Output::default());
    world.insert_transient(RenderStats::default());
    world.insert_transient(cameras::Views::default());
    world.insert_transient(Instances::<Sprite>::new(gpu));
    world.insert_transient(Instances::<Circle>::new(gpu));
    world.insert_transient(textures::TextureCache::default());
    world.insert_transient(quads::SourceQuads::new(gpu));
    world.insert_transient(quads::Overlay::new(gpu));
    world.insert_transient(Typesetter::default());
    measure_ui(world);
    world.insert_transient(quads::QuadDrawLists::default());
    world.insert_transient(quads::ExternalItems::default());
    world.insert_transient(tiles::TileLayers::default());
    world.insert_transient(materials::MaterialCache::new(gpu));
    meshes::Meshes::install(world, gpu);
    world.insert_transient(LightSettings::default());
    world.insert_transient(lights::Lights::new(gpu));
    world.insert_transient(lights::Lighting::default());
    shadows::Shadows::install(world, gpu);
    world.insert_transient(post::PostPasses::default());

    // Each system waits for the earlier ones that write what it reads. The rest run in parallel.
    schedule.add(Stage::Render, batch::<Sprite>.named("batch sprites"));
    schedule.add(Stage::Render, batch::<Circle>.named("batch circles"));
    add_quad_source::<Rectangle>(schedule);
    add_quad_source::<Line>(schedule);
    schedule.add(Stage::Render, quads::extract_particles.named("gather particles"));
    schedule.add(
        Stage::Render,
        text::extract_text.named("gather text").before(quads::UploadSourceQuads),
    );
    schedule.add(Stage::Render, ui::extract_ui.named("gather UI"));
    schedule.add(Stage::Render, text::upload_glyphs.named("upload glyphs"));
    schedule.add(
        Stage::Render,
        quads::extract_debug_lines.named("gather debug lines").before(ClearDebugDraw),
    );
    schedule.add(
        Stage::Render,
        quads::upload_source_quads.named("upload quads").label(quads::UploadSourceQuads),
    );
    schedule.add(Stage::Render, batch::<MeshRenderer>.named("batch meshes"));
    add_mesh_source::<filbert_tiles::Terrain>(schedule);
    schedule.add(Stage::Render, cameras::select_cameras.named("select cameras"));
    schedule.add(Stage::Render, materials::prepare_materials.named("watch materials"));
    schedule.add(
        Stage::Render,
        meshes::prepare_meshes.named("place meshes").label(meshes::PrepareMeshes),
    );
    schedule.add(Stage::Render, tiles::batch_tiles.named("batch tiles"));
    schedule.add(Stage::Render, texture_usage::upload_textures.named("upload textures"));
    schedule.add(Stage::Render, lights::prepare_lights.named("pack lights"));
    schedule.add(Stage::Render, shadows::prepare_shadows.named("plan shadows"));
    schedule.add(Stage::Render, lights::prepare_view_lighting.named("light views"));
    schedule.add(Stage::Render, tiles::cull_tiles.named("cull tiles"));
    schedule.add(Stage::Render, quads::upload_overlay.named("upload UI"));
    schedule.add(Stage::Render, quads::sort_quads.named("sort quads"));
    schedule.add(Stage::Render, meshes::cull_meshes.named("cull meshes"));
    schedule.add(Stage::Render, draw::draw.named("draw").label(Draw));
}
