//! Widgets that show any text literally, and load the glyphs that it needs.

use std::borrow::Cow;

use filbert::glam::{Vec2, vec2};
use imgui::{
    FontStackToken, ItemHoveredFlags, SelectableFlags, StyleColor, StyleVar, WindowFocusedFlags,
};
use lucide_icons::Icon;

use super::theme::{self, Rgba};
use super::{Face, Gui, Rect};

/// Lines are cut at this many characters, more than ever fit, to bound the cost of a huge name.
const LINE_LIMIT: usize = 400;
/// Room for an icon and the gap after it.
const ICON_WIDTH: f32 = 21.0;

impl Gui {
    /// Makes sure that the font gets the glyphs of `text`.
    pub fn load_glyphs(&self, text: &str) {
        if !text.is_ascii() {
            let mut fonts = self.fonts.borrow_mut();
            text.chars().for_each(|character| _ = fonts.request(character));
        }
    }

    pub(crate) fn glyph(&self, icon: Icon) -> String {
        let ready = self.fonts.borrow_mut().request(icon.unicode());
        if ready { icon.unicode().into() } else { " ".into() }
    }

    pub(crate) fn push_face(&self, face: Face) -> FontStackToken<'_> {
        self.push_font(self.fonts.borrow().face(face))
    }

    /// Text that wraps at the edge of the window.
    pub fn label(&self, color: [f32; 4], text: &str) {
        self.load_glyphs(text);
        let _wrap = self.push_text_wrap_pos();
        self.text_colored(color, text);
    }

    /// The first line of `text`, cut with an ellipsis to fit `width`.
    pub(crate) fn fit<'a>(&self, text: &'a str, width: f32) -> Cow<'a, str> {
        let mut ends = text.char_indices().enumerate();
        let stop = ends.find(|&(count, (_, character))| count == LINE_LIMIT || character == '\n');
        let line = stop.map_or(text, |(_, (end, _))| &text[..end]);
        self.load_glyphs(line);
        if stop.is_none() && self.calc_text_size(line)[0] <= width {
            return line.into();
        }
        let room = width - self.calc_text_size("…")[0];
        let ends: Vec<usize> = line.char_indices().map(|(at, c)| at + c.len_utf8()).collect();
        let kept = ends.partition_point(|&end| self.calc_text_size(&line[..end])[0] <= room);
        format!("{}…", &line[..kept.checked_sub(1).map_or(0, |last| ends[last])]).into()
    }

    /// Paints an optional icon and a line of text over `area`, taking no room in the layout.
    pub(crate) fn paint_line(
        &self,
        area: Rect,
        icon: Option<(Icon, Rgba)>,
        color: Rgba,
        text: &str,
    ) {
        let mut at = vec2(area.min.x, area.centre().y - self.text_line_height() / 2.0).round();
        let list = self.get_window_draw_list();
        if let Some((icon, color)) = icon {
            list.add_text(at.to_array(), color, self.glyph(icon));
            at.x += ICON_WIDTH;
        }
        list.add_text(at.to_array(), color, self.fit(text, area.max.x - at.x));
    }

    /// Paints a line of text in the middle of `area`.
    pub(crate) fn paint_centred(&self, area: Rect, color: Rgba, text: &str) {
        let text = self.fit(text, area.size().x);
        let at = area.centre() - Vec2::from(self.calc_text_size(&text)) / 2.0;
        self.get_window_draw_list().add_text(at.round().to_array(), color, text);
    }

    pub(crate) fn paint_box(&self, area: Rect, color: Rgba) {
        let list = self.get_window_draw_list();
        let shape = list.add_rect(area.min.to_array(), area.max.to_array(), color);
        shape.filled(true).rounding(theme::ROUNDING).build();
    }

    pub(crate) fn paint_outline(&self, area: Rect, color: Rgba, thickness: f32) {
        let list = self.get_window_draw_list();
        list.add_rect(area.min.to_array(), area.max.to_array(), color).thickness(thickness).build();
    }

    /// Draws a tab with a fixed label. Returns a token for its page if it is the selected tab.
    pub(crate) fn tab(&self, label: &str) -> Option<imgui::TabItemToken<'_>> {
        let page = self.tab_item(label);
        self.mark(format_args!("tab/{label}"));
        page
    }

    /// The area that a widget of this size would take next.
    pub(crate) fn next_rect(&self, size: impl Into<Vec2>) -> Rect {
        let min = Vec2::from(self.cursor_screen_pos());
        Rect { min, max: min + size.into() }
    }

    /// Draws a blank, selectable, full-width row. Returns whether it was clicked.
    pub(crate) fn selectable_row(&self, selected: bool) -> bool {
        let hovered = self.style_color(StyleColor::Header);
        let _keep = selected.then(|| self.push_style_color(StyleColor::HeaderHovered, hovered));
        self.selectable_config("##row")
            .selected(selected)
            .flags(SelectableFlags::ALLOW_DOUBLE_CLICK)
            .size([0.0, self.text_line_height() + 2.0])
            .build()
    }

    /// Draws a row of a list or a menu, and returns whether it was clicked. `index` is the row's
    /// imgui id.
    pub(crate) fn row(&self, index: usize, icon: Option<Icon>, text: &str, selected: bool) -> bool {
        let _id = self.push_id_usize(index);
        let clicked = self.selectable_row(selected);
        let mut area = self.item_rect();
        (area.min.x, area.max.x) = (area.min.x + 4.0, area.max.x - 4.0);
        self.paint_line(area, icon.map(|icon| (icon, theme::MUTED)), theme::TEXT, text);
        self.mark(format_args!("row/{text}"));
        clicked
    }

    /// A drop-down list that shows `current`; `rows` fills it while it is open.
    pub(crate) fn drop_down(&self, current: &str, rows: impl FnOnce()) {
        let mut area = self.next_rect([self.calc_item_width(), self.frame_height()]);

        let flags = imgui::ComboBoxFlags::NO_ARROW_BUTTON | imgui::ComboBoxFlags::HEIGHT_LARGE;
        let list = self.begin_combo_with_flags("##choice", "", flags);
        if list.is_some() {
            rows();
            self.close_on_escape();
        }
        drop(list);
        let chevron = Rect { min: vec2(area.max.x - self.frame_height(), area.min.y), ..area };
        self.paint_centred(chevron, theme::MUTED, &self.glyph(Icon::ChevronDown));
        (area.min.x, area.max.x) = (area.min.x + 7.0, chevron.min.x);
        self.paint_line(area, None, theme::TEXT, current);
    }

    /// Draws a field for one line of text, and returns whether the text changed.
    pub fn text_field(&self, hint: &str, text: &mut String) -> bool {
        self.field(hint, text, false)
    }

    /// A text field that selects all its text when it gains the focus.
    pub(crate) fn rename_field(&self, hint: &str, text: &mut String) -> bool {
        self.field(hint, text, true)
    }

    fn field(&self, hint: &str, text: &mut String, replaces: bool) -> bool {
        let changed = self.input_text("##text", text).hint(hint).auto_select_all(replaces).build();
        if self.is_item_active() {
            self.text_input_area.set(self.item_rect());
        }
        self.load_glyphs(text);
        changed
    }

    /// Draws a flat square button, and returns whether it was clicked. `name` is its tooltip and
    /// its [widget name](Self::mark).
    pub fn icon_button(&self, icon: Icon, color: [f32; 4], name: &str) -> bool {
        let clicked = self.square_button(icon, [color, theme::CLEAR], name);
        self.hint(name);
        clicked
    }

    /// Draws a square button that is highlighted while `is_on`, and returns whether it was clicked.
    /// Its tooltip is `name` followed by `note`.
    pub fn icon_toggle(&self, icon: Icon, is_on: bool, name: &str, note: &str) -> bool {
        let lit = [theme::ACCENT, theme::faded(theme::ACCENT, 0.16)];
        let clicked =
            self.square_button(icon, if is_on { lit } else { [theme::MUTED, theme::CLEAR] }, name);
        if self.is_item_hovered() {
            self.hint(format!("{name} {note}").trim_end());
        }
        clicked
    }

    pub(crate) fn square_button(
        &self,
        icon: Icon,
        [color, background]: [Rgba; 2],
        name: &str,
    ) -> bool {
        let _id = self.push_id(name);
        let _flat = self.push_style_color(StyleColor::Button, background);
        let clicked = self.button_with_size("##icon", [self.frame_height(); 2]);
        let color = theme::faded(color, color[3] * self.clone_style().alpha);
        self.paint_centred(self.item_rect(), color, &self.glyph(icon));
        self.mark(name);
        clicked
    }

    /// Draws a menu item with a fixed label, and returns whether it was chosen.
    pub(crate) fn command(&self, label: &str, shortcut: &str, is_on: bool, enabled: bool) -> bool {
        // The spaces keep the longest label clear of its shortcut.
        let item = self.menu_item_config(label).shortcut(format!("    {shortcut}"));
        let chosen = item.selected(is_on).enabled(enabled).build();
        self.mark(format_args!("menu/{label}"));
        chosen
    }

    /// Draws a button with a fixed label, which is also its widget name. A `primary` button has the
    /// accent colour.
    pub(crate) fn text_button(&self, label: &'static str, width: f32, primary: bool) -> bool {
        let _colors = primary.then(|| {
            [
                (StyleColor::Button, theme::ACCENT),
                (StyleColor::ButtonHovered, theme::faded(theme::ACCENT, 0.85)),
                (StyleColor::ButtonActive, theme::faded(theme::ACCENT, 0.7)),
                (StyleColor::Text, theme::BACKDROP),
            ]
            .map(|(used, color)| self.push_style_color(used, color))
        });
        let clicked = self.button_with_size(label, [width, self.frame_height() + 4.0]);
        self.mark(label);
        clicked
    }

    /// Shows a tooltip when the pointer rests on the last widget.
    pub fn hint(&self, text: &str) {
        let flags = ItemHoveredFlags::DELAY_NORMAL | ItemHoveredFlags::ALLOW_WHEN_DISABLED;
        if !text.is_empty() && self.is_item_hovered_with_flags(flags) && !self.is_item_active() {
            let _padding = self.push_style_var(StyleVar::WindowPadding([8.0, 6.0]));
            self.load_glyphs(text);
            self.tooltip(|| {
                let _wrap = self.push_text_wrap_pos_with_pos(380.0);
                self.text(text);
            });
        }
    }

    /// Whether the current panel has the focus, and no text field, drag or menu is using the
    /// keyboard.
    pub fn has_spare_keys(&self) -> bool {
        let flags = WindowFocusedFlags::ROOT_AND_CHILD_WINDOWS;
        // `want_text_input` lags by a frame, so the key that ends typing is not taken for a
        // shortcut.
        let is_busy = self.is_any_item_active() || self.io().want_text_input;
        self.is_window_focused_with_flags(flags) && !is_busy && !self.has_open_popup()
    }

    /// Lets Escape close the menu or popup that is being drawn.
    pub(crate) fn close_on_escape(&self) {
        if self.is_key_pressed_no_repeat(imgui::Key::Escape) {
            self.close_current_popup();
        }
    }

    /// A muted note in the middle of a panel that has nothing to show.
    pub(crate) fn placeholder(&self, text: &str) {
        self.paint_centred(self.next_rect(self.content_region_avail()), theme::MUTED, text);
    }

    /// Calls `row` for the visible ones among `count` rows of equal height.
    pub(crate) fn visible_rows(&self, count: usize, mut row: impl FnMut(usize)) {
        let clipper = imgui::ListClipper::new(count.try_into().unwrap_or(i32::MAX));
        clipper.begin(self).iter().for_each(|index| row(index as usize));
    }
}
