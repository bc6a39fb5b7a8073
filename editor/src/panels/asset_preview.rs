//! Renders previews of models, prefabs, maps and materials, each in a world of its own.

use std::path::Path;

use filbert::assets::{Image, Project, Scene, SceneEntity};
use filbert::jobs::Pool;
use filbert::render::{Gpu, RenderTarget};
use filbert::scene::{Camera, Color, Mesh, MeshRenderer, StableId, Transform};
use filbert::{App, Engine};

use super::file_type::FileType;
use crate::component;
use crate::gui::theme;

/// The preview is rendered larger than a thumbnail, because downscaling smooths its edges.
const SIZE: [u32; 2] = [512, 384];

/// Renders a preview. It loads its own copies of the assets, so it can run on any thread while a
/// game plays.
pub(super) fn draw(path: &Path, kind: FileType, project: Project, gpu: &Gpu) -> Option<Image> {
    let mut engine = Engine::new(Pool::serial()).with_gpu(gpu.clone());
    engine.set_project(project);
    let (mut app, mut scene) = (App::preview(&engine), Scene::default());
    let asset = engine.assets().id_of(path);
    scene.entities.push(if kind == FileType::MATERIAL {
        let ball =
            MeshRenderer { mesh: Mesh::Sphere, material: asset.into(), ..Default::default() };
        let mut entity = SceneEntity::new(StableId(1));
        entity.components =
            vec![component(&Transform::default(), &app.world), component(&ball, &app.world)];
        entity
    } else {
        SceneEntity::instance(StableId(1), asset.into(), engine.assets())
    });
    app.load(&scene).ok()?;
    if let Some(camera) = app.ensure_camera().and_then(|it| app.world.get_mut::<Camera>(it)) {
        camera.clear_color = Color::from_array(theme::SUNKEN);
    }
    let [width, height] = SIZE;
    let target = RenderTarget::offscreen(gpu, width, height).ok()?;
    app.set_target(Some(target.clone()));
    app.draw().ok()?;
    let pixels = target.read(gpu).ok()?.pixels().to_vec();
    // If nothing was drawn, return `None` so that the file's icon is shown instead.
    let is_empty = pixels.chunks(4).all(|pixel| *pixel == pixels[..4]);
    (!is_empty).then_some(Image { width, height, pixels })
}
