//! What happens when a file is dropped on the viewport.

use filbert::glam::Vec3;
use filbert::scene::{AssetId, Sprite};

use super::{SceneView, bounds, prefab};
use crate::edit::component;
use crate::panels::file_type::FileType;
use crate::panels::{create, drag_drop, inspector};
use crate::selection::find;
use crate::{Action, Actions, Document, Edits, Gui, Position, Selection};

impl SceneView {
    /// Handles a file that is dropped on the last widget, which must be the scene's image.
    pub(super) fn receive_drops(
        &self,
        ui: &Gui,
        document: &Document,
        edits: &mut Edits,
        selection: &mut Selection,
        actions: &mut Actions,
    ) {
        let (world, assets) = (document.world(), document.assets());
        let Some((id, kind)) = drag_drop::receive_file(ui, FileType::goes_in_scene) else { return };
        let Some(path) = assets.path_of(id) else { return };
        match kind {
            FileType::Scene => actions.push(Action::Open(path)),
            FileType::TEXTURE => self.add_sprite(ui, document, id, edits, selection),
            FileType::Script => {
                let hits = bounds::pick(world, self.camera.ray(self.pointer(ui)));
                match hits.first().and_then(|&hit| Some((hit, find(world, hit)?))) {
                    Some(target) => {
                        inspector::attach_script(document, id, [target], edits);
                        selection.set([target.0]);
                    }
                    None => log::warn!("drop a script on an entity, here or in the hierarchy"),
                }
            }
            _ => selection.set([prefab::instantiate(&path, self.drop_point(ui), assets, edits)]),
        }
    }

    /// The world position at which to put something that is dropped now.
    fn drop_point(&self, ui: &Gui) -> Vec3 {
        let mut at = self.camera.point_at(self.pointer(ui));
        if self.camera.is_2d {
            at.z = 0.0;
        }
        (at * 100.0).round() / 100.0
    }

    /// Adds a sprite under the pointer, one unit tall and with its texture's aspect ratio.
    fn add_sprite(
        &self,
        ui: &Gui,
        document: &Document,
        texture: AssetId,
        edits: &mut Edits,
        selection: &mut Selection,
    ) {
        let (world, assets) = (document.world(), document.assets());
        let path = assets.path_of(texture).unwrap_or_default();
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let image = &assets.texture(texture.into()).image;
        let scale = Vec3::new(image.width as f32 / image.height as f32, 1.0, 1.0);
        let mut components = create::basics(&name, self.drop_point(ui), scale, world);
        components.push(component(&Sprite { texture: texture.into(), ..Sprite::default() }, world));
        selection.set(Some(edits.spawn(components, Position::default())));
    }
}
