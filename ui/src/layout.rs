//! Finds the visible elements, and computes each one's rectangle on the screen.

use std::sync::Arc;

use filbert_ecs::prelude::*;
use filbert_scene::{Hierarchy, Screen, StableId, portable};
use glam::{UVec2, Vec2};

use crate::flex::{self, FlexItem, sanitize};
use crate::measure::{Content, UiMeasurer};
use crate::{UiCanvas, UiImage, UiLabel, UiNode};

/// Elements deeper than this are left out, because flexbox recurses and could overflow the stack.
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

    /// Whether a point is within it. A point on the edge between two neighbouring rectangles is in
    /// only one of them.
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
    /// Its box on the screen.
    pub rect: UiRect,
    /// The size of that box within its padding, in units.
    pub inner_size: Vec2,
    /// How many pixels make one of its units.
    pub scale: f32,
    /// Its opacity times its ancestors'.
    pub opacity: f32,
    /// Its parent's index among the computed nodes.
    pub(super) parent: Option<usize>,
    pub(super) is_modal: bool,
}

/// The resource that holds the rectangle of every visible element. It is derived only from the
/// elements' components and the screen's size.
#[derive(Clone, Default)]
pub struct UiLayout {
    measurer: Option<Arc<dyn UiMeasurer>>,
    /// The measurer's revision when `items` were measured.
    revision: u64,
    /// Flexbox's input and output for each visible element, in the same order as `computed`.
    items: Vec<FlexItem>,
    computed: Vec<UiComputedNode>,
    /// For each tree, the index of its root in `items`, and the screen's size in its units.
    trees: Vec<(usize, Vec2)>,
    /// A buffer that `refresh` reuses to sort the trees.
    roots: Vec<(Entity, UiCanvas, Option<StableId>)>,
    passes: u64,
    has_warned: bool,
}

impl UiLayout {
    /// Sets how this world and its forks measure labels and images. Without a measurer, they take
    /// up no space of their own. Installing the renderer sets one.
    pub fn set_measurer(world: &mut World, measurer: impl UiMeasurer + 'static) {
        let layout = Self { measurer: Some(Arc::new(measurer)), ..Self::default() };
        world.insert_transient(layout.clone());
        // A fork gets no transient resources, so insert the layout there. In a fork, the hook is
        // given no saved value.
        let give_to_fork = move |world: &mut World, saved: Option<&()>| {
            if saved.is_none() {
                world.insert_transient(layout.clone());
            }
        };
        world.on_snapshot(|_| (), give_to_fork);
    }

    /// An element's current rectangle, or `None` if it is hidden. This refreshes the layout first.
    pub fn rect_of(world: &mut World, entity: Entity) -> Option<UiRect> {
        let nodes = Self::refreshed(world)?.computed_nodes();
        nodes.iter().find(|node| node.entity == entity).map(|node| node.rect)
    }

    /// The world's layout, after refreshing it.
    pub(super) fn refreshed(world: &mut World) -> Option<&Self> {
        fn refresh(elements: UiElements<'_>, screen: Res<Screen>, mut layout: ResMut<UiLayout>) {
            layout.refresh(&elements, screen.size);
        }
        world.run_system(refresh).ok()?;
        world.resource()
    }

    /// The nodes that input can reach: the foremost modal element and everything in front of it, or
    /// every node if none is modal.
    pub(super) fn interactive_nodes(&self) -> &[UiComputedNode] {
        &self.computed[self.computed.iter().rposition(|node| node.is_modal).unwrap_or(0)..]
    }

    /// The elements that were visible at the last [`refresh`](Self::refresh), from back to front.
    pub fn computed_nodes(&self) -> &[UiComputedNode] {
        &self.computed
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
        let is_visible = |entity| nodes.get(entity).is_some_and(|element| element.0.visible);
        roots.clear();
        for (entity, canvas, id) in canvases.iter().filter(|it| is_root(it.0) && is_visible(it.0)) {
            roots.push((entity, canvas.copied().unwrap_or_default(), id.copied()));
        }
        roots.sort_unstable_by_key(|&(entity, canvas, id)| (canvas.order, id, entity.index()));

        let revision = self.measurer.as_ref().map_or(0, |measurer| measurer.revision());
        if std::mem::replace(&mut self.revision, revision) != revision {
            self.items.clear();
        }
        self.computed.clear();
        self.trees.resize(roots.len(), Default::default());
        for (number, (root, canvas, _)) in roots.iter().enumerate() {
            let (first, scale) = (self.computed.len(), canvas.scale(screen.as_vec2()));
            let available = screen.as_vec2() / scale;
            let has_changed = self.collect_tree(elements, *root, None, 0);
            let tree = first..self.computed.len();
            // An item left over from last time means that the tree has shrunk.
            let has_shrunk = self.items.get(tree.end).is_some_and(|next| next.parent.is_some());
            if has_shrunk {
                self.items.truncate(tree.end);
            }
            let former = std::mem::replace(&mut self.trees[number], (first, available));
            if has_changed || has_shrunk || former != (first, available) {
                self.passes += 1;
                let items = &mut self.items[tree.clone()];
                flex::solve(items, first, available, self.measurer.as_deref())
                    .expect("the tree has every node that it is asked about");
            }
            for index in tree {
                if let Some((node, ..)) = nodes.get(self.items[index].entity) {
                    self.compute_node(index, node, scale);
                }
            }
        }
        self.items.truncate(self.computed.len());
        self.roots = roots;
    }

    /// Appends an element and its visible descendants, and returns whether any of them differs from
    /// the last refresh in a way that affects sizes.
    fn collect_tree(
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
        let (index, zero) = (self.computed.len(), Vec2::ZERO);
        self.computed.push(UiComputedNode {
            entity,
            rect: UiRect::default(),
            inner_size: zero,
            scale: 0.0,
            opacity: 0.0,
            parent,
            is_modal: node.modal,
        });
        let (node, mut has_changed) = (flex::sizing_fields(node), index == self.items.len());
        if has_changed {
            let content = Content::None;
            self.items.push(FlexItem { entity, parent, node, content, corner: zero, size: zero });
        }
        let item = &mut self.items[index];
        has_changed |= item.content.update(label, image) | (item.parent != parent);
        has_changed |= item.node != node;
        (item.entity, item.parent, item.node) = (entity, parent, node);
        for child in hierarchy.children(entity) {
            has_changed |= self.collect_tree(elements, child, Some(index), depth + 1);
        }
        has_changed
    }

    /// Turns an item's flexbox result into pixels, applying its offset, scale and opacity. Its
    /// parent must have been computed already.
    fn compute_node(&mut self, index: usize, node: &UiNode, pixels_per_unit: f32) {
        let item = &self.items[index];
        let parent = item.parent.map(|parent| &self.computed[parent]);
        let (origin, parent_scale, opacity) = parent
            .map_or((Vec2::ZERO, pixels_per_unit, 1.0), |it| (it.rect.min, it.scale, it.opacity));
        let scale = portable::at_least_zero(sanitize(parent_scale * node.scale));
        let pivot = node.anchor.point().unwrap_or(Vec2::splat(0.5));
        let corner = origin + (item.corner + node.offset.map(sanitize)) * parent_scale;
        let computed = &mut self.computed[index];
        computed.rect = UiRect {
            min: corner + item.size * pivot * (parent_scale - scale),
            size: item.size * scale,
        };
        computed.inner_size = (item.size - 2.0 * item.node.padding).max(Vec2::ZERO);
        (computed.scale, computed.opacity) =
            (scale, opacity * sanitize(node.opacity).clamp(0.0, 1.0));
    }
}

/// Adds the [`UiLayout`] resource, here and in each fork, which gets no transient resources.
pub(crate) fn install(world: &mut World) {
    fn ensure_layout(world: &mut World, _: Option<&()>) {
        if world.resource::<UiLayout>().is_none() {
            world.insert_transient(UiLayout::default());
        }
    }
    ensure_layout(world, None);
    world.on_snapshot(|_| (), ensure_layout);
}
