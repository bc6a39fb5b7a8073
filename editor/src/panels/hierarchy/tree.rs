//! The scene's tree as a flat list, so that a frame's cost depends only on the visible rows.

use std::collections::HashSet;

use filbert::ecs::prelude::*;
use filbert::scene::{Hierarchy, StableId};

use crate::edit::Revision;
use crate::selection::display_name;
use crate::{Document, Selection};

/// A running game may change its tree every frame. To spread the cost, the list is then rebuilt
/// only after one frame for each this many entities.
const ENTITIES_PER_FRAME: usize = 2000;

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub entity: Entity,
    pub id: StableId,
    pub depth: usize,
    pub has_children: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Source {
    is_playing: bool,
    epoch: u64,
    links: u64,
    revision: Revision,
}

#[derive(Default)]
pub(super) struct Tree {
    pub rows: Vec<Row>,
    pub filter: String,
    /// The state of the scene that `rows` was built from; `None` if it must be rebuilt.
    source: Option<Source>,
    /// Frames since `rows` was built.
    age: usize,
    collapsed: HashSet<StableId>,
    /// The entity that the list has been scrolled to.
    revealed: Option<StableId>,
}

impl Tree {
    pub fn invalidate(&mut self) {
        self.source = None;
    }

    pub fn is_collapsed(&self, id: StableId) -> bool {
        self.collapsed.contains(&id)
    }

    pub fn set_collapsed(&mut self, id: StableId, collapsed: bool) {
        if if collapsed { self.collapsed.insert(id) } else { self.collapsed.remove(&id) } {
            self.invalidate();
        }
    }

    pub fn index_of(&self, id: StableId) -> Option<usize> {
        self.rows.iter().position(|row| row.id == id)
    }

    /// Rebuilds the rows if they are stale. A drag makes edits every frame but renames nothing, so
    /// search results are not rebuilt until it ends.
    pub fn update(&mut self, document: &Document, is_dragging: bool) {
        let world = document.world();
        let Some(hierarchy) = world.resource::<Hierarchy>() else { return };
        let now = Source {
            is_playing: document.is_playing(),
            epoch: world.epoch(),
            links: hierarchy.version(),
            revision: document.history().revision(),
        };
        self.age += 1;
        let is_stale = self.source.is_none_or(|old| {
            let (was_edited, was_relinked) = (old.revision != now.revision, old.links != now.links);
            let is_running = now.is_playing && !document.is_paused() && !was_edited;
            (old.is_playing, old.epoch) != (now.is_playing, now.epoch)
                || was_relinked && (!is_running || self.age * ENTITIES_PER_FRAME >= world.len())
                || was_edited && !self.filter.is_empty() && !is_dragging
        });
        if is_stale {
            (self.source, self.age) = (Some(now), 0);
            self.list(world, hierarchy);
        }
    }

    fn list(&mut self, world: &World, hierarchy: &Hierarchy) {
        self.rows.clear();
        let filter = self.filter.trim().to_lowercase();
        let mut stack: Vec<_> = hierarchy.roots().rev().map(|root| (root, 0)).collect();
        while let Some((entity, depth)) = stack.pop() {
            let Some(&id) = world.get::<StableId>(entity) else { continue };
            let has_children = hierarchy.children(entity).next().is_some();
            if filter.is_empty() {
                self.rows.push(Row { entity, id, depth, has_children });
            } else if display_name(world, entity).to_lowercase().contains(&filter) {
                self.rows.push(Row { entity, id, depth: 0, has_children: false });
            }
            if has_children && (!filter.is_empty() || !self.is_collapsed(id)) {
                stack.extend(hierarchy.children(entity).rev().map(|child| (child, depth + 1)));
            }
        }
    }

    /// Marks an entity as revealed already, so that [`reveal`](Self::reveal) skips it. With `None`,
    /// the next call reveals whatever is selected.
    pub fn set_revealed(&mut self, id: Option<StableId>) {
        self.revealed = id;
    }

    /// If the primary entity has changed, expands its ancestors and returns its row's index.
    pub fn reveal(&mut self, document: &Document, selection: &Selection) -> Option<usize> {
        let world = document.world();
        let entity = selection.entity(world).filter(|_| self.revealed != selection.id())?;
        self.revealed = selection.id();
        for ancestor in world.resource::<Hierarchy>()?.ancestors(entity) {
            world.get(ancestor).into_iter().for_each(|&id| self.set_collapsed(id, false));
        }
        self.update(document, false);
        self.index_of(selection.id()?)
    }
}
