//! Property rows for a reflected value of any shape. A form changes nothing itself: it collects
//! patches.

use std::collections::HashMap;
use std::path::PathBuf;

use filbert::assets::{OverrideScope, Overrides};
use filbert::ecs::prelude::*;
use filbert::ecs::reflect::{Field, Shape, Step, Value};
use filbert::glam::{Quat, Vec3, vec2};
use filbert::scene::{Curve, Gradient, ScriptSlot};
use imgui::MouseButton;

use super::patch::{Patch, PatchOp};
use super::prefab::{OverrideAction, override_menu};
use super::references::Picker;
use super::shapes::guess_shape;
use crate::gui::theme;
use crate::panels::Thumbnails;
use crate::{Document, Gui, Rect};

/// The minimum and maximum of a numeric field.
pub(super) type Range = Option<(f64, f64)>;

/// What forms keep from one frame to the next.
#[derive(Default)]
pub(in crate::panels) struct FormState {
    pub(super) picker: Picker,
    /// The rotation that was last edited, and its Euler angles. Deriving the angles again could
    /// give a different but equivalent set, and the fields would jump.
    pub euler: Option<(Quat, Vec3)>,
    /// The selected key of each curve and gradient, by widget name.
    pub keys: HashMap<String, usize>,
    /// The value range of a curve's plot, which is frozen while a key is dragged.
    pub frozen_range: Option<[f32; 2]>,
    /// A file that the content browser is asked to show.
    pub revealed: Option<PathBuf>,
}

pub(in crate::panels) struct Form<'a> {
    pub ui: &'a Gui,
    pub document: &'a Document,
    pub thumbnails: &'a mut Thumbnails,
    pub memory: &'a mut FormState,
    /// The same component on other selected entities.
    pub peers: Vec<Value>,
    pub overrides: Option<&'a Overrides>,
    pub(super) patches: Vec<Patch>,
    /// The user's choice to apply or revert the prefab override at a path.
    pub(super) override_action: Option<(OverrideAction, Vec<Step>)>,
    /// The widget name of the current row, such as `Sprite.color`.
    pub widget_name: String,
    /// The path from the whole value to the current row's value.
    pub path: Vec<Step>,
    name: &'a str,
    /// The X at which the labels end and the values begin.
    label_width: f32,
}

impl<'a> Form<'a> {
    pub fn new(
        ui: &'a Gui,
        document: &'a Document,
        thumbnails: &'a mut Thumbnails,
        memory: &'a mut FormState,
        name: &'a str,
    ) -> Self {
        Self {
            ui,
            document,
            thumbnails,
            memory,
            peers: Vec::new(),
            overrides: None,
            patches: Vec::new(),
            override_action: None,
            widget_name: name.to_owned(),
            path: Vec::new(),
            name,
            label_width: (ui.window_size()[0] * 0.375).clamp(70.0, 220.0).round(),
        }
    }

    /// `value` with the form's patches applied; `None` if there are none.
    pub fn outcome(&self, value: &Value) -> Option<Value> {
        (!self.patches.is_empty()).then(|| super::patch::patched(value, &self.patches))
    }

    pub fn whole(&mut self, shape: &Shape, value: &Value) {
        match shape {
            Shape::Struct(shape) => self.fields(&shape.fields, value),
            _ => self.named("value", |form| {
                form.label("Value", "");
                form.value(shape, None, value);
            }),
        }
    }

    /// A row for each field of a struct or a variant.
    pub fn fields(&mut self, fields: &[Field], value: &Value) {
        for field in fields {
            if let Some(value) = value.field(&field.name) {
                self.field(field, value);
            }
        }
    }

    pub fn field(&mut self, field: &Field, value: &Value) {
        self.within(&field.name, Step::Field(field.name.clone()), |form| {
            form.label(&field.label, &field.tooltip);
            form.value(&field.shape, field.range, value);
        });
    }

    /// Runs `draw` with `name` added to its widgets' imgui ids and widget names.
    pub fn named(&mut self, name: &str, draw: impl FnOnce(&mut Self)) {
        let (_id, length) = (self.ui.push_id(name), self.widget_name.len());
        self.widget_name.extend([".", name]);
        draw(self);
        self.widget_name.truncate(length);
    }

    /// Runs `draw` with `step` added to the path, so that its widgets edit a part of the current
    /// value.
    pub fn at(&mut self, step: Step, draw: impl FnOnce(&mut Self)) {
        self.path.push(step);
        draw(self);
        self.path.pop();
    }

    pub fn within(&mut self, name: &str, step: Step, draw: impl FnOnce(&mut Self)) {
        self.named(name, |form| form.at(step, draw));
    }

    pub fn indented(&mut self, draw: impl FnOnce(&mut Self)) {
        self.ui.indent();
        draw(self);
        self.ui.unindent();
    }

    pub(super) fn patch(&mut self, op: PatchOp) {
        self.patches.push(Patch { path: self.path.clone(), op });
    }

    pub fn set(&mut self, value: Value) {
        self.patch(PatchOp::Set(value));
    }

    /// The other selected entities' values for the current row.
    pub fn others(&self) -> impl Iterator<Item = &Value> {
        self.peers.iter().filter_map(|peer| peer.at(&self.path))
    }

    pub fn is_mixed(&self, value: &Value) -> bool {
        self.others().any(|other| other != value)
    }

    /// Covers the last widget's value with a dash, unless the widget is active. Returns whether
    /// Enter was pressed in it, which gives its value to all the selected entities.
    pub fn cover_mixed(&self, area: Rect) -> bool {
        let ui = self.ui;
        if !ui.is_item_active() {
            ui.paint_box(area, theme::SUNKEN);
            let dash = vec2(4.5, 0.75);
            ui.paint_box(
                Rect { min: area.centre() - dash, max: area.centre() + dash },
                theme::MUTED,
            );
            ui.mark(format_args!("mixed/{}", self.widget_name));
        }
        ui.is_item_deactivated() && ui.is_key_down(imgui::Key::Enter)
    }

    /// Names the last widget, marks it if its values are mixed, and records `new` as a patch. `old`
    /// is the value that it showed.
    pub fn finish(&mut self, old: &Value, new: Option<Value>) {
        let is_confirmed = self.is_mixed(old) && self.cover_mixed(self.ui.item_rect());
        self.ui.mark(&self.widget_name);
        if let Some(new) = new.or_else(|| is_confirmed.then(|| old.clone())) {
            self.set(new);
        }
    }

    /// Starts a row, and leaves the cursor where its value goes.
    pub fn label(&mut self, label: &str, tooltip: &str) {
        let (ui, scope) = (self.ui, OverrideScope::Value(self.name, &self.path));
        let is_overridden = self.overrides.is_some_and(|overrides| overrides.any(scope));
        let area = self.caption(label, tooltip, is_overridden);
        ui.mark(format_args!("label/{}", self.widget_name));
        if is_overridden {
            ui.mark(format_args!("overridden/{}", self.widget_name));
            let (min, max) =
                (vec2(area.min.x - 5.0, area.min.y), vec2(area.min.x - 3.0, area.max.y));
            ui.paint_box(Rect { min, max }, theme::OVERRIDE);
        }
        if ui.is_item_hovered() && ui.is_mouse_released(MouseButton::Right) {
            ui.open_popup("field");
        }
        if let Some(_menu) = ui.begin_popup("field") {
            ui.close_on_escape();
            let is_field = matches!(self.path.last(), Some(Step::Field(_)));
            if ui.command("Reset", "", false, is_field) {
                self.patch(PatchOp::Remove);
            }
            if is_overridden && let Some(override_action) = override_menu(ui) {
                self.override_action = Some((override_action, self.path.clone()));
            }
        }
        ui.same_line_with_spacing(0.0, 4.0);
    }

    /// Draws a label with no context menu.
    pub fn caption(&self, label: &str, tooltip: &str, stands_out: bool) -> Rect {
        let ui = self.ui;
        // A long label may push its value aside, up to a point.
        let start = ui.cursor_pos()[0];
        let end = (start + ui.calc_text_size(label)[0] + 6.0)
            .clamp(self.label_width, self.label_width * 1.6);
        let width = (end - start - 4.0).max(1.0);
        ui.dummy([width, ui.frame_height()]);
        let area = ui.item_rect();
        ui.paint_line(area, None, if stands_out { theme::OVERRIDE } else { theme::MUTED }, label);
        let is_cut = ui.fit(label, width) != label;
        ui.hint(if is_cut { format!("{label}\n{tooltip}") } else { tooltip.to_owned() }.trim_end());
        area
    }

    /// The width that is left in this row.
    pub fn room(&self) -> f32 {
        self.ui.content_region_avail()[0].max(1.0)
    }

    /// Finishes the row that [`label`](Self::label) started, and adds any rows that belong to it.
    pub fn value(&mut self, shape: &Shape, range: Range, value: &Value) {
        let ui = self.ui;
        let _width = ui.push_item_width(self.room());
        let is_number = |shape: &Shape| matches!(shape, Shape::Int(_) | Shape::F32 | Shape::F64);
        match (shape, value) {
            (Shape::Bool, &Value::Bool(on)) => self.checkbox(on),
            (Shape::String, Value::String(text)) => self.finish(value, self.text(text.clone())),
            (Shape::Entity, &Value::Entity(entity)) => self.entity(entity),
            (Shape::Asset(kind), &Value::Asset(id)) => self.asset(kind, id),
            _ if is_number(shape) => self.finish(value, self.number(shape, range, value)),
            (Shape::Vector(vector), Value::List(items)) if items.len() == vector.count() => {
                self.vector(*vector, range, items);
            }
            (Shape::Array(item, count @ 1..=4), Value::List(items)) if is_number(item) => {
                self.numbers(item, range, items, *count);
            }
            (Shape::Array(item, _), Value::List(items)) => self.list(item, range, items, false),
            (Shape::List(item), Value::List(items)) => self.list(item, range, items, true),
            (Shape::Option(inner), Value::Option(content)) => {
                self.option(inner, range, content.as_deref());
            }
            (Shape::Struct(shape), _) if shape.name == ScriptSlot::name() => {
                self.script_slot(value)
            }
            (Shape::Struct(shape), _) if is::<Curve>(&shape.name, value) => self.curve(value),
            (Shape::Struct(shape), _) if is::<Gradient>(&shape.name, value) => self.gradient(value),
            (Shape::Struct(shape), _) => {
                ui.new_line();
                self.indented(|form| form.fields(&shape.fields, value));
            }
            (Shape::Enum(shape), _) => self.variant(shape, value),
            _ => match guess_shape(value) {
                guess if guess != *shape && guess != Shape::Dynamic => {
                    self.value(&guess, range, value);
                }
                _ => ui.text_disabled("(nothing)"),
            },
        }
    }

    pub fn checkbox(&mut self, was_on: bool) {
        let mut is_on = was_on;
        let new = self.ui.checkbox("##on", &mut is_on).then_some(Value::Bool(is_on));
        self.finish(&Value::Bool(was_on), new);
    }

    fn text(&self, mut text: String) -> Option<Value> {
        let changed = if text.contains('\n') {
            self.ui.load_glyphs(&text);
            let size = [self.room(), self.ui.frame_height() * 3.5];
            self.ui.input_text_multiline("##lines", &mut text, size).build()
        } else {
            self.ui.text_field("", &mut text)
        };
        changed.then_some(Value::String(text))
    }
}

/// Whether a struct really is a `T`. The name is not enough, because a game's own struct may share
/// it.
fn is<T: Reflect>(name: &str, value: &Value) -> bool {
    name == T::name() && T::from_value(value).is_ok_and(|it| it.to_value() == *value)
}
