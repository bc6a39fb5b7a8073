//! The viewport's tools and toggles, on its toolbar, in the View menu and on the keyboard.

use filbert::glam::{Vec2, vec2};
use filbert::scene::Key;
use imgui::StyleVar;
use lucide_icons::Icon;

use super::SceneView;
use crate::gui::input::{Chord, EventQueue};
use crate::gui::theme;
use crate::{Gui, Rect};

const GAP: f32 = 2.0;
const MARGIN: f32 = 4.0;

/// What the left button does in the viewport. See [`Editor::add_tool`](crate::Editor::add_tool).
#[derive(Clone, Copy, Debug)]
pub struct Tool {
    name: &'static str,
    icon: Icon,
    key: Option<Key>,
}

impl Tool {
    /// Selects, and shows no gizmo.
    pub const SELECT: Self = Self::new("Select", Icon::MousePointer2).with_key(Key::Q);
    /// Selects and moves.
    pub const MOVE: Self = Self::new("Move", Icon::Move).with_key(Key::W);
    /// Selects and rotates.
    pub const ROTATE: Self = Self::new("Rotate", Icon::RotateCw).with_key(Key::E);
    /// Selects and scales.
    pub const SCALE: Self = Self::new("Scale", Icon::Scaling).with_key(Key::R);
    pub(super) const BUILT_IN: [Self; 4] = [Self::SELECT, Self::MOVE, Self::ROTATE, Self::SCALE];

    /// Creates a tool. Its name must be unique.
    pub const fn new(name: &'static str, icon: Icon) -> Self {
        Self { name, icon, key: None }
    }

    /// The same tool, with a shortcut key.
    #[must_use]
    pub const fn with_key(self, key: Key) -> Self {
        Self { key: Some(key), ..self }
    }

    /// The name that its tooltip shows.
    pub const fn name(self) -> &'static str {
        self.name
    }
}

impl Default for Tool {
    fn default() -> Self {
        Self::MOVE
    }
}

impl PartialEq for Tool {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// A view option, with a toolbar button, a menu item and perhaps a shortcut.
struct Toggle {
    name: &'static str,
    icon: Icon,
    key: Option<Key>,
    is_on: fn(&SceneView) -> bool,
    flip: fn(&mut SceneView),
}

const LOCAL: Toggle = Toggle {
    name: "Local axes",
    icon: Icon::Axis3d,
    key: Some(Key::X),
    is_on: |view| view.is_local,
    flip: |view| view.is_local ^= true,
};
const SNAP: Toggle = Toggle {
    name: "Snap",
    icon: Icon::Magnet,
    key: Some(Key::S),
    is_on: |view| view.snapping.is_on,
    flip: |view| view.snapping.is_on ^= true,
};
const VIEW_2D: Toggle = Toggle {
    name: "2D view",
    icon: Icon::Square,
    key: Some(Key::D2),
    is_on: |view| view.camera.is_2d,
    flip: |view| view.camera.is_2d = true,
};
const VIEW_3D: Toggle = Toggle {
    name: "3D view",
    icon: Icon::Box,
    key: Some(Key::D3),
    is_on: |view| !view.camera.is_2d,
    flip: |view| view.camera.is_2d = false,
};
const FRAME: Toggle = Toggle {
    name: "Frame the selection",
    icon: Icon::Focus,
    key: Some(Key::F),
    is_on: |_| false,
    flip: SceneView::frame_selection,
};
const GRID: Toggle = Toggle {
    name: "Grid",
    icon: Icon::Grid3x3,
    key: Some(Key::G),
    is_on: |view| !view.hides_grid,
    flip: |view| view.hides_grid ^= true,
};
const ICONS: Toggle = Toggle {
    name: "Camera and light icons",
    icon: Icon::Lightbulb,
    key: None,
    is_on: |view| !view.hides_icons,
    flip: |view| view.hides_icons ^= true,
};
const COLLIDERS: Toggle = Toggle {
    name: "All colliders",
    icon: Icon::SquareDashed,
    key: Some(Key::C),
    is_on: |view| view.shows_all_colliders,
    flip: |view| view.shows_all_colliders ^= true,
};
const GAME: Toggle = Toggle {
    name: "Game view",
    icon: Icon::Gamepad2,
    key: Some(Key::D0),
    is_on: SceneView::is_game_view,
    flip: |view| view.game_view[usize::from(view.is_playing)] ^= true,
};
const TOGGLES: [&[Toggle]; 4] =
    [&[LOCAL, SNAP], &[VIEW_2D, VIEW_3D, FRAME], &[GRID, ICONS, COLLIDERS], &[GAME]];

impl SceneView {
    /// The active tool.
    pub fn tool(&self) -> Tool {
        self.tool
    }

    /// Activates a tool, and leaves the game view, where tools don't work.
    pub fn set_tool(&mut self, tool: Tool) {
        self.tool = tool;
        self.game_view[usize::from(self.is_playing)] = false;
    }

    pub(crate) fn add_tool(&mut self, tool: Tool) {
        self.tools.push(tool);
    }

    fn all_tools(&self) -> Vec<Tool> {
        Tool::BUILT_IN.into_iter().chain(self.tools.iter().copied()).collect()
    }

    /// Handles the shortcuts. They work without the focus, because users often select in the
    /// hierarchy and then press a tool's key.
    pub(super) fn read_keys(&mut self, ui: &Gui, queue: &EventQueue) {
        let is_blocked = ui.is_any_item_active() || ui.io().want_text_input || ui.has_open_popup();
        if is_blocked || queue.chords.is_empty() {
            return;
        }
        let pressed =
            |key: Option<Key>| key.is_some_and(|it| queue.chords.contains(&Chord::plain(it)));
        self.tool =
            self.all_tools().into_iter().rfind(|tool| pressed(tool.key)).unwrap_or(self.tool);
        TOGGLES.into_iter().flatten().filter(|it| pressed(it.key)).for_each(|it| (it.flip)(self));
    }

    /// Draws the View menu's items for the toggles.
    pub(crate) fn menu(&mut self, ui: &Gui) {
        for toggle in TOGGLES.into_iter().flatten() {
            if ui.command(toggle.name, key_name(toggle.key), (toggle.is_on)(self), true) {
                (toggle.flip)(self);
            }
        }
    }

    /// Draws the toolbar along the top. In a narrow panel, it wraps.
    pub(super) fn toolbar(&mut self, ui: &Gui) {
        let _padding = ui.push_style_var(StyleVar::WindowPadding([8.0, 8.0]));
        let mut bar = ToolbarLayout::new(ui);
        let has_tools = !self.is_game_view();
        let enabled = ui.begin_enabled(has_tools);
        for tool in self.all_tools() {
            if bar.button(tool.icon, has_tools && tool == self.tool, tool.name, tool.key) {
                self.tool = tool;
            }
        }
        drop(enabled);
        for group in TOGGLES {
            bar.divider();
            for Toggle { name, icon, key, is_on, flip } in group {
                let is_usable = has_tools || *name == GAME.name;
                let _enabled = ui.begin_enabled(is_usable);
                if bar.button(*icon, is_usable && is_on(self), name, *key) {
                    flip(self);
                }
                if *name == SNAP.name && bar.button(Icon::ChevronDown, false, "Snap steps", None) {
                    ui.open_popup("snap steps");
                }
            }
        }
        ui.popup("snap steps", || self.snapping.form(ui));
        let (left, bottom) = (bar.room.min.x, bar.at.y + ui.frame_height() + MARGIN);
        let edge = Rect { min: vec2(left, bottom - 1.0), max: vec2(bar.room.max.x, bottom) };
        ui.paint_box(edge, theme::BACKDROP);
        ui.set_cursor_screen_pos([left, bottom]);
    }
}

fn key_name(key: Option<Key>) -> &'static str {
    let name = key.map_or("", Key::name);
    // The digits are named D0 to D9.
    name.strip_prefix('D').filter(|digit| digit.len() == 1).unwrap_or(name)
}

struct ToolbarLayout<'a> {
    ui: &'a Gui,
    room: Rect,
    at: Vec2,
}

impl<'a> ToolbarLayout<'a> {
    fn new(ui: &'a Gui) -> Self {
        let room = ui.next_rect(ui.content_region_avail());
        Self { ui, room, at: room.min + MARGIN }
    }

    fn button(&mut self, icon: Icon, is_on: bool, name: &str, key: Option<Key>) -> bool {
        let (side, left) = (self.ui.frame_height(), self.room.min.x + MARGIN);
        if self.at.x + side > self.room.max.x && self.at.x > left {
            self.at = vec2(left, self.at.y + side + GAP);
        }
        self.ui.set_cursor_screen_pos(self.at.to_array());
        self.at.x += side + GAP;
        let note = key.map_or(String::new(), |_| format!("({})", key_name(key)));
        self.ui.icon_toggle(icon, is_on, name, &note)
    }

    fn divider(&mut self) {
        let min = self.at + vec2(MARGIN, MARGIN);
        let max = min + vec2(1.0, self.ui.frame_height() - 2.0 * MARGIN);
        self.ui.paint_box(Rect { min, max }, theme::faded(theme::MUTED, 0.3));
        self.at.x += 2.0 * MARGIN + GAP + 1.0;
    }
}
