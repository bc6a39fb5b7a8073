//! Changing the hierarchy.

use filbert_ecs::{Disabled, Entity, Role, World, WorldError};
use glam::Affine3A;
use rustc_hash::FxHashMap;

use crate::hierarchy::{Hierarchy, Inactive, enable};
use crate::{EntityDisplay, StableId, StableIds, Transform};

/// What stays the same when an entity gets another parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// The entity keeps its local [`Transform`], so it moves in the world.
    Local,
    /// The entity keeps its place in the world. A `Transform` cannot hold shear, so any shear is
    /// dropped, with a warning.
    World,
}

/// Why the hierarchy could not be changed. The hierarchy is left unchanged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum HierarchyError {
    #[error("entity {child} cannot be a child of {parent}: it would be its own ancestor")]
    Cycle { child: Entity, parent: Entity },
    #[error("the scene's systems have not been installed in this world")]
    NotInstalled,
    #[error(transparent)]
    World(#[from] WorldError),
}

/// The hierarchy's operations on a [`World`].
///
/// From a system, queue them:
///
/// ```
/// use filbert_ecs::prelude::*;
/// use filbert_scene::{Keep, SceneWorld, Transform};
///
/// fn spawn_pair(mut commands: Commands) {
///     let [child, parent] = [(); 2].map(|()| commands.spawn((Transform::IDENTITY,)).into());
///     commands.queue_on([child, parent], |world, [child, parent]| {
///         world.set_parent(child, Some(parent), Keep::Local)
///     });
/// }
/// # let mut world = World::new();
/// # filbert_scene::install(&mut world, &mut Schedule::new());
/// # world.run_system(spawn_pair).unwrap();
/// ```
pub trait SceneWorld {
    /// Makes `child` the last child of `parent`, or with `None`, the last root.
    fn set_parent(
        &mut self,
        child: Entity,
        parent: Option<Entity>,
        keep: Keep,
    ) -> Result<(), HierarchyError>;

    /// Like [`set_parent`](Self::set_parent), but inserts `child` at index `position` among its
    /// siblings.
    fn set_parent_at(
        &mut self,
        child: Entity,
        parent: Option<Entity>,
        position: usize,
        keep: Keep,
    ) -> Result<(), HierarchyError>;

    /// Copies an entity and its descendants, as the last child of the same parent.
    ///
    /// Copies get new stable ids, and references to entities within the tree are remapped to the
    /// copies.
    fn clone_tree(&mut self, root: Entity) -> Result<Entity, HierarchyError>;

    /// Switches an entity on or off, with its descendants; see [`Inactive`].
    fn set_enabled(&mut self, entity: Entity, enabled: bool) -> Result<(), WorldError>;

    /// An entity's world matrix as of now, computed from its ancestors. `None` if it has no
    /// [`Transform`]. Ancestors with no `Transform` are skipped.
    fn world_transform(&self, entity: Entity) -> Option<Affine3A>;
}

impl SceneWorld for World {
    fn set_parent(
        &mut self,
        child: Entity,
        parent: Option<Entity>,
        keep: Keep,
    ) -> Result<(), HierarchyError> {
        reparent(self, child, parent, None, keep)
    }

    fn set_parent_at(
        &mut self,
        child: Entity,
        parent: Option<Entity>,
        position: usize,
        keep: Keep,
    ) -> Result<(), HierarchyError> {
        reparent(self, child, parent, Some(position), keep)
    }

    fn clone_tree(&mut self, root: Entity) -> Result<Entity, HierarchyError> {
        let hierarchy = checked_hierarchy(self, [Some(root)])?;
        let originals: Vec<_> =
            hierarchy.subtree(root).map(|(e, _)| (e, hierarchy.parent(e))).collect();
        let ids = originals.iter().flat_map(|&(entity, _)| self.components_of(entity));
        if let Some(info) =
            ids.map(|&id| &self.components()[id]).find(|i| i.role() == Role::Undescribed)
        {
            return Err(WorldError::Undescribed(info.name().into()).into());
        }

        let not_copied = [self.component_id::<StableId>(), self.component_id::<Disabled>()];
        let copies: FxHashMap<_, _> =
            originals.iter().map(|&(entity, _)| (entity, self.spawn(()))).collect();
        let copy_of = |entity| copies.get(&entity).copied().unwrap_or(entity);
        for &(original, parent) in &originals {
            let copy = copies[&original];
            if self.has::<StableId>(original)
                && let Some(id) = self.resource_mut::<StableIds>().map(StableIds::next_id)
            {
                self.insert_one(copy, id)?;
            }
            self.set_parent(copy, parent.map(copy_of), Keep::Local)?;
            self.copy_components(original, copy, |info| !not_copied.contains(&Some(info.id())))?;
            self.map_entities(copy, copy_of);
        }
        Ok(copies[&root])
    }

    fn set_enabled(&mut self, entity: Entity, enabled: bool) -> Result<(), WorldError> {
        if enabled { self.remove::<(Inactive,)>(entity) } else { self.insert_one(entity, Inactive) }
    }

    fn world_transform(&self, entity: Entity) -> Option<Affine3A> {
        self.get::<Transform>(entity)?;
        world_matrix(self, entity)
    }
}

/// The product of the transforms from an entity's root down to the entity. It multiplies in the
/// same order as propagation, so the two give the same bits.
fn world_matrix(world: &World, entity: Entity) -> Option<Affine3A> {
    let matrix = |entity| world.get::<Transform>(entity).map(Transform::matrix);
    let ancestors = world.resource::<Hierarchy>().into_iter().flat_map(|all| all.ancestors(entity));
    let above: Vec<_> = ancestors.filter_map(matrix).collect();
    above.into_iter().rev().chain(matrix(entity)).reduce(|above, local| above * local)
}

/// The world's hierarchy, after checking that each of `entities` is alive.
fn checked_hierarchy<const N: usize>(
    world: &World,
    entities: [Option<Entity>; N],
) -> Result<&Hierarchy, HierarchyError> {
    match entities.into_iter().flatten().find(|&entity| !world.contains(entity)) {
        Some(dead) => Err(WorldError::NoSuchEntity(dead).into()),
        None => world.resource().ok_or(HierarchyError::NotInstalled),
    }
}

/// Moves `child` to `position` among the children of `parent`, or to the end with no position.
fn reparent(
    world: &mut World,
    child: Entity,
    parent: Option<Entity>,
    position: Option<usize>,
    keep: Keep,
) -> Result<(), HierarchyError> {
    let hierarchy = checked_hierarchy(world, [Some(child), parent])?;
    let old_parent = hierarchy.parent(child);
    if let Some(parent) = parent {
        // Only an entity with children can be an ancestor. Checking that first keeps it cheap to
        // build a deep tree.
        let has_children = hierarchy.children(child).next().is_some();
        if parent == child
            || has_children && hierarchy.ancestors(parent).any(|above| above == child)
        {
            return Err(HierarchyError::Cycle { child, parent });
        }
    }
    if keep == Keep::World && parent != old_parent {
        keep_world_transform(world, child, parent);
    }
    // An entity with no parent is listed among the roots only if it is part of the scene.
    let is_listed = parent.is_some() || world.has::<StableId>(child);
    let parent_was_disabled = old_parent.is_some_and(|parent| world.has::<Disabled>(parent));
    let hierarchy = world.resource_mut::<Hierarchy>().ok_or(HierarchyError::NotInstalled)?;
    hierarchy.detach(child);
    if is_listed {
        hierarchy.attach(child, parent, position);
    }
    if parent_was_disabled != parent.is_some_and(|parent| world.has::<Disabled>(parent)) {
        enable::refresh(world, child);
    }
    Ok(())
}

/// Sets the local transform that gives `child` its present world transform under `parent`.
fn keep_world_transform(world: &mut World, child: Entity, parent: Option<Entity>) {
    let Some(current) = world.world_transform(child) else { return };
    let above = parent.and_then(|parent| world_matrix(world, parent));
    let wanted = above.map_or(current, |above| above.inverse() * current);
    let display = || EntityDisplay::of(world, child);
    if !wanted.is_finite() {
        log::warn!("{} keeps its local transform: its new parent has a scale of zero", display());
        return;
    }
    let local = Transform::from_matrix(wanted);
    if !local.matrix().abs_diff_eq(wanted, 1e-3 * local.scale.abs().max_element()) {
        log::warn!("{} changed shape: keeping it under its new parent would need shear", display());
    }
    if let Some(transform) = world.get_mut(child) {
        *transform = local;
    }
}
