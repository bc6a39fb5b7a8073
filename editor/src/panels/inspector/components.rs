//! The components of the selected entities, and the button that adds one.

use filbert::assets::{Data, OverrideScope, Overrides, Unrecognized};
use filbert::ecs::prelude::*;
use filbert::ecs::reflect::{Shape, Value};
use filbert::ecs::{ComponentInfo, Role};
use filbert::glam::vec2;
use filbert::scene::{Inactive, Name, Scripts, StableId, Transform};
use imgui::{MouseButton, StyleColor, TreeNodeFlags};
use lucide_icons::Icon;

use super::form::Form;
use super::patch::{Patch, PatchOp, patched};
use super::prefab::override_menu;
use super::{Inspector, scripts};
use crate::gui::{Face, theme};
use crate::{Edit, Rect};

const LIST_SIZE: [f32; 2] = [240.0, 300.0];

/// Every authored component, except those shown in the panel's heading. `Transform` comes first,
/// `Scripts` last, and the rest in the order of registration, which keeps related ones together.
pub(super) fn listed_components(world: &World) -> Vec<&ComponentInfo> {
    let unlisted = [
        world.component_id::<Name>(),
        world.component_id::<Inactive>(),
        world.component_id::<StableId>(),
    ];
    let mut all: Vec<_> = (world.components().iter())
        .filter(|info| info.role() == Role::Authored && !unlisted.contains(&Some(info.id())))
        .filter(|info| info.shape().is_some())
        .collect();
    let [first, last] = [world.component_id::<Transform>(), world.component_id::<Scripts>()];
    all.sort_by_key(|info| (Some(info.id()) != first, Some(info.id()) == last));
    all
}

/// A component's label and tooltip.
pub(super) fn describe(info: &ComponentInfo) -> (&str, &str) {
    match info.shape() {
        Some(Shape::Struct(shape)) => (&shape.label, &shape.tooltip),
        Some(Shape::Enum(shape)) => (&shape.label, &shape.tooltip),
        _ => (info.name(), ""),
    }
}

impl Inspector<'_> {
    /// Draws one component of the `shown` entities, of which the first is the primary one.
    pub(super) fn component(
        &mut self,
        info: &ComponentInfo,
        shown: &[Entity],
        overrides: Option<&Overrides>,
    ) {
        let (ui, world) = (self.ui, self.document.world());
        let _id = ui.push_id(info.name());
        if !self.header(info, shown[0], overrides) {
            return;
        }
        let mut values = shown.iter().filter_map(|&entity| world.get_value(entity, info.id()));
        let (Some(shape), Some(value)) = (info.shape(), values.next()) else { return };
        let memory = &mut self.state.memory;
        let mut form = Form::new(ui, self.document, self.thumbnails, memory, info.name());
        (form.peers, form.overrides) = (values.collect(), overrides);
        form.whole(shape, &value);
        let Form { patches, override_action, .. } = form;
        if !patches.is_empty() {
            self.change(info, &patches);
        }
        if let Some((override_action, path)) = override_action {
            self.resolve_override(
                shown[0],
                override_action,
                OverrideScope::Value(info.name(), &path),
            );
        }
        let misfits = Unrecognized::why_ignored(world, shown[0], info.name());
        if !misfits.is_empty() {
            self.unrecognized_note(shown[0], info.name(), &misfits.join("\n"));
        }
        ui.spacing();
    }

    /// Warns that the scene file holds values for a component that have no effect, and offers to
    /// discard them.
    pub(super) fn unrecognized_note(&mut self, entity: Entity, component: &str, cause: &str) {
        let (ui, world) = (self.ui, self.document.world());
        let _id = ui.push_id(component);
        ui.label(theme::WARNING, &format!("Kept as written, to no effect:\n{cause}"));
        if ui.text_button("Discard", ui.content_region_avail()[0], false) {
            self.edits.push(Edit::Replace(Unrecognized::discarded(world, entity, component)));
            self.edits.describe("discard value");
        }
        ui.mark(format_args!("discard/{component}"));
    }

    /// Applies the form's patches to this component on every selected entity.
    fn change(&mut self, info: &ComponentInfo, patches: &[Patch]) {
        let world = self.document.world();
        let needs_defaults = patches.iter().any(|patch| matches!(patch.op, PatchOp::Remove));
        for (id, entity) in self.selection.entities(world) {
            let Some(before) = world.get_value(entity, info.id()) else { continue };
            let (mut after, component) = (patched(&before, patches), info.name().to_owned());
            if needs_defaults {
                let Some(Ok(complete)) = info.complete(&after) else {
                    // A component that is not a struct gets its default only by being added again.
                    self.edits.push(Edit::Remove { entity: id, component: component.clone() });
                    self.edits.push(Edit::Add { entity: id, component, value: None });
                    continue;
                };
                after = complete;
            }
            if after == before {
                continue;
            }
            // Only what differs is set, so that other fields' setters don't run.
            if let (Some(Shape::Struct(_)), Value::Struct(fields)) = (info.shape(), &mut after) {
                fields.retain(|(name, value)| before.field(name) != Some(value));
            }
            let value = Data::from_value(&after, world);
            self.edits.push(Edit::Set { entity: id, component, value });
        }
    }

    /// Draws a component's header, and returns whether it is expanded.
    fn header(
        &mut self,
        info: &ComponentInfo,
        entity: Entity,
        overrides: Option<&Overrides>,
    ) -> bool {
        let (ui, world, (label, tooltip)) = (self.ui, self.document.world(), describe(info));
        let scope = OverrideScope::Value(info.name(), &[]);
        let is_overridden = overrides.is_some_and(|overrides| overrides.any(scope));
        let colors = [
            ui.push_style_color(StyleColor::Header, theme::RAISED),
            ui.push_style_color(StyleColor::HeaderActive, theme::RAISED),
            // Hide imgui's own arrow. One that matches the other icons is painted below.
            ui.push_style_color(StyleColor::Text, theme::CLEAR),
        ];
        let flags = TreeNodeFlags::DEFAULT_OPEN | TreeNodeFlags::ALLOW_ITEM_OVERLAP;
        let is_open = ui.collapsing_header("##header", flags);
        drop(colors);
        ui.mark(format_args!("component/{}", info.name()));
        ui.hint(tooltip);
        let mut wants_menu = ui.is_item_hovered() && ui.is_mouse_released(MouseButton::Right);
        let (area, side) = (ui.item_rect(), ui.frame_height());
        let title =
            Rect { min: area.min + vec2(5.0, 0.0), max: area.max - vec2(2.0 * side + 6.0, 0.0) };
        let bold = ui.push_face(Face::Bold);
        let arrow = if is_open { Icon::ChevronDown } else { Icon::ChevronRight };
        let color = if is_overridden { theme::OVERRIDE } else { theme::TEXT };
        ui.paint_line(title, Some((arrow, theme::MUTED)), color, label);
        drop(bold);

        let is_removable = Some(info.id()) != world.component_id::<Transform>();
        let end = ui.content_region_max()[0];
        ui.same_line_with_pos(end - side * if is_removable { 2.0 } else { 1.0 });
        wants_menu |= ui.icon_button(Icon::Ellipsis, theme::MUTED, &format!("More for {label}"));
        if is_removable {
            ui.same_line_with_pos(end - side);
            if ui.icon_button(Icon::X, theme::MUTED, &format!("Remove {label}")) {
                let all = self.selection.entities(world);
                let owners = all.filter(|(_, it)| world.has_by_id(*it, info.id()));
                let remove = |(entity, _)| Edit::Remove { entity, component: info.name().into() };
                self.edits.extend(owners.map(remove));
            }
        }
        if wants_menu {
            ui.open_popup("more");
        }
        if let Some(_menu) = ui.begin_popup("more") {
            ui.close_on_escape();
            if ui.command("Reset", "", false, true) {
                self.change(info, &[Patch { path: Vec::new(), op: PatchOp::Remove }]);
            }
            if is_overridden && let Some(override_action) = override_menu(ui) {
                self.resolve_override(entity, override_action, scope);
            }
        }
        is_open
    }

    /// Offers the components that some selected entity lacks, and the project's scripts.
    pub(super) fn add_button(&mut self, absent: &[&ComponentInfo]) {
        let (ui, world) = (self.ui, self.document.world());
        ui.spacing();
        if ui.text_button("Add component", ui.content_region_avail()[0], false) {
            self.state.search.clear();
            ui.open_popup("add");
        }
        let Some(_popup) = ui.begin_popup("add") else { return };
        ui.close_on_escape();
        super::search_field(ui, &mut self.state.search, LIST_SIZE[0]);
        // Labels have spaces where names have none, and either may be typed.
        let squashed = |text: &str| text.to_lowercase().replace(' ', "");
        let wanted = squashed(&self.state.search);
        let components = absent.iter().map(|&info| (describe(info), Some(info)));
        let classes = scripts::classes(self.document).iter().map(|it| ((&*it.name, ""), None));
        let mut found: Vec<_> = (components.chain(classes))
            .filter_map(|choice| Some((squashed(choice.0.0).find(&wanted)?, choice)))
            .collect();
        // Sort labels that start with the search before those that only contain it.
        found.sort_by_cached_key(|(at, ((label, _), _))| (*at > 0, squashed(label)));
        let Some(_list) = ui.child_window("found").size(LIST_SIZE).begin() else { return };
        if found.is_empty() {
            ui.placeholder("No match");
        }
        for (index, (_, ((label, tooltip), info))) in found.into_iter().enumerate() {
            let is_default = index == 0 && !wanted.is_empty();
            let icon = if info.is_some() { Icon::Puzzle } else { Icon::FileCode };
            let clicked = ui.row(index, Some(icon), label, is_default);
            ui.hint(tooltip);
            if !(clicked || is_default && ui.is_key_pressed_no_repeat(imgui::Key::Enter)) {
                continue;
            }
            ui.close_current_popup();
            let all = self.selection.entities(world);
            let Some(info) = info else {
                return scripts::attach_class(world, label, all, self.edits);
            };
            let lacking = all.filter(|(_, it)| !world.has_by_id(*it, info.id()));
            let add =
                |(entity, _)| Edit::Add { entity, component: info.name().into(), value: None };
            self.edits.extend(lacking.map(add));
        }
    }
}
