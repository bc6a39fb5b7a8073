//! Parents and ordered children: the [`ChildOf`] relationship, and what follows from it.

mod commands;
mod edit;
mod enable;
mod propagate;
mod reflected;

pub use commands::SceneCommands;
pub use edit::{HierarchyError, Keep, SceneWorld};
pub use enable::Inactive;
pub use propagate::propagate_transforms;

use filbert_ecs::relation::{OrderedEntities, Related};
use filbert_ecs::{Entity, Hook, OnTargetDespawn, Reflect, Relation, Relations, World};

use crate::hierarchy::propagate::PropagationState;
use crate::{StableId, Transform, WorldTransform};

/// A position that is past the end of any list of siblings.
const LAST: usize = usize::MAX;

/// The relationship from a child to its parent. It is a kind of link, not a component.
///
/// `world.relate(child, ChildOf, parent)` gives an entity a parent and keeps its local transform.
/// The links are kept in the [`Hierarchy`], so a system reads them through `Res<Hierarchy>`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
pub struct ChildOf;

impl Relation for ChildOf {
    const ACYCLIC: bool = true;
    const ON_TARGET_DESPAWN: OnTargetDespawn = OnTargetDespawn::DespawnSource;

    #[inline]
    fn store(world: &World) -> Option<&Relations<Self>> {
        world.resource().map(Hierarchy::relations)
    }

    #[inline]
    fn store_mut(world: &mut World) -> Option<&mut Relations<Self>> {
        world.resource_mut().map(|hierarchy: &mut Hierarchy| &mut hierarchy.links)
    }
}

/// An iterator over an entity's children, or over the roots, in order.
pub type Siblings<'a> = Related<'a>;

/// The resource that holds every entity's parent and ordered children. Change it through
/// [`SceneWorld`] or [`SceneCommands`], or as the relationship [`ChildOf`].
///
/// Trees may have any depth and width. Despawning an entity despawns its descendants.
#[derive(Clone, Debug, Default)]
pub struct Hierarchy {
    links: Relations<ChildOf>,
    roots: OrderedEntities,
    propagation: PropagationState,
    version: u64,
}

impl Hierarchy {
    /// The links from children to parents, for code that works on any relationship.
    #[inline]
    pub fn relations(&self) -> &Relations<ChildOf> {
        &self.links
    }

    /// An entity's parent.
    #[inline]
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.links.target(entity)
    }

    /// An entity's children, in order.
    #[inline]
    pub fn children(&self, entity: Entity) -> Siblings<'_> {
        self.links.sources(entity)
    }

    /// The scene's top level, in order: the entities that have a [`StableId`] and no parent.
    pub fn roots(&self) -> Siblings<'_> {
        self.roots.iter()
    }

    /// The children of `parent`, or with `None`, the roots.
    pub fn children_or_roots(&self, parent: Option<Entity>) -> Siblings<'_> {
        parent.map_or_else(|| self.roots(), |parent| self.children(parent))
    }

    /// An entity's parent, its grandparent, and so on up to its root.
    #[inline]
    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        self.links.ancestors(entity)
    }

    /// An entity and its descendants, each before its children and with its depth below `root`.
    #[inline]
    pub fn subtree(&self, root: Entity) -> impl Iterator<Item = (Entity, usize)> {
        std::iter::once((root, 0)).chain(self.links.descendants_with_depth(root))
    }

    /// A number that grows whenever a link or the order of the roots changes. Restoring a snapshot
    /// also restores this number, so compare the world's epoch too.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Lists an entity that has no parent at `position` among the roots.
    fn place_root(&mut self, entity: Entity, position: usize) {
        self.roots.insert(position, entity);
        self.version += 1;
    }

    /// Makes an entity the last root, unless it has a parent or is a root already.
    fn ensure_root(&mut self, entity: Entity) {
        if self.parent(entity).is_none() && !self.roots.contains(entity) {
            self.place_root(entity, LAST);
        }
    }

    #[inline]
    fn remove_root(&mut self, entity: Entity) {
        self.version += u64::from(self.roots.remove(entity));
    }
}

/// Keeps the roots, the world transforms and the `Disabled` tags in step with a link that has just
/// been made, or is about to be broken.
#[inline]
fn on_link_changed(hook: &mut Hook<'_>, child: Entity, parent: Entity) {
    if let Some(hierarchy) = hook.resource_mut::<Hierarchy>() {
        hierarchy.version += 1;
        hierarchy.remove_root(child);
        hierarchy.propagation.record_move(child);
    }
    enable::on_link_changed(hook, child, parent);
}

/// Makes a child a root if it is left with no parent. That is known only after the whole operation,
/// which may also give it another parent or despawn it.
fn list_if_orphaned(hook: &mut Hook<'_>, child: Entity) {
    if hook.has::<StableId>(child) {
        hook.commands().queue(move |world: &mut World| {
            if world.has::<StableId>(child)
                && let Some(hierarchy) = world.resource_mut::<Hierarchy>()
            {
                hierarchy.ensure_root(child);
            }
        });
    }
}

pub(crate) fn install(world: &mut World) {
    world.register::<Transform>();
    world.register_derived::<WorldTransform>();
    world.require::<Transform, _>(WorldTransform::default());
    world.register_state::<Hierarchy>();
    world.insert_resource(Hierarchy::default());
    // Scene files have their own syntax for parents, so they leave this kind out.
    world.register_state_relation::<ChildOf>();
    enable::install(world);

    world.on_relate::<ChildOf>(on_link_changed);
    world.on_unrelate::<ChildOf>(|hook, child, parent| {
        on_link_changed(hook, child, parent);
        list_if_orphaned(hook, child);
    });
    world.on_add::<StableId>(|hook, entity| {
        hook.resource_mut::<Hierarchy>().into_iter().for_each(|it| it.ensure_root(entity));
    });
    world.on_remove::<StableId>(|hook, entity| {
        hook.resource_mut::<Hierarchy>().into_iter().for_each(|it| it.remove_root(entity));
    });
    world.on_remove::<Transform>(|hook, entity| {
        if let Some(Hierarchy { links, propagation, .. }) = hook.resource_mut() {
            propagation.record_removal(entity, links);
        }
    });
}
