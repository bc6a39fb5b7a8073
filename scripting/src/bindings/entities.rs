//! Creating, parenting and destroying entities.

use filbert_ecs::prelude::*;
use filbert_scene::script_api::placement;
use filbert_scene::{Hierarchy, Inactive, Keep, Name, SceneWorld, Scripts, StableIds, Transform};
use glam::{Mat4, Quat, Vec3};

use crate::ScriptApi;

/// The entities that scripts have destroyed in this stage. They are despawned when it ends, or in
/// the next stage if a chain of `OnDestroy` calls goes on for too long.
#[derive(Clone, Default, Reflect)]
#[reflect(name = "ScriptDestructions")]
pub(crate) struct DestroyQueue {
    in_order: Vec<Entity>,
    /// Whether any living entity may be marked.
    #[reflect(skip)]
    has_marks: bool,
    /// By index, the generation of the entity that was last queued. A despawned entity's mark can
    /// stay, since no later one has its generation.
    #[reflect(skip)]
    marks: Vec<u32>,
}

impl DestroyQueue {
    /// Whether the entity is alive, enabled and not queued for destruction.
    pub fn is_active(world: &World, entity: Entity) -> bool {
        !Self::is_destroyed(world, entity) && !world.has::<Disabled>(entity)
    }

    /// Removes the `Scripts` of the queued entities and of all that will be despawned with them, and
    /// returns those entities. `OnDestroy` can then be called while their other components still exist.
    pub fn remove_scripts(world: &mut World) -> Vec<Entity> {
        let Some(queue) = world.resource::<Self>().filter(|it| !it.in_order.is_empty()) else {
            return Vec::new();
        };
        let hierarchy = world.resource::<Hierarchy>();
        let mut all = Vec::with_capacity(queue.in_order.len());
        for &root in &queue.in_order {
            all.push(root);
            if let Some(hierarchy) = hierarchy.filter(|it| it.children(root).len() != 0) {
                all.extend(hierarchy.relations().descendants(root));
            }
        }
        super::resource_or_default::<Self>(world).in_order.clear();
        all.extend(world.despawned_with(&all));
        for &entity in &all {
            if world.has::<Scripts>(entity) {
                world.remove::<(Scripts,)>(entity).expect("it is alive");
            }
        }
        all
    }

    pub fn despawn(world: &mut World, entities: &[Entity]) {
        if entities.is_empty() {
            return;
        }
        // This fails for a child that was despawned with its parent, which is fine.
        entities.iter().for_each(|&entity| _ = world.despawn(entity));
        if let Some(queue) = world.resource_mut::<Self>() {
            queue.has_marks = !queue.in_order.is_empty();
        }
    }

    /// Whether the entity is gone, or it or one of its ancestors is queued.
    fn is_destroyed(world: &World, entity: Entity) -> bool {
        !world.contains(entity) || Self::contains(world, entity)
    }

    #[inline]
    fn contains(world: &World, entity: Entity) -> bool {
        let Some(queue) = world.resource::<Self>().filter(|it| it.has_marks) else {
            return false;
        };
        let is_queued =
            |entity: Entity| queue.marks.get(entity.index() as usize) == Some(&entity.generation());
        is_queued(entity)
            || world.resource::<Hierarchy>().is_some_and(|it| it.ancestors(entity).any(is_queued))
    }

    pub fn push(world: &mut World, entity: Entity) {
        let queue = super::resource_or_default::<Self>(world);
        let index = entity.index() as usize;
        if queue.marks.len() <= index {
            queue.marks.resize(index + 1, 0);
        }
        if std::mem::replace(&mut queue.marks[index], entity.generation()) != entity.generation() {
            queue.in_order.push(entity);
            queue.has_marks = true;
        }
    }
}

pub(super) fn add(api: &mut ScriptApi) {
    api.add_undeclared("Entity.Spawn", spawn)
        .add_undeclared("Entity.Clone", |world: &mut World, root: Entity| world.clone_tree(root))
        .add_undeclared("Entity.Destroy", |world: &mut World, entity: Option<Entity>| {
            if let Some(entity) = entity.filter(|&it| !DestroyQueue::is_destroyed(world, it)) {
                DestroyQueue::push(world, entity);
            }
        })
        .add_undeclared("Entity.IsDestroyed", |world: &World, entity: Option<Entity>| {
            entity.is_none_or(|entity| DestroyQueue::is_destroyed(world, entity))
        })
        .add_undeclared("Entity.IsListening", |world: &World, entity: Option<Entity>| {
            entity.is_some_and(|entity| DestroyQueue::is_active(world, entity))
        })
        .add_undeclared("Entity.SetName", |world: &mut World, entity: Entity, name: Name| {
            world.insert_one(entity, name)
        })
        .add_undeclared("Entity.Active", |world: &World, entity: Entity| {
            [!world.has::<Inactive>(entity), !world.has::<Disabled>(entity)]
        })
        .add_undeclared("Entity.SetActive", |world: &mut World, entity: Entity, active: bool| {
            world.set_enabled(entity, active)
        })
        .add_undeclared("Entity.Parent", |world: &World, entity: Entity| {
            world.resource::<Hierarchy>()?.parent(entity)
        })
        .add_undeclared("Entity.SetParent", set_parent)
        .add_undeclared("Entity.Children", |world: &World, entity: Entity| {
            Vec::from_iter(
                world.resource::<Hierarchy>().into_iter().flat_map(|it| it.children(entity)),
            )
        })
        .add_undeclared("Entity.ToWorld", |world: &World, entity: Entity, point: Vec3| {
            placement(world, entity).transform_point3(point)
        })
        .add_undeclared("Entity.ToLocal", |world: &World, entity: Entity, point: Vec3| {
            filbert_scene::portable::inverse(placement(world, entity)).transform_point3(point)
        })
        .add_undeclared("Entity.WorldMatrix", |world: &World, entity: Entity| {
            Mat4::from(placement(world, entity))
        })
        .add_undeclared("Entity.WorldRotation", |world: &World, entity: Entity| -> Quat {
            Transform::from_matrix(placement(world, entity)).rotation
        });
}

fn spawn(world: &mut World, name: Name) -> Entity {
    match world.resource_mut().map(StableIds::next_id) {
        Some(id) => world.spawn((id, name, Transform::IDENTITY)),
        None => world.spawn((name, Transform::IDENTITY)),
    }
}

fn set_parent(
    world: &mut World,
    child: Entity,
    parent: Option<Entity>,
    keep_world: bool,
) -> Result<(), filbert_scene::HierarchyError> {
    world.set_parent(child, parent, if keep_world { Keep::World } else { Keep::Local })
}
