//! Numbers, vectors, rotations and colours.

use filbert::ecs::Reflect;
use filbert::ecs::reflect::{Shape, Step, Value, VectorShape};
use filbert::glam::{EulerRot, Quat, Vec3, Vec4, vec2};
use imgui::{ColorEditFlags, Drag, SliderFlags};

use super::form::{Form, Range};
use crate::Rect;
use crate::gui::theme;

const GAP: f32 = 3.0;

impl Form<'_> {
    /// Draws a number that can be dragged, or clicked and typed. Returns its new value.
    pub fn number(&self, shape: &Shape, range: Range, value: &Value) -> Option<Value> {
        let (least, most) = range.unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
        let span = Some(most - least).filter(|span| span.is_finite() && *span > 0.0);
        let new = match shape {
            Shape::Int(kind) => {
                let speed = span.map_or(0.2, |span| (span / 300.0).max(0.05)) as f32;
                let whole = value.as_integer().unwrap_or(0);
                let new = match i64::try_from(whole) {
                    Ok(mut n) => {
                        Drag::new("##n").speed(speed).build(self.ui, &mut n).then_some(n.into())
                    }
                    Err(_) => {
                        let mut n = whole as u64;
                        Drag::new("##n").speed(speed).build(self.ui, &mut n).then_some(n.into())
                    }
                };
                let (low, high) = kind.range().into_inner();
                let new =
                    new.map(|n: i128| n.max(least as i128).min(most as i128).clamp(low, high));
                new.map(
                    |n| if kind.is_signed() { Value::Int(n as i64) } else { Value::UInt(n as u64) },
                )
            }
            _ => {
                let speed = span.map_or(0.01, |span| (span / 300.0).min(0.1));
                let new = self.drag(value.as_f64().unwrap_or(0.0), speed, "");
                let new = new.map(|n| n.max(least).min(most));
                let new = new.map(|n| {
                    if *shape == Shape::F32 { Value::F32(n as f32) } else { Value::F64(n) }
                });
                new.filter(|new| new.as_f64().is_some_and(f64::is_finite))
            }
        };
        if let (Some(span), Some(number)) = (span, value.as_f64().filter(|&number| number > least))
        {
            self.underline(((number - least) / span).clamp(0.0, 1.0) as f32);
        }
        new.filter(|new| new != value)
    }

    fn drag(&self, mut number: f64, speed: f64, unit: &str) -> Option<f64> {
        let drag = Drag::new("##n").speed(speed as f32).flags(SliderFlags::NO_ROUND_TO_FORMAT);
        // With a unit, there is room for only one decimal.
        let shown = if unit.is_empty() { number } else { (number * 10.0).round() / 10.0 };
        let changed = drag.display_format(format_for(shown) + unit).build(self.ui, &mut number);
        // Round a dragged value, which has noise in its last digits. A typed value stays exact.
        let is_dragged = self.ui.is_mouse_dragging_with_threshold(imgui::MouseButton::Left, 1.0);
        let digits = 10f64.powf((1.0 - speed.log10()).ceil());
        let number = if is_dragged { (number * digits).round() / digits } else { number };
        (changed && number.is_finite()).then_some(number)
    }

    /// Underlines the last widget to show where its number lies in its range.
    fn underline(&self, share: f32) {
        let area = self.ui.item_rect();
        let min = vec2(area.min.x + 3.0, area.max.y - 2.0);
        let max = vec2(min.x + (area.size().x - 6.0) * share, area.max.y);
        self.ui.paint_box(Rect { min, max }, theme::faded(theme::ACCENT, 0.55));
    }

    pub fn vector(&mut self, shape: VectorShape, range: Range, items: &[Value]) {
        let four = || <[f32; 4]>::from_value(&Value::List(items.to_vec())).unwrap_or_default();
        let new = match shape {
            VectorShape::Color => self.color(four()),
            VectorShape::Quat => self.rotation(Quat::from_array(four())).map(|new| new.to_array()),
            _ => {
                // A matrix has a line for each column.
                let across = match shape {
                    VectorShape::Mat2 | VectorShape::Affine2 => 2,
                    VectorShape::Mat3 | VectorShape::Affine3 => 3,
                    _ => items.len().min(4),
                };
                return self.numbers(&shape.element(), range, items, across);
            }
        };
        if let Some(new) = new {
            self.set(new.to_value());
        }
    }

    /// Numbers side by side, each of which is set on its own.
    pub fn numbers(&mut self, shape: &Shape, range: Range, items: &[Value], across: usize) {
        self.cells(items.len(), across, |form, index| {
            form.at(Step::Index(index), |form| {
                let new = form.number(shape, range, &items[index]);
                form.finish(&items[index], new);
            });
        });
    }

    /// Lays out numbers side by side, each with the colour of its axis.
    fn cells(&mut self, count: usize, across: usize, mut cell: impl FnMut(&mut Self, usize)) {
        let ui = self.ui;
        let width = ((self.room() - GAP * (across - 1) as f32) / across as f32).floor().max(1.0);
        let _group = ui.begin_group();
        for index in 0..count {
            if index % across != 0 {
                ui.same_line_with_spacing(0.0, GAP);
            }
            ui.set_next_item_width(width);
            self.named(&index.to_string(), |form| cell(form, index));
            let area = ui.item_rect();
            let stripe = Rect {
                min: area.min + vec2(0.0, 4.0),
                max: vec2(area.min.x + 2.0, area.max.y - 4.0),
            };
            ui.paint_box(stripe, theme::AXES[index % across]);
        }
    }

    fn rotation(&mut self, rotation: Quat) -> Option<Quat> {
        let remembered = self.memory.euler.filter(|(last, _)| *last == rotation);
        let mut angles = remembered.map_or_else(|| to_degrees(rotation), |(_, angles)| angles);
        let (is_mixed, mut changed) = (self.is_mixed(&rotation.to_value()), false);
        self.cells(3, 3, |form, axis| {
            let new = form.drag(angles[axis].into(), 0.5, "°").map(|new| new as f32);
            changed |= new.filter(|new| new.is_finite()).map(|new| angles[axis] = new).is_some();
            changed |= is_mixed && form.cover_mixed(form.ui.item_rect());
            form.ui.mark(&form.widget_name);
        });
        changed.then(|| self.memory.euler.insert((from_degrees(angles), angles)).0)
    }

    pub fn color(&self, mut color: [f32; 4]) -> Option<[f32; 4]> {
        let flags = ColorEditFlags::DISPLAY_HEX
            | ColorEditFlags::ALPHA_BAR
            | ColorEditFlags::ALPHA_PREVIEW_HALF
            | ColorEditFlags::NO_OPTIONS
            | ColorEditFlags::NO_LABEL;
        let changed = self.ui.color_edit4_config("##color", &mut color).flags(flags).build();
        self.ui.mark(&self.widget_name);
        let mut digits = self.ui.item_rect();
        digits.max.x -= self.ui.frame_height() + 4.0;
        let is_confirmed = self.is_mixed(&color.to_value()) && self.cover_mixed(digits);
        (changed || is_confirmed).then_some(color)
    }
}

/// Converts Euler angles in degrees, applied about the fixed X, Y and Z axes in that order.
fn from_degrees(angles: Vec3) -> Quat {
    let [x, y, z] = angles.to_array().map(f32::to_radians);
    Quat::from_euler(EulerRot::ZYX, z, y, x)
}

fn to_degrees(rotation: Quat) -> Vec3 {
    let unit = Vec4::from(rotation).try_normalize().map(Quat::from_vec4);
    let (z, y, x) = unit.unwrap_or_default().to_euler(EulerRot::ZYX);
    // Adding zero turns -0 into 0.
    Vec3::new(x, y, z).map(|angle| (angle.to_degrees() * 1e3).round() / 1e3 + 0.0)
}

/// A printf format with up to three decimals and no trailing zeros. Very small and very large
/// numbers use `%g`.
fn format_for(number: f64) -> String {
    if number != 0.0 && !(1e-3..1e9).contains(&number.abs()) {
        return "%.2g".into();
    }
    let text = format!("{number:.3}");
    format!("%.{}f", 3 - text.bytes().rev().take(3).take_while(|&digit| digit == b'0').count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_turn_about_x_first_and_z_last() {
        // +Y goes to +Z about X, and stays there about Z. The other order would give -X.
        let rotation = from_degrees(Vec3::new(90.0, 0.0, 90.0));
        assert!((rotation * Vec3::Y).abs_diff_eq(Vec3::Z, 1e-6));
        let angles = Vec3::new(10.0, -20.0, 135.0);
        assert_eq!(to_degrees(from_degrees(angles)), angles);
        assert_eq!(to_degrees(Quat::from_array([0.0; 4])), Vec3::ZERO);
    }

    #[test]
    fn numbers_show_only_the_decimals_that_they_have() {
        let formats = [0.0, 100.0, -2.5, 0.1f32.into(), 0.125, 1e-5, f64::NAN].map(format_for);
        assert_eq!(formats, ["%.0f", "%.0f", "%.1f", "%.1f", "%.3f", "%.2g", "%.2g"]);
    }
}
