//! Input actions, and the controls that are bound to them.

use filbert::glam::vec2;
use filbert::scene::{Control, GamepadButton, InputAction, Key, MouseButton};
use lucide_icons::Icon;

use crate::gui::input::EventQueue;
use crate::gui::theme;
use crate::panels::fields::Fields;
use crate::{Event, Gui, Rect};

const LABEL_WIDTH: f32 = 76.0;

pub(super) fn edit(fields: &Fields, queue: &EventQueue, actions: &mut Vec<InputAction>) -> bool {
    let (ui, mut changed, mut removed) = (fields.ui, false, None);
    ui.label(theme::MUTED, "An action names what the player means, whichever control says it.");
    for index in 0..actions.len() {
        let _id = ui.push_id_usize(index);
        let (earlier, rest) = actions.split_at_mut(index);
        let InputAction { name, controls, opposite } = &mut rest[0];
        ui.separator();
        ui.set_next_item_width(-(ui.frame_height() + 6.0));
        changed |= ui.text_field("Name", name);
        ui.mark(format_args!("action/{index}/name"));
        ui.same_line();
        if ui.icon_button(Icon::Trash2, theme::MUTED, "Remove this action") {
            removed = Some(index);
        }
        if earlier.iter().any(|other| other.name == *name) {
            ui.label(theme::WARNING, "An action above has the same name.");
            ui.mark("repeated action");
        }
        let rows = [
            ("Controls", "Any of these holds it down, with a value of up to 1.", controls),
            ("Opposite", "For an axis: these hold it down with a value down to -1.", opposite),
        ];
        for (label, help, controls) in rows {
            let _id = ui.push_id(label);
            ui.dummy([LABEL_WIDTH, ui.frame_height()]);
            ui.paint_line(ui.item_rect(), None, theme::MUTED, label);
            ui.hint(help);
            changed |= chips(ui, queue, &format!("action/{index}/{label}"), controls);
        }
    }
    ui.separator();
    if ui.text_button("Add an action", 130.0, false) {
        let mut names = (1..).map(|number| format!("action{number}"));
        let name = names.find(|name| actions.iter().all(|it| it.name != *name)).unwrap_or_default();
        actions.push(InputAction { name, ..InputAction::default() });
        changed = true;
    }
    changed | removed.map(|index| actions.remove(index)).is_some()
}

fn describe(control: Control) -> (Icon, &'static str) {
    match control {
        Control::Key(key) => (Icon::Keyboard, key.name()),
        Control::Mouse(button) => (Icon::Mouse, button.name()),
        Control::Gamepad(button) => (Icon::Gamepad2, button.name()),
        _ => (Icon::Circle, "Other"),
    }
}

/// Draws a button for each control, which removes it, and one that adds a control. The buttons
/// wrap. Returns whether the controls changed.
fn chips(ui: &Gui, queue: &EventQueue, widget_name: &str, controls: &mut Vec<Control>) -> bool {
    let (count, side) = (controls.len(), ui.frame_height());
    let make_room = |width: f32| {
        ui.same_line();
        if ui.content_region_avail()[0] < width {
            ui.new_line();
            ui.dummy([LABEL_WIDTH, side]);
            ui.same_line();
        }
    };
    let mut ids = 0..;
    controls.retain(|&control| {
        let (_id, (icon, name)) = (ui.push_id_usize(ids.next().unwrap_or(0)), describe(control));
        let width = ui.calc_text_size(name)[0] + 2.0 * side + 8.0;
        make_room(width);
        let is_clicked = ui.button_with_size("##control", [width, side]);
        let area = ui.item_rect();
        let text = Rect { min: area.min + vec2(6.0, 0.0), ..area };
        ui.paint_line(text, Some((icon, theme::ACCENT)), theme::TEXT, name);
        ui.paint_centred(Rect { min: area.max - side, ..area }, theme::MUTED, &ui.glyph(Icon::X));
        ui.hint("Click to remove");
        ui.mark(format_args!("{widget_name}/{name}"));
        !is_clicked
    });
    make_room(side);
    if ui.icon_button(Icon::Plus, theme::TEXT, "Add a control") {
        ui.open_popup("control");
    }
    ui.mark(format_args!("{widget_name}/add"));
    let chosen = ui.begin_popup("control").and_then(|_popup| choose(ui, queue));
    let has_lost_one = controls.len() != count;
    chosen.filter(|new| !controls.contains(new)).map(|new| controls.push(new)).is_some()
        || has_lost_one
}

/// Draws every control, in a list for each device. Returns the one that was chosen or pressed.
fn choose(ui: &Gui, queue: &EventQueue) -> Option<Control> {
    ui.close_on_escape();
    ui.text_disabled("Press a key, or choose a control");
    let mut chosen = queue.events.iter().find_map(|event| match *event {
        Event::Key { place, down: true, .. } if place != Key::Escape => Some(Control::Key(place)),
        _ => None,
    });
    let devices: [(_, Vec<_>); 3] = [
        ("Keyboard", Key::ALL.iter().copied().map(Control::Key).collect()),
        ("Mouse", MouseButton::ALL.iter().copied().map(Control::Mouse).collect()),
        ("Gamepad", GamepadButton::ALL.iter().copied().map(Control::Gamepad).collect()),
    ];
    let tabs = ui.tab_bar("devices");
    for (device, controls) in devices.iter().filter(|_| tabs.is_some()) {
        let Some(_tab) = ui.tab(device) else { continue };
        let Some(_list) = ui.child_window("list").size([240.0, 220.0]).begin() else { continue };
        ui.visible_rows(controls.len(), |index| {
            let (icon, name) = describe(controls[index]);
            if ui.row(index, Some(icon), name, false) {
                chosen = Some(controls[index]);
            }
        });
    }
    drop(tabs);
    chosen.inspect(|_| ui.close_current_popup())
}
