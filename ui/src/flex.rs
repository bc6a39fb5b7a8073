//! Sizing one tree of elements with taffy's flexbox.

use filbert_ecs::Entity;
use filbert_scene::portable::at_least_zero;
use glam::Vec2;
use taffy::{
    AlignContent, AlignItems, AvailableSpace, Dimension, FlexDirection, FlexWrap, LengthPercentage,
    LengthPercentageAuto, NodeId, Position, Rect, Size, Style, TaffyResult, TaffyTree,
};

use crate::measure::{Content, UiMeasurer};
use crate::{UiAlign, UiAnchor, UiDirection, UiJustify, UiNode};

/// Lengths are clamped to this, so that sums stay finite.
const MAX_LENGTH: f32 = 1e6;

/// An element as flexbox sees it.
#[derive(Clone, Debug)]
pub(super) struct FlexItem {
    pub entity: Entity,
    /// Its parent's index in the list of all items. A parent comes before its children.
    pub parent: Option<usize>,
    /// The element's node, with only the fields that [`sizing_fields`] keeps.
    pub node: UiNode,
    pub content: Content,
    /// Its top left corner relative to its parent's, in UI units.
    pub corner: Vec2,
    pub size: Vec2,
}

/// Clamps a number to `±MAX_LENGTH`, and turns NaN into 0.
pub(super) fn sanitize(number: f32) -> f32 {
    if number.is_nan() { 0.0 } else { number.clamp(-MAX_LENGTH, MAX_LENGTH) }
}

/// A copy of the fields that affect sizes, sanitized. The other fields are left at their defaults,
/// so that changing one doesn't cause a new layout.
pub(super) fn sizing_fields(node: &UiNode) -> UiNode {
    let length = |number: f32| at_least_zero(sanitize(number));
    UiNode {
        anchor: node.anchor,
        size: node.size.map(length),
        share: node.share.map(|share| length(share).min(4.0)),
        margin: node.margin.map(sanitize),
        padding: node.padding.map(length),
        grow: length(node.grow),
        direction: node.direction,
        justify: node.justify,
        align: node.align,
        gap: length(node.gap),
        wrap: node.wrap,
        ..UiNode::default()
    }
}

/// Computes the corner and size of each item in one tree. `first` is the index of the tree's root
/// in the list of all items, which `parent` indices refer to.
pub(super) fn solve(
    items: &mut [FlexItem],
    first: usize,
    screen: Vec2,
    measurer: Option<&dyn UiMeasurer>,
) -> TaffyResult<()> {
    let mut tree = TaffyTree::<usize>::with_capacity(items.len() + 1);
    // UI units are scaled to pixels later, so they must not be rounded to whole numbers.
    tree.disable_rounding();
    let screen_node = UiNode { size: screen, align: UiAlign::Start, ..UiNode::default() };
    let root = tree.new_leaf(style(&screen_node))?;
    let mut ids = Vec::<NodeId>::with_capacity(items.len());
    for (index, item) in items.iter().enumerate() {
        let parent = item.parent.map(|parent| parent - first);
        let mut style = style(&item.node);
        if parent.is_some_and(|parent| resists_stretching(item, &items[parent].node)) {
            style.align_self = Some(AlignItems::CENTER);
        }
        ids.push(tree.new_leaf_with_context(style, index)?);
        tree.add_child(parent.map_or(root, |parent| ids[parent]), ids[index])?;
    }

    let available = Size { width: screen.x, height: screen.y }.map(AvailableSpace::Definite);
    tree.compute_layout_with_measure(root, available, |inputs, _, index, style| {
        let measure = |_, available: Size<AvailableSpace>| {
            let size = index.zip(measurer).map_or(Vec2::ZERO, |(index, measurer)| {
                let FlexItem { content, node, .. } = &mut items[*index];
                content.measure(measurer, node, available.width).map(sanitize)
            });
            Size { width: size.x, height: size.y }
        };
        taffy::compute_leaf_layout(inputs, style, |_, _| 0.0, measure)
    })?;

    for (index, id) in ids.into_iter().enumerate() {
        let parent_size = items[index].parent.map_or(screen, |parent| items[parent - first].size);
        let (item, solved) = (&mut items[index], tree.layout(id)?);
        let margin = item.node.margin;
        item.size = Vec2::new(solved.size.width, solved.size.height);
        item.corner = match item.node.anchor.point() {
            Some(point) => margin + (parent_size - 2.0 * margin - item.size) * point,
            None => Vec2::new(solved.location.x, solved.location.y),
        };
    }
    Ok(())
}

/// Whether an item is centred instead of being stretched by its parent. That applies to a picture,
/// and to an item with a size of its own.
fn resists_stretching(FlexItem { node, content, .. }: &FlexItem, parent: &UiNode) -> bool {
    let across = usize::from(parent.direction == UiDirection::Row);
    let has_size = node.size[across] > 0.0 || node.share[across] > 0.0;
    parent.align == UiAlign::Stretch
        && node.anchor == UiAnchor::Flow
        && (has_size || content.is_picture())
}

fn sides<T>(space: Vec2, length: fn(f32) -> T) -> Rect<T> {
    Rect { left: space.x, right: space.x, top: space.y, bottom: space.y }.map(length)
}

/// Translates a node into taffy's style.
fn style(node: &UiNode) -> Style {
    let side = |axis: usize| match (node.share[axis], node.size[axis]) {
        (0.0, 0.0) => Dimension::auto(),
        (0.0, size) => Dimension::length(size),
        (share, _) => Dimension::percent(share),
    };
    let (gap, is_flowing) = (LengthPercentage::length(node.gap), node.anchor == UiAnchor::Flow);
    Style {
        position: if is_flowing { Position::Relative } else { Position::Absolute },
        inset: match node.anchor {
            UiAnchor::Fill => sides(Vec2::ZERO, LengthPercentageAuto::length),
            _ => Rect::auto(),
        },
        size: Size { width: side(0), height: side(1) },
        margin: sides(node.margin, LengthPercentageAuto::length),
        padding: sides(node.padding, LengthPercentage::length),
        gap: Size { width: gap, height: gap },
        flex_grow: node.grow,
        flex_shrink: if node.size == Vec2::ZERO { 1.0 } else { 0.0 },
        flex_wrap: if node.wrap { FlexWrap::Wrap } else { FlexWrap::NoWrap },
        flex_direction: match node.direction {
            UiDirection::Column => FlexDirection::Column,
            UiDirection::Row => FlexDirection::Row,
        },
        justify_content: match node.justify {
            UiJustify::Start => AlignContent::START,
            UiJustify::Center => AlignContent::CENTER,
            UiJustify::End => AlignContent::END,
            UiJustify::SpaceBetween => AlignContent::SPACE_BETWEEN,
            UiJustify::SpaceEvenly => AlignContent::SPACE_EVENLY,
        },
        align_items: match node.align {
            UiAlign::Stretch => AlignItems::STRETCH,
            UiAlign::Start => AlignItems::START,
            UiAlign::Center => AlignItems::CENTER,
            UiAlign::End => AlignItems::END,
        },
        align_content: AlignContent::START,
        ..Style::default()
    }
}
