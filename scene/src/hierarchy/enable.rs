//! Switching entities off, with their descendants.

use filbert_ecs::{Disabled, Entity, Hook, Reflect, World};

use crate::hierarchy::Hierarchy;

/// Switches an entity off. It and its descendants are [`Disabled`], so queries skip them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
pub struct Inactive;

pub(super) fn install(world: &mut World) {
    world.register::<Inactive>();
    world.on_add::<Inactive>(refresh_later);
    world.on_remove::<Inactive>(refresh_later);
}

/// A child that joins or leaves a disabled parent may have to be switched off or on.
#[inline]
pub(super) fn on_link_changed(hook: &mut Hook<'_>, child: Entity, parent: Entity) {
    if hook.has::<Disabled>(parent) {
        refresh_later(hook, child);
    }
}

fn refresh_later(hook: &mut Hook<'_>, entity: Entity) {
    hook.commands().queue(move |world| refresh(world, entity));
}

/// Updates the `Disabled` tag of `root` and its descendants. An entity is disabled if it is
/// `Inactive` or its parent is disabled.
fn refresh(world: &mut World, root: Entity) {
    let (mut next, mut pending) = (Some(root), Vec::new());
    while let (Some(entity), Some(hierarchy)) = (next, world.resource::<Hierarchy>()) {
        let inherited =
            hierarchy.parent(entity).is_some_and(|parent| world.has::<Disabled>(parent));
        let disabled = inherited || world.has::<Inactive>(entity);
        if disabled != world.has::<Disabled>(entity) {
            pending.extend(hierarchy.children(entity).rev());
            // This fails only if a hook has despawned the entity, and then there is nothing to do.
            _ = match disabled {
                true => world.insert_one(entity, Disabled),
                false => world.remove::<(Disabled,)>(entity),
            };
        }
        next = pending.pop();
    }
}
