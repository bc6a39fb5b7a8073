//! Changing the hierarchy from a system.

use filbert_ecs::misuse::{Checked, Inserted, Verdict};
use filbert_ecs::system::Target;
use filbert_ecs::{Bundle, CommandBuffer, Pending, World};

use crate::hierarchy::{ChildOf, Hierarchy, HierarchyError, Keep, SceneWorld};

/// The hierarchy's operations on [`Commands`](filbert_ecs::Commands).
///
/// Any entity may be one that an earlier command spawns. As with other commands, one that is aimed
/// at a dead entity is skipped, and a cycle is reported as an error of the system.
///
/// ```
/// use filbert_ecs::prelude::*;
/// use filbert_scene::{SceneCommands, Transform};
///
/// fn spawn_ship(mut commands: Commands) {
///     let ship = commands.spawn((Transform::IDENTITY,));
///     let turret = commands.spawn_child(ship, (Transform::from_xyz(1.0, 0.0, 0.0),));
///     commands.spawn_child(turret, (Transform::from_xyz(0.0, 0.5, 0.0),));
/// }
/// # let mut world = World::new();
/// # filbert_scene::install(&mut world, &mut Schedule::new());
/// # world.run_system(spawn_ship).unwrap();
/// ```
pub trait SceneCommands {
    /// Spawns an entity as the last child of `parent`. If the parent has died by then, the child is
    /// despawned at once, as it would have been with its parent.
    ///
    /// As in `spawn`, a bundle inside a tuple does not compile:
    ///
    /// ```compile_fail,E0283
    /// # use filbert_scene::SceneCommands;
    /// fn arm(mut commands: filbert_ecs::Commands, knight: filbert_ecs::Entity) {
    ///     commands.spawn_child(knight, ((1_u8, 2_u16), 3_u32));
    /// }
    /// ```
    fn spawn_child<B: Bundle>(
        &mut self,
        parent: impl Into<Target>,
        bundle: Checked<B, Inserted<B>, impl Verdict<Inserted<B>>>,
    ) -> Pending;

    /// Makes these entities the last children of `parent`, in order. They keep their local
    /// transforms.
    fn add_children(
        &mut self,
        parent: impl Into<Target>,
        children: impl IntoIterator<Item: Into<Target>>,
    );

    /// Makes `child` the last child of `parent`.
    fn set_parent(&mut self, child: impl Into<Target>, parent: impl Into<Target>, keep: Keep);

    /// Takes `child` from its parent, and makes it the last root.
    fn remove_parent(&mut self, child: impl Into<Target>, keep: Keep);

    /// Despawns an entity's descendants, but not the entity.
    fn despawn_children(&mut self, parent: impl Into<Target>);

    /// Switches an entity on or off, with its descendants; see [`Inactive`](crate::Inactive).
    fn set_enabled(&mut self, entity: impl Into<Target>, enabled: bool);
}

impl SceneCommands for CommandBuffer {
    fn spawn_child<B: Bundle>(
        &mut self,
        parent: impl Into<Target>,
        bundle: Checked<B, Inserted<B>, impl Verdict<Inserted<B>>>,
    ) -> Pending {
        let (parent, child) = (parent.into(), self.spawn::<B>(bundle));
        self.set_parent(child, parent, Keep::Local);
        self.queue_on([child.into()], |world, [child]| {
            let is_orphan =
                world.relations::<ChildOf>().is_some_and(|it| it.target(child).is_none());
            if is_orphan { world.despawn(child) } else { Ok(()) }
        });
        child
    }

    fn add_children(
        &mut self,
        parent: impl Into<Target>,
        children: impl IntoIterator<Item: Into<Target>>,
    ) {
        let parent = parent.into();
        children.into_iter().for_each(|child| self.set_parent(child, parent, Keep::Local));
    }

    fn set_parent(&mut self, child: impl Into<Target>, parent: impl Into<Target>, keep: Keep) {
        self.queue_on([child.into(), parent.into()], move |world, [child, parent]| {
            world.set_parent(child, Some(parent), keep)
        });
    }

    fn remove_parent(&mut self, child: impl Into<Target>, keep: Keep) {
        self.queue_on([child.into()], move |world, [child]| world.set_parent(child, None, keep));
    }

    fn despawn_children(&mut self, parent: impl Into<Target>) {
        self.queue_on([parent.into()], |world: &mut World, [parent]| {
            // The list is copied, so that a hook that adds children cannot keep the loop going.
            let hierarchy = world.resource::<Hierarchy>().ok_or(HierarchyError::NotInstalled)?;
            let children: Vec<_> = hierarchy.children(parent).collect();
            // A despawn fails only if a hook has got there first.
            children.into_iter().for_each(|child| _ = world.despawn(child));
            Ok::<(), HierarchyError>(())
        });
    }

    fn set_enabled(&mut self, entity: impl Into<Target>, enabled: bool) {
        self.queue_on([entity.into()], move |world, [entity]| world.set_enabled(entity, enabled));
    }
}
