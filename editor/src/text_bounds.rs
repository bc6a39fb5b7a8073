//! Measures and caches the bounds of `Text` entities, for outlines and picking in the viewport.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use filbert::assets::Assets;
use filbert::ecs::prelude::*;
use filbert::glam::Vec2;
use filbert::render::Typesetter;
use filbert::scene::Text;

/// A resource of each world that the editor shows. It has a lock because panels get only `&World`.
#[derive(Default)]
pub(crate) struct TextBounds(Mutex<Measurements>);

#[derive(Default)]
struct Measurements {
    typesetter: Typesetter,
    /// For each entity index: the text and the asset revision that were measured, and the bounds.
    known: HashMap<u32, (Text, u64, [Vec2; 2])>,
}

impl TextBounds {
    /// The bottom left and top right of an entity's text, relative to the entity.
    pub fn measure(world: &World, entity: Entity) -> Option<[Vec2; 2]> {
        let (text, assets) = (world.get::<Text>(entity)?, world.resource::<Assets>()?);
        let mut guard = world.resource::<Self>()?.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Measurements { typesetter, known } = &mut *guard;
        let revision = assets.revision();
        match known.get(&entity.index()) {
            Some((old, then, bounds)) if old == text && *then == revision => Some(*bounds),
            _ => {
                // The bounds are empty while the font loads, and must not be cached then.
                let bounds = Some(typesetter.measure(text, assets)).filter(|it| it[0] != it[1])?;
                known.insert(entity.index(), (text.clone(), revision, bounds));
                Some(bounds)
            }
        }
    }
}
