//! The presses and releases of a frame or a fixed step, in the order in which they came.

use filbert_ecs::Reflect;
use glam::Vec2;

use super::{Button, MouseButton};

/// Past this many, further presses of a button that already waits for a fixed step are dropped.
const MAX_WAITING: usize = 256;

/// A button going down or coming up.
#[derive(Clone, Copy, Debug, Default, Reflect)]
pub struct ButtonChange {
    pub(super) code: u16,
    /// Whether it went down.
    pub is_down: bool,
    /// It came up because the window lost the focus, and not because the player let go.
    pub is_cancelled: bool,
    /// Where the cursor was at that moment, if that was known.
    pub cursor: Option<Vec2>,
}

impl ButtonChange {
    /// The key, button or action that changed.
    pub fn button(&self) -> Button {
        Button(self.code)
    }
}

/// What happened in some span of time.
#[derive(Clone, Debug, Default, Reflect)]
pub(super) struct Edges {
    pub list: Vec<ButtonChange>,
    pub scroll: Vec2,
}

impl Edges {
    pub fn clear(&mut self) {
        self.list.clear();
        self.scroll = Vec2::ZERO;
    }

    pub fn has(&self, button: Button, is_down: bool) -> bool {
        self.list.iter().any(|edge| edge.button() == button && edge.is_down == is_down)
    }

    /// Adds an edge for fixed steps, which may never come.
    pub fn push_bounded(&mut self, edge: ButtonChange) {
        if self.list.len() < MAX_WAITING || !self.has(edge.button(), edge.is_down) {
            self.list.push(edge);
        }
    }

    /// Takes the scrolling, and each button's first press and first release.
    pub fn take_first_from(&mut self, waiting: &mut Self) {
        self.scroll = std::mem::take(&mut waiting.scroll);
        waiting.list.retain(|&edge| {
            let is_repeat = self.has(edge.button(), edge.is_down);
            self.list.extend((!is_repeat).then_some(edge));
            is_repeat
        });
    }

    /// Keeps only one release of each button, as if it had happened at `cursor`.
    pub fn keep_releases(&mut self, cursor: Option<Vec2>) {
        self.list.retain(|edge| !edge.is_down);
        self.list.sort_by_key(|edge| edge.code);
        self.list.dedup_by_key(|edge| edge.code);
        self.list.iter_mut().for_each(|edge| edge.cursor = cursor);
        self.scroll = Vec2::ZERO;
    }

    /// Where a mouse button first went down, or else where one first came up.
    pub fn click_position(&self) -> Option<Vec2> {
        let is_click = |edge: &&ButtonChange| {
            !edge.is_cancelled && MouseButton::from_code(edge.code).is_some()
        };
        self.list.iter().filter(is_click).min_by_key(|edge| !edge.is_down)?.cursor
    }
}
