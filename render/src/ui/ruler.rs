//! Measuring labels and images alike on every machine, with no GPU.

use std::sync::{Mutex, PoisonError};

use filbert_assets::Assets;
use filbert_ecs::World;
use filbert_scene::{AssetRef, kind};
use filbert_ui::{UiImage, UiLabel, UiLayout, UiMeasurer};
use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::Typesetter;

struct Ruler {
    assets: Option<Assets>,
    /// One for each font, or missing letters would come from whichever others had been used.
    typesetters: Mutex<FxHashMap<AssetRef<kind::Font>, Typesetter>>,
}

/// Has the world's UI make room for its labels and images. [`install`](crate::install) does this;
/// call it in a world that is not drawn, once that has its [`Assets`].
pub fn measure_ui(world: &mut World) {
    let ruler = Ruler { assets: world.resource().cloned(), typesetters: Mutex::default() };
    UiLayout::set_measurer(world, ruler);
}

impl UiMeasurer for Ruler {
    fn label_size(&self, label: &UiLabel, width: f32) -> Vec2 {
        let mut typesetters = self.typesetters.lock().unwrap_or_else(PoisonError::into_inner);
        let typesetter = typesetters.entry(label.font).or_insert_with(Typesetter::portable);
        let assets = self.assets.as_ref().filter(|_| label.font.id().is_some());
        // It waits for the font, so that the disk's speed decides nothing.
        let _loaded = assets.map(|assets| (assets.get(label.font), typesetter.refresh(assets)));
        let [min, max] = typesetter.lay_out(&super::shaping(label, width), assets).bounds;
        max - min
    }

    fn texture_size(&self, image: &UiImage) -> Vec2 {
        let texture = self.assets.as_ref().map(|assets| assets.texture(image.texture));
        texture.map_or(UVec2::ONE, |it| UVec2::new(it.image.width, it.image.height)).as_vec2()
    }

    fn revision(&self) -> u64 {
        self.assets.as_ref().map_or(0, Assets::revision)
    }
}
