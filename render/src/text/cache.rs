//! Caches each entity's text layout, since shaping is slow.

use filbert_assets::Assets;
use filbert_ecs::Entity;
use filbert_scene::Text;
use rustc_hash::FxHashMap;

use super::Typesetter;
use super::layout::{Layout, has_same_layout};

/// The text that each entity last showed, with its layout.
#[derive(Default)]
pub(crate) struct LayoutCache {
    by_entity: FxHashMap<Entity, (Text, Layout)>,
    fonts_revision: u64,
}

impl LayoutCache {
    /// Drops every layout if a font has loaded or changed since the last call, and returns whether
    /// it did.
    pub fn clear_if_fonts_changed(&mut self, typesetter: &Typesetter) -> bool {
        let revision = typesetter.fonts_revision();
        let has_changed = std::mem::replace(&mut self.fonts_revision, revision) != revision;
        if has_changed {
            self.by_entity.clear();
        }
        has_changed
    }

    pub fn remove(&mut self, entity: Entity) {
        self.by_entity.remove(&entity);
    }

    pub fn retain(&mut self, keep: impl Fn(Entity) -> bool) {
        self.by_entity.retain(|&entity, _| keep(entity));
    }

    /// The layout of an entity's text. It is laid out again only if that would move its glyphs.
    pub fn get(
        &mut self,
        entity: Entity,
        text: &Text,
        typesetter: &mut Typesetter,
        assets: Option<&Assets>,
    ) -> &Layout {
        if !self.by_entity.get(&entity).is_some_and(|(cached, _)| has_same_layout(cached, text)) {
            self.by_entity.insert(entity, (text.clone(), typesetter.lay_out(text, assets)));
        }
        &self.by_entity[&entity].1
    }
}
