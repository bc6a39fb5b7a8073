//! The commands that act on the selected entities, defined once for the keyboard and for the menus.

mod cut;

use filbert::assets::Scene;
use filbert::ecs::prelude::*;
use filbert::scene::{Hierarchy, Inactive, Keep, Key, StableId};

use self::cut::Cut;
use crate::edit::{Edit, Edits, Position, position_of};
use crate::gui::input::{Chord, EventQueue};
use crate::{Gui, Selection, Session};

#[derive(Clone, Copy, PartialEq, Eq)]
enum SelectionCommand {
    Cut,
    Copy,
    Paste,
    Duplicate,
    Rename,
    ToggleActive,
    Delete,
    SelectAll,
}

const COMMANDS: [(SelectionCommand, &str, Chord); 8] = [
    (SelectionCommand::Cut, "Cut", Chord::ctrl(Key::X)),
    (SelectionCommand::Copy, "Copy", Chord::ctrl(Key::C)),
    (SelectionCommand::Paste, "Paste", Chord::ctrl(Key::V)),
    (SelectionCommand::Duplicate, "Duplicate", Chord::ctrl(Key::D)),
    (SelectionCommand::Rename, "Rename", Chord::plain(Key::F2)),
    (SelectionCommand::ToggleActive, "Enable or disable", Chord::ctrl(Key::E)),
    (SelectionCommand::Delete, "Delete", Chord::plain(Key::Delete)),
    (SelectionCommand::SelectAll, "Select all", Chord::ctrl(Key::A)),
];

/// This frame's commands, which become edits after the panels have run.
#[derive(Default)]
pub(crate) struct SelectionCommands {
    queue: Vec<SelectionCommand>,
    cut: Option<Cut>,
    /// The entity that the hierarchy should start renaming.
    pub rename: Option<StableId>,
}

impl SelectionCommands {
    /// Queues the commands whose shortcuts were pressed, if the current panel has the focus and no
    /// widget is using the keyboard.
    pub fn read_keys(&mut self, ui: &Gui, events: &EventQueue) {
        if ui.has_spare_keys() {
            let pressed = COMMANDS.iter().filter(|(.., chord)| events.chords.contains(chord));
            self.queue.extend(pressed.map(|&(command, ..)| command));
        }
    }

    /// Draws a menu item for each command.
    pub fn menu(&mut self, ui: &Gui, has_selection: bool) {
        for (command, label, chord) in COMMANDS {
            let enabled = has_selection
                || matches!(command, SelectionCommand::Paste | SelectionCommand::SelectAll);
            if ui.command(label, &chord.to_string(), false, enabled) {
                self.queue.push(command);
            }
        }
    }
}

pub(crate) fn perform_selection_commands(
    ui: NonSendMut<Gui>,
    session: NonSend<Session>,
    mut commands: ResMut<SelectionCommands>,
    mut selection: ResMut<Selection>,
    mut edits: ResMut<Edits>,
) {
    // Perform one command a frame, because each must see the edits of the one before.
    let command = (!commands.queue.is_empty()).then(|| commands.queue.remove(0));
    let (Some(command), Some(document)) = (command, session.document()) else { return };
    let world = document.world();
    let (ids, roots): (Vec<_>, Vec<_>) = selection.topmost(world).into_iter().unzip();
    if matches!(command, SelectionCommand::Cut | SelectionCommand::Copy) && !roots.is_empty() {
        let text = Scene::capture_copy(world, &roots).to_text();
        ui.set_clipboard_text(&text);
        let is_move = command == SelectionCommand::Cut && !document.is_playing();
        commands.cut = is_move.then(|| Cut::new(world, &roots, text, document.id()));
    }
    match command {
        SelectionCommand::Copy => {}
        // The selection stays, so that an undo brings the entities back selected.
        SelectionCommand::Cut => edits.extend(ids.into_iter().map(Edit::Cut)),
        SelectionCommand::Delete => edits.extend(ids.into_iter().map(Edit::Delete)),
        SelectionCommand::Paste => {
            let text = ui.clipboard_text().unwrap_or_default();
            let position = roots.last().map(|&root| after(world, root)).unwrap_or_default();
            let is_here = |cut: &&Cut| cut.text == text && cut.document == document.id();
            let cut = commands.cut.as_ref().filter(is_here).filter(|_| !document.is_playing());
            if let Some((roots, moves)) = cut.and_then(|cut| cut.paste(world, position)) {
                selection.set(roots);
                edits.extend(moves);
            } else {
                match Scene::from_text(&text) {
                    Ok(trees) => selection.set(spawn_copy(trees, position, &mut edits)),
                    Err(error) => return log::warn!("the clipboard holds no entities: {error}"),
                }
            }
            edits.describe("paste");
        }
        SelectionCommand::Duplicate => selection.set(duplicate(world, &roots, &mut edits)),
        SelectionCommand::Rename => commands.rename = selection.entity(world).and(selection.id()),
        SelectionCommand::ToggleActive => {
            let last = selection.entities(world).next_back();
            let enable = last.is_some_and(|(_, entity)| world.has::<Inactive>(entity));
            edits.set_enabled(world, selection.entities(world), enable);
        }
        SelectionCommand::SelectAll => {
            let Some(hierarchy) = world.resource::<Hierarchy>() else { return };
            let all = hierarchy.roots().flat_map(|root| hierarchy.subtree(root));
            selection.set(all.filter_map(|(entity, _)| world.get(entity).copied()));
        }
    }
}

/// The place just after an entity, among its siblings.
fn after(world: &World, entity: Entity) -> Position {
    let Position { parent, index } = position_of(world, entity);
    let above = world.resource::<Hierarchy>().map(|all| all.children_or_roots(all.parent(entity)));
    // Appending needs no index, which saves counting siblings.
    let is_last = above.and_then(|mut siblings| siblings.next_back()) == Some(entity);
    Position { parent, index: index.filter(|_| !is_last).map(|index| index + 1) }
}

/// Queues the trees under new ids, and returns those of their roots.
fn spawn_copy(mut trees: Scene, position: Position, edits: &mut Edits) -> Vec<StableId> {
    trees.renumber(StableId::random);
    let roots = trees.entities.iter().filter(|entity| entity.parent.is_none());
    let roots: Vec<_> = roots.map(|root| root.id).collect();
    edits.extend((!roots.is_empty()).then_some(Edit::Spawn { trees, position }));
    roots
}

/// Each copy gets its original's parent. References between the originals are remapped to the
/// copies.
fn duplicate(world: &World, roots: &[Entity], edits: &mut Edits) -> Vec<StableId> {
    let (Some(&last), Some(hierarchy)) = (roots.last(), world.resource::<Hierarchy>()) else {
        return Vec::new();
    };
    let position = after(world, last);
    let copies = spawn_copy(Scene::capture_copy(world, roots), position, edits);
    for (&root, &entity) in roots.iter().zip(&copies) {
        let parent = hierarchy.parent(root).and_then(|parent| world.get(parent).copied());
        if parent != position.parent {
            let position = Position { parent, index: None };
            edits.push(Edit::Reparent { entity, position, keep: Keep::Local });
        }
    }
    edits.describe("duplicate");
    copies
}
