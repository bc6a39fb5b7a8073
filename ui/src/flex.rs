//! Sizing one tree of elements with taffy's flexbox.

use filbert_ecs::Entity;
use glam::Vec2;
use taffy::{
    AlignContent, AlignItems, AvailableSpace, Dimension, FlexDirection, FlexWrap, LengthPercentage,
    LengthPercentageAuto, NodeId, Position, Rect, Size, Style, TaffyResult, TaffyTree,
};

use super::{UiAlign, UiAnchor, UiDirection, UiImage, UiJustify, UiLabel, UiNode};

/// Longer lengths count as this, so that sums stay finite.
const LONGEST: f32 = 1e6;
/// How many widths a label's size is remembered at.
const REMEMBERED: usize = 16;

/// Measures labels and images for a [`UiLayout`](crate::UiLayout). The renderer provides one. Sizes
/// decide which button a click hits, so they must be the same on every machine.
pub trait UiMeasurer: Send + Sync {
    /// A label's size in UI units when its lines wrap at `width`. A width of 0 means no wrapping.
    fn label_size(&self, label: &UiLabel, width: f32) -> Vec2;

    /// The size of an image's whole texture, in texels.
    fn texture_size(&self, image: &UiImage) -> Vec2;

    /// A number that changes whenever earlier sizes may be out of date, as after a font reloads.
    fn revision(&self) -> u64;
}

/// What gives an element with no children its size.
#[derive(Clone, Debug, Default)]
pub(super) enum Content {
    #[default]
    None,
    /// With its size at each width that has been tried.
    Label(UiLabel, Vec<(f32, Vec2)>),
    Image(UiImage),
}

impl Content {
    /// Follows an element's components, and says whether its size may have changed.
    pub fn update(&mut self, label: Option<&UiLabel>, image: Option<&UiImage>) -> bool {
        let image = image.map(|image| UiImage { color: filbert_scene::Color::WHITE, ..*image });
        let shape = |it: &UiLabel| (it.font, it.size.to_bits(), it.wrap);
        *self = match (&*self, label, image) {
            (Self::Label(old, _), Some(new), _)
                if old.text == new.text && shape(old) == shape(new) =>
            {
                return false;
            }
            (Self::Image(old), None, Some(new)) if *old == new => return false,
            (Self::None, None, None) => return false,
            (_, Some(label), _) => Self::Label(label.clone(), Vec::new()),
            (_, None, image) => image.map_or(Self::None, Self::Image),
        };
        true
    }

    /// Whether stretching would distort it.
    fn is_picture(&self) -> bool {
        let Self::Image(UiImage { nine_slice: it, texture, .. }) = self else { return false };
        texture.id().is_some() && (it.left | it.right | it.top | it.bottom) == 0
    }

    fn measure(&mut self, ruler: &dyn UiMeasurer, node: &UiNode, room: AvailableSpace) -> Vec2 {
        let is_picture = self.is_picture();
        match self {
            Self::Label(label, sizes) => {
                let width = match room {
                    AvailableSpace::Definite(width) if label.wrap => width.max(label.size),
                    AvailableSpace::MinContent if label.wrap => label.size,
                    _ => 0.0,
                };
                if let Some(&(_, size)) = sizes.iter().find(|known| known.0 == width) {
                    return size;
                }
                let size = ruler.label_size(label, width);
                sizes.truncate(REMEMBERED - 1);
                sizes.push((width, size));
                size
            }
            Self::Image(image) if is_picture => {
                let region = Vec2::new(image.region.width.into(), image.region.height.into());
                let texels =
                    if region.min_element() > 0.0 { region } else { ruler.texture_size(image) };
                // With one side given, the other keeps the picture's shape.
                let scale = (node.size / texels).max_element();
                texels * if scale > 0.0 { scale } else { 1.0 }
            }
            _ => Vec2::ZERO,
        }
    }
}

/// An element as flexbox sees it.
#[derive(Clone, Debug)]
pub(super) struct Item {
    pub entity: Entity,
    /// Its parent's place in the list of all items, which is before its own.
    pub parent: Option<usize>,
    /// From [`sizing`].
    pub node: UiNode,
    pub content: Content,
    /// From its parent's top left, in units.
    pub corner: Vec2,
    pub size: Vec2,
}

/// Makes a number safe to compute with. NaN counts as 0.
pub(super) fn bounded(number: f32) -> f32 {
    if number.is_nan() { 0.0 } else { number.clamp(-LONGEST, LONGEST) }
}

/// The fields that affect sizes, made safe. The others are left at their defaults.
pub(super) fn sizing(node: &UiNode) -> UiNode {
    let length = |number: f32| bounded(number).max(0.0);
    UiNode {
        anchor: node.anchor,
        size: node.size.map(length),
        share: node.share.map(|share| length(share).min(4.0)),
        margin: node.margin.map(bounded),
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

/// Sets the corners and sizes of a tree whose top is at place `first` among all items.
pub(super) fn solve(
    items: &mut [Item],
    first: usize,
    screen: Vec2,
    ruler: Option<&dyn UiMeasurer>,
) -> TaffyResult<()> {
    let mut tree = TaffyTree::<usize>::with_capacity(items.len() + 1);
    // Units are not pixels.
    tree.disable_rounding();
    let whole = UiNode { size: screen, align: UiAlign::Start, ..UiNode::default() };
    let top = tree.new_leaf(style(&whole))?;
    let mut ids = Vec::<NodeId>::with_capacity(items.len());
    for (index, item) in items.iter().enumerate() {
        let parent = item.parent.map(|parent| parent - first);
        let mut style = style(&item.node);
        if parent.is_some_and(|parent| resists_stretching(item, &items[parent].node)) {
            style.align_self = Some(AlignItems::CENTER);
        }
        ids.push(tree.new_leaf_with_context(style, index)?);
        tree.add_child(parent.map_or(top, |parent| ids[parent]), ids[index])?;
    }

    let room = Size { width: screen.x, height: screen.y }.map(AvailableSpace::Definite);
    tree.compute_layout_with_measure(top, room, |inputs, _, index, style| {
        let measure = |_, room: Size<AvailableSpace>| {
            let size = index.zip(ruler).map_or(Vec2::ZERO, |(index, ruler)| {
                let Item { content, node, .. } = &mut items[*index];
                content.measure(ruler, node, room.width).map(bounded)
            });
            Size { width: size.x, height: size.y }
        };
        taffy::compute_leaf_layout(inputs, style, |_, _| 0.0, measure)
    })?;

    for (index, id) in ids.into_iter().enumerate() {
        let around = items[index].parent.map_or(screen, |parent| items[parent - first].size);
        let (item, found) = (&mut items[index], tree.layout(id)?);
        let margin = item.node.margin;
        item.size = Vec2::new(found.size.width, found.size.height);
        item.corner = match item.node.anchor.point() {
            Some(point) => margin + (around - 2.0 * margin - item.size) * point,
            None => Vec2::new(found.location.x, found.location.y),
        };
    }
    Ok(())
}

fn resists_stretching(Item { node, content, .. }: &Item, parent: &UiNode) -> bool {
    let across = usize::from(parent.direction == UiDirection::Row);
    let has_size = node.size[across] > 0.0 || node.share[across] > 0.0;
    parent.align == UiAlign::Stretch
        && node.anchor == UiAnchor::Flow
        && (has_size || content.is_picture())
}

fn sides<T>(room: Vec2, length: fn(f32) -> T) -> Rect<T> {
    Rect { left: room.x, right: room.x, top: room.y, bottom: room.y }.map(length)
}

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
