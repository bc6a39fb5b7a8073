//! Applies an edit to a world, and computes the edits that undo it.

use std::fmt::Display;

use filbert::assets::{Data, Scene, Unrecognized};
use filbert::ecs::prelude::*;
use filbert::ecs::{ComponentId, Role, WorldError};
use filbert::scene::{Cells, Hierarchy, Keep, SceneWorld, StableId, Terrain, TileLayer, Transform};

use super::delete::{Links, delete};
use super::{CellHolder, Edit, Position};
use crate::selection::display_name;

/// Why an edit was refused.
#[derive(Debug, thiserror::Error)]
pub(crate) enum EditError {
    #[error("the scene has no entity {}", .0.0)]
    NoEntity(StableId),
    #[error("there is no component named `{0}`")]
    UnknownComponent(String),
    #[error("the entity has no `{0}`")]
    Absent(String),
    #[error("the entity already has a `{0}`")]
    Present(String),
    #[error("cannot {0}: {1}")]
    Refused(&'static str, String),
    #[error("{}: {}", .0.display(), .1)]
    Disk(std::path::PathBuf, std::io::Error),
    #[error(transparent)]
    Asset(#[from] filbert::assets::Error),
}

fn refused<E: Display>(what: &'static str) -> impl Fn(E) -> EditError {
    move |cause| EditError::Refused(what, cause.to_string())
}

/// Like [`refused`], but calls the ends of a link by their names.
fn refused_value(world: &World, what: &'static str, cause: WorldError) -> EditError {
    let WorldError::RelationCycle { relation, from, to } = cause else {
        return refused(what)(cause);
    };
    let [from, to] = [from, to].map(|entity| display_name(world, entity));
    refused(what)(format!("a `{relation}` link from {from} to {to} would make a cycle"))
}

/// Applies all of the edits or none, and returns those that undo them, in the order to apply them.
pub(super) fn apply_all(world: &mut World, edits: &[Edit]) -> Result<Vec<Edit>, EditError> {
    let mut inverses = Vec::new();
    let result = apply_each(world, edits, &mut inverses);
    inverses.reverse();
    if result.is_err() {
        apply_each(world, &inverses, &mut Vec::new())?;
    }
    result.map(|()| inverses)
}

fn apply_each(world: &mut World, edits: &[Edit], undo: &mut Vec<Edit>) -> Result<(), EditError> {
    let removal = |edit: &Edit| match *edit {
        Edit::Delete(id) => Some((Links::Break, id)),
        Edit::Cut(id) => Some((Links::Keep, id)),
        _ => None,
    };
    let links = |edit: &Edit| removal(edit).map(|(links, _)| links);
    let mut groups = edits.chunk_by(|a, b| links(a).is_some() && links(a) == links(b));
    groups.try_for_each(|group| match links(&group[0]) {
        Some(links) => delete(world, group.iter().filter_map(removal).map(|it| it.1), links, undo),
        None => apply(world, &group[0], undo),
    })
}

/// Pushes the inverse edits on a stack: the last one pushed is the first to apply.
fn apply(world: &mut World, edit: &Edit, undo: &mut Vec<Edit>) -> Result<(), EditError> {
    match edit {
        Edit::Set { entity: id, component, value } => {
            let (entity, kind) = (find(world, *id)?, find_component(world, component)?);
            // Push the inverse first, because a value that is refused may have been partly applied.
            let before = restore_edit(world, entity, kind);
            undo.push(before.ok_or_else(|| EditError::Absent(component.clone()))?);
            let value = value.to_value(world);
            let outcome = world.set_value(entity, kind, &value);
            outcome.map_err(|cause| refused_value(world, "set the value", cause))?;
        }
        Edit::Add { entity: id, component, value } => {
            let (entity, kind) = (find(world, *id)?, find_component(world, component)?);
            let before = authored_components(world, entity);
            if before.contains(&kind) {
                return Err(EditError::Present(component.clone()));
            }
            let value = value.as_ref().map(|value| value.to_value(world)).unwrap_or_default();
            let outcome = world.insert_value(entity, kind, &value);
            outcome.map_err(|cause| refused_value(world, "add the component", cause))?;
            // Adding it may also have added the components that it requires.
            for added in
                authored_components(world, entity).into_iter().filter(|kind| !before.contains(kind))
            {
                undo.push(Edit::Remove { entity: *id, component: name(world, added) });
            }
        }
        Edit::Remove { entity: id, component } => {
            let (entity, kind) = (find(world, *id)?, find_component(world, component)?);
            let value = component_data(world, entity, kind);
            let value = Some(value.ok_or_else(|| EditError::Absent(component.clone()))?);
            let add = Edit::Add { entity: *id, component: component.clone(), value };
            let inverse = restore_unrecognized_edit(world, entity, kind).unwrap_or(add);
            world.remove_by_id(entity, kind).map_err(refused("remove the component"))?;
            undo.push(inverse);
        }
        Edit::Cells { entity: id, holder, cells } => {
            let entity = find(world, *id)?;
            let swap = |old: &mut Cells| std::mem::replace(old, cells.clone());
            let old = match holder {
                CellHolder::TileLayer => {
                    world.get_mut(entity).map(|it: &mut TileLayer| swap(&mut it.cells))
                }
                CellHolder::Terrain => {
                    world.get_mut(entity).map(|it: &mut Terrain| swap(&mut it.cells))
                }
            };
            let cells = old.ok_or_else(|| EditError::Absent(format!("{holder:?}")))?;
            undo.push(Edit::Cells { entity: *id, holder: *holder, cells });
        }
        Edit::Spawn { trees, position } => {
            let parent = position.parent.map(|id| find(world, id)).transpose()?;
            let roots = trees.insert(world, parent, position.index).map_err(refused("add it"))?;
            let ids = roots.iter().filter_map(|&root| world.get::<StableId>(root));
            undo.extend(ids.copied().map(Edit::Delete));
        }
        Edit::Replace(trees) => {
            undo.push(Edit::Replace(trees.overwrite(world).map_err(refused("change it"))?));
        }
        Edit::File(edit) => undo.push(edit.apply(world)?),
        Edit::Delete(id) => delete(world, [*id].into_iter(), Links::Break, undo)?,
        Edit::Cut(id) => delete(world, [*id].into_iter(), Links::Keep, undo)?,
        Edit::Reparent { entity: id, position, keep } => {
            let entity = find(world, *id)?;
            let parent = position.parent.map(|id| find(world, id)).transpose()?;
            let transform = world.component_id::<Transform>();
            // Keeping the world transform causes rounding, so undo restores the exact local one.
            let transform = transform.and_then(|kind| restore_edit(world, entity, kind));
            let before = position_of(world, entity);
            let index = position.index.unwrap_or(usize::MAX);
            world
                .set_parent_at(entity, parent, index, *keep)
                .map_err(refused("move the entity"))?;
            undo.extend(transform);
            undo.push(Edit::Reparent { entity: *id, position: before, keep: Keep::Local });
        }
    }
    Ok(())
}

pub(super) fn find(world: &World, id: StableId) -> Result<Entity, EditError> {
    crate::selection::find(world, id).ok_or(EditError::NoEntity(id))
}

fn find_component(world: &World, name: &str) -> Result<ComponentId, EditError> {
    let info = world.components().by_name(name).filter(|info| info.role() == Role::Authored);
    info.map(|info| info.id()).ok_or_else(|| EditError::UnknownComponent(name.to_owned()))
}

fn name(world: &World, kind: ComponentId) -> String {
    world.components()[kind].name().to_owned()
}

pub(crate) fn authored_components(world: &World, entity: Entity) -> Vec<ComponentId> {
    let all = world.all_components_of(entity);
    all.filter(|&kind| world.components()[kind].role() == Role::Authored).collect()
}

pub(crate) fn component_data(world: &World, entity: Entity, kind: ComponentId) -> Option<Data> {
    Some(Data::from_value(&world.get_value(entity, kind)?, world))
}

/// The edit that restores a component to its current value.
pub(super) fn restore_edit(world: &World, entity: Entity, kind: ComponentId) -> Option<Edit> {
    let value = component_data(world, entity, kind)?;
    let set = Edit::Set { entity: *world.get(entity)?, component: name(world, kind), value };
    Some(restore_unrecognized_edit(world, entity, kind).unwrap_or(set))
}

/// The edit that restores a component which has [`Unrecognized`] values; `None` if it has none. A
/// `Set` or an `Add` would write the defaults that stand in for those values, even after they fit
/// their types again.
fn restore_unrecognized_edit(world: &World, entity: Entity, kind: ComponentId) -> Option<Edit> {
    let has_kept =
        world.get::<Unrecognized>(entity)?.has_values_of(world.components()[kind].name());
    has_kept.then(|| Edit::Replace(Scene::capture_trees(world, &[entity])))
}

pub(crate) fn position_of(world: &World, entity: Entity) -> Position {
    let Some(hierarchy) = world.resource::<Hierarchy>() else { return Position::default() };
    let parent = hierarchy.parent(entity);
    Position {
        parent: parent.and_then(|parent| world.get(parent).copied()),
        index: hierarchy.children_or_roots(parent).position(|sibling| sibling == entity),
    }
}
