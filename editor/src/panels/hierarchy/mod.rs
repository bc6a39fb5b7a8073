//! The hierarchy: the scene's tree, for selecting, creating, naming and moving entities.

mod reparent;
mod row;
mod tree;

use filbert::ecs::prelude::*;
use filbert::scene::{Hierarchy, Name, StableId};
use imgui::{Key, MouseButton, StyleVar};
use lucide_icons::Icon;

use self::reparent::Destination;
use self::tree::Tree;
use super::{PerDocument, SceneView, create, drag_drop};
use crate::gui::input::EventQueue;
use crate::gui::theme;
use crate::selection_commands::SelectionCommands;
use crate::{Document, Edits, Gui, Selection, Session};

pub(super) const TITLE: &str = "Hierarchy";
/// Dragging within `SCROLL_EDGE` points of the list's top or bottom scrolls it, at `SCROLL_SPEED`
/// points a second.
const SCROLL_EDGE: f32 = 10.0;
const SCROLL_SPEED: f32 = 500.0;

#[derive(Default)]
pub(super) struct State {
    tree: Tree,
    /// Where a range that is selected with Shift starts.
    anchor: Option<StableId>,
    renaming: Option<Renaming>,
}

struct Renaming {
    id: StableId,
    text: String,
    has_focus: bool,
    /// Frames since the text field was last active.
    inactive_frames: u8,
}

/// The resources that the hierarchy changes.
#[derive(SystemParam)]
pub(super) struct HierarchyParams<'w> {
    selection: ResMut<'w, Selection>,
    edits: ResMut<'w, Edits>,
    commands: ResMut<'w, SelectionCommands>,
    view: ResMut<'w, SceneView>,
}

pub(super) fn hierarchy(
    ui: NonSendMut<Gui>,
    session: NonSend<Session>,
    queue: Res<EventQueue>,
    params: HierarchyParams,
    mut state: Scratch<PerDocument<State>>,
) {
    let HierarchyParams { mut selection, mut edits, mut commands, mut view } = params;
    let Some(document) = session.document() else { return };
    let rename = commands.rename.take();
    let Some(_window) = ui.panel_with(TITLE, |it| it.focused(rename.is_some())) else { return };
    let mut panel = List {
        ui: &ui,
        document,
        queue: &queue,
        state: state.get(document),
        selection: &mut selection,
        edits: &mut edits,
        commands: &mut commands,
        view: &mut view,
    };
    panel.toolbar();
    if let Some(id) = rename {
        panel.start_renaming(id);
    }
    panel.commands.read_keys(&ui, &queue);
    if ui.has_spare_keys() {
        panel.navigate();
    }
    ui.child_window("tree").build(|| panel.list());
}

/// Everything that the hierarchy borrows while it is drawn.
struct List<'a> {
    ui: &'a Gui,
    document: &'a Document,
    queue: &'a EventQueue,
    state: &'a mut State,
    selection: &'a mut Selection,
    edits: &'a mut Edits,
    commands: &'a mut SelectionCommands,
    view: &'a mut SceneView,
}

impl List<'_> {
    fn toolbar(&mut self) {
        let (ui, tree) = (self.ui, &mut self.state.tree);
        ui.set_next_item_width(-ui.frame_height() - 6.0);
        if ui.text_field("Search", &mut tree.filter) {
            tree.invalidate();
            tree.set_revealed(None);
        }
        ui.mark("search entities");
        ui.same_line();
        if ui.icon_button(Icon::Plus, theme::TEXT, "Create an entity") {
            ui.open_popup("create");
        }
        ui.popup("create", || create::menu(ui, self.document, None, self.edits, self.selection));
    }

    /// Handles the arrow keys: up and down move the selection, and left and right collapse and
    /// expand.
    fn navigate(&mut self) {
        let arrows = [Key::UpArrow, Key::DownArrow, Key::LeftArrow, Key::RightArrow];
        let Some(key) = arrows.into_iter().find(|&key| self.ui.is_key_pressed(key)) else { return };
        let tree = &mut self.state.tree;
        let place = self.selection.id().and_then(|id| tree.index_of(id));
        let next = match (key, place.map(|place| (place, tree.rows[place]))) {
            (_, None) => Some(0),
            (Key::UpArrow, Some((place, _))) => place.checked_sub(1),
            (Key::DownArrow, Some((place, _))) => Some(place + 1),
            (Key::RightArrow, Some((_, row))) => return tree.set_collapsed(row.id, false),
            (_, Some((_, row))) if row.has_children && !tree.is_collapsed(row.id) => {
                return tree.set_collapsed(row.id, true);
            }
            (_, Some((place, row))) => {
                tree.rows[..place].iter().rposition(|it| it.depth < row.depth)
            }
        };
        if let Some(row) = next.and_then(|next| tree.rows.get(next)).copied() {
            self.select(row.id, false);
        }
    }

    /// Selects a row, or with Shift, the rows from the anchor to it.
    fn select(&mut self, id: StableId, toggles: bool) {
        let State { tree, anchor, .. } = self.state;
        let start = anchor.filter(|&it| self.selection.contains(it)).or(self.selection.id());
        let ends = start.filter(|_| self.queue.shift()).and_then(|it| tree.index_of(it));
        if let Some((from, to)) = ends.and_then(|from| Some((from, tree.index_of(id)?))) {
            let rows = &tree.rows[from.min(to)..=from.max(to)];
            let others = rows.iter().map(|row| row.id).filter(|&it| it != id);
            *anchor = start;
            return self.selection.set(others.chain([id]));
        }
        *anchor = Some(id);
        if toggles {
            self.selection.toggle(id);
            tree.set_revealed(self.selection.id());
        } else {
            self.selection.set([id]);
        }
    }

    fn start_renaming(&mut self, id: StableId) {
        let world = self.document.world();
        let name = crate::selection::find(world, id).and_then(|entity| world.get::<Name>(entity));
        let text = name.map(|name| name.0.clone()).unwrap_or_default();
        self.state.renaming = Some(Renaming { id, text, has_focus: false, inactive_frames: 0 });
        self.state.tree.set_revealed(None);
    }

    fn finish_renaming(&mut self) {
        let Some(Renaming { id, text, .. }) = self.state.renaming.take() else { return };
        let world = self.document.world();
        let Some(entity) = crate::selection::find(world, id) else { return };
        if world.get::<Name>(entity).map_or("", |name| &name.0) != text {
            self.edits.insert(world, id, &Name(text));
            self.edits.describe("rename");
        }
    }

    fn list(&mut self) {
        let (ui, tree) = (self.ui, &mut self.state.tree);
        tree.update(self.document, ui.is_mouse_down(MouseButton::Left));
        if let Some(index) = tree.reveal(self.document, self.selection) {
            let pitch = ui.text_line_height_with_spacing() + 2.0;
            let top = index as f32 * pitch;
            ui.set_scroll_y(ui.scroll_y().max(top + pitch - ui.window_size()[1]).min(top));
        }
        if tree.rows.is_empty() {
            ui.placeholder(if tree.filter.is_empty() { "No entities yet" } else { "No match" });
        }
        ui.visible_rows(tree.rows.len(), |index| self.row(self.state.tree.rows[index]));
        if let Some(renaming) = &mut self.state.renaming {
            renaming.inactive_frames += 1;
            // The field was scrolled out of view, or never came into view.
            if renaming.inactive_frames > 3 {
                self.finish_renaming();
            }
        }

        let [width, height] = ui.content_region_avail();
        if ui.invisible_button("below the rows", [width.max(1.0), height.max(16.0)]) {
            self.selection.set(None);
        }
        ui.mark("hierarchy background");
        if let Some(id) = drag_drop::ENTITY.receive(ui) {
            self.move_to(Destination::inside(None), id);
        }
        if let Some(_menu) = ui.begin_popup_context_item() {
            self.menu(None);
        }
    }

    /// The context menu of a row, or of the space below the rows.
    fn menu(&mut self, row: Option<StableId>) {
        let ui = self.ui;
        let _spacing = ui.push_style_var(StyleVar::ItemSpacing([10.0, 7.0]));
        let title = if row.is_some() { "Create a child" } else { "Create an entity" };
        ui.menu(title, || create::menu(ui, self.document, row, self.edits, self.selection));
        ui.mark(format_args!("menu/{title}"));
        ui.separator();
        self.commands.menu(ui, row.is_some());
        ui.close_on_escape();
    }

    /// Moves the dragged entity. If it is selected, the whole selection moves with it.
    fn move_to(&mut self, destination: Destination, dragged: StableId) {
        let world = self.document.world();
        let moved = match self.selection.contains(dragged) {
            true => self.selection.topmost(world),
            false => Vec::from_iter(crate::selection::find(world, dragged).map(|it| (dragged, it))),
        };
        destination.receive(world, &moved, self.edits);
        if let Some(&parent) = destination.parent.and_then(|parent| world.get(parent)) {
            self.state.tree.set_collapsed(parent, false);
        }
    }

    fn scroll_at_the_edges(&self) {
        let (ui, y) = (self.ui, self.ui.io().mouse_pos[1] - self.ui.window_pos()[1]);
        let way = i8::from(y > ui.window_size()[1] - SCROLL_EDGE) - i8::from(y < SCROLL_EDGE);
        ui.set_scroll_y(ui.scroll_y() + f32::from(way) * SCROLL_SPEED * ui.io().delta_time);
    }

    fn links(&self) -> Option<&Hierarchy> {
        self.document.world().resource()
    }
}
