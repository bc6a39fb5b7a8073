//! Linking, unlinking, cloning and switching off.

use filbert_ecs::Relation;
use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Decoder, Encoder, Step, Value};
use filbert_scene::{
    ChildOf, Hierarchy, HierarchyError, Keep, SceneCommands, SceneWorld, StableId, StableIds,
    Transform,
};
use glam::{Quat, Vec3};

use crate::Scene;

/// A chain of three, each one to the right of its parent.
fn chain() -> (Scene, [Entity; 3]) {
    let (mut scene, mut parent) = (Scene::on(1), None);
    let entities = [(); 3].map(|()| *parent.insert(scene.spawn_at(1.0, parent)));
    (scene, entities)
}

#[test]
fn cycles_are_refused_by_call_and_by_command() {
    let (mut scene, [a, b, c]) = chain();
    let before = scene.world.state_hash().unwrap();
    for (child, parent) in [(a, a), (c, c), (a, b), (a, c)] {
        let cycle = HierarchyError::Cycle { child, parent };
        assert_eq!(scene.world.set_parent(child, Some(parent), Keep::World), Err(cycle.clone()));
        let queued = scene.world.run_system(move |mut commands: Commands| {
            commands.queue(move |world| world.set_parent(child, Some(parent), Keep::World));
        });
        assert!(queued.unwrap_err().to_string().ends_with(&cycle.to_string()));
        assert_eq!(scene.world.state_hash().unwrap(), before);
    }
}

#[test]
fn detaching_keeps_the_local_or_the_world_transform() {
    for (keep, reattach, expected) in
        [(Keep::Local, false, 1.0), (Keep::World, false, 11.0), (Keep::Local, true, 21.0)]
    {
        let mut scene = Scene::on(1);
        let [parent, other] = [10.0, 20.0].map(|x| scene.spawn_at(x, None));
        let child = scene.spawn_at(1.0, Some(parent));
        assert_eq!(scene.x_of(child), 11.0);
        scene.world.set_parent(child, None, keep).unwrap();
        if reattach {
            scene.world.set_parent(child, Some(other), keep).unwrap();
        }
        assert_eq!(scene.x_of(child), expected);
    }
}

#[test]
fn keeping_the_world_transform_undoes_a_turned_and_scaled_parent() {
    let mut scene = Scene::on(1);
    let turned = Transform::from_xyz(1.0, 2.0, 3.0).with_rotation(Quat::from_rotation_z(0.7));
    let child = scene.world.spawn((turned.with_scale(Vec3::new(1.0, 2.0, -3.0)),));
    let place = scene.world.world_transform(child).unwrap();
    // The last parent is flat, so that nothing can undo it.
    for (scale, stays) in [(2.0, true), (-0.5, true), (0.0, false)] {
        let above =
            turned.with_rotation(Quat::from_rotation_x(scale)).with_scale(Vec3::splat(scale));
        let parent = scene.world.spawn((above,));
        scene.world.set_parent(child, Some(parent), Keep::World).unwrap();
        let now = scene.world.world_transform(child).unwrap();
        assert!(now.is_finite() && now.abs_diff_eq(place, 1e-4) == stays, "{now}");
    }
}

#[test]
fn despawning_takes_the_descendants_and_only_them() {
    for detach in [false, true] {
        let (mut scene, [a, b, c]) = chain();
        if detach {
            scene.world.set_parent(c, None, Keep::Local).unwrap();
        }
        scene.world.despawn(b).unwrap();
        assert_eq!((scene.world.contains(c), scene.children(a)), (detach, vec![]));
        assert_eq!((scene.hierarchy().parent(c), scene.x_of(a)), (None, 1.0));
    }
}

#[test]
fn an_entity_does_not_inherit_the_links_of_one_despawned_unseen() {
    let (mut scene, [a, b, c]) = chain();
    scene.frame();
    scene.world.with_resource(|world, _: &mut Hierarchy| world.despawn(b).unwrap());
    let heir = scene.spawn_at(5.0, Some(c));
    assert_eq!(heir.index(), b.index());
    assert_eq!([a, c, heir].map(|entity| scene.children(entity)), [vec![], vec![heir], vec![]]);
    assert_eq!(scene.x_of(heir), 6.0);
}

#[test]
fn roots_and_stable_ids_follow_their_entities() {
    let mut scene = Scene::on(1);
    let [a, b, c] = [1, 2, 3].map(|id| scene.world.spawn((StableId(id),)));
    scene.world.set_parent_at(c, None, 0, Keep::Local).unwrap();
    scene.world.set_parent(b, Some(a), Keep::Local).unwrap();
    scene.world.insert_one(c, StableId(4)).unwrap();
    assert!(scene.hierarchy().roots().eq([c, a]));
    scene.world.despawn(a).unwrap();
    assert!(scene.hierarchy().roots().eq([c]));
    let ids = scene.world.resource::<StableIds>().unwrap();
    assert_eq!([1, 2, 3, 4].map(|id| ids.entity(StableId(id))), [None, None, None, Some(c)]);
}

#[test]
fn a_clone_has_its_own_ids_and_references() {
    #[derive(Clone, Debug, Default, PartialEq, Reflect)]
    struct Watches(Vec<Entity>);
    let (mut scene, [a, b, c]) = chain();
    scene.world.register::<Watches>();
    scene.world.insert(b, (StableId(5), Watches(vec![a, b, c]))).unwrap();
    scene.world.set_enabled(c, false).unwrap();
    let copy = scene.world.clone_tree(b).unwrap();
    let [leaf] = scene.children(copy)[..] else { panic!("the copy has one child") };
    assert_eq!((scene.children(a), scene.children(b)), (vec![b, copy], vec![c]));
    assert_eq!(scene.world.get(copy), Some(&Watches(vec![a, copy, leaf])));
    assert!(scene.world.get::<StableId>(copy).is_some_and(|id| id.0 != 5));
    assert_eq!((scene.world.has::<Disabled>(leaf), scene.x_of(leaf)), (true, 3.0));

    struct Handle;
    scene.world.insert_one(c, Handle).unwrap();
    assert!(scene.world.clone_tree(a).unwrap_err().to_string().contains("`Handle`"));
    assert_eq!(scene.world.len(), 5);
}

#[test]
fn reflection_takes_in_only_links_that_form_trees() {
    let (mut scene, [a, b, c]) = chain();
    scene.spawn_at(0.0, Some(a));
    scene.world.spawn((StableId(1),));
    let (value, mut bytes) = (scene.hierarchy().to_value(), Encoder::new());
    scene.hierarchy().encode(&mut bytes);
    assert_eq!(Hierarchy::decode(&mut Decoder::new(bytes.as_bytes())).unwrap().to_value(), value);

    let field = |name: &'static str| Step::Field(name.into());
    let paths: [&[&str]; 5] =
        [&["parent"], &["previous"], &["next"], &["children", "first"], &["children", "last"]];
    for (index, path) in (0..5).flat_map(|index| paths.map(|path| (index, path))) {
        let start = [field("links"), Step::Index(index)].into_iter();
        let path: Vec<_> = start.chain(path.iter().copied().map(field)).collect();
        for number in [0, 1, 2, 3, 4, 5, u32::MAX - 1, u32::MAX] {
            let mut forged = value.clone();
            *forged.at_mut(&path).unwrap() = Value::UInt(number.into());
            assert_eq!(
                Hierarchy::from_value(&forged).is_ok(),
                forged == value,
                "{path:?} {number}"
            );
        }
    }
    let mut twice = value.clone();
    *twice.at_mut(&[field("links"), Step::Index(2), field("entity")]).unwrap() = Value::Entity(b);
    assert!(Hierarchy::from_value(&twice).is_err());

    scene.world.set_parent(c, None, Keep::Local).unwrap();
    assert_eq!(scene.x_of(c), 1.0);
    scene.world.resource_mut::<Hierarchy>().unwrap().apply(&value).unwrap();
    assert_eq!(scene.x_of(c), 3.0);
}

#[test]
fn commands_spawn_and_arrange_children() {
    let (mut scene, [a, b, c]) = chain();
    let at = |x| (Transform::from_xyz(x, 0.0, 0.0),);
    let build = move |mut commands: Commands| {
        let arm = commands.spawn_child(a, at(10.0));
        let hand = commands.spawn_child(arm, at(100.0));
        commands.add_children(hand, [c, b]);
        commands.set_enabled(arm, false);
    };
    scene.world.run_system(build).unwrap();
    let below: Vec<_> = scene.hierarchy().subtree(a).skip(1).collect();
    let [(arm, 1), (hand, 2), ..] = below[..] else { panic!("{below:?}") };
    assert_eq!(scene.children(hand), [c, b]);
    assert_eq!((scene.x_of(b), scene.world.has::<Disabled>(b)), (112.0, true));

    let prune = move |mut commands: Commands| {
        commands.remove_parent(b, Keep::World);
        commands.despawn_children(arm);
        commands.spawn_child(hand, at(0.0));
    };
    scene.world.run_system(prune).unwrap();
    assert_eq!(scene.world.entities().collect::<Vec<_>>(), [a, b, arm]);
    assert_eq!((scene.x_of(b), scene.world.has::<Disabled>(b)), (112.0, false));
}

#[test]
fn descendants_of_a_disabled_entity_are_not_switched_on_as_they_die() {
    #[derive(Default)]
    struct SwitchedOn(Vec<Entity>);
    let (mut scene, [a, ..]) = chain();
    scene.world.set_enabled(a, false).unwrap();
    scene.world.insert_resource(SwitchedOn::default());
    scene.world.on_despawn(|hook, entity| {
        let is_on = !hook.has::<Disabled>(entity);
        hook.resource_mut::<SwitchedOn>().unwrap().0.extend(is_on.then_some(entity));
    });
    scene.world.despawn(a).unwrap();
    assert_eq!((scene.world.len(), scene.world.resource::<SwitchedOn>().unwrap().0.len()), (0, 0));
}

#[test]
fn the_hash_holds_the_order_of_children_and_not_the_history() {
    let hash_after = |moves: &[(usize, usize)]| {
        let mut scene = Scene::on(1);
        let all = [(); 4].map(|()| scene.world.spawn(()));
        for &(child, parent) in moves {
            scene.world.relate(all[child], ChildOf, all[parent]).unwrap();
        }
        scene.world.state_hash().unwrap()
    };
    let plain = hash_after(&[(1, 0), (2, 0)]);
    assert_eq!(plain, hash_after(&[(2, 3), (1, 2), (1, 0), (2, 0)]));
    assert_ne!(plain, hash_after(&[(2, 0), (1, 0)]));
}

#[test]
fn a_world_without_the_scene_says_so() {
    let mut world = World::new();
    let [a, b] = [(); 2].map(|()| world.spawn(()));
    for (parent, keep) in [(Some(b), Keep::Local), (Some(b), Keep::World), (None, Keep::Local)] {
        assert_eq!(world.set_parent(a, parent, keep), Err(HierarchyError::NotInstalled));
    }
}

#[test]
fn a_clone_has_its_own_links_of_other_kinds() {
    #[derive(Clone, Default, Reflect)]
    struct AimsAt;
    impl Relation for AimsAt {}
    let (mut scene, [a, b, c]) = chain();
    scene.world.register_relation::<AimsAt>();
    scene.world.relate(b, AimsAt, c).unwrap();
    scene.world.relate(c, AimsAt, a).unwrap();
    let copy = scene.world.clone_tree(b).unwrap();
    let (leaf, aims) = (scene.children(copy)[0], scene.world.relations::<AimsAt>().unwrap());
    assert_eq!([b, copy, leaf].map(|entity| aims.target(entity)), [c, leaf, a].map(Some));
}

#[test]
fn a_subtree_comes_depth_first_at_any_depth() {
    fn grow(scene: &mut Scene, parent: Entity, depth: usize, order: &mut Vec<(Entity, usize)>) {
        order.push((parent, depth));
        // Each level has more children than fit in one chunk, and on one level two of them go on.
        for index in 0..20 {
            let child = scene.spawn_at(0.0, Some(parent));
            match index == 7 && depth < 40 || index == 19 && depth == 15 {
                true => grow(scene, child, depth + 1, order),
                false => order.push((child, depth + 1)),
            }
        }
    }
    let (mut scene, mut order) = (Scene::on(1), Vec::new());
    let root = scene.spawn_at(0.0, None);
    grow(&mut scene, root, 0, &mut order);
    assert_eq!(scene.hierarchy().subtree(root).collect::<Vec<_>>(), order);
}

#[test]
fn the_hash_tells_parents_and_the_order_of_children_apart() {
    let hash = |links: &[(usize, usize)]| {
        let mut scene = Scene::on(1);
        let all = [(); 3].map(|()| scene.world.spawn(()));
        for &(child, parent) in links {
            scene.world.set_parent(all[child], Some(all[parent]), Keep::Local).unwrap();
        }
        scene.world.state_hash().unwrap()
    };
    let trees: [&[_]; 5] =
        [&[], &[(1, 0)], &[(1, 0), (2, 0)], &[(2, 0), (1, 0)], &[(1, 0), (2, 1)]];
    assert_eq!(std::collections::BTreeSet::from(trees.map(hash)).len(), trees.len());
    assert_eq!(hash(&[(2, 0), (2, 1), (1, 0)]), hash(trees[4]));
}

/// Checkpoints match a type by its name and fingerprint, so neither may change.
#[test]
fn the_stored_form_of_the_first_release_still_loads() {
    const NONE: u32 = u32::MAX;
    let ends = "{ first: u32, last: u32 }";
    let links = "entity: Entity, parent: u32, previous: u32, next: u32";
    let fingerprint = format!("{{ links: Vec<{{ {links}, children: {ends} }}>, roots: {ends} }}");
    assert_eq!((&*Hierarchy::name(), Hierarchy::shape().fingerprint()), ("Hierarchy", fingerprint));

    let mut world = World::new();
    let [root, second, first, loose] = [(); 4].map(|()| world.spawn(()));
    // That release kept an item for an entity that had lost its links, and for a dead one.
    let items = [
        (root, [NONE - 1, NONE, NONE, 2, 1]),
        (second, [0, 2, NONE, NONE, NONE]),
        (first, [0, NONE, 1, NONE, NONE]),
        (loose, [NONE; 5]),
        (Entity::DANGLING, [NONE; 5]),
    ];
    let mut bytes = Encoder::new();
    bytes.length(items.len());
    for (entity, indices) in items {
        entity.encode(&mut bytes);
        indices.iter().for_each(|index| index.encode(&mut bytes));
    }
    [0u32, 0].iter().for_each(|index| index.encode(&mut bytes));
    let hierarchy = Hierarchy::decode(&mut Decoder::new(bytes.as_bytes())).unwrap();
    assert!(hierarchy.roots().eq([root]) && hierarchy.children(root).eq([first, second]));
    assert_eq!([first, loose].map(|entity| hierarchy.parent(entity)), [Some(root), None]);
}
