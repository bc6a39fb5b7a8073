//! Measures labels and images for UI layout. It needs no GPU, and gives the same sizes on every
//! machine.

use std::sync::{Mutex, PoisonError};

use filbert_assets::Assets;
use filbert_ecs::World;
use filbert_scene::{AssetRef, kind};
use filbert_ui::{UiImage, UiLabel, UiLayout, UiMeasurer};
use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::Typesetter;

struct Measurer {
    assets: Option<Assets>,
    /// Each font has its own typesetter. With a shared one, missing glyphs would fall back on
    /// whichever other fonts had been used.
    typesetters: Mutex<FxHashMap<AssetRef<kind::Font>, Typesetter>>,
}

/// Makes the world's UI layout measure its labels and images. [`install`](crate::install) does
/// this. In a world that is not drawn, call it yourself once the world has its [`Assets`].
pub fn measure_ui(world: &mut World) {
    let measurer = Measurer { assets: world.resource().cloned(), typesetters: Mutex::default() };
    UiLayout::set_measurer(world, measurer);
}

impl UiMeasurer for Measurer {
    fn label_size(&self, label: &UiLabel, width: f32) -> Vec2 {
        let mut typesetters = self.typesetters.lock().unwrap_or_else(PoisonError::into_inner);
        let typesetter =
            typesetters.entry(label.font).or_insert_with(Typesetter::without_system_fonts);
        let assets = self.assets.as_ref().filter(|_| label.font.id().is_some());
        // Wait for the font to load, so that the layout doesn't depend on the disk's speed.
        let _loaded = assets.map(|assets| (assets.get(label.font), typesetter.refresh(assets)));
        let [min, max] = typesetter.lay_out(&super::layout_text(label, width), assets).bounds;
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
