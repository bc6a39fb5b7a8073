//! Shows a prefab instance's overrides, and reverts them or applies them to the prefab.

use std::sync::Arc;

use filbert::assets::{FileKind, OverrideScope, Overrides};
use filbert::ecs::prelude::*;
use lucide_icons::Icon;

use super::Inspector;
use crate::document::DocumentId;
use crate::edit::{FileEdit, Revision};
use crate::gui::theme;
use crate::{Action, Document, Edit, Gui};

#[derive(Clone, Copy)]
pub(super) enum OverrideAction {
    Apply,
    Revert,
}

/// The shown entity's overrides. They are cached, because finding them reads the whole instance.
#[derive(Default)]
pub(super) struct OverrideCache {
    /// The document, the entity, and the revisions of the scene and of the assets.
    stamp: Option<(DocumentId, Entity, Revision, u64)>,
    overrides: Option<Arc<Overrides>>,
    has_any: bool,
}

impl OverrideCache {
    pub fn of(&mut self, document: &Document, entity: Entity) -> Option<Arc<Overrides>> {
        let revisions = (document.history().revision(), document.assets().revision());
        let stamp = Some((document.id(), entity, revisions.0, revisions.1));
        if std::mem::replace(&mut self.stamp, stamp) != stamp {
            self.overrides = Overrides::of(document.world(), entity).map(Arc::new);
            self.has_any =
                self.overrides.as_ref().is_some_and(|it| it.any(OverrideScope::Instance));
        }
        self.overrides.clone()
    }
}

/// Draws the Apply and Revert menu items for something that is overridden.
pub(super) fn override_menu(ui: &Gui) -> Option<OverrideAction> {
    ui.separator();
    let apply = ui.command("Apply to the prefab", "", false, true).then_some(OverrideAction::Apply);
    ui.command("Revert to the prefab", "", false, true).then_some(OverrideAction::Revert).or(apply)
}

impl Inspector<'_> {
    /// Draws the prefab's name and buttons above the components.
    pub(super) fn prefab_bar(&mut self, entity: Entity, overrides: &Overrides) {
        let (ui, side) = (self.ui, self.ui.frame_height());
        let path = overrides.prefab().id().and_then(|id| self.document.assets().path_of(id));
        let path = path.unwrap_or_default();
        ui.dummy([(ui.content_region_avail()[0] - 3.0 * side - 6.0).max(1.0), side]);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        ui.paint_line(ui.item_rect(), Some((Icon::Boxes, theme::OVERRIDE)), theme::TEXT, &name);
        ui.hint("The prefab. Blue labels mark overrides; right-click one to apply or revert it.");
        ui.same_line_with_spacing(0.0, 2.0);
        if ui.icon_button(Icon::FolderOpen, theme::MUTED, "Open the prefab") {
            self.actions.push(Action::Open(path.clone()));
        }
        let idle = ui.begin_disabled(!self.state.overrides.has_any);
        for (override_action, icon, name) in [
            (OverrideAction::Apply, Icon::Upload, "Apply all overrides to the prefab"),
            (OverrideAction::Revert, Icon::Undo2, "Revert all overrides"),
        ] {
            ui.same_line_with_spacing(0.0, 2.0);
            if ui.icon_button(icon, theme::OVERRIDE, name) {
                self.resolve_override(entity, override_action, OverrideScope::Instance);
            }
        }
        drop(idle);
        if overrides.lost() > 0 {
            let text = format!("Overrides of what the prefab no longer has: {}.", overrides.lost());
            ui.label(theme::WARNING, &text);
            if ui.text_button("Discard them", ui.content_region_avail()[0], false) {
                self.edits.push(Edit::Replace(overrides.without_lost()));
                self.edits.describe("discard overrides");
            }
        }
        ui.spacing();
    }

    /// A row for each of the prefab's components that the instance has removed.
    pub(super) fn removed_components(&mut self, entity: Entity, overrides: &Overrides) {
        let (ui, world) = (self.ui, self.document.world());
        let inherited = overrides.inherited().filter_map(|name| world.components().by_name(name));
        for info in inherited.filter(|info| !world.has_by_id(entity, info.id())) {
            let _id = ui.push_id(info.name());
            let area = ui.next_rect([ui.content_region_avail()[0].max(1.0), ui.frame_height()]);
            let clicked = ui.invisible_button("removed", area.size().to_array());
            if clicked || ui.is_item_hovered() && ui.is_mouse_released(imgui::MouseButton::Right) {
                ui.open_popup("removed");
            }
            ui.mark(format_args!("removed/{}", info.name()));
            let text = format!("{} is removed", super::components::describe(info).0);
            ui.paint_line(area, Some((Icon::CircleMinus, theme::OVERRIDE)), theme::OVERRIDE, &text);
            if let Some(_menu) = ui.begin_popup("removed") {
                ui.close_on_escape();
                if let Some(override_action) = override_menu(ui) {
                    self.resolve_override(
                        entity,
                        override_action,
                        OverrideScope::Value(info.name(), &[]),
                    );
                }
            }
        }
    }

    pub(super) fn resolve_override(
        &mut self,
        entity: Entity,
        override_action: OverrideAction,
        scope: OverrideScope<'_>,
    ) {
        let world = self.document.world();
        // Find the overrides again, because the cached ones may predate a reload of the prefab.
        let Some(overrides) = Overrides::of(world, entity) else { return };
        if let OverrideAction::Revert = override_action {
            self.edits.push(Edit::Replace(overrides.reverted(scope)));
            return self.edits.describe("revert to prefab");
        }
        let path = overrides.prefab().id().and_then(|id| self.document.assets().path_of(id));
        let Some(path) = path.filter(|path| FileKind::of(path) == Some(FileKind::Scene)) else {
            return log::warn!("overrides cannot be applied to a model or a map");
        };
        match overrides.applied(scope, world) {
            Ok([scene, instance]) => {
                let save = Edit::File(FileEdit::Scene { path, scene });
                self.edits.extend([save, Edit::Replace(instance)]);
                self.edits.describe("apply to prefab");
            }
            Err(error) => log::error!("the overrides are not applied: {error}"),
        }
    }
}
