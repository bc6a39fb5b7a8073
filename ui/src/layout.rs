//! Finding the elements that show, and where on the screen each is.

use std::sync::Arc;

use filbert_ecs::prelude::*;
use filbert_scene::{Hierarchy, Screen, StableId};
use glam::{UVec2, Vec2};

use super::flex::{self, Content, Item, UiMeasurer, bounded};
use super::{UiCanvas, UiImage, UiLabel, UiNode};

/// Flexbox recurses, so deeper elements are left out.
const MAX_DEPTH: usize = 32;

/// The system parameter that [`UiLayout::refresh`] reads the elements through.
#[derive(SystemParam)]
pub struct UiElements<'w> {
    nodes: Query<'w, (&'static UiNode, Option<&'static UiLabel>, Option<&'static UiImage>)>,
    canvases:
        Query<'w, (Entity, Option<&'static UiCanvas>, Option<&'static StableId>), With<UiNode>>,
    hierarchy: Res<'w, Hierarchy>,
}

/// A rectangle on the screen, in pixels from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
pub struct UiRect {
    /// Its top left corner.
    pub min: Vec2,
    /// Its width and height.
    pub size: Vec2,
}

impl UiRect {
    /// Its bottom right corner.
    pub fn max(&self) -> Vec2 {
        self.min + self.size
    }

    /// Its middle.
    pub fn center(&self) -> Vec2 {
        self.min + self.size / 2.0
    }

    /// Whether a point is within it. One on the edge between two neighbours is in only one.
    pub fn contains(&self, point: Vec2) -> bool {
        point.cmpge(self.min).all() && point.cmplt(self.max()).all()
    }
}

/// The result of layout for one visible element. [`UiLayout::computed_nodes`] lists them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct UiComputedNode {
    /// The element.
    pub entity: Entity,
    /// Its box.
    pub rect: UiRect,
    /// The size of that box within its padding, in units.
    pub inner_size: Vec2,
    /// How many pixels make one of its units.
    pub scale: f32,
    /// Its opacity times its ancestors'.
    pub opacity: f32,
    pub(super) parent: Option<usize>,
    pub(super) is_modal: bool,
}

/// The resource that holds where the elements are. That follows from their components and the
/// screen's size alone.
#[derive(Clone, Default)]
pub struct UiLayout {
    ruler: Option<Arc<dyn UiMeasurer>>,
    revision: u64,
    items: Vec<Item>,
    places: Vec<UiComputedNode>,
    /// Where each tree starts among the items, and the screen's size in its units.
    trees: Vec<(usize, Vec2)>,
    roots: Vec<(Entity, UiCanvas, Option<StableId>)>,
    passes: u64,
    has_warned: bool,
}

impl UiLayout {
    /// Sets how this world and its forks measure labels and images. Without a measurer, they take
    /// up no space of their own. Installing the renderer sets one.
    pub fn set_measurer(world: &mut World, ruler: impl UiMeasurer + 'static) {
        let layout = Self { ruler: Some(Arc::new(ruler)), ..Self::default() };
        world.insert_transient(layout.clone());
        // Nothing is saved for a fork, which has no transient resources.
        let give_to_fork = move |world: &mut World, saved: Option<&()>| {
            if saved.is_none() {
                world.insert_transient(layout.clone());
            }
        };
        world.on_snapshot(|_| (), give_to_fork);
    }

    /// An element's box as things are now, or `None` if it doesn't show.
    pub fn rect_of(world: &mut World, entity: Entity) -> Option<UiRect> {
        let places = Self::refreshed(world)?.computed_nodes();
        places.iter().find(|place| place.entity == entity).map(|place| place.rect)
    }

    pub(super) fn refreshed(world: &mut World) -> Option<&Self> {
        fn refresh(elements: UiElements<'_>, screen: Res<Screen>, mut layout: ResMut<UiLayout>) {
            layout.refresh(&elements, screen.size);
        }
        world.run_system(refresh).ok()?;
        world.resource()
    }

    /// The foremost modal element and those in front of it, or with none, all that show.
    pub(super) fn reachable(&self) -> &[UiComputedNode] {
        &self.places[self.places.iter().rposition(|place| place.is_modal).unwrap_or(0)..]
    }

    /// The elements that were visible at the last [`refresh`](Self::refresh), from back to front.
    pub fn computed_nodes(&self) -> &[UiComputedNode] {
        &self.places
    }

    /// How many times flexbox has run on a tree. It stays the same while no size changes, so it
    /// shows whether a UI is being laid out again needlessly.
    pub fn passes(&self) -> u64 {
        self.passes
    }

    /// Updates the layout for a screen of this many pixels. The engine calls this before it handles
    /// clicks and before it draws. Only trees in which a size may have changed are laid out again.
    pub fn refresh(&mut self, elements: &UiElements<'_>, screen: UVec2) {
        let UiElements { nodes, canvases, hierarchy } = elements;
        let mut roots = std::mem::take(&mut self.roots);
        let is_root = |entity| !hierarchy.parent(entity).is_some_and(|it| nodes.contains(it));
        let shows = |entity| nodes.get(entity).is_some_and(|element| element.0.visible);
        roots.clear();
        for (entity, canvas, id) in canvases.iter().filter(|it| is_root(it.0) && shows(it.0)) {
            roots.push((entity, canvas.copied().unwrap_or_default(), id.copied()));
        }
        roots.sort_unstable_by_key(|&(entity, canvas, id)| (canvas.order, id, entity.index()));

        let revision = self.ruler.as_ref().map_or(0, |ruler| ruler.revision());
        if std::mem::replace(&mut self.revision, revision) != revision {
            self.items.clear();
        }
        self.places.clear();
        self.trees.resize(roots.len(), Default::default());
        for (number, (root, canvas, _)) in roots.iter().enumerate() {
            let (first, scale) = (self.places.len(), canvas.scale(screen.as_vec2()));
            let room = screen.as_vec2() / scale;
            let has_changed = self.gather(elements, *root, None, 0);
            let tree = first..self.places.len();
            // An item left over from last time means that the tree has shrunk.
            let has_shrunk = self.items.get(tree.end).is_some_and(|next| next.parent.is_some());
            if has_shrunk {
                self.items.truncate(tree.end);
            }
            let former = std::mem::replace(&mut self.trees[number], (first, room));
            if has_changed || has_shrunk || former != (first, room) {
                self.passes += 1;
                flex::solve(&mut self.items[tree.clone()], first, room, self.ruler.as_deref())
                    .expect("the tree has every node that it is asked about");
            }
            for index in tree {
                if let Some((node, ..)) = nodes.get(self.items[index].entity) {
                    self.place(index, node, scale);
                }
            }
        }
        self.items.truncate(self.places.len());
        self.roots = roots;
    }

    /// Lists an element and its descendants, and says whether any differs from last time.
    fn gather(
        &mut self,
        elements: &UiElements<'_>,
        entity: Entity,
        parent: Option<usize>,
        depth: usize,
    ) -> bool {
        let UiElements { nodes, hierarchy, .. } = elements;
        let Some((node, label, image)) = nodes.get(entity).filter(|it| it.0.visible) else {
            return false;
        };
        if depth == MAX_DEPTH {
            if !std::mem::replace(&mut self.has_warned, true) {
                log::warn!("UI elements that are more than {MAX_DEPTH} deep are left out");
            }
            return false;
        }
        let (index, zero) = (self.places.len(), Vec2::ZERO);
        self.places.push(UiComputedNode {
            entity,
            rect: UiRect::default(),
            inner_size: zero,
            scale: 0.0,
            opacity: 0.0,
            parent,
            is_modal: node.modal,
        });
        let (node, mut has_changed) = (flex::sizing(node), index == self.items.len());
        if has_changed {
            let content = Content::None;
            self.items.push(Item { entity, parent, node, content, corner: zero, size: zero });
        }
        let item = &mut self.items[index];
        has_changed |= item.content.update(label, image) | (item.parent != parent);
        has_changed |= item.node != node;
        (item.entity, item.parent, item.node) = (entity, parent, node);
        for child in hierarchy.children(entity) {
            has_changed |= self.gather(elements, child, Some(index), depth + 1);
        }
        has_changed
    }

    fn place(&mut self, index: usize, node: &UiNode, pixels_per_unit: f32) {
        let item = &self.items[index];
        let above = item.parent.map(|parent| &self.places[parent]);
        let (origin, outer, opacity) = above
            .map_or((Vec2::ZERO, pixels_per_unit, 1.0), |it| (it.rect.min, it.scale, it.opacity));
        let scale = bounded(outer * node.scale).max(0.0);
        let pivot = node.anchor.point().unwrap_or(Vec2::splat(0.5));
        let corner = origin + (item.corner + node.offset.map(bounded)) * outer;
        let place = &mut self.places[index];
        place.rect =
            UiRect { min: corner + item.size * pivot * (outer - scale), size: item.size * scale };
        place.inner_size = (item.size - 2.0 * item.node.padding).max(Vec2::ZERO);
        (place.scale, place.opacity) = (scale, opacity * bounded(node.opacity).clamp(0.0, 1.0));
    }
}
