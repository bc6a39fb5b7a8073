//! Rows of widgets for a value of any shape. A form changes nothing: it lists what was touched.

use std::collections::HashMap;
use std::path::PathBuf;

use filbert::assets::{OverrideScope, Overrides};
use filbert::ecs::prelude::*;
use filbert::ecs::reflect::{Field, Shape, Step, Value};
use filbert::glam::{Quat, Vec3, vec2};
use filbert::scene::{Curve, Gradient, ScriptSlot};
use imgui::MouseButton;

use super::prefab::{Verdict, verdict_rows};
use super::references::Picker;
use super::shapes::shape_of;
use super::touch::{Change, Touch};
use crate::gui::theme;
use crate::panels::Thumbnails;
use crate::{Document, Gui, Rect};

/// The least and greatest number that a field offers.
pub(super) type Range = Option<(f64, f64)>;

/// What forms keep from one frame to the next.
#[derive(Default)]
pub(in crate::panels) struct Memory {
    pub(super) picker: Picker,
    /// The angles last typed, and their rotation: it has other spellings, which would jump.
    pub euler: Option<(Quat, Vec3)>,
    /// The chosen key of each curve and gradient, by its landmark.
    pub keys: HashMap<String, usize>,
    /// While a key is dragged: the values at the bottom and top of its plot, which hold still.
    pub held_plot: Option<[f32; 2]>,
    /// A file that the content browser is asked to show.
    pub revealed: Option<PathBuf>,
}

pub(in crate::panels) struct Form<'a> {
    pub ui: &'a Gui,
    pub document: &'a Document,
    pub thumbnails: &'a mut Thumbnails,
    pub memory: &'a mut Memory,
    /// The same component on other selected entities.
    pub peers: Vec<Value>,
    pub overrides: Option<&'a Overrides>,
    pub(super) touches: Vec<Touch>,
    /// What is to become of the prefab override at a path.
    pub(super) verdict: Option<(Verdict, Vec<Step>)>,
    /// The landmark of the present row, such as `Sprite.color`.
    pub landmark: String,
    /// From the whole value to that of the present row.
    pub path: Vec<Step>,
    name: &'a str,
    /// Where the labels end and the values begin.
    divide: f32,
}

impl<'a> Form<'a> {
    pub fn new(
        ui: &'a Gui,
        document: &'a Document,
        thumbnails: &'a mut Thumbnails,
        memory: &'a mut Memory,
        name: &'a str,
    ) -> Self {
        Self {
            ui,
            document,
            thumbnails,
            memory,
            peers: Vec::new(),
            overrides: None,
            touches: Vec::new(),
            verdict: None,
            landmark: name.to_owned(),
            path: Vec::new(),
            name,
            divide: (ui.window_size()[0] * 0.375).clamp(70.0, 220.0).round(),
        }
    }

    /// What `value` has become, if it was touched.
    pub fn outcome(&self, value: &Value) -> Option<Value> {
        (!self.touches.is_empty()).then(|| super::touch::touched(value, &self.touches))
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

    /// Gives the widgets of `draw` ids and landmarks of their own.
    pub fn named(&mut self, name: &str, draw: impl FnOnce(&mut Self)) {
        let (_id, length) = (self.ui.push_id(name), self.landmark.len());
        self.landmark.extend([".", name]);
        draw(self);
        self.landmark.truncate(length);
    }

    /// Makes the widgets of `draw` stand for a part of the present value.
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

    pub(super) fn touch(&mut self, change: Change) {
        self.touches.push(Touch { path: self.path.clone(), change });
    }

    pub fn set(&mut self, value: Value) {
        self.touch(Change::Set(value));
    }

    /// What the other selected entities have in the present row.
    pub fn others(&self) -> impl Iterator<Item = &Value> {
        self.peers.iter().filter_map(|peer| peer.at(&self.path))
    }

    pub fn is_mixed(&self, value: &Value) -> bool {
        self.others().any(|other| other != value)
    }

    /// Hides the last widget's value behind a dash, unless it is in use. Tells whether Enter was
    /// pressed in it, which gives that value to all.
    pub fn cover_mixed(&self, area: Rect) -> bool {
        let ui = self.ui;
        if !ui.is_item_active() {
            ui.paint_box(area, theme::WELL);
            let dash = vec2(4.5, 0.75);
            ui.paint_box(
                Rect { min: area.centre() - dash, max: area.centre() + dash },
                theme::MUTED,
            );
            ui.mark(format_args!("mixed/{}", self.landmark));
        }
        ui.is_item_deactivated() && ui.is_key_down(imgui::Key::Enter)
    }

    /// Ends the last widget, which showed `old` and may have been given a new value.
    pub fn finish(&mut self, old: &Value, new: Option<Value>) {
        let is_confirmed = self.is_mixed(old) && self.cover_mixed(self.ui.item_rect());
        self.ui.mark(&self.landmark);
        if let Some(new) = new.or_else(|| is_confirmed.then(|| old.clone())) {
            self.set(new);
        }
    }

    /// Starts a row, and leaves the cursor where its value goes.
    pub fn label(&mut self, label: &str, tooltip: &str) {
        let (ui, scope) = (self.ui, OverrideScope::Value(self.name, &self.path));
        let is_overridden = self.overrides.is_some_and(|overrides| overrides.any(scope));
        let area = self.caption(label, tooltip, is_overridden);
        ui.mark(format_args!("label/{}", self.landmark));
        if is_overridden {
            ui.mark(format_args!("overridden/{}", self.landmark));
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
                self.touch(Change::Remove);
            }
            if is_overridden && let Some(verdict) = verdict_rows(ui) {
                self.verdict = Some((verdict, self.path.clone()));
            }
        }
        ui.same_line_with_spacing(0.0, 4.0);
    }

    /// A label alone, with no menu.
    pub fn caption(&self, label: &str, tooltip: &str, stands_out: bool) -> Rect {
        let ui = self.ui;
        // A long label may push its value aside, up to a point.
        let start = ui.cursor_pos()[0];
        let end = (start + ui.calc_text_size(label)[0] + 6.0).clamp(self.divide, self.divide * 1.6);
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
            _ => match shape_of(value) {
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

/// A game's own struct may have the name of one of the engine's.
fn is<T: Reflect>(name: &str, value: &Value) -> bool {
    name == T::name() && T::from_value(value).is_ok_and(|it| it.to_value() == *value)
}
