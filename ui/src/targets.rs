//! Finding the element under the pointer, and the buttons that can take the focus.

use filbert_ecs::prelude::*;
use glam::Vec2;

use crate::{UiButton, UiComputedNode, UiImage, UiLayout, UiNode, UiPanel};

/// The components that make an element react to the pointer, or block it.
#[derive(SystemParam)]
pub(super) struct Widgets<'w> {
    buttons: Query<'w, &'static UiButton>,
    surfaces: Query<'w, (Has<UiPanel>, Has<UiImage>), With<UiNode>>,
}

/// The elements that input can reach, as they are laid out in this frame.
pub(super) struct Targets<'a, 'w> {
    pub layout: &'a UiLayout,
    pub widgets: &'a Widgets<'w>,
}

impl Targets<'_, '_> {
    /// The entity's button, if it has one that is enabled.
    fn enabled(&self, entity: Entity) -> Option<&UiButton> {
        self.widgets.buttons.get(entity).filter(|button| button.enabled)
    }

    /// The foremost panel, image or button at a pixel.
    pub fn blocker_at(&self, pixel: Vec2) -> Option<&UiComputedNode> {
        let blocks_pointer = |entity| {
            self.widgets.buttons.contains(entity)
                || self.widgets.surfaces.get(entity).is_some_and(|it| it.0 | it.1)
        };
        self.layout
            .interactive_nodes()
            .iter()
            .rfind(|it| it.rect.contains(pixel) && blocks_pointer(it.entity))
    }

    /// The enabled button that a click at this pixel would hit.
    pub fn button_at(&self, pixel: Vec2) -> Option<Entity> {
        // An icon on a button is part of the button.
        let mut ancestors = std::iter::successors(self.blocker_at(pixel), |node| {
            self.layout.computed_nodes().get(node.parent.filter(|_| !node.is_modal)?)
        });
        let button = ancestors.find(|node| self.widgets.buttons.contains(node.entity))?.entity;
        self.enabled(button).map(|_| button)
    }

    /// The buttons that can take the focus.
    pub fn focusables(&self) -> impl DoubleEndedIterator<Item = &UiComputedNode> + Clone {
        let is_focusable = |node: &&UiComputedNode| {
            self.enabled(node.entity).is_some_and(|button| button.focusable)
        };
        self.layout.interactive_nodes().iter().filter(is_focusable)
    }

    /// The entity's node, if it is a button that can take the focus.
    pub fn focusable(&self, entity: Option<Entity>) -> Option<&UiComputedNode> {
        entity.and_then(|entity| self.focusables().find(|node| node.entity == entity))
    }

    /// The first focusable button that asks for the focus.
    pub fn autofocus(&self) -> Option<&UiComputedNode> {
        self.focusables().find(|node| self.enabled(node.entity).is_some_and(|it| it.autofocus))
    }
}
