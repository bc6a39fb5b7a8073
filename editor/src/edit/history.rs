//! Undo and redo.

use std::collections::HashSet;

use filbert::ecs::World;
use filbert::scene::StableId;

use super::Edit;
use super::apply::{EditError, apply_all};
use super::edited_parts::EditedParts;

/// A way from the present state of a scene to a neighbouring one.
struct Step {
    edits: Vec<Edit>,
    leads_to: Revision,
    /// What the user did, as in "Undo delete".
    label: String,
}

/// Names a state of the scene. Undo and redo return to old revisions; edits make new ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Revision(u64);

/// What has been done to a playing copy.
#[derive(Default)]
pub(crate) struct Journal {
    /// Each batch of edits that was tried, undoing included, since these were last taken.
    pub batches: Vec<Vec<Edit>>,
    pub edited: EditedParts,
}

impl Journal {
    fn note(&mut self, batch: &[Edit]) {
        // Files aren't rewound, so a change to one must not be made again.
        if changes_scene(batch) {
            self.batches.push(batch.iter().filter(|edit| !edit.is_file_edit()).cloned().collect());
        }
    }

    /// Does to a rewound world what a batch did to it the first time, which may have been to fail.
    pub fn repeat(world: &mut World, batch: &[Edit]) {
        _ = apply_all(world, batch);
    }
}

#[derive(Default)]
pub(crate) struct History {
    pub journal: Option<Journal>,
    undo: Vec<Step>,
    redo: Vec<Step>,
    current: Revision,
    newest: Revision,
    saved: Revision,
    /// While the last step may still grow: the components whose old values it holds.
    gesture: Option<HashSet<(StableId, String)>>,
}

impl History {
    /// Applies all of the edits or none, as a new step or as more of a gesture's.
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
            self.undo.push(Step { edits: Vec::new(), leads_to: self.current, label: label(first) });
        }
        let held = self.gesture.get_or_insert_default();
        if inverses.iter().all(|edit| matches!(edit, Edit::Set { .. } | Edit::Cells { .. })) {
            // Of each value only the oldest matters, and it is the last to apply.
            inverses.reverse();
            inverses.retain(|edit| match edit {
                Edit::Set { entity, component, .. } => held.insert((*entity, component.clone())),
                Edit::Cells { entity, holder, .. } => {
                    held.insert((*entity, format!("{holder:?}.cells")))
                }
                _ => true,
            });
            inverses.reverse();
        } else {
            held.clear();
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

    /// Says what the present gesture does, in place of the guess made from its first edit.
    pub fn name_gesture(&mut self, label: String) {
        if let Some(step) = self.undo.last_mut().filter(|_| self.gesture.is_some()) {
            step.label = label;
        }
    }

    pub fn end_gesture(&mut self) {
        self.gesture = None;
    }

    /// Takes back the present gesture, and leaves nothing to redo.
    pub fn cancel_gesture(&mut self, world: &mut World) -> Result<(), EditError> {
        match self.gesture.take() {
            Some(_) => {
                travel(world, &mut self.undo, &mut Vec::new(), &mut self.current, &mut self.journal)
            }
            None => Ok(()),
        }
    }

    pub fn undo(&mut self, world: &mut World) -> Result<(), EditError> {
        self.end_gesture();
        travel(world, &mut self.undo, &mut self.redo, &mut self.current, &mut self.journal)
    }

    pub fn redo(&mut self, world: &mut World) -> Result<(), EditError> {
        self.end_gesture();
        travel(world, &mut self.redo, &mut self.undo, &mut self.current, &mut self.journal)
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

    /// Gives the same scene a new revision, because its entities have been made anew.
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

    /// For a scene that no file holds, whatever is undone.
    pub fn mark_unsaved(&mut self) {
        self.saved = Revision(u64::MAX);
    }

    /// Drops the steps, because the world has gone to another time. Files haven't, so theirs stay.
    pub fn forget_scene_steps(&mut self) {
        self.end_gesture();
        for steps in [&mut self.undo, &mut self.redo] {
            steps.iter_mut().for_each(|step| step.edits.retain(Edit::is_file_edit));
            steps.retain(|step| !step.edits.is_empty());
        }
    }

    /// Takes over the steps that changed files in a play that has ended.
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

fn travel(
    world: &mut World,
    from: &mut Vec<Step>,
    to: &mut Vec<Step>,
    current: &mut Revision,
    journal: &mut Option<Journal>,
) -> Result<(), EditError> {
    let Some(Step { edits, leads_to, label }) = from.pop() else { return Ok(()) };
    if let Some(journal) = journal {
        journal.note(&edits);
    }
    // A step fails if the game has removed its entity, or another program its file. It is dropped.
    let edits = apply_all(world, &edits)?;
    let leads_to = if changes_scene(&edits) { leads_to } else { *current };
    to.push(Step { edits, leads_to: std::mem::replace(current, leads_to), label });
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
        Edit::Reparent { .. } => "move".into(),
        Edit::Replace(_) => "replace".into(),
        Edit::File(edit) => edit.label().into(),
    }
}
