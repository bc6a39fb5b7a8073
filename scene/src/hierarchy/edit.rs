//! Changing the hierarchy.

use filbert_ecs::{Entity, Hook, World, WorldError};
use glam::Affine3A;

use crate::hierarchy::{ChildOf, Hierarchy, Inactive, LAST};
use crate::{EntityDisplay, StableId, StableIds, Transform, portable};

/// What stays the same when an entity gets another parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// The entity keeps its local [`Transform`], so it moves in the world.
    Local,
    /// The entity keeps its place in the world. A `Transform` cannot hold shear, so any shear is
    /// dropped, with a warning. It takes a step for each ancestor, old or new.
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
/// From a system, use [`SceneCommands`](crate::SceneCommands).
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
        reparent(self, child, parent, LAST, keep)
    }

    fn set_parent_at(
        &mut self,
        child: Entity,
        parent: Option<Entity>,
        position: usize,
        keep: Keep,
    ) -> Result<(), HierarchyError> {
        reparent(self, child, parent, position, keep)
    }

    fn clone_tree(&mut self, root: Entity) -> Result<Entity, HierarchyError> {
        let hierarchy = checked_hierarchy(self, [Some(root)])?;
        let (originals, parents): (Vec<_>, Vec<_>) = tree_order(hierarchy, root).unzip();
        let (outer_parent, mut copies) = (hierarchy.parent(root), Vec::new());
        let renumber = |hook: &mut Hook<'_>, copies: &[Entity]| {
            for &copy in copies {
                if hook.has::<StableId>(copy)
                    && let Some(new) = hook.resource_mut().map(StableIds::next_id)
                    && let Some(id) = hook.get_mut(copy)
                {
                    *id = new;
                }
            }
        };
        // The links of other kinds are made once the copies have their parents, as in a load.
        self.defer_links(|world| {
            world.clone_entities(&originals, &mut copies, renumber)?;
            for (&copy, parent) in copies.iter().zip(parents) {
                if let Some(parent) = parent.map(|index| copies[index]).or(outer_parent) {
                    world.set_parent(copy, Some(parent), Keep::Local)?;
                }
            }
            Ok::<(), HierarchyError>(())
        })??;
        Ok(copies[0])
    }

    fn set_enabled(&mut self, entity: Entity, enabled: bool) -> Result<(), WorldError> {
        if enabled { self.remove::<(Inactive,)>(entity) } else { self.insert_one(entity, Inactive) }
    }

    fn world_transform(&self, entity: Entity) -> Option<Affine3A> {
        self.get::<Transform>(entity)?;
        world_matrix(self, entity)
    }
}

/// An entity and its descendants, depth first, each with the position of its parent in that order.
fn tree_order(
    hierarchy: &Hierarchy,
    root: Entity,
) -> impl Iterator<Item = (Entity, Option<usize>)> {
    // The position of the latest entity at each depth below the root.
    let mut path = Vec::new();
    hierarchy.subtree(root).enumerate().map(move |(position, (entity, depth))| {
        let Some(between) = depth.checked_sub(1) else { return (entity, None) };
        path.truncate(between);
        let parent = path.last().copied().unwrap_or(0);
        path.push(position);
        (entity, Some(parent))
    })
}

/// The product of the transforms from an entity's root down to the entity. It multiplies in the
/// same order as propagation, so the two give the same bits.
fn world_matrix(world: &World, entity: Entity) -> Option<Affine3A> {
    let matrix = |entity| world.get::<Transform>(entity).map(Transform::matrix);
    let Some(hierarchy) = world.resource::<Hierarchy>().filter(|it| it.parent(entity).is_some())
    else {
        return matrix(entity);
    };
    let above: Vec<_> = hierarchy.ancestors(entity).filter_map(matrix).collect();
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

/// Moves `child` to `position` among the children of `parent`, or among the roots.
#[inline]
fn reparent(
    world: &mut World,
    child: Entity,
    parent: Option<Entity>,
    position: usize,
    keep: Keep,
) -> Result<(), HierarchyError> {
    if keep == Keep::World {
        // The transform is written before the link, so the link must be known to be allowed.
        let links = checked_hierarchy(world, [Some(child), parent])?.relations();
        if let Some(parent) = parent.filter(|&parent| links.would_cycle(child, parent)) {
            return Err(HierarchyError::Cycle { child, parent });
        }
        if parent != links.target(child) {
            keep_world_transform(world, child, parent);
        }
    }
    let Some(parent) = parent else { return make_root(world, child, position) };
    world.relate_at(child, ChildOf, parent, position).map_err(|error| match error {
        WorldError::RelationCycle { .. } => HierarchyError::Cycle { child, parent },
        WorldError::UnregisteredRelation(_) => HierarchyError::NotInstalled,
        other => other.into(),
    })
}

fn make_root(world: &mut World, entity: Entity, position: usize) -> Result<(), HierarchyError> {
    if let Some(parent) = checked_hierarchy(world, [Some(entity)])?.parent(entity) {
        world.unrelate::<ChildOf>(entity, parent);
    }
    // An entity with no parent is listed among the roots only if it is part of the scene. A hook
    // may also have given it a new parent by now.
    if world.has::<StableId>(entity)
        && let Some(hierarchy) = world.resource_mut::<Hierarchy>()
        && hierarchy.parent(entity).is_none()
    {
        hierarchy.place_root(entity, position);
    }
    Ok(())
}

/// Sets the local transform that gives `child` its present world transform under `parent`.
fn keep_world_transform(world: &mut World, child: Entity, parent: Option<Entity>) {
    let Some(current) = world.world_transform(child) else { return };
    let above = parent.and_then(|parent| world_matrix(world, parent));
    let wanted = above.map_or(current, |above| portable::inverse(above) * current);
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
