//! Options, enums and lists. With several entities selected, they show only what all have in
//! common.

use filbert::ecs::reflect::{EnumShape, Shape, Step, Value};
use lucide_icons::Icon;

use super::form::{Form, Range};
use super::patch::PatchOp;
use super::shapes::default_value;
use crate::gui::theme;

impl Form<'_> {
    pub fn option(&mut self, shape: &Shape, range: Range, content: Option<&Value>) {
        let (ui, mut is_some) = (self.ui, content.is_some());
        let is_mixed = self.others().any(|it| matches!(it, Value::Option(Some(_))) != is_some);
        if ui.checkbox("##some", &mut is_some) {
            self.set(Value::Option(is_some.then(|| Box::new(default_value(shape)))));
        }
        ui.mark(&self.widget_name);
        if is_mixed {
            self.cover_mixed(ui.item_rect());
            return;
        }
        ui.same_line();
        match content {
            Some(inner) => {
                self.within("some", Step::Index(0), |form| form.value(shape, range, inner));
            }
            None => ui.text_disabled("None"),
        }
    }

    pub fn variant(&mut self, shape: &EnumShape, value: &Value) {
        let ui = self.ui;
        let of = |value: &Value| shape.variant(value.expect_variant().ok()?.0);
        let current = of(value).filter(|&own| self.others().all(|other| of(other) == Some(own)));
        ui.drop_down(current.map_or("", |variant| &variant.label), || {
            for (index, variant) in shape.variants.iter().enumerate() {
                let is_current = current == Some(variant);
                if ui.row(index, None, &variant.label, is_current) && !is_current {
                    // The type fills in the new variant's fields.
                    self.set(Value::Variant(variant.name.clone(), Vec::new()));
                }
                ui.hint(&variant.tooltip);
            }
        });
        ui.mark(&self.widget_name);
        match current {
            Some(variant) => self.indented(|form| form.fields(&variant.fields, value)),
            None => _ = self.cover_mixed(ui.item_rect()),
        }
    }

    pub fn list(&mut self, shape: &Shape, range: Range, items: &[Value], grows: bool) {
        let (ui, side) = (self.ui, self.ui.frame_height());
        let length = |other: &Value| if let Value::List(all) = other { all.len() } else { 0 };
        let (least, most) = (self.others().map(length))
            .fold((items.len(), items.len()), |(least, most), n| (least.min(n), most.max(n)));
        ui.align_text_to_frame_padding();
        ui.text_disabled(match most {
            _ if least < most => format!("{least} to {most} items"),
            1 => "1 item".into(),
            _ => format!("{most} items"),
        });
        if grows {
            ui.same_line_with_pos(ui.content_region_max()[0] - side);
            if ui.icon_button(Icon::Plus, theme::TEXT, "Add an item") {
                self.patch(PatchOp::Push(default_value(shape)));
            }
            ui.mark(format_args!("{}.add", self.widget_name));
        }
        // Items are indented, and the button that removes one sits in the margin.
        let margin = if grows { side + 2.0 } else { 12.0 };
        ui.indent_by(margin);
        for (index, item) in items[..least].iter().enumerate() {
            self.within(&index.to_string(), Step::Index(index), |form| {
                let mut is_removed = false;
                if grows {
                    let [x, y] = ui.cursor_pos();
                    ui.set_cursor_pos([x - margin, y]);
                    is_removed = ui.icon_button(Icon::X, theme::MUTED, "Remove this item");
                    ui.mark(format_args!("{}.remove", form.widget_name));
                    ui.same_line_with_spacing(0.0, 2.0);
                }
                form.label(&format!("Item {}", index + 1), "");
                form.value(shape, range, item);
                if is_removed {
                    form.patch(PatchOp::Remove);
                }
            });
        }
        ui.unindent_by(margin);
    }
}
