//! Curves and gradients. A click adds a key, a drag moves one, and a right click removes one.

use filbert::ecs::Reflect;
use filbert::ecs::reflect::{Shape, Value};
use filbert::glam::{Vec2, vec2};
use filbert::scene::{Color, Curve, CurveKey, Gradient, GradientKey};
use imgui::MouseButton;

use super::form::Form;
use crate::Rect;
use crate::gui::theme;

const HELP: &str = "Click to add a key, drag to move one, and right-click to remove one.";
/// How near the pointer must be to hit a key. It is also the plot's margin, so that the outer keys
/// are not cut off.
const HIT_RADIUS: f32 = 7.0;
const PLOT_HEIGHT: f32 = 72.0;
const BAR_HEIGHT: f32 = 34.0;
const SAMPLES: u16 = 96;

/// What the pointer does to the keys. Positions run from 0 to 1, rightwards and upwards.
enum Gesture {
    Add(Vec2),
    Move(usize, Vec2),
    Remove(usize),
}

impl Form<'_> {
    pub fn curve(&mut self, value: &Value) {
        let ui = self.ui;
        let mut curve = Curve::from_value(value).unwrap_or_default();
        self.named("smooth", |form| {
            ui.checkbox("Smooth", &mut curve.smooth);
            ui.mark(&form.widget_name);
        });
        let plot = self.plot_background(PLOT_HEIGHT, value);
        let mut limits = limits_of(&curve);
        if ui.is_item_activated() {
            self.memory.frozen_range = Some(limits);
        } else if ui.is_item_active() {
            limits = self.memory.frozen_range.unwrap_or(limits);
        }
        let [low, high] = limits;
        let place = |time, value: f32| vec2(time, ((value - low) / (high - low)).clamp(0.0, 1.0));
        let value_at = |place: Vec2| round(low + place.y * (high - low));

        let line = (0..=SAMPLES).map(|step| f32::from(step) / f32::from(SAMPLES));
        let line =
            line.map(|time| to_screen(plot, place(time, curve.sample(time))).to_array()).collect();
        ui.get_window_draw_list().add_polyline(line, theme::ACCENT).thickness(1.5).build();
        for (limit, y) in [(high, plot.min.y - 5.0), (low, plot.max.y - 18.0)] {
            let area = Rect { min: vec2(plot.min.x + 9.0, y), max: vec2(plot.max.x, y + 18.0) };
            ui.paint_line(area, None, theme::faded(theme::MUTED, 0.6), &limit.to_string());
        }
        let keys = curve.keys.iter().map(|key| (place(key.time, key.value), theme::ACCENT));
        let (gesture, selected) = self.keys(plot, keys.collect(), Vec2::ONE);
        let times: Vec<_> = curve.keys.iter().map(|key| key.time).collect();
        match gesture {
            Some(Gesture::Add(at)) => {
                let key = CurveKey { time: round(at.x), value: value_at(at) };
                curve.keys.insert(self.choose_new(&times, key.time), key);
            }
            Some(Gesture::Move(index, at)) => {
                let time = between_neighbours(&times, index, round(at.x));
                curve.keys[index] = CurveKey { time, value: value_at(at) };
            }
            Some(Gesture::Remove(index)) => _ = curve.keys.remove(index),
            None => {}
        }
        if let Some(key) = curve.keys.get_mut(selected) {
            self.key_row(&times, selected, &mut key.time, "value", |form| {
                let new = form.number(&Shape::F32, None, &Value::F32(key.value));
                key.value = new.and_then(|new| new.as_f64()).map_or(key.value, |new| new as f32);
                ui.mark(&form.widget_name);
            });
        }
        self.set_if_changed(value, curve.to_value());
    }

    pub fn gradient(&mut self, value: &Value) {
        let ui = self.ui;
        let mut gradient = Gradient::from_value(value).unwrap_or_default();
        ui.new_line();
        let plot = self.plot_background(BAR_HEIGHT, value);
        let bar = Rect { min: plot.min - vec2(0.0, 3.0), max: plot.max - vec2(0.0, 4.0) };
        self.paint_gradient(&gradient, bar);
        let opaque = |Color { r, g, b, .. }| [r, g, b, 1.0];
        let keys = gradient.keys.iter().map(|key| (vec2(key.time, 0.0), opaque(key.color)));
        let (gesture, selected) = self.keys(plot, keys.collect(), Vec2::X);
        let times: Vec<_> = gradient.keys.iter().map(|key| key.time).collect();
        match gesture {
            Some(Gesture::Add(at)) => {
                let key = GradientKey { time: round(at.x), color: gradient.sample(round(at.x)) };
                gradient.keys.insert(self.choose_new(&times, key.time), key);
            }
            Some(Gesture::Move(index, at)) => {
                gradient.keys[index].time = between_neighbours(&times, index, round(at.x));
            }
            Some(Gesture::Remove(index)) => _ = gradient.keys.remove(index),
            None => {}
        }
        if let Some(key) = gradient.keys.get_mut(selected) {
            self.key_row(&times, selected, &mut key.time, "color", |form| {
                // The peers' values at this path are gradients, so they must not be compared with a
                // colour.
                let peers = std::mem::take(&mut form.peers);
                key.color = form.color(key.color.to_array()).map_or(key.color, Color::from_array);
                form.peers = peers;
            });
        }
        self.set_if_changed(value, gradient.to_value());
    }

    fn set_if_changed(&mut self, old: &Value, new: Value) {
        // A NaN is unequal to itself, and would be set in every frame.
        if *old != new && format!("{old:?}") != format!("{new:?}") {
            self.set(new);
        }
    }

    /// Draws a plot's background, as wide as the panel. Returns the area that the keys range over.
    fn plot_background(&self, height: f32, value: &Value) -> Rect {
        let ui = self.ui;
        if self.is_mixed(value) {
            ui.label(theme::MUTED, "They differ. A change gives this one to all.");
        }
        ui.invisible_button("keys", [self.room().max(4.0 * HIT_RADIUS), height]);
        let area = ui.item_rect();
        ui.paint_box(area, theme::SUNKEN);
        ui.hint(HELP);
        let plot = Rect { min: area.min + HIT_RADIUS, max: area.max - HIT_RADIUS };
        ui.mark_area(&self.widget_name, plot);
        plot
    }

    /// Paints the keys and handles the pointer, whose distance from a key is measured along `axes`.
    /// Returns the gesture, and the selected key's index.
    fn keys(
        &mut self,
        plot: Rect,
        keys: Vec<(Vec2, theme::Rgba)>,
        axes: Vec2,
    ) -> (Option<Gesture>, usize) {
        let (ui, pointer) = (self.ui, Vec2::from(self.ui.io().mouse_pos));
        let selected = self.memory.keys.entry(self.widget_name.clone()).or_default();
        *selected = (*selected).min(keys.len().saturating_sub(1));
        let distances =
            keys.iter().map(|(at, _)| ((to_screen(plot, *at) - pointer) * axes).length());
        let nearest = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        let near = nearest.filter(|it| it.1 <= HIT_RADIUS && ui.is_item_hovered()).map(|it| it.0);
        let share = (pointer - plot.min) / plot.size();
        let at = vec2(share.x.clamp(0.0, 1.0), 1.0 - share.y);
        let is_dragged =
            ui.is_item_active() && ui.is_mouse_dragging_with_threshold(MouseButton::Left, 2.0);
        let gesture = match near {
            Some(index) if ui.is_item_activated() => {
                *selected = index;
                None
            }
            None if ui.is_item_activated() => Some(Gesture::Add(at)),
            _ if is_dragged && !keys.is_empty() => Some(Gesture::Move(*selected, at)),
            Some(index) if ui.is_mouse_clicked(MouseButton::Right) && keys.len() > 1 => {
                Some(Gesture::Remove(index))
            }
            _ => None,
        };
        for (index, (at, color)) in keys.into_iter().enumerate() {
            let (centre, list) = (to_screen(plot, at), ui.get_window_draw_list());
            let is_lit = index == *selected || near == Some(index);
            let (radius, rim) = if is_lit { (5.5, theme::TEXT) } else { (4.5, theme::MUTED) };
            list.add_circle(centre.to_array(), radius, rim).filled(true).build();
            list.add_circle(centre.to_array(), radius - 1.5, color).filled(true).build();
            let area = Rect { min: centre - radius, max: centre + radius };
            ui.mark_area(format_args!("{}.{index}", self.widget_name), area);
        }
        (gesture, *selected)
    }

    /// Returns the index at which to insert a key at this time, and selects that index.
    fn choose_new(&mut self, times: &[f32], time: f32) -> usize {
        let index = times.iter().take_while(|&&other| other <= time).count();
        self.memory.keys.insert(self.widget_name.clone(), index);
        index
    }

    /// Draws the selected key's time, and then the widget that `rest` draws under `name`.
    fn key_row(
        &mut self,
        times: &[f32],
        index: usize,
        time: &mut f32,
        name: &str,
        rest: impl FnOnce(&mut Self),
    ) {
        let ui = self.ui;
        ui.align_text_to_frame_padding();
        ui.text_disabled(format!("Key {} at", index + 1));
        ui.same_line();
        ui.set_next_item_width(52.0);
        self.named("time", |form| {
            let new = form.number(&Shape::F32, Some((0.0, 1.0)), &Value::F32(*time));
            if let Some(Value::F32(new)) = new {
                *time = between_neighbours(times, index, new);
            }
            ui.mark(&form.widget_name);
        });
        ui.same_line();
        ui.set_next_item_width(self.room());
        self.named(name, rest);
    }

    /// Paints a gradient over a chequerboard, which shows its opacity.
    fn paint_gradient(&self, gradient: &Gradient, bar: Rect) {
        let (list, side) = (self.ui.get_window_draw_list(), bar.size().y / 2.0);
        list.add_rect(bar.min.to_array(), bar.max.to_array(), theme::RAISED).filled(true).build();
        for column in 0..(bar.size().x / side).ceil() as u16 {
            let min = bar.min + vec2(column.into(), (column % 2).into()) * side;
            let max = (min + side).min(bar.max);
            list.add_rect(min.to_array(), max.to_array(), theme::faded(theme::MUTED, 0.5))
                .filled(true)
                .build();
        }
        for step in 0..SAMPLES {
            let times = [step, step + 1].map(|step| f32::from(step) / f32::from(SAMPLES));
            let [left, right] = times.map(|time| gradient.sample(time).to_array());
            let (min, max) =
                (to_screen(bar, vec2(times[0], 1.0)), to_screen(bar, vec2(times[1], 0.0)));
            list.add_rect_filled_multicolor(
                min.to_array(),
                max.to_array(),
                left,
                right,
                right,
                left,
            );
        }
    }
}

fn to_screen(plot: Rect, place: Vec2) -> Vec2 {
    plot.min + plot.size() * vec2(place.x, 1.0 - place.y)
}

fn round(number: f32) -> f32 {
    (number * 100.0).round() / 100.0 + 0.0
}

/// The whole numbers that enclose 0, 1 and every key.
fn limits_of(curve: &Curve) -> [f32; 2] {
    let values = curve.keys.iter().map(|key| key.value.clamp(-1e30, 1e30));
    values.fold([0.0, 1.0], |[low, high], value| [value.floor().min(low), value.ceil().max(high)])
}

/// Clamps a key's time between its neighbours', so that the keys stay in order.
fn between_neighbours(times: &[f32], index: usize, time: f32) -> f32 {
    let before = index.checked_sub(1).and_then(|at| times.get(at));
    time.max(before.copied().unwrap_or(0.0)).min(times.get(index + 1).copied().unwrap_or(1.0))
}
