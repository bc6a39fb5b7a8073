//! Undo and redo.

use std::collections::HashSet;

use filbert::ecs::World;
use filbert::scene::StableId;

use super::Edit;
use super::apply::{EditError, apply_all};
use super::edited_parts::EditedParts;

/// The edits that lead from the scene's current state to the previous or the next one.
struct Step {
    edits: Vec<Edit>,
    target_revision: Revision,
    /// What the user did, as in "Undo delete".
    label: String,
}

/// Identifies a state of the scene. Undo and redo return to old revisions; edits make new ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Revision(u64);

/// A record of the edits made to a playing copy, for the timeline and for keeping changes.
#[derive(Default)]
pub(crate) struct Journal {
    /// Every batch of edits attempted since the timeline last took them, including undo and redo.
    pub batches: Vec<Vec<Edit>>,
    pub edited: EditedParts,
}

impl Journal {
    fn note(&mut self, batch: &[Edit]) {
        // Files aren't rewound, so a file edit must not be replayed.
        if changes_scene(batch) {
            self.batches.push(batch.iter().filter(|edit| !edit.is_file_edit()).cloned().collect());
        }
    }

    /// Replays a batch on a rewound world. A batch that failed originally fails in the same way.
    pub fn repeat(world: &mut World, batch: &[Edit]) {
        _ = apply_all(world, batch);
    }
}

/// The undo and redo stacks of one world.
#[derive(Default)]
pub(crate) struct History {
    /// Present only for a playing copy.
    pub journal: Option<Journal>,
    undo: Vec<Step>,
    redo: Vec<Step>,
    current: Revision,
    newest: Revision,
    saved: Revision,
    /// Present during a gesture, such as a drag, whose edits merge into the last step. It lists the
    /// components whose old values that step already holds.
    gesture: Option<HashSet<(StableId, String)>>,
}

impl History {
    /// Applies all of the edits or none. They begin a new step, or join that of the current
    /// gesture.
    pub fn perform(&mut self, world: &mut World, edits: Vec<Edit>) -> Result<(), EditError> {
        let Some(first) = edits.first() else { return Ok(()) };
        if let Some(journal) = &mut self.journal {
            edits.iter().for_each(|edit| journal.edited.note(edit));
            journal.note(&edits);
        }
        let mut inverses = apply_all(world, &edits)?;
        for inverse in &inverses {
            if let (Edit::Replace(before), Some(journal)) = (inverse, &mut self.journal) {
                journal.edited.note_replacement(before, world);
            }
        }
        if self.gesture.is_none() {
            self.undo.push(Step {
                edits: Vec::new(),
                target_revision: self.current,
                label: label(first),
            });
        }
        let recorded = self.gesture.get_or_insert_default();
        if inverses.iter().all(|edit| matches!(edit, Edit::Set { .. } | Edit::Cells { .. })) {
            // Undo needs only each component's oldest value, whose inverse is the last to be
            // applied.
            inverses.reverse();
            inverses.retain(|edit| match edit {
                Edit::Set { entity, component, .. } => {
                    recorded.insert((*entity, component.clone()))
                }
                Edit::Cells { entity, holder, .. } => {
                    recorded.insert((*entity, format!("{holder:?}.cells")))
                }
                _ => true,
            });
            inverses.reverse();
        } else {
            recorded.clear();
        }
        if let Some(step) = self.undo.last_mut() {
            step.edits.splice(..0, inverses);
        }
        self.redo.clear();
        if changes_scene(&edits) {
            self.newest.0 += 1;
            self.current = self.newest;
        }
        Ok(())
    }

    /// Labels the current gesture, replacing the label that was guessed from its first edit.
    pub fn name_gesture(&mut self, label: String) {
        if let Some(step) = self.undo.last_mut().filter(|_| self.gesture.is_some()) {
            step.label = label;
        }
    }

    pub fn end_gesture(&mut self) {
        self.gesture = None;
    }

    /// Undoes the current gesture, and leaves nothing to redo.
    pub fn cancel_gesture(&mut self, world: &mut World) -> Result<(), EditError> {
        match self.gesture.take() {
            Some(_) => apply_step(
                world,
                &mut self.undo,
                &mut Vec::new(),
                &mut self.current,
                &mut self.journal,
            ),
            None => Ok(()),
        }
    }

    pub fn undo(&mut self, world: &mut World) -> Result<(), EditError> {
        self.end_gesture();
        apply_step(world, &mut self.undo, &mut self.redo, &mut self.current, &mut self.journal)
    }

    pub fn redo(&mut self, world: &mut World) -> Result<(), EditError> {
        self.end_gesture();
        apply_step(world, &mut self.redo, &mut self.undo, &mut self.current, &mut self.journal)
    }

    pub fn undo_label(&self) -> Option<&str> {
        Some(&self.undo.last()?.label)
    }

    pub fn redo_label(&self) -> Option<&str> {
        Some(&self.redo.last()?.label)
    }

    pub fn revision(&self) -> Revision {
        self.current
    }

    /// Gives the unchanged scene a new revision, because its entities have been recreated.
    pub fn renew_revision(&mut self) {
        self.newest.0 += 1;
        if self.saved == self.current {
            self.saved = self.newest;
        }
        self.current = self.newest;
    }

    pub fn mark_saved(&mut self) {
        self.end_gesture();
        self.saved = self.current;
    }

    /// Marks a scene that matches no file on disk, however much is undone.
    pub fn mark_unsaved(&mut self) {
        self.saved = Revision(u64::MAX);
    }

    /// Drops the scene's steps after a rewind or a scene switch. File edits stay, because files are
    /// not rewound.
    pub fn forget_scene_steps(&mut self) {
        self.end_gesture();
        for steps in [&mut self.undo, &mut self.redo] {
            steps.iter_mut().for_each(|step| step.edits.retain(Edit::is_file_edit));
            steps.retain(|step| !step.edits.is_empty());
        }
    }

    /// Appends the file edits of a play that has ended, so that they can still be undone.
    pub fn adopt_file_steps(&mut self, mut play: Self) {
        play.forget_scene_steps();
        if !play.undo.is_empty() {
            self.end_gesture();
            self.redo.clear();
            self.undo.append(&mut play.undo);
        }
    }

    pub fn is_saved(&self) -> bool {
        self.saved == self.current
    }
}

fn apply_step(
    world: &mut World,
    from: &mut Vec<Step>,
    to: &mut Vec<Step>,
    current: &mut Revision,
    journal: &mut Option<Journal>,
) -> Result<(), EditError> {
    let Some(Step { edits, target_revision, label }) = from.pop() else { return Ok(()) };
    if let Some(journal) = journal {
        journal.note(&edits);
    }
    // A step fails if the game has removed its entity, or another program its file. The step is
    // then dropped.
    let edits = apply_all(world, &edits)?;
    let target_revision = if changes_scene(&edits) { target_revision } else { *current };
    to.push(Step { edits, target_revision: std::mem::replace(current, target_revision), label });
    Ok(())
}

fn changes_scene(edits: &[Edit]) -> bool {
    edits.iter().any(|edit| !edit.is_file_edit())
}

fn label(edit: &Edit) -> String {
    match edit {
        Edit::Set { component, .. } => format!("change {component}"),
        Edit::Add { component, .. } => format!("add {component}"),
        Edit::Remove { component, .. } => format!("remove {component}"),
        Edit::Cells { .. } => "paint".into(),
        Edit::Spawn { .. } => "create".into(),
        Edit::Delete(_) => "delete".into(),
        Edit::Cut(_) => "cut".into(),
        Edit::Reparent { .. } => "move".into(),
        Edit::Replace(_) => "replace".into(),
        Edit::File(edit) => edit.label().into(),
    }
}
