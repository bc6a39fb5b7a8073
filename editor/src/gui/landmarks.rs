//! Where the widgets are, by name, so that tests and tools can click them.

use std::fmt::Display;

use filbert::glam::Vec2;

use super::Gui;

/// An area of the display, in points from its top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    /// The top left corner.
    pub min: Vec2,
    /// The bottom right corner.
    pub max: Vec2,
}

impl Rect {
    /// The width and height.
    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    /// The middle.
    pub fn centre(self) -> Vec2 {
        self.min.midpoint(self.max)
    }

    /// Whether a point lies inside.
    pub fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.min).all() && point.cmplt(self.max).all()
    }
}

/// `None` unless somebody has asked for them.
pub(super) type Landmarks = Option<Vec<(String, Rect)>>;

impl Gui {
    /// The area of the last widget.
    pub fn item_rect(&self) -> Rect {
        Rect { min: self.item_rect_min().into(), max: self.item_rect_max().into() }
    }

    /// Names the last widget for [`Offscreen::find`](crate::Offscreen::find). Free in a window.
    pub fn mark(&self, name: impl Display) {
        self.mark_area(name, self.item_rect());
    }

    /// Names a part of the last widget, as [`mark`](Self::mark) names the whole.
    pub fn mark_area(&self, name: impl Display, area: Rect) {
        if let Some(landmarks) = &mut *self.landmarks.borrow_mut()
            && self.is_item_visible()
        {
            landmarks.push((name.to_string(), area));
        }
    }

    pub(crate) fn record_landmarks(&mut self) {
        *self.landmarks.get_mut() = Some(Vec::new());
    }

    pub(crate) fn landmarks(&self) -> Vec<(String, Rect)> {
        self.landmarks.borrow().clone().unwrap_or_default()
    }
}
