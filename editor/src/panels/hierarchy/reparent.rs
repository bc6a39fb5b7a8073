//! Reparents entities that are dropped on, above or below a row.

use filbert::ecs::prelude::*;
use filbert::scene::{Hierarchy, Keep, StableId};

use crate::{Edit, Edits, Position};

/// Where dragged entities are to go.
#[derive(Clone, Copy)]
pub(super) struct Destination {
    pub parent: Option<Entity>,
    /// The sibling that they go before; `None` for after the last.
    pub before: Option<Entity>,
}

impl Destination {
    pub fn inside(parent: Option<Entity>) -> Self {
        Self { parent, before: None }
    }

    pub fn above(hierarchy: &Hierarchy, entity: Entity) -> Self {
        Self { parent: hierarchy.parent(entity), before: Some(entity) }
    }

    pub fn below(hierarchy: &Hierarchy, entity: Entity) -> Self {
        let parent = hierarchy.parent(entity);
        let before = hierarchy.children_or_roots(parent).skip_while(|&it| it != entity).nth(1);
        Self { parent, before }
    }

    /// Queues the moves. The entities keep their order and their world transforms.
    pub fn receive(self, world: &World, moved: &[(StableId, Entity)], edits: &mut Edits) {
        let Some(hierarchy) = world.resource::<Hierarchy>() else { return };
        let old: Vec<_> = hierarchy.children_or_roots(self.parent).collect();
        let stays = |entity: &Entity| moved.iter().all(|(_, it)| it != entity);
        let anchor = old.iter().copied().skip_while(|&it| Some(it) != self.before).find(stays);
        let parent = self.parent.and_then(|parent| world.get(parent).copied());
        let (mut siblings, mut moves) = (old.clone(), Vec::new());
        for &(id, entity) in moved {
            siblings.retain(|&it| it != entity);
            let index = siblings.iter().position(|&it| Some(it) == anchor);
            siblings.insert(index.unwrap_or(siblings.len()), entity);
            let position = Position { parent, index };
            moves.push(Edit::Reparent { entity: id, position, keep: Keep::World });
        }
        if siblings != old {
            edits.extend(moves);
        }
    }
}
