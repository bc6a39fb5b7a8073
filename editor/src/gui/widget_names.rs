//! Records the widgets' areas by name, so that tests and tools can find and click them.

use std::fmt::Display;

use super::{Gui, Rect};

/// Each marked widget's name and area in this frame; `None` unless recording is on.
pub(super) type WidgetNames = Option<Vec<(String, Rect)>>;

impl Gui {
    /// The area of the last widget.
    pub fn item_rect(&self) -> Rect {
        Rect { min: self.item_rect_min().into(), max: self.item_rect_max().into() }
    }

    /// Names the last widget for [`Offscreen::find`](crate::Offscreen::find). In a window, it does
    /// nothing.
    pub fn mark(&self, name: impl Display) {
        self.mark_area(name, self.item_rect());
    }

    /// Names a part of the last widget, as [`mark`](Self::mark) names the whole.
    pub fn mark_area(&self, name: impl Display, area: Rect) {
        if let Some(widget_names) = &mut *self.widget_names.borrow_mut()
            && self.is_item_visible()
        {
            widget_names.push((name.to_string(), area));
        }
    }

    pub(crate) fn record_widget_names(&mut self) {
        *self.widget_names.get_mut() = Some(Vec::new());
    }

    pub(crate) fn widget_names(&self) -> Vec<(String, Rect)> {
        self.widget_names.borrow().clone().unwrap_or_default()
    }
}
