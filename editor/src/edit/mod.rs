//! Edits: the only way in which the editor changes a scene.

mod apply;
mod delete;
mod edited_parts;
mod file;
mod history;
#[cfg(test)]
mod link_tests;
mod scene;
#[cfg(test)]
mod tests;

use filbert::assets::{Data, Scene, SceneComponent, SceneEntity};
use filbert::ecs::prelude::*;
use filbert::scene::{Cells, Inactive, Keep, StableId};

pub(crate) use self::apply::{authored_components, component_data, position_of};
pub(crate) use self::delete::components_with_references;
pub(crate) use self::edited_parts::{EditedParts, Part};
pub(crate) use self::file::ChangedFiles;
pub use self::file::FileEdit;
pub(crate) use self::history::{History, Journal, Revision};
pub(crate) use self::scene::EditableScene;

/// One change to a scene, as plain data. It names entities by stable id and components by their
/// registered names, so it still applies after a delete has been undone.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Edit {
    /// Sets the fields that `value` holds, and leaves the others unchanged.
    Set {
        /// The entity that has the component.
        entity: StableId,
        /// The component's name.
        component: String,
        /// Some or all of the component's fields.
        value: Data,
    },
    /// Adds a component with default values, except for those in `value`.
    Add {
        /// The entity to add it to.
        entity: StableId,
        /// The component's name.
        component: String,
        /// Some or all of the component's fields, or `None` for all the defaults.
        value: Option<Data>,
    },
    /// Removes a component.
    Remove {
        /// The entity to remove it from.
        entity: StableId,
        /// The component's name.
        component: String,
    },
    /// Replaces the cells of a tile layer or a terrain. Unlike a `Set`, it costs only the chunks
    /// that differ.
    Cells {
        /// The entity that has the cells.
        entity: StableId,
        /// Which of its components holds them.
        holder: CellHolder,
        /// The complete new set of cells.
        cells: Cells,
    },
    /// Adds trees of entities.
    Spawn {
        /// The entities, with the ids that they will have.
        trees: Scene,
        /// Where their roots go.
        position: Position,
    },
    /// Removes an entity and its descendants, and the sources that its relationships despawn.
    Delete(StableId),
    /// Removes an entity and its descendants, for a later `Spawn` to bring back. Links to them stay
    /// in their sources' components, and despawn no source.
    Cut(StableId),
    /// Moves an entity in the hierarchy.
    Reparent {
        /// The entity that moves.
        entity: StableId,
        /// Where it goes.
        position: Position,
        /// Which of its transforms stays the same.
        keep: Keep,
    },
    /// Overwrites the existing trees that have the same root ids as these, in place.
    Replace(Scene),
    /// Changes a file of the project.
    File(FileEdit),
}

impl Edit {
    fn is_file_edit(&self) -> bool {
        matches!(self, Self::File(_))
    }
}

/// A component that has [`Cells`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CellHolder {
    /// A [`TileLayer`](filbert::scene::TileLayer).
    TileLayer,
    /// A [`Terrain`](filbert::scene::Terrain).
    Terrain,
}

/// A place in the hierarchy. The default is after the last root.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// The parent; `None` for a root.
    pub parent: Option<StableId>,
    /// The place among its siblings; `None` for the last.
    pub index: Option<usize>,
}

/// The edits of this frame. They are applied after the panels have run, atomically, as one undo
/// step. While one widget is being dragged or typed in, each frame's edits join that step.
#[derive(Default)]
pub struct Edits {
    queue: Vec<Edit>,
    label: Option<String>,
    is_cancelled: bool,
}

impl Extend<Edit> for Edits {
    fn extend<I: IntoIterator<Item = Edit>>(&mut self, edits: I) {
        self.queue.extend(edits);
    }
}

impl Edits {
    /// Queues an edit.
    pub fn push(&mut self, edit: Edit) {
        self.queue.push(edit);
    }

    /// Queues adding this component to an entity, or overwriting the one that it has.
    pub fn insert<T: Reflect>(&mut self, world: &World, entity: StableId, value: &T) {
        let SceneComponent { name, data, .. } = component(value, world);
        let component = name.into_owned();
        let has = |it| {
            world
                .components()
                .by_name(&component)
                .is_some_and(|info| world.has_by_id(it, info.id()))
        };
        self.push(match apply::find(world, entity).is_ok_and(has) {
            true => Edit::Set { entity, component, value: data },
            false => Edit::Add { entity, component, value: Some(data) },
        });
    }

    /// Names this frame's edits. The Edit menu shows the label after "Undo".
    pub fn describe(&mut self, label: impl Into<String>) {
        self.label = Some(label.into());
    }

    /// Undoes everything that the current drag has done.
    pub fn cancel_drag(&mut self) {
        self.is_cancelled = true;
    }

    /// Queues a new entity, and returns the id that it will have.
    pub fn spawn(&mut self, components: Vec<SceneComponent>, position: Position) -> StableId {
        let mut entity = SceneEntity::new(StableId::random());
        entity.components = components;
        let id = entity.id;
        let mut trees = Scene::default();
        trees.entities.push(entity);
        self.push(Edit::Spawn { trees, position });
        id
    }

    /// Queues enabling or disabling entities. Those already in that state are skipped.
    pub(crate) fn set_enabled(
        &mut self,
        world: &World,
        entities: impl Iterator<Item = (StableId, Entity)>,
        enable: bool,
    ) {
        for (entity, _) in entities.filter(|&(_, it)| world.has::<Inactive>(it) == enable) {
            let component = Inactive::name().into_owned();
            self.push(match enable {
                true => Edit::Remove { entity, component },
                false => Edit::Add { entity, component, value: None },
            });
        }
        self.describe(if enable { "enable" } else { "disable" });
    }

    /// Applies this frame's edits to a scene. `widget` is the widget that is being dragged or typed
    /// in, and `last_widget` is the one that was in the last frame.
    pub(crate) fn apply(
        self,
        EditableScene { app, history }: &mut EditableScene,
        widget: Option<u32>,
        last_widget: Option<u32>,
    ) {
        let (Self { queue, label, is_cancelled }, world) = (self, &mut app.world);
        // Everything that one widget does, from press to release, is one undo step.
        if widget.is_some() && widget != last_widget {
            history.end_gesture();
        }
        // A file is written when its widget is released. The next widget may be active by then,
        // and the write must not join that widget's step.
        let ends_step = widget.is_none() || queue.iter().any(Edit::is_file_edit);
        let result = if is_cancelled {
            history.cancel_gesture(world)
        } else {
            history.perform(world, queue)
        };
        match (result, label) {
            (Err(error), _) => log::error!("{error}"),
            (Ok(()), Some(label)) => history.name_gesture(label),
            (Ok(()), None) => {}
        }
        if ends_step {
            history.end_gesture();
        }
    }
}

/// Converts a Rust component to the form that [`Edits::spawn`] takes.
pub fn component<T: Reflect>(value: &T, world: &World) -> SceneComponent {
    let value = value.to_value();
    SceneComponent::new(T::name(), Data::from_value(&value, world))
}
