//! The presses and releases of a frame or a fixed step, in the order in which they came.

use filbert_ecs::Reflect;
use glam::Vec2;

use crate::{Button, MouseButton};

/// Once this many changes are queued for fixed steps, one that repeats a queued change is dropped.
const MAX_QUEUED: usize = 256;

/// A button going down or coming up.
#[derive(Clone, Copy, Debug, Default, Reflect)]
pub struct ButtonChange {
    pub(super) code: u16,
    /// Whether it went down.
    pub is_down: bool,
    /// Whether it came up because the window lost the focus, and not because the player let go.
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

/// The button changes and the scrolling of one frame or fixed step, or those queued for later ones.
#[derive(Clone, Debug, Default, Reflect)]
pub(super) struct Changes {
    pub list: Vec<ButtonChange>,
    pub scroll: Vec2,
}

impl Changes {
    pub fn clear(&mut self) {
        self.list.clear();
        self.scroll = Vec2::ZERO;
    }

    pub fn has(&self, button: Button, is_down: bool) -> bool {
        self.list.iter().any(|change| change.button() == button && change.is_down == is_down)
    }

    /// Queues a change for fixed steps. The queue is bounded, since a fixed step may never run.
    pub fn push_bounded(&mut self, change: ButtonChange) {
        if self.list.len() < MAX_QUEUED || !self.has(change.button(), change.is_down) {
            self.list.push(change);
        }
    }

    /// Moves the scrolling, and each button's first press and first release, from `queued` to here.
    pub fn take_first_from(&mut self, queued: &mut Self) {
        self.scroll = std::mem::take(&mut queued.scroll);
        queued.list.retain(|&change| {
            let is_repeat = self.has(change.button(), change.is_down);
            self.list.extend((!is_repeat).then_some(change));
            is_repeat
        });
    }

    /// Keeps only one release of each button, as if it had happened at `cursor`.
    pub fn keep_releases(&mut self, cursor: Option<Vec2>) {
        self.list.retain(|change| !change.is_down);
        self.list.sort_by_key(|change| change.code);
        self.list.dedup_by_key(|change| change.code);
        self.list.iter_mut().for_each(|change| change.cursor = cursor);
        self.scroll = Vec2::ZERO;
    }

    /// The cursor's position at the first mouse press, or at the first release if there is no
    /// press.
    pub fn click_position(&self) -> Option<Vec2> {
        let is_click = |change: &&ButtonChange| {
            !change.is_cancelled && MouseButton::from_code(change.code).is_some()
        };
        self.list.iter().filter(is_click).min_by_key(|change| !change.is_down)?.cursor
    }
}
