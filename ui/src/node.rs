//! Where an element goes, and how it arranges its children.

use filbert_ecs::Reflect;
use glam::Vec2;

/// A box on the screen, laid out within its parent's. Lengths are in UI units, and Y goes down.
///
/// Adding a panel, an image, a label or a button to an entity adds its node. An element whose
/// parent has no node is placed on the screen. With no size or share, it fits its children, or
/// else its label or image. An inactive entity takes no space. A tree is laid out again only when
/// something that affects its sizes changes.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(label = "UI node")]
pub struct UiNode {
    /// Where it goes in its parent, or on the screen.
    pub anchor: UiAnchor,
    /// Moves it from there, without moving its siblings.
    pub offset: Vec2,
    /// Its width and height. Where one is 0, it fits its contents.
    pub size: Vec2,
    /// Its width and height as fractions of its parent's. Where one is 0, its size applies instead.
    pub share: Vec2,
    /// The space around it: to the left and right, and above and below.
    pub margin: Vec2,
    /// The space between its edges and its contents.
    pub padding: Vec2,
    /// Its share of the spare space along its parent's direction.
    #[reflect(range = 0.0..)]
    pub grow: f32,
    /// Whether its children form a column or a row.
    pub direction: UiDirection,
    /// Where its children go along that direction.
    pub justify: UiJustify,
    /// Where its children go across that direction.
    pub align: UiAlign,
    /// The space between its children.
    #[reflect(range = 0.0..)]
    pub gap: f32,
    /// Whether children that don't fit start a new row or column.
    pub wrap: bool,
    /// Magnifies it and its children about its anchor, without moving its siblings.
    #[reflect(range = 0.0..)]
    pub scale: f32,
    /// Fades it and its children.
    #[reflect(range = 0.0..=1.0)]
    pub opacity: f32,
    /// Whether it and its children are shown. A hidden element takes no space.
    pub visible: bool,
    /// Whether only the buttons within it, and those drawn over it, can be used while it shows.
    pub modal: bool,
}

impl Default for UiNode {
    fn default() -> Self {
        Self {
            anchor: UiAnchor::default(),
            offset: Vec2::ZERO,
            size: Vec2::ZERO,
            share: Vec2::ZERO,
            margin: Vec2::ZERO,
            padding: Vec2::ZERO,
            grow: 0.0,
            direction: UiDirection::default(),
            justify: UiJustify::default(),
            align: UiAlign::default(),
            gap: 0.0,
            wrap: false,
            scale: 1.0,
            opacity: 1.0,
            visible: true,
            modal: false,
        }
    }
}

/// Where a [`UiNode`] goes. All but `Flow` take it out of its parent's row or column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
pub enum UiAnchor {
    /// After its siblings, in its parent's row or column.
    #[default]
    Flow,
    /// Over the whole of its parent.
    Fill,
    /// In its parent's top left corner.
    TopLeft,
    /// In the middle of its parent's top edge.
    Top,
    /// In its parent's top right corner.
    TopRight,
    /// In the middle of its parent's left edge.
    Left,
    /// In the middle of its parent.
    Center,
    /// In the middle of its parent's right edge.
    Right,
    /// In its parent's bottom left corner.
    BottomLeft,
    /// In the middle of its parent's bottom edge.
    Bottom,
    /// In its parent's bottom right corner.
    BottomRight,
}

impl UiAnchor {
    /// The point at which an element is pinned to its parent, as a fraction of each one's size.
    pub(super) fn point(self) -> Option<Vec2> {
        let (x, y) = match self {
            Self::Flow | Self::Fill => return None,
            Self::TopLeft => (0.0, 0.0),
            Self::Top => (0.5, 0.0),
            Self::TopRight => (1.0, 0.0),
            Self::Left => (0.0, 0.5),
            Self::Center => (0.5, 0.5),
            Self::Right => (1.0, 0.5),
            Self::BottomLeft => (0.0, 1.0),
            Self::Bottom => (0.5, 1.0),
            Self::BottomRight => (1.0, 1.0),
        };
        Some(Vec2::new(x, y))
    }
}

/// Whether a [`UiNode`]'s children form a column or a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum UiDirection {
    /// From top to bottom.
    #[default]
    Column,
    /// From left to right.
    Row,
}

/// Where children go along their row or column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum UiJustify {
    /// Together at the left or top.
    #[default]
    Start,
    /// Together in the middle.
    Center,
    /// Together at the right or bottom.
    End,
    /// Spread out, with the first and last at the ends.
    SpaceBetween,
    /// Spread out, with as much space at the ends as between them.
    SpaceEvenly,
}

/// Where children go across their row or column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum UiAlign {
    /// From side to side. Pictures, and children with a size of their own, go in the middle.
    #[default]
    Stretch,
    /// At the left or top.
    Start,
    /// In the middle.
    Center,
    /// At the right or bottom.
    End,
}

/// Optional settings for a whole tree of elements. Put it on the root element.
///
/// Trees of the same order are stacked by their ids.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(label = "UI canvas")]
pub struct UiCanvas {
    /// The tree is scaled so that this many units just fit the screen. With 0, a unit is a pixel.
    pub design_size: Vec2,
    /// Higher trees cover lower ones.
    pub order: i16,
}

impl Default for UiCanvas {
    fn default() -> Self {
        Self { design_size: Vec2::new(1280.0, 720.0), order: 0 }
    }
}

impl UiCanvas {
    /// How many pixels make one UI unit on a screen of this size.
    pub(super) fn scale(&self, screen: Vec2) -> f32 {
        let scale = |pixels: f32, units: f32| (units > 0.0).then(|| pixels / units);
        let scales = [scale(screen.x, self.design_size.x), scale(screen.y, self.design_size.y)];
        scales.into_iter().flatten().reduce(f32::min).map_or(1.0, |it| it.clamp(1e-3, 1e3))
    }
}
