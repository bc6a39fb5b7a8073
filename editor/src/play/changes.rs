//! How a playing copy differs from its scene, as edits that the user may choose to keep.
//!
//! Each edited field, component, move, creation and deletion is offered separately. What only the
//! game changed is offered just for the entities given to "Stop and keep changes".

use std::collections::{BTreeMap, HashSet};

use filbert::assets::{Data, Scene};
use filbert::ecs::prelude::*;
use filbert::scene::{Hierarchy, Keep, StableId, Transform};

use crate::Selection;
use crate::edit::{
    Edit, EditedParts, History, Part, Position, authored_components, component_data, position_of,
};
use crate::selection::{display_name, find};

/// Values are cut to this many characters, which is more than a row can show.
const MAX_VALUE_LENGTH: usize = 120;

/// One difference between the playing copy and the scene, with the edit that would keep it.
#[derive(Clone)]
pub(crate) struct PlayChange {
    entity: StableId,
    /// The entity's name.
    pub name: String,
    /// What has changed, such as `Sprite.color`.
    pub subject: String,
    /// How, such as `6, was 4`.
    pub detail: String,
    pub is_ticked: bool,
    edit: Edit,
}

/// The changes, in the order in which they must be applied.
#[derive(Clone, Default)]
pub(crate) struct PlayChanges(pub Vec<PlayChange>);

impl PlayChanges {
    /// Adds the ways in which `played` differs from `scene`, in the `edited` parts and in the
    /// `selected` trees. They replace earlier changes to the same things.
    pub fn gather(
        &mut self,
        scene: &World,
        played: &World,
        mut edited: EditedParts,
        selected: &Selection,
    ) {
        let Some(hierarchy) = played.resource::<Hierarchy>() else { return };
        let trees =
            selected.topmost(played).into_iter().flat_map(|(_, root)| hierarchy.subtree(root));
        for &id in trees.filter_map(|(entity, _)| played.get::<StableId>(entity)) {
            edited.add(id, Part::Selected);
        }
        let mut comparer = Comparer { scene, played, edited: &edited, found: Vec::new() };
        edited.iter().for_each(|(id, parts)| comparer.compare(id, parts));
        let found = comparer.found;
        let newer: HashSet<_> = found.iter().map(|it| (it.entity, it.subject.as_str())).collect();
        self.0.retain(|it| !newer.contains(&(it.entity, it.subject.as_str())));
        self.0.extend(found);
        self.0.sort_by_key(|change| match change.edit {
            Edit::Spawn { .. } => (0, None),
            Edit::Reparent { position, .. } => (1, position.index),
            Edit::Delete(_) => (3, None),
            _ => (2, None),
        });
    }

    /// Applies the ticked changes as one undo step. A change that no longer applies is skipped,
    /// with a warning.
    pub fn apply(mut self, history: &mut History, world: &mut World) {
        self.0.retain(|change| change.is_ticked);
        history.end_gesture();
        if history.perform(world, self.0.iter().map(|it| it.edit.clone()).collect()).is_err() {
            for PlayChange { name, subject, edit, .. } in self.0 {
                if let Err(error) = history.perform(world, vec![edit]) {
                    log::warn!("{name}: {subject} was not kept: {error}");
                }
            }
        }
        history.name_gesture("keep changes from play".into());
        history.end_gesture();
    }
}

struct Comparer<'a> {
    scene: &'a World,
    played: &'a World,
    edited: &'a EditedParts,
    found: Vec<PlayChange>,
}

impl Comparer<'_> {
    fn compare(&mut self, id: StableId, parts: &HashSet<Part>) {
        match (find(self.scene, id), find(self.played, id)) {
            (Some(old), Some(new)) => self.compare_values(id, [old, new], parts),
            (None, Some(new)) if is_created_or_selected(parts) => self.note_creation(id, new),
            (Some(_), None) if parts.contains(&Part::Existence) => {
                self.note(id, ("Deleted".into(), String::new()), true, Edit::Delete(id));
            }
            _ => {}
        }
    }

    fn note(
        &mut self,
        id: StableId,
        (subject, detail): (String, String),
        is_ticked: bool,
        edit: Edit,
    ) {
        let named = [self.played, self.scene].into_iter().find_map(|it| Some((it, find(it, id)?)));
        let name = named.map_or("", |(world, entity)| display_name(world, entity)).to_owned();
        self.found.push(PlayChange { entity: id, name, subject, detail, is_ticked, edit });
    }

    fn note_creation(&mut self, id: StableId, entity: Entity) {
        let parent = self.played.resource::<Hierarchy>().and_then(|it| it.parent(entity));
        let is_old = |id: &StableId| find(self.scene, *id).is_some();
        let above =
            self.played.resource::<Hierarchy>().into_iter().flat_map(|it| it.ancestors(entity));
        let ids = above.filter_map(|ancestor| self.played.get::<StableId>(ancestor));
        let comes_with_ancestor = ids
            .take_while(|id| !is_old(id))
            .any(|id| self.edited.of(*id).is_some_and(is_created_or_selected));
        if comes_with_ancestor {
            return;
        }
        // Leave out existing entities that were moved into the new tree. Each move is a separate
        // change.
        let (mut trees, mut left_out) =
            (Scene::capture_trees(self.played, &[entity]), HashSet::new());
        trees.entities.retain(|it| {
            let stays = !is_old(&it.id) && it.parent.is_none_or(|id| !left_out.contains(&id));
            left_out.extend((!stays).then_some(it.id));
            stays
        });
        let parent = parent.and_then(|it| self.played.get::<StableId>(it).copied()).filter(is_old);
        let edit = Edit::Spawn { trees, position: Position { parent, index: None } };
        self.note(id, ("Created".into(), String::new()), true, edit);
    }

    fn compare_values(&mut self, id: StableId, [old, new]: [Entity; 2], parts: &HashSet<Part>) {
        if parts.contains(&Part::Position) {
            let position = position_of(self.played, new);
            if position != position_of(self.scene, old) {
                let parent = position.parent.and_then(|id| find(self.played, id));
                let detail = parent.map_or("among the roots".into(), |parent| {
                    format!("under {}", display_name(self.played, parent))
                });
                let edit = Edit::Reparent { entity: id, position, keep: Keep::Local };
                self.note(id, ("Moved".into(), detail), true, edit);
            }
        }
        let (mut before, after) = (components(self.scene, old), components(self.played, new));
        // Returns `None` if a difference is not offered, and otherwise whether it starts ticked.
        let offered = |component: &str, field: Option<&str>| {
            let is_edited = parts.contains(&Part::Component(component.into()))
                || field
                    .is_some_and(|it| parts.contains(&Part::Field(component.into(), it.into())));
            (is_edited || parts.contains(&Part::Selected))
                .then(|| is_edited || component == Transform::name())
        };
        for (component, value) in after {
            let set = |value| Edit::Set { entity: id, component: component.clone(), value };
            match (before.remove(&component), value) {
                (Some(Data::Struct(was)), Data::Struct(fields)) => {
                    for (field, value) in fields {
                        let was = was.iter().find(|(name, _)| *name == field).map(|it| &it.1);
                        if let Some(was) = was.filter(|&was| *was != value)
                            && let Some(is_ticked) = offered(&component, Some(&field))
                        {
                            let text = describe(format!("{component}.{field}"), was, &value);
                            self.note(id, text, is_ticked, set(Data::Struct(vec![(field, value)])));
                        }
                    }
                }
                (was, value) => {
                    let is_changed = was.as_ref() != Some(&value);
                    let Some(is_ticked) = offered(&component, None).filter(|_| is_changed) else {
                        continue;
                    };
                    let (text, edit) = match was {
                        Some(was) => (describe(component.clone(), &was, &value), set(value)),
                        None => (
                            (component.clone(), "added".into()),
                            Edit::Add {
                                entity: id,
                                component: component.clone(),
                                value: Some(value),
                            },
                        ),
                    };
                    self.note(id, text, is_ticked, edit);
                }
            }
        }
        for component in before.into_keys() {
            if let Some(is_ticked) = offered(&component, None) {
                let text = (component.clone(), "removed".into());
                self.note(id, text, is_ticked, Edit::Remove { entity: id, component });
            }
        }
    }
}

fn is_created_or_selected(parts: &HashSet<Part>) -> bool {
    parts.contains(&Part::Existence) || parts.contains(&Part::Selected)
}

fn components(world: &World, entity: Entity) -> BTreeMap<String, Data> {
    let named = |kind| {
        Some((world.components()[kind].name().to_owned(), component_data(world, entity, kind)?))
    };
    authored_components(world, entity).into_iter().filter_map(named).collect()
}

/// Returns the path of the innermost part that contains the whole difference, and a description of
/// how that part changed.
fn describe(path: String, old: &Data, new: &Data) -> (String, String) {
    let differing: Vec<_> = match (old, new) {
        (Data::Struct(was), Data::Struct(fields)) if was.len() <= fields.len() => (fields.iter())
            .map(|(name, new)| {
                (name.to_string(), was.iter().find(|it| it.0 == *name).map(|it| &it.1), new)
            })
            .filter(|&(_, old, new)| old != Some(new))
            .collect(),
        (Data::List(was), Data::List(items))
            if was.len() == items.len() && matches!(items.first(), Some(Data::Struct(_))) =>
        {
            let pairs = was.iter().zip(items).enumerate().filter(|(_, (old, new))| old != new);
            pairs.map(|(index, (old, new))| (index.to_string(), Some(old), new)).collect()
        }
        _ => Vec::new(),
    };
    match &differing[..] {
        [(step, Some(old), new)] => describe(format!("{path}.{step}"), old, new),
        [(step, None, new)] => (format!("{path}.{step}"), brief(new)),
        _ if is_long_list(old) || is_long_list(new) => (path, "changed".into()),
        _ => (path, format!("{}, was {}", brief(new), brief(old))),
    }
}

/// Whether a value is a list, such as rows of cells or a curve's keys, whose first few words would
/// say nothing useful.
fn is_long_list(value: &Data) -> bool {
    let is_compound =
        |item: &Data| matches!(item, Data::String(_) | Data::Struct(_) | Data::List(_));
    matches!(value, Data::List(items) if items.iter().any(is_compound))
}

fn brief(value: &Data) -> String {
    let text = value.to_string();
    let words = text.split_whitespace().flat_map(|word| word.chars().chain([' ']));
    words.take(MAX_VALUE_LENGTH).collect::<String>().trim_end().to_owned()
}
