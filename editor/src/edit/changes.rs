//! How a playing copy differs from its scene, as edits that the user may choose to keep.

use std::collections::{BTreeMap, HashMap, HashSet};

use filbert::assets::{Data, Scene, SceneComponent, SceneEntity};
use filbert::ecs::prelude::*;
use filbert::scene::{Hierarchy, Keep, StableId, Transform};

use super::apply::{authored, data, position_of};
use super::{Edit, History, Position};
use crate::Selection;
use crate::session::{display_name, find};

/// More of a value than fits in a row.
const LONGEST_VALUE: usize = 120;

/// Something about an entity that the user has edited.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Aspect {
    Existence,
    Place,
    Component(String),
    Field(String, String),
    /// The user has asked for the entity's values, whoever changed them.
    Chosen,
}

/// What the user has edited, as against what the game has changed.
#[derive(Default)]
pub(crate) struct Touches(BTreeMap<StableId, HashSet<Aspect>>);

impl Touches {
    pub fn note(&mut self, edit: &Edit) {
        match edit {
            Edit::Set { entity, component, value: Data::Struct(fields) } => {
                for (field, _) in fields {
                    self.add(*entity, Aspect::Field(component.clone(), field.to_string()));
                }
            }
            Edit::Set { entity, component, .. }
            | Edit::Add { entity, component, .. }
            | Edit::Remove { entity, component } => {
                self.add(*entity, Aspect::Component(component.clone()));
            }
            Edit::Cells { entity, holder, .. } => {
                self.add(*entity, Aspect::Field(format!("{holder:?}"), "cells".into()));
            }
            // What a replacement touches shows only once it is made.
            Edit::Replace(_) | Edit::File(_) => {}
            Edit::Spawn { trees, .. } => {
                let roots = trees.entities.iter().filter(|entity| entity.parent.is_none());
                roots.for_each(|root| self.add(root.id, Aspect::Existence));
            }
            Edit::Delete(entity) => self.add(*entity, Aspect::Existence),
            Edit::Reparent { entity, .. } => {
                self.add(*entity, Aspect::Place);
                self.add(*entity, Aspect::Component(Transform::name().into_owned()));
            }
        }
    }

    /// Notes how the trees that were `before` a replacement differ from what the world has now.
    pub fn note_replacement(&mut self, before: &Scene, world: &World) {
        let roots = before.entities.iter().filter(|entity| entity.parent.is_none());
        let roots: Vec<_> = roots.filter_map(|root| find(world, root.id)).collect();
        let after = Scene::capture_trees(world, &roots);
        for (one, other) in [(before, &after), (&after, before)] {
            let others: HashMap<_, _> = other.entities.iter().map(|it| (it.id, it)).collect();
            for entity in &one.entities {
                match others.get(&entity.id) {
                    Some(twin) => self.note_differences(entity, twin),
                    None if entity.parent.is_some_and(|id| others.contains_key(&id)) => {
                        self.add(entity.id, Aspect::Existence);
                    }
                    // It comes or goes with its parent.
                    None => {}
                }
            }
        }
    }

    fn note_differences(&mut self, entity: &SceneEntity, twin: &SceneEntity) {
        if entity.parent != twin.parent {
            self.add(entity.id, Aspect::Place);
        }
        for SceneComponent { name, data, .. } in &entity.components {
            match (data, twin.component(name)) {
                (Data::Struct(fields), Some(Data::Struct(others))) => {
                    for (field, _) in fields.iter().filter(|field| !others.contains(field)) {
                        self.add(entity.id, Aspect::Field(name.to_string(), field.to_string()));
                    }
                }
                (_, other) if other == Some(data) => {}
                _ => self.add(entity.id, Aspect::Component(name.to_string())),
            }
        }
    }

    fn add(&mut self, entity: StableId, aspect: Aspect) {
        self.0.entry(entity).or_default().insert(aspect);
    }
}

#[derive(Clone)]
pub(crate) struct Change {
    entity: StableId,
    /// The entity's name.
    pub name: String,
    /// What has changed, such as `Sprite.color`.
    pub subject: String,
    /// How, such as `6, was 4`.
    pub detail: String,
    pub is_chosen: bool,
    edit: Edit,
}

/// In the order in which they must be made.
#[derive(Clone, Default)]
pub(crate) struct Changes(pub Vec<Change>);

impl Changes {
    /// Adds the ways in which `live` differs from `scene`, in what was touched and in the `chosen`
    /// trees. They replace earlier changes to the same things.
    pub fn gather(
        &mut self,
        scene: &World,
        live: &World,
        mut touches: Touches,
        chosen: &Selection,
    ) {
        let Some(hierarchy) = live.resource::<Hierarchy>() else { return };
        let trees = chosen.topmost(live).into_iter().flat_map(|(_, root)| hierarchy.subtree(root));
        for &id in trees.filter_map(|(entity, _)| live.get::<StableId>(entity)) {
            touches.add(id, Aspect::Chosen);
        }
        let mut comparer = Comparer { scene, live, touches: &touches, found: Vec::new() };
        touches.0.iter().for_each(|(&id, aspects)| comparer.compare(id, aspects));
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

    /// Makes the chosen ones as one step. One that no longer fits is left out, with a warning.
    pub fn apply(mut self, history: &mut History, world: &mut World) {
        self.0.retain(|change| change.is_chosen);
        history.end_gesture();
        if history.perform(world, self.0.iter().map(|it| it.edit.clone()).collect()).is_err() {
            for Change { name, subject, edit, .. } in self.0 {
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
    live: &'a World,
    touches: &'a Touches,
    found: Vec<Change>,
}

impl Comparer<'_> {
    fn compare(&mut self, id: StableId, aspects: &HashSet<Aspect>) {
        match (find(self.scene, id), find(self.live, id)) {
            (Some(old), Some(new)) => self.compare_values(id, [old, new], aspects),
            (None, Some(new)) if is_wanted_whole(aspects) => self.note_creation(id, new),
            (Some(_), None) if aspects.contains(&Aspect::Existence) => {
                self.note(id, ("Deleted".into(), String::new()), true, Edit::Delete(id));
            }
            _ => {}
        }
    }

    fn note(
        &mut self,
        id: StableId,
        (subject, detail): (String, String),
        is_chosen: bool,
        edit: Edit,
    ) {
        let named = [self.live, self.scene].into_iter().find_map(|it| Some((it, find(it, id)?)));
        let name = named.map_or("", |(world, entity)| display_name(world, entity)).to_owned();
        self.found.push(Change { entity: id, name, subject, detail, is_chosen, edit });
    }

    fn note_creation(&mut self, id: StableId, entity: Entity) {
        let parent = self.live.resource::<Hierarchy>().and_then(|it| it.parent(entity));
        let is_old = |id: &StableId| find(self.scene, *id).is_some();
        let above =
            self.live.resource::<Hierarchy>().into_iter().flat_map(|it| it.ancestors(entity));
        let ids = above.filter_map(|ancestor| self.live.get::<StableId>(ancestor));
        let comes_with_ancestor = ids
            .take_while(|id| !is_old(id))
            .any(|id| self.touches.0.get(id).is_some_and(is_wanted_whole));
        if comes_with_ancestor {
            return;
        }
        // The scene's own entities may have been moved into the new tree, which is another change.
        let (mut trees, mut left_out) =
            (Scene::capture_trees(self.live, &[entity]), HashSet::new());
        trees.entities.retain(|it| {
            let stays = !is_old(&it.id) && it.parent.is_none_or(|id| !left_out.contains(&id));
            left_out.extend((!stays).then_some(it.id));
            stays
        });
        let parent = parent.and_then(|it| self.live.get::<StableId>(it).copied()).filter(is_old);
        let edit = Edit::Spawn { trees, position: Position { parent, index: None } };
        self.note(id, ("Created".into(), String::new()), true, edit);
    }

    fn compare_values(&mut self, id: StableId, [old, new]: [Entity; 2], aspects: &HashSet<Aspect>) {
        if aspects.contains(&Aspect::Place) {
            let position = position_of(self.live, new);
            if position != position_of(self.scene, old) {
                let parent = position.parent.and_then(|id| find(self.live, id));
                let detail = parent.map_or("among the roots".into(), |parent| {
                    format!("under {}", display_name(self.live, parent))
                });
                let edit = Edit::Reparent { entity: id, position, keep: Keep::Local };
                self.note(id, ("Moved".into(), detail), true, edit);
            }
        }
        let (mut before, after) = (components(self.scene, old), components(self.live, new));
        // `None` unless it is on offer, and then whether it is ticked.
        let standing = |component: &str, field: Option<&str>| {
            let is_edited = aspects.contains(&Aspect::Component(component.into()))
                || field.is_some_and(|it| {
                    aspects.contains(&Aspect::Field(component.into(), it.into()))
                });
            (is_edited || aspects.contains(&Aspect::Chosen))
                .then(|| is_edited || component == Transform::name())
        };
        for (component, value) in after {
            let set = |value| Edit::Set { entity: id, component: component.clone(), value };
            match (before.remove(&component), value) {
                (Some(Data::Struct(was)), Data::Struct(fields)) => {
                    for (field, value) in fields {
                        let was = was.iter().find(|(name, _)| *name == field).map(|it| &it.1);
                        if let Some(was) = was.filter(|&was| *was != value)
                            && let Some(is_chosen) = standing(&component, Some(&field))
                        {
                            let text = describe(format!("{component}.{field}"), was, &value);
                            self.note(id, text, is_chosen, set(Data::Struct(vec![(field, value)])));
                        }
                    }
                }
                (was, value) => {
                    let is_changed = was.as_ref() != Some(&value);
                    let Some(is_chosen) = standing(&component, None).filter(|_| is_changed) else {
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
                    self.note(id, text, is_chosen, edit);
                }
            }
        }
        for component in before.into_keys() {
            if let Some(is_chosen) = standing(&component, None) {
                let text = (component.clone(), "removed".into());
                self.note(id, text, is_chosen, Edit::Remove { entity: id, component });
            }
        }
    }
}

fn is_wanted_whole(aspects: &HashSet<Aspect>) -> bool {
    aspects.contains(&Aspect::Existence) || aspects.contains(&Aspect::Chosen)
}

fn components(world: &World, entity: Entity) -> BTreeMap<String, Data> {
    let named =
        |kind| Some((world.components()[kind].name().to_owned(), data(world, entity, kind)?));
    authored(world, entity).into_iter().filter_map(named).collect()
}

/// The path to the innermost part that holds all of the difference, and what became of that part.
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

/// Such as rows of cells or a curve's keys, whose first words would tell nothing.
fn is_long_list(value: &Data) -> bool {
    let is_wordy = |item: &Data| matches!(item, Data::String(_) | Data::Struct(_) | Data::List(_));
    matches!(value, Data::List(items) if items.iter().any(is_wordy))
}

fn brief(value: &Data) -> String {
    let text = value.to_string();
    let words = text.split_whitespace().flat_map(|word| word.chars().chain([' ']));
    words.take(LONGEST_VALUE).collect::<String>().trim_end().to_owned()
}
